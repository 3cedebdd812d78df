package trace

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/doc"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/lane/wire"
)

// taught returns what the connector's shape says of a field. One that it does not list was empty.
func taught(c *call, pair guard.Pair) (field connector.Field, listed bool) {
	for i := 0; c.shape != nil && i < len(c.shape.Fields); i++ {
		if field = c.shape.Fields[i]; field.In == pair.In && strings.EqualFold(field.Name, pair.Name) {
			return field, true
		}
	}
	return connector.Field{}, false
}

// isConstant reports whether the guard holds the field to this value in the browser too.
func (t *tracer) isConstant(c *call, pair guard.Pair) bool {
	field, listed := taught(c, pair)
	return (field.From == connector.FromConstant && field.Value == pair.Value) || (c.shape != nil && !listed && pair.Value == "" && pair.In != connector.InHeader)
}

// field returns what a plan sends in the slot: one field, or one for each value of a switch.
func (t *tracer) field(c *call, s *slot) ([]connector.WireField, error) {
	field := connector.WireField{Name: s.Name, In: s.In}
	w, kinds := wanted{by: c, name: s.Name}, map[string]bool{}
	for _, pair := range s.pairs {
		if pair != nil {
			w.values, kinds[pair.Kind] = append(w.values, pair.Value), true
		}
	}
	if s.Kind != "null" {
		field.Kind = connector.WireKind(s.Kind)
	}
	shaped, _ := taught(c, s.Pair)
	computed := fmt.Errorf("%w %s at the step %s", ErrUntraced, s.Name, c.step)
	switch {
	case shaped.From == connector.FromFile && c.sent[0].Encoding == "multipart":
		field.Value, field.Kind = shaped.Value, connector.FileKind
		return []connector.WireField{field}, nil
	case c.sent[0].Encoding == "multipart" && s.In == connector.InBody && strings.Contains(string(c.seen[0].Message.Body), `name="`+s.Name+`"; filename=""`):
		field.Kind = connector.FileKind
		return []connector.WireField{field}, nil
	case len(w.values) < len(s.pairs) || (!steady(w.values) && t.switchOf(shaped) != ""):
		return t.switched(field, s, shaped, computed)
	case steady(w.values) && len(kinds) == 1 && t.fixed(w, s.Pair):
		field.Value = connector.Literal(s.Value)
		return []connector.WireField{field}, nil
	}
	field.Value, field.Escape = t.template(w)
	name, _ := connector.Sole(field.Value)
	at := slices.IndexFunc(t.plan.Sources, func(s connector.WireSource) bool { return connector.SourcePrefix+s.Name == name })
	switch {
	case field.Value == "" && steady(w.values) && len(kinds) == 1 && t.harmless(w, s.Pair):
		field.Value = connector.Literal(s.Value)
	case field.Value == "":
		return nil, computed
	case at >= 0 && c.sent[0].Encoding == "json" && s.In == connector.InBody && t.plan.Sources[at].From == connector.InJSON && t.copies(t.plan.Sources[at], s):
		// Another record has more items, or fewer.
		if field.Kind = connector.CopyKind; indexed.MatchString(s.Name) && strings.Contains(t.plan.Sources[at].At+"/", "/*/") {
			return nil, fmt.Errorf("a script sends back the list around %s", s.Name)
		}
	}
	return []connector.WireField{field}, nil
}

var indexed = regexp.MustCompile(`/\d+(/|$)`)

// copies reports whether the field has the source's value as it is, and not a number as a text or the reverse.
func (t *tracer) copies(source connector.WireSource, s *slot) bool {
	return t.every(func(i int, k *wire.Known) bool {
		value, _ := k.Find(source)
		_, isText := value.(string)
		return isText == (s.pairs[i].Kind == "")
	})
}

// switchOf returns the boolean input that the shape's field follows, or nothing.
func (t *tracer) switchOf(shaped connector.Field) string {
	template := shaped.Value
	if step := t.Connector.Step(shaped.Step); shaped.From == connector.FromControl && step != nil {
		template = step.Value
	} else if shaped.From != connector.FromInput {
		return ""
	}
	if name, _ := connector.Sole(template); name != "" && t.Connector.Inputs.Properties[name] != nil && t.Connector.Inputs.Properties[name].Type == "boolean" {
		return name
	}
	return ""
}

// switched returns the fields of a slot that has one value, or none, for each state of a switch.
func (t *tracer) switched(field connector.WireField, s *slot, shaped connector.Field, computed error) (fields []connector.WireField, err error) {
	name := t.switchOf(shaped)
	if name == "" {
		return nil, computed
	}
	states := map[string]*guard.Pair{}
	for i, pair := range s.pairs {
		earlier, seen := states[t.Visits[i].Values[name]]
		if seen && (earlier == nil) != (pair == nil) || (seen && pair != nil && *earlier != *pair) || (pair != nil && (pair.Kind == "null" || distinctive(pair.Value))) {
			return nil, fmt.Errorf("%w, which does not follow %s alone", computed, name)
		}
		states[t.Visits[i].Values[name]] = pair
	}
	for _, state := range slices.Sorted(maps.Keys(states)) {
		if pair := states[state]; pair != nil {
			field.Value, field.Kind, field.When, field.Unless = connector.Literal(pair.Value), connector.WireKind(pair.Kind), name, ""
			if state == "false" {
				field.When, field.Unless = "", name
			}
			fields = append(fields, field)
		}
	}
	return fields, nil
}

