package compile

import (
	"net/http"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/record"
)

// effects gives each step the page and the requests that replay must wait for.
func (c *compiler) effects() error {
	for _, e := range c.rec.Opening.Exchanges {
		if !guard.Safe(e.Content) {
			class, why := guard.Classify(c.rec.Circumstances(&c.rec.Opening, e))
			if class == connector.Write {
				return run.Fail(run.Invalid, "opening %s sends %s, which may be a write, before any step: start from another page", c.rec.Lesson.URL, e.Content)
			}
			c.ambient(e, class, why)
		}
	}
	for i := range c.steps {
		step, played := &c.steps[i], &c.rec.Steps[i]
		step.Navigates = played.Navigated && played.Acts()
		c.picksRecord = c.picksRecord || chooses(*step)
		// An autocomplete that showed no other option cannot be rehearsed with one, so the id that it sets would pass for a constant.
		c.picksRecord = c.picksRecord || (played.Control.Kind == "combobox" && len(played.Control.Options) < 2 && len(connector.Placeholders(step.Value)) > 0)
		for _, e := range played.Exchanges {
			if err := c.effect(i, e); err != nil {
				return record.Mistake(played, err)
			}
		}
		if step.Write() == nil && c.rec.WritesBySocket(i) {
			const why = "it sends a message over a WebSocket, which cannot be checked before it leaves"
			address := c.pattern("http"+strings.TrimPrefix(played.Socket, "ws"), func(_ int, segment string) bool { return idLike(segment) })
			step.Requests = append(step.Requests, connector.Request{Class: connector.Write, Why: why, Method: guard.Socket, URL: address})
			c.Verdicts = append(c.Verdicts, Verdict{step.ID, guard.Socket, address, connector.Write, why})
		}
		if played.Socket != "" && step.Write() == nil && i >= c.signIn {
			c.Verdicts = append(c.Verdicts, Verdict{step.ID, guard.Socket, c.relative("http" + strings.TrimPrefix(played.Socket, "ws")), connector.Read, "it only searches, opens something or fills in a form"})
		}
		if step.Write() == nil && played.Safe != nil && !*played.Safe && !played.Skipped {
			return record.Mistake(played, run.Fail(run.Invalid, "it says safe: false, and sent nothing"))
		}
		c.prepared = c.prepared || slices.ContainsFunc(step.Requests, func(shape connector.Request) bool { return shape.Class != connector.Write })
	}
	return nil
}

// chooses reports whether an input decides which row or page the step is about.
func chooses(step connector.Step) bool {
	return bound(step.Target) || bound(step.To) || (step.Do == connector.Goto && len(connector.Placeholders(step.Value)) > 0)
}

// bound reports whether an input decides which element the target means.
func bound(t *connector.Target) bool {
	return t != nil && (len(match.Bound(*t)) > 0 || len(connector.Placeholders(t.Selector)) > 0)
}

func (c *compiler) classify(i int, e *record.Exchange) (connector.Class, string) {
	sends := func(step record.Step) bool {
		return slices.ContainsFunc(step.Exchanges, func(e *record.Exchange) bool { return !e.Unprompted && !e.Beacon && !guard.Safe(e.Content) })
	}
	later := filter(c.rec.Steps[i+1:], func(step record.Step) bool { return step.Acts() })
	next := slices.IndexFunc(later, func(step record.Step) bool { return step.Do.Clicks() || step.Do == connector.Press })
	circumstances := c.rec.Circumstances(&c.rec.Steps[i], e)
	circumstances.SigningIn, circumstances.Later = i < c.signIn, slices.ContainsFunc(later, sends)
	circumstances.Asks = slices.ContainsFunc(later[max(next, 0):], sends) && (sends(later[max(next, 0)]) || !later[max(next, 0)].Navigated)
	// A password that is asked for at the very end confirms the write itself.
	circumstances.Secret = e.Secret && (circumstances.SigningIn || circumstances.Later)
	return guard.Classify(circumstances)
}

func (c *compiler) effect(i int, e *record.Exchange) error {
	step := &c.steps[i]
	class, why := c.classify(i, e)
	safe := guard.Safe(e.Content)
	if !safe || class == connector.Write {
		c.Verdicts = append(c.Verdicts, Verdict{step.ID, e.Content.Method, c.relative(e.Content.URL), class, why})
	}
	switch {
	case class != connector.Write && safe:
		c.read(i, e)
		return nil
	case class == connector.Read && step.List != nil && !e.Unprompted:
		return c.pager(i, e, why)
	case class == connector.Background, class != connector.Write && (e.Unprompted || step.Do.Looks() || (class == connector.SigningIn && !e.Secret && i >= c.signIn)):
		c.ambient(e, class, why)
		return nil
	case i < c.signIn:
		return nil // the whole sign-in is let through
	case class == connector.Write && (step.Do.Looks() || c.repeatsWrite(i, e)):
		return run.Fail(run.Invalid, "it sends a second write, %s, which cannot be told from a repeat of the first", e.Content)
	}
	shape, err := c.shape(i, e, class)
	if err != nil {
		return err
	}
	shape.Why, shape.Optional = why, class != connector.Write && c.incidental(i, e)
	if class == connector.Write {
		shape.Reply, shape.Stays, c.Written = e.Status, guard.Reshown(c.rec.Steps[i].Before, c.rec.Steps[i].After, e.Facts), e
	}
	step.Requests = append(step.Requests, shape)
	return nil
}

