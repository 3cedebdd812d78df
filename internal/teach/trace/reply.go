package trace

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/doc"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/lane/wire"
	"github.com/clickwright/clickwright/internal/teach/lesson"
)

var (
	lastDigits  = regexp.MustCompile(`\d+(\D*)$`)
	messageName = regexp.MustCompile(`(?i)^(message|msg|notice|detail)$`)
)

// reply returns the one that the lesson's write got.
func (task Task) reply() *guard.Reply {
	kept := task.Written.Reply
	return &guard.Reply{Status: task.Written.Status, Header: http.Header{"Content-Type": {kept.Type}}, Body: []byte(kept.Text), Decoded: true}
}

// echoed returns the field of the lesson's write that a leaf of its reply repeats.
func (task Task) echoed(path, text string) (guard.Pair, bool) {
	at := slices.IndexFunc(task.Written.Content.Pairs, func(pair guard.Pair) bool {
		return pair.In == connector.InBody && pair.Value != "" && wire.Echoes(pair.Value, text) && (sameName(pair.Name, path) || (len(text) > 5 && pair.Kind == ""))
	})
	if at < 0 {
		return guard.Pair{}, false
	}
	return task.Written.Content.Pairs[at], true
}

// Turned says what a forged reply has the other way round, besides its verdicts, its ids and what it echoes.
type Turned int

// What can be turned.
const (
	Nothing Turned = iota
	Words
	// All is also each yes or no, each null, and whether a number is zero.
	All
)

// turned returns the leaf the other way round, as JSON, if it is of those that are to be.
func (task Task) turned(which Turned, path string, value any) (other string, ok bool) {
	text, _ := doc.Text(value)
	_, echoes := task.echoed(path, text)
	sent := slices.ContainsFunc(task.Written.Content.Pairs, func(pair guard.Pair) bool { return sameName(pair.Name, path) })
	switch _, isText := value.(string); {
	case echoes || isVerdict(path, value) || idName.MatchString(path) || messageName.MatchString(doc.Last(path)) || path == "":
	case isText && guard.LooksWorded(text):
		return doc.Quote(text + string(rune('a'+len(path)%26))), which >= Words
	case value == nil, value == "":
		return `"other"`, which == All && !sent
	case value == true, value == false:
		return strconv.FormatBool(value == false), which == All && !sent && !task.isSwitch(path)
	case !isText && text != "" && !task.isOutput(text):
		return map[bool]string{true: "1", false: "0"}[text == "0"], which == All
	}
	return "", false
}

// isSwitch reports whether the leaf is named after an input, which a write leaves out where it is off.
func (task Task) isSwitch(path string) bool {
	return slices.ContainsFunc(task.Recording.Lesson.Inputs, func(input lesson.Input) bool { return sameName(input.Name, path) })
}

// Turns reports whether the lesson's reply has anything of that kind to turn.
func (task Task) Turns(which Turned) bool {
	data, _ := doc.Parse(task.reply().Body)
	for path, value := range doc.Leaves(data) {
		if _, ok := task.turned(which, path, value); ok {
			return true
		}
	}
	return false
}

// Forge returns the reply for a rehearsal's write, which does not leave. It is the lesson's, with what that
// echoed replaced, and with more digits in whatever an output may come from. What the page makes of it
// shows that the reply alone confirms the write, and which part of it each output is.
func (task Task) Forge(m *guard.Message, which Turned) *guard.Reply {
	reply, sent := task.reply(), m.Content()
	reply.URL = m.URL
	reply.Header.Set("Access-Control-Allow-Origin", m.Header.Get("Origin"))
	reply.Header.Set("Access-Control-Allow-Credentials", "true")
	var outputs []string
	for _, output := range task.Recording.Outputs {
		outputs = append(outputs, lane.Passed(output))
	}
	count := 0
	lengthened := func(text string) string {
		count++
		return lastDigits.ReplaceAllStringFunc(text, func(end string) string {
			digits := strings.TrimRightFunc(end, func(r rune) bool { return r < '0' || r > '9' })
			return digits + strconv.Itoa(4090+count) + end[len(digits):]
		})
	}
	data, isJSON := doc.Parse(reply.Body)
	if !isJSON {
		for _, output := range outputs {
			reply.Body = []byte(strings.ReplaceAll(string(reply.Body), output, lengthened(output)))
		}
		return reply
	}
	forged := map[string]string{}
	for path, value := range doc.Leaves(data) {
		text, _ := doc.Text(value)
		changed := text
		if pair, echoes := task.echoed(path, text); echoes {
			if at := slices.IndexFunc(sent.Pairs, func(other guard.Pair) bool { return other.In == pair.In && other.Name == pair.Name }); at >= 0 {
				changed = sent.Pairs[at].Value
			}
		} else if !isVerdict(path, value) {
			for _, output := range outputs {
				if hasDigit(output) && strings.Contains(text, output) {
					changed = strings.Replace(text, output, lengthened(output), 1)
				} else if hasDigit(text) && strings.Contains(output, text) {
					changed = lengthened(text)
				}
			}
		}
		if other, ok := task.turned(which, path, value); ok {
			forged[path] = other
		} else if _, isText := value.(string); changed != text && (isText || !json.Valid([]byte(changed))) {
			forged[path] = doc.Quote(changed)
		} else if changed != text {
			forged[path] = changed
		}
	}
	if body, err := doc.Rewrite(reply.Body, forged); err == nil {
		reply.Body = body
	}
	return reply
}

