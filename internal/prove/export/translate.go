package export

import (
	"cmp"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/run"
)

// A program is a connector as statements, which every form prints.
type program struct {
	*connector.Connector
	Options
	body []statement
	// origin is the site's, and secrets are the names of those that it types.
	origin      string
	secrets     []string
	savedSignIn bool
}

type translator struct {
	program
	// step is the one being translated, and list the input that its block repeats over.
	step connector.Step
	list string
	// passed are the outputs that later steps can use.
	passed []string
	// unconfirmed says that a write has been made, and no text has confirmed it yet.
	unconfirmed bool
	// doubtful says that what follows the last write would also fit a page that refuses it.
	doubtful bool
	frames   frames
	// merging says that the steps being translated share one block.
	merging bool
	refusal error
}

// refuse notes the first reason why there can be no export.
func (t *translator) refuse(format string, args ...any) {
	where := "it"
	if t.step.ID != "" {
		where = "the step " + t.step.ID
	}
	if t.refusal == nil {
		t.refusal = &run.Failure{Status: run.Invalid, Message: where + " cannot be exported: " + fmt.Sprintf(format, args...), Complete: true}
	}
}

func translate(c *connector.Connector, o Options) (*program, error) {
	site, _ := url.Parse(c.URL) // the connector is valid
	t := &translator{program: program{Connector: c, Options: o, origin: site.Scheme + "://" + site.Host, savedSignIn: lane.RidesOnSavedSignIn(c)}}
	t.checkNames(&c.Inputs)
	t.checkNames(&c.Outputs)
	open := []statement{helper("visit", page, t.address(c.Start.URL))}
	if t.savedSignIn && c.SignIn.SignOutShown {
		open = append(open, helper("signedIn", page))
	} else if c.SignIn != nil && !t.savedSignIn {
		open[0] = helper("reach", page, t.address(c.Start.URL))
		t.body = append(t.body, step{"Sign in", t.signIn(c.SignIn.Steps)})
	}
	t.body = append(t.body, step{"Open " + t.startPath(), open})
	for _, s := range t.steps(c.Steps[slices.IndexFunc(c.Steps, func(s connector.Step) bool { return s.ID == c.Start.Step }):]) {
		t.body = append(t.body, s)
	}
	return &t.program, t.refusal
}

func (t *translator) startPath() string {
	path, _, _ := strings.Cut(strings.TrimPrefix(t.Start.URL, t.origin), "?")
	return cmp.Or(path, "/")
}

// checkNames refuses the one name that no object of JavaScript's can have.
func (t *translator) checkNames(s *connector.Schema) {
	if s == nil {
		return
	}
	for name, property := range s.Properties {
		if t.checkNames(property); name == "__proto__" {
			t.refuse("JavaScript can have no value named __proto__")
		}
	}
	t.checkNames(s.Items)
}

func (t *translator) signIn(steps []connector.Step) []statement {
	body := append([]statement{helper("visit", page, t.address(connector.Literal(t.URL)))}, t.merged(steps)...)
	for _, s := range slices.Backward(steps) {
		if t.step = s; s.Do == connector.Type {
			// The site has let the account in once it no longer asks.
			gone := assertion(method(t.locate(s.Target).kin, "first"), "toBeHidden")
			if !navigates(steps[len(steps)-1]) {
				body = append(unsettled(body), helper("settle", page))
			}
			return append(body, t.frames.declared(gone)...)
		}
	}
	return body
}

// merged translates steps into one block.
func (t *translator) merged(steps []connector.Step) (all []statement) {
	defer func(was bool) { t.merging = was }(t.merging)
	t.merging = true
	for _, s := range t.steps(steps) {
		all = append(all, s.body...)
	}
	return all
}

// unsettled leaves out a last wait for the page, where what follows begins with one.
func unsettled(body []statement) []statement {
	if last, isCall := body[len(body)-1].(call); isCall && last.name == "settle" {
		return body[:len(body)-1]
	}
	return body
}

// steps gives each its own named step, but for those that fill in a form together.
func (t *translator) steps(steps []connector.Step) (named []step) {
	for i := 0; i < len(steps); {
		s, end := steps[i], i+1
		for s.Do.Fills() && end < len(steps) && joins(steps[i:end], steps[end]) {
			end++
		}
		if !t.merging {
			t.frames = frames{}
		}
		next := step{title: title(steps[i:end])}
		for ; i < end; i++ {
			next.body = append(next.body, t.one(steps[i], steps[i+1:])...)
		}
		if last := steps[end-1]; s.Do.Fills() && last.Write() == nil && !last.Navigates {
			next.body = append(unsettled(next.body), helper("checkFields", page))
		}
		named = append(named, next)
	}
	return named
}

// joins reports whether a step can be checked together with the fills before it: it cannot undo any of them.
func joins(group []connector.Step, s connector.Step) bool {
	again := slices.ContainsFunc(group, func(earlier connector.Step) bool { return reflect.DeepEqual(earlier.Target, s.Target) })
	return s.Do.Fills() && !again && s.Write() == nil && !s.Navigates
}

// one translates a step, with the conditions under which it is played.
func (t *translator) one(s connector.Step, later []connector.Step) (body []statement) {
	t.step = s
	switch s.Do {
	case connector.Repeat:
		body = []statement{t.repeat(s)}
	case connector.Expect:
		body = t.expect(s)
	case connector.Extract:
		body = t.extract(s)
	default:
		body = t.act(s, later)
	}
	if t.doubtful && s.Do.Looks() && !s.Optional {
		body, t.doubtful = append(body, helper("unopposed", page)), false
	}
	if s.Passes() {
		t.passed = append(t.passed, s.Name)
	}
	if name, _ := connector.Sole(s.Value); name != "" && (s.Do.Fills() || s.Do == connector.Upload) {
		if value, _, absent := t.input(name); absent {
			body = []statement{when{idiom{js: "%s !== undefined", python: "%s is not None", args: []expr{value}}, body}}
		}
	}
	if s.Between {
		body = []statement{when{idiom{js: "index > 0", python: "index > 0"}, body}}
	}
	if navigates(s) {
		clear(t.frames.named)
	}
	return t.frames.declared(body...)
}

func (t *translator) repeat(s connector.Step) statement {
	items, _, absent := t.input(s.Each)
	if absent {
		items = orElse(items, list{})
	}
	t.list = s.Each
	defer func() { t.list = "" }()
	return each{items, t.merged(s.Steps)}
}

// ifThere plays an optional step only where its element shows.
func (t *translator) ifThere(s connector.Step, element expr, body ...statement) []statement {
	if !s.Optional || element == nil {
		return body
	}
	if s.Target != nil && slices.Contains(s.Target.By, connector.ByRow) {
		t.refuse("it is optional and acts in a row, and an export cannot tell a row that is missing from one that is late")
	}
	return []statement{when{helper("appears", element), body}}
}