// fixed reports whether a value that every visit sent alike is a constant.
func (t *tracer) fixed(w wanted, pair guard.Pair) bool {
	c := w.by
	switch {
	case pair.In == connector.InHeader && plainHeader.MatchString(pair.Name):
		return true
	case c.index == 0, pair.Name == "/query" && guard.Safe(c.sent[0]) && !volatile.MatchString(pair.Value):
		return true
	case c.shape == nil || pair.In == connector.InHeader && !t.isConstant(c, pair):
		return !idName.MatchString(pair.Name) && t.harmless(w, pair)
	case !t.isConstant(c, pair) || timeName.MatchString(pair.Name) && pair.Value != "":
		return false
	}
	return true
}

var release = regexp.MustCompile(`^v?\d+([.-]\d+){1,3}$`)

// harmless reports whether a value with no source can be taken for a part of the page's scripts.
func (t *tracer) harmless(w wanted, pair guard.Pair) bool {
	value := pair.Value
	switch {
	case strings.EqualFold(pair.Name, "Authorization"), guard.NamesToken(pair.Name) && value != "", timeName.MatchString(pair.Name) && hasDigit(value):
		return false
	case pair.In == connector.InHeader && release.MatchString(value):
		return true
	case w.by.shape != nil && pair.In != connector.InHeader:
		// The guard does not hold it to anything, so the plan may only if it is plainly no datum.
		return value == "" || guard.LooksWorded(value)
	case idName.MatchString(pair.Name) && value != "":
		return t.lasting(w.by, value)
	}
	return !volatile.MatchString(value) && !slices.ContainsFunc(finely.FindAllString(value, -1), func(token string) bool { return distinctive(token) && !t.lasting(w.by, token) })
}

// The two ways to cut a value into tokens and what stands between them.
var (
	coarsely = regexp.MustCompile(`\{\{[^{}]*\}\}|[^\s{}"]+|(?s:.)`)
	finely   = regexp.MustCompile(`\{\{[^{}]*\}\}|[\w-]+|(?s:.)`)
)

// template returns how the values are made of inputs and sources, or nothing.
func (t *tracer) template(w wanted) (string, connector.Escape) {
	gives := func(template string, escape connector.Escape) bool {
		return t.every(func(i int, k *wire.Known) bool {
			text, err := k.Render(nil, template, escape)
			return err == nil && text == w.values[i]
		})
	}
	for _, escape := range connector.Escapes {
		for _, template := range t.wordings(w) {
			if !steady(w.values) && gives(template, escape) {
				return template, escape
			}
		}
	}
	if whole := t.source(w); whole != "" {
		return whole, ""
	}
	for _, escape := range connector.Escapes {
		for _, tokens := range []*regexp.Regexp{coarsely, finely} {
			if template := t.pieced(w, escape, tokens); template != "" {
				return template, escape
			}
		}
	}
	return "", ""
}

// wordings returns the templates of inputs alone that the connector has for a field, or that its steps type.
func (t *tracer) wordings(w wanted) (templates []string) {
	for _, step := range t.steps {
		for _, shape := range step.Requests {
			for _, field := range shape.Fields {
				if field.From == connector.FromInput && field.Name == w.name {
					templates = append(templates, field.Value)
				}
			}
		}
	}
	for _, step := range t.steps {
		if step.Do.Fills() {
			templates = append(templates, step.Value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Connector.Inputs.Properties)) {
		templates = append(templates, connector.Placeholder(name))
	}
	return templates
}

// pieced returns the template of values that have inputs and sources within fixed text, or nothing.
func (t *tracer) pieced(w wanted, escape connector.Escape, tokens *regexp.Regexp) string {
	var cut [][]string
	for i, value := range w.values {
		if !steady(w.values) {
			value = substituted(value, t.written(t.Visits[i].Values, escape))
		} else {
			value = connector.Literal(value)
		}
		if cut = append(cut, tokens.FindAllString(value, -1)); len(cut[i]) != len(cut[0]) {
			return ""
		}
	}
	var template string
	if !t.attempt(func() bool {
		for j := range cut[0] {
			piece := wanted{by: w.by, name: w.name}
			for i := range cut {
				piece.values = append(piece.values, cut[i][j])
			}
			text := piece.values[0]
			last := j == len(cut[0])-1 && j > 0 && strings.EqualFold(w.name, "Authorization")
			if !steady(piece.values) || last || (!strings.HasPrefix(text, "{{") && (distinctive(text) || volatile.MatchString(text))) {
				text = t.source(piece)
			}
			if template += text; text == "" {
				return false
			}
		}
		return len(connector.Placeholders(template)) > 0 && !volatile.MatchString(connector.Values{}.Render(template))
	}) {
		return ""
	}
	return template
}

// written returns each placeholder of an input by its text, as the page would write it.
func (t *tracer) written(values connector.Values, escape connector.Escape) map[string]string {
	texts := map[string]string{}
	for name, input := range t.Connector.Inputs.Properties {
		if text, ok := wire.Escaped(escape, values[name]); ok && text != "" && input.Type != "boolean" {
			texts[text] = connector.Placeholder(name)
		}
	}
	return texts
}

// substituted returns the text as a template, with a placeholder wherever one of the texts stands whole. Longer ones go first.
func substituted(text string, placeholders map[string]string) string {
	best, from := "", -1
	for _, candidate := range slices.Sorted(maps.Keys(placeholders)) {
		if at := match.Whole(text, candidate); at >= 0 && len(candidate) > len(best) {
			best, from = candidate, at
		}
	}
	if from < 0 {
		return connector.Literal(text)
	}
	return substituted(text[:from], placeholders) + placeholders[best] + substituted(text[from+len(best):], placeholders)
}

// leafTexts returns the texts of a document's leaves.
func leafTexts(value any) (texts []string) {
	for _, leaf := range doc.Leaves(value) {
		text, _ := doc.Text(leaf)
		texts = append(texts, text)
	}
	return texts
}