// asTaught returns what the lesson's own write had to go by.
func (t *tracer) asTaught(write *call) *wire.Known {
	k := wire.NewKnown(t.Recording.Lesson.Examples())
	reply := t.reply()
	reply.URL = write.seen[0].Message.URL
	k.Add(write.id, reply)
	return k
}

// confirmation finds what a reply to the write has to say, for the page to have confirmed it.
func (t *tracer) confirmation() error {
	if t.write == nil || t.write.Navigates {
		return nil
	}
	c := t.calls[len(t.calls)-1]
	k, before := t.asTaught(c), len(t.plan.Checks)
	data, echoes := k.Data(c.id), map[string][]string{}
	_, isJSON := k.JSON(c.id)
	var rest []leaf
	for path, value := range doc.Leaves(data) {
		text, _ := doc.Text(value)
		pair, echoed := t.echoed(path, text)
		_, isBool := value.(bool)
		switch {
		case t.varies(path) && !messageName.MatchString(doc.Last(path)) && (isBool || !echoed):
		case echoed && isJSON && t.varies(pair.Name):
			echoes[pair.Name] = append(echoes[pair.Name], path)
		default:
			rest = append(rest, leaf{path: path, text: text, value: value})
		}
	}
	for _, field := range t.plan.Requests[len(t.plan.Requests)-1].Fields {
		// A repaired write may have the lesson's fields in another encoding.
		for _, taught := range slices.Sorted(maps.Keys(echoes)) {
			if field.In == connector.InBody && (taught == field.Name || "/"+taught == field.Name || taught == "/"+field.Name) {
				t.check(c, connector.Echoes, field.Name, echoes[taught]...)
			}
		}
	}
	for _, l := range rest {
		t.confirmBy(c, l, len(echoes) > 0)
	}
	// A reply with no verdict and no id has to have all that the lesson's had.
	bare := len(t.plan.Checks) == before && !slices.ContainsFunc(rest, func(l leaf) bool { return l.path == "/id" && l.text != "" })
	for _, l := range rest {
		if l.text != "" && !indexed.MatchString(l.path) && (doc.Last(l.path) == "id" || bare) {
			t.check(c, connector.Exists, "", l.path)
		}
	}
	if len(t.plan.Checks) == before {
		return errors.New("nothing in the site's reply to the write shows that it worked")
	}
	t.plan.Checks = append(t.plan.Checks, connector.WireCheck{Of: c.id, Test: connector.Unmarked, At: []string{""}, Loose: wire.Marks(data, false)})
	return nil
}

// varies reports whether the write has a field of that name that follows an input.
func (t *tracer) varies(name string) bool {
	return slices.ContainsFunc(t.plan.Requests[len(t.plan.Requests)-1].Fields, func(field connector.WireField) bool {
		return field.In == connector.InBody && sameName(field.Name, name) && (field.When+field.Unless != "" || len(connector.Placeholders(field.Value)) > 0)
	})
}