// repeatsWrite reports whether the request could be the page's second try at a write of the step, which every call would then make too.
func (c *compiler) repeatsWrite(i int, e *record.Exchange) bool {
	return slices.ContainsFunc(c.steps[i].Writes(), func(earlier *connector.Request) bool {
		pairs, addressed := guard.Addressed(earlier, c.rec.Lesson.URL, e.Content)
		return earlier.Method == http.MethodGet || e.Content.Method == http.MethodGet || (addressed && !slices.ContainsFunc(pairs, func(pair guard.Pair) bool {
			return pair.Value != "" && !slices.ContainsFunc(earlier.Fields, func(field connector.Field) bool {
				return field.Name == pair.Name && (!guard.NamesDeed(field.Name) || field.Value == pair.Value)
			})
		}))
	})
}

// incidental reports whether a script's request may come or not: a field that is typed in
// asks for suggestions any number of times, and a page that is being left may not get to ask. A download waits for its file instead.
func (c *compiler) incidental(i int, e *record.Exchange) bool {
	step := c.steps[i]
	return step.Do == connector.Download || !e.Navigation && (((step.Do == connector.Type || c.rec.Steps[i].Control.Kind == "combobox") && !c.readNext(i)) || (step.Navigates && !e.Unprompted))
}

// readNext reports whether an extract reads the page that the step leaves.
func (c *compiler) readNext(i int) bool {
	for _, later := range c.steps[i+1:] {
		if later.Do != connector.Expect {
			return later.Do == connector.Extract
		}
	}
	return false
}

// read makes a script's GET an effect of the step, if the step is what caused it.
func (c *compiler) read(i int, e *record.Exchange) {
	step := &c.steps[i]
	input := c.rec.CarriesInput(e.Content)
	needed := input || c.readNext(i)
	if e.Navigation || e.Beacon || i < c.signIn || step.Do.Looks() || step.Do == connector.Download || e.Status == 0 || e.Status >= 400 || (e.Unprompted && !needed) || (!input && c.polled(e)) {
		return
	}
	shape, err := c.shape(i, e, connector.Read)
	if err != nil {
		return
	}
	// It is only waited for, so all that matters of it is that it is about this call.
	shape.Fields = filter(shape.Fields, func(field connector.Field) bool { return field.From == connector.FromInput })
	// A new page fetches many things, of which the outputs need only some.
	needed = needed && (input || e.Feeds || !e.Unprompted)
	shape.Optional, shape.Encoding = !needed || c.incidental(i, e) || (step.Write() != nil && !c.readNext(i)), ""
	if !slices.ContainsFunc(step.Requests, func(other connector.Request) bool {
		return other.Class == connector.Read && other.URL == shape.URL && len(other.Fields) >= len(shape.Fields)
	}) {
		step.Requests = append(step.Requests, shape)
	}
}

// polled reports whether the page asks for the same thing again and again, whatever is done.
func (c *compiler) polled(e *record.Exchange) bool {
	count := 0
	for _, step := range append([]record.Step{c.rec.Opening}, c.rec.Steps...) {
		count += len(filter(step.Exchanges, func(other *record.Exchange) bool {
			return other.Content.URL == e.Content.URL && len(other.Content.Pairs) == len(e.Content.Pairs) && e.Content.Method == http.MethodGet
		}))
	}
	return count >= 4
}

// ambient notes a request that a page sends by itself. It is known by its address and its fields' names.
func (c *compiler) ambient(e *record.Exchange, class connector.Class, why string) {
	shape := connector.Request{Class: class, Why: why, Method: e.Content.Method, Encoding: e.Content.Encoding}
	shape.URL = c.pattern(e.Content.URL, func(_ int, segment string) bool { return idLike(segment) })
	pairs, _ := guard.Addressed(&shape, c.rec.Lesson.URL, e.Content)
	shared := class == connector.Read && slices.ContainsFunc(c.rec.Steps[c.signIn:], func(step record.Step) bool {
		return slices.ContainsFunc(step.Exchanges, func(other *record.Exchange) bool {
			return !other.Unprompted && !guard.Safe(other.Content) && other.Content.URL == e.Content.URL
		})
	}) && !slices.ContainsFunc(pairs, func(pair guard.Pair) bool { return guard.NamesDeed(pair.Name) && guard.LooksWorded(pair.Value) })
	for _, pair := range pairs {
		field := connector.Field{Name: pair.Name, In: pair.In, From: connector.FromSite}
		// Where the lesson's own actions post too, every value that can last is needed to tell the two apart.
		lasting := shared && pair.In != connector.InPath && !guard.LooksIssued(pair.Value) && !volatile.MatchString(pair.Value) && !c.private(pair.Value)
		if pair.Value != "" && (lasting || (guard.NamesDeed(pair.Name) && guard.LooksWorded(pair.Value))) {
			field.From, field.Value = connector.FromConstant, pair.Value
		}
		shape.Fields = append(shape.Fields, field)
	}
	if !slices.ContainsFunc(c.Connector.Ambient, func(known connector.Request) bool { return guard.Resembles(&known, c.rec.Lesson.URL, e.Content) }) {
		c.Connector.Ambient = append(c.Connector.Ambient, shape)
	}
}
