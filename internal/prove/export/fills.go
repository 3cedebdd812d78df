package export

import (
	"slices"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/act"
)

// control returns what the step met when it was taught, if there is a recording and it tells.
func (t *translator) control(s connector.Step) (met act.Control) {
	if t.Recording == nil {
		return met
	}
	best := 0
	for _, played := range t.Recording.Steps {
		if played.Identity == nil || played.Skipped || played.Do != s.Do {
			continue
		}
		// A selector need not be unique, and a name may have become a template.
		seen, likeness := played.Identity.Element, 0
		for _, same := range []bool{seen.CSS == s.Target.CSS, seen.Name == s.Target.Name, seen.Label == s.Target.Label, seen.Field == s.Target.Field} {
			if same {
				likeness++
			}
		}
		if seen.Tag == s.Target.Tag && likeness > max(best, 2) {
			met, best = played.Control, likeness
		}
	}
	return met
}

// field returns the control that a target is, labels or wraps.
func field(s connector.Step, at place) expr {
	if slices.Contains(fieldTags, s.Target.Tag) || (s.Target.Tag == "label" && s.Do == connector.Check) ||
		slices.Contains([]string{"textbox", "searchbox", "checkbox", "switch", "radio"}, s.Target.Role) {
		return at.one
	}
	return helper("fieldIn", at.one)
}

func (t *translator) enter(s connector.Step, at place, later []connector.Step) call {
	// plain is the caller's own value, where the step has it in the site's layout.
	plain, met := s.Value, t.control(s)
	name, layout := connector.Sole(s.Value)
	if layout != "" {
		plain = connector.Placeholder(name)
	}
	_, input, _ := t.input(name)
	text := t.text(s.Value)
	switch {
	case len(met.Parts) > 0 && met.Parts[0].Unit != "":
		return helper("enterDateParts", at.scope, at.one, t.text(plain))
	case met.Kind == "code":
		return helper("enterCode", at.scope, at.one, text)
	case met.Kind != "" && !met.Editable && len(met.Parts) == 0:
		return helper("pickDate", at.scope, at.one, t.text(plain))
	// The browser's own fields take no layout but the standard's.
	case slices.Contains([]string{"date", "number", "range"}, s.Target.Type):
		text = t.text(plain)
	case s.Target.Type == "datetime-local":
		text = idiom{js: "%s.replace(' ', 'T')", python: `(%s).replace(" ", "T")`, args: []expr{text}}
	case input != nil && input.Format == "date" && len(s.Requests) == 0 && len(later) > 0 && leavesField(later[0]):
		return helper("enterDate", field(s, at), text)
	}
	if s.Write() != nil { // typing it again would write again
		return method(field(s, at), "fill", text)
	}
	return helper("enter", field(s, at), text)
}

// leavesField reports whether the step has no use for the focus, or for what the field before it has opened.
func leavesField(s connector.Step) bool {
	return s.Do.Fills() || (s.Do == connector.Click && (s.Navigates || s.Write() != nil))
}

func (t *translator) choose(s connector.Step, at place) call {
	wanted, several := t.many(s.Value)
	labels := expr(idiom{js: "%s", test: "%s.map(String)", python: "%s", args: []expr{wanted}})
	if wanted = labels; !several {
		wanted = t.text(s.Value)
		labels = list{wanted}
	}
	switch kind := t.control(s).Kind; {
	case kind == "combobox" && several:
		return helper("chooseOptions", at.scope, at.one, wanted)
	case kind == "combobox":
		return helper("chooseOption", at.scope, at.one, wanted)
	case s.Target.Tag == "select":
		return helper("choose", at.one, labels)
	case kind == "radios" || kind == "boxes" || s.Target.Role == "radio" || s.Target.Role == "radiogroup":
		return helper("chooseBoxes", at.one, labels)
	}
	return helper("chooseIn", at.scope, at.one, wanted)
}

// many returns the list input that a template is, if it is one.
func (t *translator) many(template string) (items expr, isList bool) {
	name, _ := connector.Sole(template)
	items, s, absent := t.input(name)
	if absent {
		items = orElse(items, list{})
	}
	return items, s != nil && s.Type == "array"
}
