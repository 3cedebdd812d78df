package trace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/lane/wire"
)

// A call is one request as each visit made it.
type call struct {
	id, step string
	index    int
	seen     []*Exchange
	sent     []guard.Content
	// shape is the connector's for it, where it has one that is no plain read.
	shape *connector.Request
	// dependent says that it carries an input.
	needed, dependent, alone bool
	// steps are those whose elements its page has.
	steps []string
	// leaves are those of its reply in the first visit.
	leaves []leaf
}

func (c *call) isWrite() bool { return c.shape != nil && c.shape.Class == connector.Write }

// distance says how unlike two requests are, and is negative if they cannot be the same one.
func distance(a, b *Exchange) int {
	one, other := a.Message.Content(), b.Message.Content()
	here, there := guard.Segments(one.URL), guard.Segments(other.URL)
	if one.Method != other.Method || a.Window != b.Window || len(here) != len(there) || here[0] != there[0] || guard.Safe(one) != guard.Safe(other) {
		return -1
	}
	differences := 0
	for i := range here {
		if here[i] != there[i] {
			differences += 3
		}
	}
	for _, sides := range [][2]guard.Content{{one, other}, {other, one}} {
		for _, pair := range sides[0].Pairs {
			if !slices.Contains(sides[1].Pairs, pair) {
				differences++
			}
			if !slices.ContainsFunc(sides[1].Pairs, func(twin guard.Pair) bool { return twin.Name == pair.Name }) {
				differences += 2
			}
		}
	}
	if a.Step != b.Step {
		differences++
	}
	return differences
}

// twins returns the request of the other visit for each of the first's that has one. Of equals it takes the latest, as a field that is typed in asks again and again.
func twins(first, other []*Exchange) map[*Exchange]*Exchange {
	type couple struct {
		a, b     *Exchange
		distance int
	}
	var couples []couple
	for _, a := range slices.Backward(first) {
		for _, b := range slices.Backward(other) {
			if d := distance(a, b); d >= 0 {
				couples = append(couples, couple{a, b, d})
			}
		}
	}
	slices.SortStableFunc(couples, func(a, b couple) int { return a.distance - b.distance })
	found, taken := map[*Exchange]*Exchange{}, map[*Exchange]bool{}
	for _, c := range couples {
		if found[c.a] == nil && !taken[c.b] {
			found[c.a], taken[c.b] = c.b, true
		}
	}
	return found
}

// shapeOf returns the preparation or the write that the request is, or nil.
func (t *tracer) shapeOf(e *Exchange) *connector.Request {
	step, content := t.Connector.Step(e.Step), e.Message.Content()
	if step == nil || guard.Safe(content) {
		return nil
	}
	for i := range step.Requests {
		shape := &step.Requests[i]
		// The write is the one that was held back.
		if _, addressed := guard.Addressed(shape, t.Connector.URL, content); addressed && (shape.Class == connector.Write) == e.Held && shape.Class != connector.Read {
			return shape
		}
	}
	return nil
}

// answered returns the visit's requests that the site answered, up to the write.
func (t *tracer) answered(visit Visit) (kept []*Exchange) {
	for _, e := range visit.Exchanges {
		if e.Held {
			return append(kept, e)
		}
		if e.Reply != nil && e.Reply.Status < 400 && !strings.Contains(e.Reply.Header.Get("Content-Type"), "event-stream") {
			kept, t.lost = append(kept, e), t.lost || e.Lost
		}
	}
	return kept
}

// pair finds the requests that every visit made.
func (t *tracer) pair() error {
	first := t.answered(t.Visits[0])
	var others []map[*Exchange]*Exchange
	for _, visit := range t.Visits {
		exchanges := t.answered(visit)
		others, t.known = append(others, twins(first, exchanges)), append(t.known, wire.NewKnown(visit.Values))
		if prepared := t.preparations(exchanges); !slices.Equal(prepared, t.preparations(first)) {
			return errors.New("a script prepares the write for some inputs and not for others")
		}
	}
	for _, e := range first {
		c := &call{index: len(t.calls), step: cmp.Or(e.Step, t.steps[0].ID), shape: t.shapeOf(e)}
		for _, found := range others {
			if twin := found[e]; twin != nil {
				c.seen, c.sent = append(c.seen, twin), append(c.sent, twin.Message.Content())
			}
		}
		if len(c.seen) == len(t.Visits) {
			t.add(c)
		} else if c.shape != nil || e.Window {
			return fmt.Errorf("the page does not send %s for all inputs", e.Message.Content())
		}
	}
	if len(t.calls) == 0 || !t.calls[0].seen[0].Window || (t.write != nil && !t.calls[len(t.calls)-1].isWrite()) {
		return errors.New("the rehearsals did not show its requests")
	}
	return nil
}

func (t *tracer) preparations(exchanges []*Exchange) (shapes []*connector.Request) {
	for _, e := range exchanges {
		if shape := t.shapeOf(e); shape != nil && !shape.Optional {
			shapes = append(shapes, shape)
		}
	}
	return shapes
}

func (t *tracer) add(c *call) {
	first := c.seen[0]
	segments := guard.Segments(c.sent[0].URL)
	name := connector.Slug(segments[len(segments)-1])
	switch {
	case c.isWrite():
		name = "write"
	case first.Window:
		name = wire.PageID
	case !guard.LooksWorded(name) || !t.every(func(i int, _ *wire.Known) bool { return c.sent[i].URL == c.sent[0].URL }):
		name = "read"
	}
	c.id = unique(name, func(id string) bool {
		return slices.ContainsFunc(t.calls, func(other *call) bool { return other.id == id })
	})
	for i, e := range c.seen {
		if e.Reply != nil {
			t.known[i].Add(c.id, e.Reply)
		}
	}
	c.dependent = slices.ContainsFunc(slices.Collect(maps.Keys(t.Connector.Inputs.Properties)), func(name string) bool {
		return t.Connector.Inputs.Properties[name].Type != "boolean" && t.every(func(i int, k *wire.Known) bool {
			return carries(c.sent[i], k.Values[name]) && (i == 0 || !carries(c.sent[i], t.known[0].Values[name]) || strings.Contains(k.Values[name], t.known[0].Values[name]))
		})
	})
	data, isJSON := t.known[0].JSON(c.id)
	if isJSON {
		c.leaves = t.leaves(data, leaf{picked: c.dependent}, "")
	}
	// A choice may have told the site something, such as the company to act for.
	by := t.Connector.Step(first.Step)
	noted := by != nil && (by.Do == connector.Select || by.Do == connector.Check || by.Do == connector.Click) && !first.Window && !c.isWrite() && !c.dependent &&
		!strings.Contains(first.Reply.Header.Get("Content-Type"), "script")
	c.alone = noted || (c.shape != nil && !c.isWrite())
	c.needed = first.Window || c.shape != nil || noted || (c.dependent && t.write != nil)
	t.calls = append(t.calls, c)
}

func carries(c guard.Content, text string) bool {
	has := func(value string) bool { return match.Whole(strings.ToLower(value), strings.ToLower(text)) >= 0 }
	return slices.ContainsFunc(guard.Segments(c.URL)[1:], has) || slices.ContainsFunc(c.Pairs, func(pair guard.Pair) bool { return has(pair.Value) })
}

func unique(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}
