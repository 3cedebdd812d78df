package export

import (
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
)

func (t *translator) expect(s connector.Step) (body []statement) {
	text := t.text(s.Value)
	shown := visible(method(page, "getByText", text))
	if s.Target != nil {
		at := t.locate(s.Target)
		if shown = at.one; s.Optional {
			shown = at.kin
		}
		if s.Value != "" {
			shown = method(shown, "filter").with("hasText", text)
		}
	}
	if s.Optional {
		return []statement{helper("appears", shown)}
	}
	if t.unconfirmed && s.Value != "" {
		body, t.unconfirmed = append(body, helper("confirmed", page, text)), false
	}
	return append(body, assertion(method(shown, "first"), "toBeVisible"))
}

func (t *translator) extract(s connector.Step) []statement {
	if s.List != nil {
		return t.extractList(s)
	}
	const shown name = "shown"
	at := t.locate(s.Target)
	collapsed := s.Attribute == "" && s.Target.Tag != "" && !slices.Contains(fieldTags, s.Target.Tag)
	pattern := t.pattern(s.Pattern, collapsed)
	value := t.converted(helper("read", shown).with("attribute", s.Attribute).with("pattern", pattern), s.Typed)
	body := []statement{define{shown, at.one}, assertion(shown, "toBeVisible"), assign{member{outputs, s.Name}, value}}
	if s.Pattern == "" && s.As == "" {
		body = append(body, t.asTaught(s, "expect(%s).not.toBe('')")...)
	}
	if collapsed && pattern != nil && s.Optional {
		at.kin = method(at.kin, "filter").with("hasText", pattern)
	}
	return t.ifThere(s, at.kin, body...)
}

// asTaught has a test check that an output is not empty, if it has the lesson's own inputs and those found something.
func (t *translator) asTaught(s connector.Step, check string) []statement {
	if !t.Examples || t.Recording == nil {
		return nil
	}
	if rows, isList := t.Recording.Outputs[s.Name].([]any); (isList && len(rows) == 0) || t.Recording.Outputs[s.Name] == nil || t.Recording.Outputs[s.Name] == "" {
		return nil
	}
	return []statement{inTest{"These inputs found something when the task was taught.", idiom{js: check, args: []expr{member{outputs, s.Name}}}}}
}

func (t *translator) extractList(s connector.Step) []statement {
	const cell, text name = "cell", "text"
	l, rows := s.List, t.selector(s.List.Rows, page).one
	var columns list
	for _, c := range l.Columns {
		column := object{{"name", c.Name}}.with("header", c.Header)
		if c.Selector != "" {
			column = column.with("find", lambda{cell, t.selector(c.Selector, cell).one})
		}
		column = column.with("attribute", c.Attribute).with("pattern", t.pattern(c.Pattern, false)).with("sparse", c.Sparse)
		if c.As != "" {
			column = column.with("convert", lambda{text, t.converted(text, c.Typed)})
		}
		columns = append(columns, column)
	}
	read := helper("readList", rows, columns)
	if l.Next != nil {
		read = read.with("nextPage", t.locate(l.Next).kin)
	}
	read = read.with("firstPageOnly", l.Next == nil && !l.Whole).with("served", l.Served).with("alwaysShown", listOf(l.NotEmpty))
	if strings.Contains(l.Count, "#") {
		read = read.with("count", l.Count)
	}
	return t.ifThere(s, rows, append([]statement{assign{member{outputs, s.Name}, read}}, t.asTaught(s, "expect(%s).not.toHaveLength(0)")...)...)
}
