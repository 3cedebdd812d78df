package export

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
)

// act translates a step that does something to the page.
func (t *translator) act(s connector.Step, later []connector.Step) []statement {
	var at place
	if s.Target != nil {
		at = t.locate(s.Target)
	}
	action := t.action(s, at)
	effect := t.effect(s, later)
	t.unconfirmed = s.Write() != nil
	switch performed := (call{name: "perform", args: []expr{page, lambda{body: action}}, options: effect}); {
	case s.Do == connector.Download && (s.Write() != nil || s.Dialog != ""):
		t.refuse("it downloads a file by a write or through a dialog")
	case s.Do == connector.Download:
		return t.ifThere(s, at.kin, assign{member{outputs, s.Name}, action})
	case s.Navigates && s.Do != connector.Goto:
		return t.ifThere(s, at.kin, assign{page, performed})
	case len(effect) > 0:
		return t.ifThere(s, at.kin, performed)
	case len(s.Requests) > 0 && s.Do != connector.Goto:
		return t.ifThere(s, at.kin, action, helper("settle", page))
	}
	return t.ifThere(s, at.kin, action)
}

func (t *translator) action(s connector.Step, at place) call {
	switch s.Do {
	case connector.Goto:
		return helper("visit", page, t.address(s.Value))
	case connector.Type:
		return t.enter(s, at)
	case connector.Select:
		return t.choose(s, at)
	case connector.Check:
		return helper("tick", field(s.Target, at), t.boolean(s.Value))
	case connector.Press:
		if s.Target == nil {
			return method(idiom{js: "page.keyboard", python: "page.keyboard"}, "press", t.text(s.Value))
		}
		return method(at.one, "press", t.text(s.Value))
	case connector.Hover:
		return method(at.one, "hover")
	case connector.Drag:
		// Many pages begin a drag only after the pointer has moved a little.
		return method(at.one, "dragTo", t.locate(s.To).one).with("steps", 5)
	case connector.Upload:
		return helper("attach", at.one, t.files(s.Value))
	case connector.Download:
		return helper("download", at.one).with("html", s.HTML)
	}
	click := method(at.one, "click")
	if s.Count == 2 {
		click.name = "dblclick"
	} else if s.Count > 2 {
		click = click.with("clickCount", s.Count)
	}
	return click.with("button", strings.TrimPrefix(s.Button, "left"))
}

// field returns the control that a target is, labels or wraps.
func field(target *connector.Target, at place) expr {
	if slices.Contains(fieldTags, target.Tag) || target.Tag == "label" || slices.Contains([]string{"textbox", "searchbox", "checkbox", "switch", "radio"}, target.Role) {
		return at.one
	}
	return helper("fieldIn", at.one)
}

func (t *translator) enter(s connector.Step, at place) call {
	value := s.Value
	// The browser's own fields take no layout but the standard's.
	if name, layout := connector.Sole(value); layout != "" && slices.Contains([]string{"date", "number", "range"}, s.Target.Type) {
		value = connector.Placeholder(name)
	}
	if s.Write() != nil { // typing it again would write again
		return method(field(s.Target, at), "fill", t.text(value))
	}
	return helper("enter", field(s.Target, at), t.text(value))
}

func isGroup(target *connector.Target) bool { return target.Role == "radio" || target.Role == "radiogroup" }

func (t *translator) choose(s connector.Step, at place) call {
	labels, several := t.many(s.Value)
	if !several {
		labels = list{t.text(s.Value)}
	} else {
		labels = idiom{js: "%s", test: "%s.map(String)", python: "%s", args: []expr{labels}}
	}
	switch scripted := s.Target.Role == "combobox" || s.Target.Role == "listbox"; {
	case s.Target.Tag == "select":
		return helper("choose", at.one, labels)
	case isGroup(s.Target):
		return helper("chooseBoxes", at.one, labels)
	case scripted && several:
		t.refuse("it chooses several options in a list that a script draws")
	case scripted:
		return helper("chooseOption", at.scope, at.one, t.text(s.Value))
	}
	return helper("chooseIn", at.scope, at.one, labels)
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

func (t *translator) files(template string) expr {
	if items, isList := t.many(template); isList {
		return items
	}
	name, _ := connector.Sole(template)
	file, s, _ := t.input(name)
	if !s.IsFile() {
		t.refuse("it uploads %s, which is no file input", connector.Quote(template))
		return list{}
	}
	return list{file}
}

func (t *translator) boolean(template string) expr {
	name, _ := connector.Sole(template)
	if value, s, absent := t.input(name); s != nil && s.Type == "boolean" && absent {
		return idiom{js: "%s", test: "Boolean(%s)", python: "%s", args: []expr{value}}
	} else if s != nil && s.Type == "boolean" {
		return value
	}
	wanted, err := strconv.ParseBool(cmp.Or(template, "true"))
	if err != nil {
		t.refuse("it sets a box to %s, which is neither true, false nor a boolean input", connector.Quote(template))
	}
	return wanted
}

// effect returns what the action has to be seen to do.
func (t *translator) effect(s connector.Step, later []connector.Step) (effect object) {
	var reads, writes list
	redirects := false
	for _, r := range s.Requests {
		switch {
		case r.Class == connector.Write && r.Method == guard.Socket:
			writes = list{}
		case r.Class == connector.Write:
			writes, redirects = append(writes, t.shape(r)), redirects || (r.Reply >= 301 && r.Reply <= 303)
		case !r.Optional && (r.Class == connector.Read || r.Class == connector.Preparation):
			reads = append(reads, t.shape(r))
		}
	}
	effect = effect.with("writes", writes).with("redirects", redirects).with("reads", reads).with("navigates", s.Navigates && s.Do != connector.Goto)
	// What is read next may still be what the page showed before.
	if len(later) > 0 && later[0].Do == connector.Extract && !s.Navigates && s.Do != connector.Goto && !later[0].Optional {
		next := later[0]
		if t.step = next; next.List != nil {
			effect = effect.with("changes", t.selector(next.List.Rows, page).kin)
		} else {
			effect = effect.with("changes", t.locate(next.Target).kin).with("attribute", next.Attribute)
		}
		t.step = s
		effect = effect.with("mustChange", writes != nil && !confirms(later))
	}
	if s.Dialog == "accept" {
		effect = effect.with("dialog", s.Dialog).with("answer", t.text(s.Answer))
	}
	return effect
}

// confirms reports whether a text has to show before the next action.
func confirms(later []connector.Step) bool {
	for _, s := range later {
		if !s.Do.Looks() || (s.Do == connector.Expect && !s.Optional && s.Value != "") {
			return s.Do.Looks()
		}
	}
	return false
}

// shape is such as "POST /orders/*".
func (t *translator) shape(r connector.Request) string {
	base, _ := url.Parse(t.URL) // the connector is valid
	address, err := base.Parse(r.URL)
	if err != nil {
		t.refuse("its request goes to %s, which is no address", connector.Quote(r.URL))
		return ""
	}
	return r.Method + " " + cmp.Or(address.Path, "/")
}
