package compile

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/teach/lesson"
	"github.com/clickwright/clickwright/internal/teach/record"
)

var (
	version  = regexp.MustCompile(`^v\d+(\.\d+)*$`)
	volatile = regexp.MustCompile(`\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d\d:\d\d|\d{9,}|@`)
)

func idLike(segment string) bool {
	return (strings.ContainsAny(segment, "0123456789") && !version.MatchString(segment)) || guard.LooksIssued(segment)
}

// pattern returns the address with * for each path segment that is loose.
func (c *compiler) pattern(address string, loose func(index int, segment string) bool) string {
	segments := guard.Segments(address)
	for i := 1; i < len(segments); i++ {
		if segments[i] != "" && (loose(i, segments[i]) || c.private(segments[i])) {
			segments[i] = "*"
		} else {
			segments[i] = url.PathEscape(segments[i])
		}
	}
	return c.relative(strings.Join(segments, "/"))
}

// An instance is one run's version of a request.
type instance struct {
	content guard.Content
	facts   guard.Facts
	pairs   []guard.Pair
}

// instances returns the taught request, and then the same request in each rehearsal.
func (c *compiler) instances(i int, e *record.Exchange) []instance {
	facts := guard.NewFacts(e.Facts.Values)
	facts.Form = e.Facts.Form
	for number, control := range e.Facts.Controls {
		facts.Controls[c.stepID(number)] = control
	}
	for number, marks := range e.Facts.Marks {
		facts.Marks[c.stepID(number)] = marks
	}
	all := []instance{{content: e.Content, facts: facts}}
	for _, sample := range c.Samples {
		if sample.Step == c.steps[i].ID && sameRequest(sample.Content, e, c.rec.Steps[i].Exchanges) {
			all = append(all, instance{content: sample.Content, facts: sample.Facts})
		}
	}
	// A link that stands in a form sends nothing of it, though their fields may have the same names.
	if played := c.rec.Steps[i]; played.Link != "" && played.Link == e.Address {
		for j := range all {
			all[j].facts.Form = nil
		}
	}
	return all
}

// sameRequest reports whether, of the step's requests, e is the one that the sample is most like.
func sameRequest(sample guard.Content, e *record.Exchange, among []*record.Exchange) bool {
	likeness := func(other *record.Exchange) int {
		want, got := guard.Segments(other.Content.URL), guard.Segments(sample.URL)
		if other.Content.Method != sample.Method || len(want) != len(got) || guard.Safe(other.Content) != guard.Safe(sample) {
			return -1
		}
		shared := len(filter(sample.Pairs, func(pair guard.Pair) bool {
			return slices.ContainsFunc(other.Content.Pairs, func(own guard.Pair) bool { return own.Name == pair.Name })
		}))
		for i := range want {
			if want[i] == got[i] {
				shared += 1000
			}
		}
		return shared
	}
	return likeness(e) >= 0 && !slices.ContainsFunc(among, func(other *record.Exchange) bool { return likeness(other) > likeness(e) })
}

// shape learns a request's address and the source of each of its fields.
func (c *compiler) shape(i int, e *record.Exchange, class connector.Class) (connector.Request, error) {
	all := c.instances(i, e)
	if class == connector.Write && c.steps[i].Write() != nil {
		all = all[:1] // a rehearsal ends at the first write, however much a further one is like it
	}
	s := shaper{compiler: c, step: i, all: all, read: class == connector.Read, json: e.Content.Encoding == "json"}
	for _, other := range all[1:] {
		s.otherRecord = s.otherRecord || !slices.ContainsFunc(c.inputs, func(input lesson.Input) bool {
			return c.Uses[input.Name] != nil && c.Uses[input.Name].Picks && other.facts.Values[input.Name] == input.Text
		})
	}
	shape := connector.Request{Class: class, Method: e.Content.Method, Encoding: e.Content.Encoding, URL: c.pattern(e.Content.URL, s.loose)}
	for j := range all {
		all[j].pairs, _ = guard.Addressed(&shape, c.rec.Lesson.URL, all[j].content)
	}
	for j, own := range all {
		taken := len(shape.Fields)
		for k := range own.pairs {
			field, err := s.field(j, k)
			if err != nil {
				return shape, err
			}
			known := slices.ContainsFunc(shape.Fields[:taken], func(other connector.Field) bool {
				if field.Step != "" && field.From != connector.FromRow {
					return other.Step == field.Step && other.From != connector.FromRow
				}
				return other.In == field.In && other.Name == field.Name
			})
			// One field stands for all the choices of a control, or all the files of an upload.
			known = known || slices.ContainsFunc(shape.Fields, func(other connector.Field) bool {
				several := field.From == connector.FromFile || (field.From == connector.FromControl && own.facts.Controls[field.Step].Labels != nil)
				return several && other.From == field.From && other.Step+other.Value == field.Step+field.Value && guard.Family(other.Name) == guard.Family(field.Name)
			})
			// A rehearsal with more items has more fields, which are those of the others over again.
			known = known || (j > 0 && s.surplus(own.pairs[k], own))
			// A field that is not listed has to be empty.
			if !known && (field.From != connector.FromConstant || field.Value != "") {
				shape.Fields = append(shape.Fields, field)
			}
		}
	}
	shape.Fields = s.perItem(append(shape.Fields, s.unsent(shape)...))
	return shape, nil
}

type shaper struct {
	*compiler
	step       int
	all        []instance
	read, json bool
	// otherRecord says that a rehearsal was about another row or page than the lesson.
	otherRecord bool
}

func (s shaper) loose(index int, segment string) bool {
	if slices.ContainsFunc(s.all, func(other instance) bool { return guard.Segments(other.content.URL)[index] != segment }) {
		return true
	}
	example := slices.ContainsFunc(s.inputs, func(input lesson.Input) bool { return match.Same(input.Text, segment) })
	switch {
	case s.Draft:
		return idLike(segment) || example || (s.picksRecord && !s.read)
	case s.otherRecord:
		return guard.LooksIssued(segment)
	}
	return idLike(segment) || example
}

// unsent returns the controls of the form that no instance had a value for: an unticked box sends nothing.
func (s shaper) unsent(shape connector.Request) (fields []connector.Field) {
	facts := s.all[0].facts
	in := connector.InBody
	if s.json || shape.Encoding == "text" {
		return nil
	} else if shape.Encoding == "" {
		in = connector.InQuery
	}
	for _, step := range s.steps[:s.step+1] {
		control, listed := facts.Controls[step.ID], slices.ContainsFunc(shape.Fields, func(field connector.Field) bool { return field.Step == step.ID })
		if control.Box && facts.Form[control.Name] != "" && !listed {
			fields = append(fields, connector.Field{Name: control.Name, In: in, From: connector.FromControl, Step: step.ID})
		}
	}
	// Another record has other boxes ticked.
	for _, name := range slices.Sorted(maps.Keys(facts.Form)) {
		listed := slices.ContainsFunc(slices.Concat(shape.Fields, fields), func(field connector.Field) bool { return field.Name == name })
		if kind := facts.Form[name]; s.picksRecord && !listed && kind != "submit" && kind != "button" && kind != "reset" && kind != "image" {
			fields = append(fields, connector.Field{Name: name, In: in, From: connector.FromSite})
		}
	}
	return fields
}
