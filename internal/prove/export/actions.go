package export

import (
	"cmp"
	"net/url"
	"regexp"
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
	action := t.action(s, at, later)
	effect := t.effect(s, later)
	t.unconfirmed = s.Write() != nil
	t.doubtful = t.unconfirmed && !slices.ContainsFunc(nextLooks(later), hasFixedWords)
	switch performed := (call{name: "perform", args: []expr{page, lambda{body: action}}, options: effect}); {
	case s.Do == connector.Download:
		if s.Write() != nil || s.Dialog != "" {
			action = performed
		}
		return t.ifThere(s, at.kin, assign{member{outputs, s.Name}, helper("download", page, lambda{body: action}).with("html", s.HTML)})
	case navigates(s):
		return t.ifThere(s, at.kin, assign{page, performed})
	case len(effect) > 0:
		return t.ifThere(s, at.kin, performed)
	case len(s.Requests) > 0 && s.Do != connector.Goto:
		return t.ifThere(s, at.kin, action, helper("settle", page))
	}
	return t.ifThere(s, at.kin, action)
}

// navigates reports whether the step opens a page that has to be waited for.
func navigates(s connector.Step) bool {
	return s.Navigates && s.Do != connector.Goto && s.Do != connector.Download
}

func (t *translator) action(s connector.Step, at place, later []connector.Step) call {
	switch s.Do {
	case connector.Goto:
		return helper("visit", page, t.address(s.Value))
	case connector.Type:
		return t.enter(s, at, later)
	case connector.Select:
		return t.choose(s, at)
	case connector.Check:
		return helper("tick", field(s, at), t.boolean(s.Value))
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
	}
	click := method(at.one, "click")
	if s.Count == 2 {
		click.name = "dblclick"
	} else if s.Count > 2 {
		click = click.with("clickCount", s.Count)
	}
	return click.with("button", strings.TrimPrefix(s.Button, "left"))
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
	redirects, offSite := false, false
	for _, r := range s.Requests {
		switch {
		case r.Class == connector.Write && r.Method == guard.Socket:
			writes = list{}
		case r.Class == connector.Write:
			writes, redirects = append(writes, t.shape(r)), redirects || (r.Reply >= 301 && r.Reply <= 303)
			offSite = offSite || !strings.HasPrefix(strings.TrimPrefix(r.URL, t.origin), "/")
		case !r.Optional && (r.Class == connector.Read || r.Class == connector.Preparation):
			reads = append(reads, t.shape(r))
		}
	}
	effect = effect.with("writes", writes).with("offSite", offSite).with("carries", t.carried(s)).with("redirects", redirects)
	effect = effect.with("reads", reads).with("navigates", navigates(s))
	// What is read next may still be what the page showed before.
	if len(later) > 0 && later[0].Do == connector.Extract && !s.Navigates && s.Do != connector.Goto && s.Do != connector.Download && !later[0].Optional {
		next := later[0]
		if t.step = next; next.List != nil {
			effect = effect.with("changes", t.selector(next.List.Rows, page).kin)
		} else {
			effect = effect.with("changes", t.locate(next.Target).kin).with("attribute", next.Attribute)
		}
		t.step = s
		effect = effect.with("mustChange", writes != nil && !slices.ContainsFunc(nextLooks(later), awaitsText))
	}
	if s.Dialog == "accept" {
		effect = effect.with("dialog", s.Dialog).with("answer", t.text(s.Answer))
	}
	return effect
}

// carried returns the texts of the caller's that the step's write has in its body as they are. Playwright does not show all of a multipart one.
func (t *translator) carried(s connector.Step) (texts list) {
	names := connector.Placeholders(s.Answer) // a dialog may not come, and its answer is then not sent
	for _, r := range s.Requests {
		if r.Class != connector.Write || r.Method == guard.Socket || (r.Encoding != "form" && r.Encoding != "json") {
			continue
		}
		for _, f := range r.Fields {
			name, layout := connector.Sole(f.Value)
			if f.From != connector.FromInput || f.In != connector.InBody || f.Each != "" || name == "" || layout != "" || slices.Contains(names, name) {
				continue
			}
			if value, input, absent := t.input(name); input != nil && kindOf(input) == "text" && !absent {
				names, texts = append(names, name), append(texts, value)
			}
		}
	}
	return texts
}

// nextLooks returns the steps that look at the page before the next action.
func nextLooks(later []connector.Step) []connector.Step {
	if end := slices.IndexFunc(later, func(s connector.Step) bool { return !s.Do.Looks() }); end >= 0 {
		return later[:end]
	}
	return later
}

func awaitsText(s connector.Step) bool {
	return s.Do == connector.Expect && !s.Optional && s.Value != ""
}

var (
	fixedWord = regexp.MustCompile(`\pL{2}`)
	// Placeholders, and a pattern's classes, are no words of the site's.
	variable = regexp.MustCompile(`\{\{.*?\}\}|\\.|\[.*?\]`)
)

// hasFixedWords reports whether the step needs words that a refusal would not have.
func hasFixedWords(s connector.Step) bool {
	return !s.Optional && fixedWord.MatchString(variable.ReplaceAllString(s.Value+" "+s.Pattern, " "))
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
