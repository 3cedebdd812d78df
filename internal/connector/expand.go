package connector

import (
	"slices"
	"strconv"
	"strings"
)

// Expand returns the steps of one call: each repeat is written out once for each
// item, and so is each request field that has Each. Where there is neither it
// returns c.Steps itself, so the caller must not change the result.
func (c *Connector) Expand(values Values) []Step {
	if !slices.ContainsFunc(c.Steps, repeats) {
		return c.Steps
	}
	e := expander{values: values, inBlock: map[string]bool{}}
	for _, step := range c.Steps {
		for _, inner := range step.Steps {
			e.inBlock[inner.ID] = true
		}
	}
	var steps []Step
	for _, step := range c.Steps {
		if step.Do != Repeat {
			steps = append(steps, step.withFields(e.unroll))
			continue
		}
		for _, it := range e.items(step.Each) {
			for _, inner := range step.Steps {
				inner = inner.withTemplates(func(_, template string) string { return it.fill(template) })
				inner = inner.withFields(func(fields []Field) []Field { return e.appendFields(nil, fields, it) })
				inner.ID += "." + it.index
				steps = append(steps, inner)
			}
		}
	}
	return steps
}

func repeats(s Step) bool {
	return s.Do == Repeat || slices.ContainsFunc(s.Requests, func(r Request) bool {
		return slices.ContainsFunc(r.Fields, func(f Field) bool { return f.Each != "" })
	})
}

// An item is one place in a list input.
type item struct{ list, index string }

// fill points the placeholders of a block at the item. They stay placeholders,
// so that a value is rendered once, and escaped for where it lands.
func (it item) fill(template string) string {
	return placeholder.ReplaceAllStringFunc(template, func(found string) string {
		name := strings.TrimSpace(strings.Trim(found, "{}"))
		if name == "index" {
			return it.index
		}
		if name == "item" || strings.HasPrefix(name, "item.") {
			return Placeholder(it.list + "." + it.index + strings.TrimPrefix(name, "item"))
		}
		return found
	})
}

type expander struct {
	values  Values
	inBlock map[string]bool // by step id
}

func (e expander) items(list string) []item {
	count, _ := strconv.Atoi(e.values[list])
	items := make([]item, max(0, min(count, MaxItems)))
	for i := range items {
		items[i] = item{list, strconv.Itoa(i)}
	}
	return items
}

// unroll repeats neighbouring fields of one list together, as a form sends them: row by row.
func (e expander) unroll(fields []Field) []Field {
	var out []Field
	for len(fields) > 0 {
		list, run := fields[0].Each, 1
		for run < len(fields) && fields[run].Each == list {
			run++
		}
		if list == "" {
			out = append(out, fields[:run]...)
		} else {
			for _, it := range e.items(list) {
				out = e.appendFields(out, fields[:run], it)
			}
		}
		fields = fields[run:]
	}
	return out
}

func (e expander) appendFields(out, fields []Field, it item) []Field {
	for _, field := range fields {
		field.Name, field.Each = it.fill(field.Name), ""
		if field.From != FromConstant {
			field.Value = it.fill(field.Value)
		}
		if e.inBlock[field.Step] {
			field.Step += "." + it.index
		}
		out = append(out, field)
	}
	return out
}

// withFields returns a copy of the step with the fields of each request replaced.
func (s Step) withFields(replace func([]Field) []Field) Step {
	s.Requests = slices.Clone(s.Requests)
	for i := range s.Requests {
		s.Requests[i].Fields = replace(s.Requests[i].Fields)
	}
	return s
}

// withTemplates returns a copy of the step with each template outside its requests replaced.
func (s Step) withTemplates(replace func(path, template string) string) Step {
	s.Value, s.Answer = replace("value", s.Value), replace("answer", s.Answer)
	s.Target = s.Target.withTemplates("target", replace)
	if s.List != nil {
		list := *s.List
		list.Rows = replace("list.rows", list.Rows)
		list.Next = list.Next.withTemplates("list.next", replace)
		list.Columns = slices.Clone(list.Columns)
		for i := range list.Columns {
			list.Columns[i].Selector = replace(index("list.columns", i), list.Columns[i].Selector)
		}
		s.List = &list
	}
	return s
}

func (t *Target) withTemplates(path string, replace func(path, template string) string) *Target {
	if t == nil {
		return nil
	}
	target := *t
	target.Name = replace(path+".name", t.Name)
	target.Section = replace(path+".section", t.Section)
	target.Selector = replace(path+".selector", t.Selector)
	target.Frame = t.Frame.withTemplates(path+".frame", replace)
	if t.Row != nil {
		row := *t.Row
		row.Is = replace(path+".row.is", row.Is)
		target.Row = &row
	}
	return &target
}