// confirmBy adds the checks of one leaf. A reply that is the new record has much in it that says nothing of how the write went.
func (t *tracer) confirmBy(c *call, l leaf, isRecord bool) {
	examples := t.Recording.Lesson.Examples()
	template := substituted(l.text, t.written(examples, ""))
	own := len(connector.Placeholders(template)) == 0 && !hasDigit(l.text)
	expected := false
	for _, step := range t.After {
		if step.Do == connector.Expect && !step.Optional && match.Shows(l.text, examples.Render(step.Value)) {
			t.check(c, connector.Shows, step.Value, l.path)
			expected = true
		}
	}
	_, turnable := t.turned(All, l.path, l.value)
	_, ignored := t.turned(t.Ignored, l.path, l.value)
	switch name := doc.Last(l.path); {
	case expected:
	case turnable && !ignored:
		t.check(c, connector.Like, doc.Profile(l.value, nil), l.path)
	case isVerdict(l.path, l.value), own && len(l.text) < 200 && (l.path == "" || messageName.MatchString(name)):
		t.check(c, connector.Is, connector.Literal(l.text), l.path)
	case l.text == "" || isRecord:
	case messageName.MatchString(name) || l.path == "":
		phrases := strings.FieldsFunc(connector.Values{}.RenderWith(template, func(string, string) string { return "0" }), func(r rune) bool { return r >= '0' && r <= '9' })
		if len(phrases) > 0 {
			words := strings.Fields(slices.MaxFunc(phrases, func(a, b string) int { return len(a) - len(b) }))
			t.check(c, connector.Shows, connector.Literal(strings.Join(words[:min(8, len(words))], " ")), l.path)
		}
	}
}

func (task Task) isOutput(text string) bool {
	for _, output := range task.Recording.Outputs {
		if strings.Contains(lane.Passed(output), text) {
			return true
		}
	}
	return false
}

// afterWrite finds where in the write's reply the step's output is. That has to hold of the lesson's reply, and of the forged one.
func (t *tracer) afterWrite(step connector.Step) error {
	c, last := t.calls[len(t.calls)-1], len(t.Visits)-1
	own, forged := t.asTaught(c), t.known[last]
	taught, shown := t.Recording.Outputs[step.Name], t.Visits[last].Outputs[step.Name]
	var sources []connector.WireSource
	var templates []string
	texts := t.written(forged.Values, "")
	for path, value := range doc.Leaves(forged.Data(c.id)) {
		s := connector.WireSource{Name: strconv.Itoa(len(sources)), From: connector.InJSON, Of: c.id, At: path}
		sources, templates = append(sources, s), append(templates, connector.Placeholder(connector.SourcePrefix+s.Name))
		// Only a leaf that has changed is known to be where the page looks.
		text, _ := doc.Text(value)
		if was, _ := doc.TextAt(own.Data(c.id), path, nil); text != was && texts[text] == "" {
			texts[text] = templates[len(templates)-1]
		}
	}
	around := substituted(lane.Passed(shown), texts)
	fixed := connector.Values{}.Render(around)
	confirmation := lane.Confirmation(t.After, forged.Values)
	if !hasDigit(fixed) && (fixed != around || (confirmation != "" && match.Shows(fixed, confirmation))) {
		templates = append(templates, around)
	}
	for _, template := range templates {
		for _, plain := range []bool{false, true} {
			output := connector.WireOutput{Name: step.Name, Value: template, Plain: plain}
			one, _ := own.Output(sources, output, step)
			other, _ := forged.Output(sources, output, step)
			// Two numbers that are alike may be so by chance.
			if one == nil || !Alike(one, taught) || !Alike(other, shown) || (Alike(one, other) && hasDigit(lane.Passed(one))) {
				continue
			}
			output.Value = connector.Rename(template, func(name string) string {
				if at := slices.IndexFunc(sources, func(s connector.WireSource) bool { return connector.SourcePrefix+s.Name == name }); at >= 0 {
					name, _ = connector.Sole(t.use(lead{WireSource: sources[at]}, step.Name))
				}
				return name
			})
			t.plan.Outputs = append(t.plan.Outputs, output)
			return nil
		}
	}
	return fmt.Errorf("the site's reply to the write does not have the output %s as the page shows it", step.Name)
}

// Alike reports whether two outputs are the same to a caller.
func Alike(a, b any) bool {
	plain := func(output any) string {
		data, _ := json.Marshal(output) // outputs are made of JSON's own kinds
		sorted, _ := doc.Parse(data)
		data, _ = json.Marshal(sorted)
		return string(data)
	}
	return plain(a) == plain(b)
}
