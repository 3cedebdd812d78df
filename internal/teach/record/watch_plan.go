package record

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/connector/locale"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/lesson"
)

// A Plan is what a recording is proposed to become. The person may change each Name and Kept.
type Plan struct {
	Inputs, Outputs, Hosts []Proposal
	// Operation is a name for the task, made from its headings, its controls and its addresses.
	Operation string
}

// A Proposal is an input, an output or a further host. An input that is not kept stays as it was typed.
type Proposal struct {
	Name, Example string
	Kept          bool

	input  lesson.Input
	layout string
	// entries are the ids of those that it fills or reads. It has none if the compiler is to find it in a row.
	entries []int
}

// Propose returns the plan for what has been recorded.
func (w *Watcher) Propose() Plan {
	w.mu.Lock()
	defer w.mu.Unlock()
	kept := w.kept()
	rec, sources := w.assemble(kept)
	plan := Plan{Hosts: w.hostsOf(kept)}
	taken := []string{"username", "password", "totp", "code", "captcha"}
	signIn, written := rec.SignInLength(), -1
	for i := signIn; i < len(rec.Steps); i++ {
		step, e := rec.Steps[i], sources[i]
		if step.Name != "" {
			taken = append(taken, unique(step.Name, taken))
			plan.Outputs = append(plan.Outputs, Proposal{Name: taken[len(taken)-1], Example: lineOf(step, e).Value, Kept: true, entries: []int{e.id}})
		}
		if e == lastWrite(kept) || (w.stopped && e == kept[len(kept)-1]) {
			written = i - signIn
		}
		input, ok := inputOf(step, e)
		if !ok {
			continue
		}
		same := slices.IndexFunc(plan.Inputs, func(other Proposal) bool {
			return other.input.Text == input.input.Text && other.layout == input.layout && (len(input.entries) == 0 || confirming.MatchString(input.Name))
		})
		if same >= 0 {
			plan.Inputs[same].entries = append(plan.Inputs[same].entries, input.entries...)
			continue
		}
		// What was searched for has chosen the row already.
		input.Kept = input.Kept && (len(input.entries) > 0 || !slices.ContainsFunc(plan.Inputs, func(other Proposal) bool {
			return other.Kept && slices.ContainsFunc(step.Identity.Element.Cells, func(cell match.Cell) bool { return strings.EqualFold(cell.Text, other.input.Text) })
		}))
		input.Name = unique(input.Name, taken)
		taken, plan.Inputs = append(taken, input.Name), append(plan.Inputs, input)
	}
	plan.Operation = operationOf(rec.Steps[signIn:], written, plan)
	return plan
}

var (
	// confirming matches the name of a field that asks for a value a second time.
	confirming = regexp.MustCompile(`confirm|repeat|again|verify|retype`)
	numeral    = regexp.MustCompile(`^-?(0|[1-9]\d{0,8})(\.\d+)?$`)
	// counting matches the name of a number that is reckoned with, unlike a telephone's or an invoice's.
	counting = regexp.MustCompile(`(^|_)(qty|quantity|amount|price|total|count|cost|hours|days|weight|rate|sum|age)($|_)`)
	// dateLayouts are tried on a field that gives no hint. A date that two of them read differently stays text.
	dateLayouts = []string{"DD/MM/YYYY", "MM/DD/YYYY", "DD.MM.YYYY", "DD-MM-YYYY", "MM-DD-YYYY", "YYYY/MM/DD", "D MMMM YYYY", "MMMM D, YYYY"}
)

// inputOf returns the input that the step seems to take.
func inputOf(step Step, e *entry) (p Proposal, ok bool) {
	d := e.deed
	if d.Element == nil || step.Do == connector.Hover || len(step.Secrets) > 0 {
		return p, false
	}
	element := step.Identity.Element
	labels := []string{element.Name, element.Label, element.Placeholder, element.Field, element.ID}
	p = Proposal{Kept: true, input: lesson.Input{Type: "string", Text: d.Value}, entries: []int{e.id}}
	switch {
	case e.step.Answer != "":
		labels, p.input.Text = []string{"answer"}, e.step.Answer
	case d.Choice != nil:
		labels, p.Kept, p.input.Text, p.entries = []string{d.Choice.Label, "choice"}, d.Choice.Likely, d.Choice.Text, nil
	case step.Do == connector.Check:
		p.input.Type = "boolean"
	case step.Do == connector.Select && d.Control.Kind == "radios":
		labels = []string{element.Field, element.Section}
	case step.Do == connector.Select && d.Control.Kind == "combobox" && element.Tag != "input":
		labels = []string{element.Label, d.Element.Caption, element.Name, element.ID} // its name is often its last choice
	case step.Do == connector.Upload && d.File != nil && d.File.Content != nil:
		labels = []string{d.Control.Name, "file"}
		p.input = lesson.Input{Type: "file", Text: d.File.Name, Content: *d.File.Content}
	case step.Do == connector.Select, step.Do == connector.Type:
	default:
		return p, false
	}
	for _, label := range append(labels, d.Element.Caption, map[bool]string{true: "search", false: "value"}[step.Search]) {
		p.Name = cmp.Or(p.Name, nameOf(label, ""))
	}
	if p.Example = p.input.Text; step.Do == connector.Type {
		p.typeOf(d.Value, element.Placeholder, d.Control.Type)
	}
	return p, p.Example != ""
}

// typeOf makes a number or a date of what was typed, where that is certain.
func (p *Proposal) typeOf(text, hint, kind string) {
	if numeral.MatchString(text) && (kind == "number" || kind == "range" || counting.MatchString(p.Name)) {
		p.input.Type = map[bool]string{true: "number", false: "integer"}[strings.Contains(text, ".")]
		return
	}
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		p.input.Format = "date"
		return
	}
	layouts := dateLayouts
	if hinted := locale.Hinted(hint); hinted != "" {
		layouts = []string{hinted}
	}
	layouts = slices.DeleteFunc(slices.Clone(layouts), func(layout string) bool { _, fits := locale.Read(text, layout); return !fits })
	if len(layouts) == 1 {
		p.input.Text, _ = locale.Read(text, layouts[0])
		p.input.Format, p.layout = "date", layouts[0]
	}
}

func hostOf(address string) string {
	if parsed, err := connector.ParseURL(address); err == nil {
		return parsed.Host
	}
	return ""
}

// hostsOf proposes the hosts beyond the lesson's own. Those that the task seems not to need are listed, and not kept.
func (w *Watcher) hostsOf(kept []*entry) (hosts []Proposal) {
	propose := func(host, why string, needed bool) {
		at := slices.IndexFunc(hosts, func(p Proposal) bool { return p.Name == host })
		switch {
		case host == "" || slices.Contains(w.setting.Lesson.Hosts, host):
		case at < 0:
			hosts = append(hosts, Proposal{Name: host, Example: why, Kept: needed})
		case needed && !hosts[at].Kept:
			hosts[at].Example, hosts[at].Kept = why, true
		}
	}
	framed := map[string]bool{}
	for _, e := range kept {
		if e.doc != nil {
			propose(hostOf(e.doc.URL), "you worked on a page of it", true)
		}
		for _, address := range e.visited {
			propose(hostOf(address), "the site led you there", true)
		}
		for _, x := range e.step.Exchanges {
			host := hostOf(x.Content.URL)
			class, _ := guard.Classify(w.recording.Circumstances(&e.step, x))
			switch framed[host] = framed[host] || (x.Navigation && !x.Window); {
			case x.Window:
				propose(host, "you opened it", true)
			case x.Beacon || class == connector.Background:
				propose(host, "it gets statistics", false)
			case x.Secret || (!guard.Safe(x.Content) && w.recording.CarriesInput(x.Content)):
				propose(host, "it gets what you typed", true)
			case guard.Site(host) == guard.Site(w.setting.Lesson.Hosts[0]) && !framed[host], guard.Safe(x.Content) && !framed[host]:
				propose(host, "the page uses it", true)
			default:
				propose(host, "the page contacts it by itself", false)
			}
		}
	}
	return hosts
}

// Secrets returns what was typed for each secret's name, and every password and code that was typed at all, rightly or not.
func (w *Watcher) Secrets() (named map[string]string, typed []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	named = map[string]string{}
	for e, name := range w.secretsOf(w.kept()) {
		if e.deed.Secret != "code" {
			named[name] = e.deed.Value
		}
	}
	for _, e := range w.entries {
		if e.deed.Secret != "" && e.deed.Value != "" && !slices.Contains(typed, e.deed.Value) {
			typed = append(typed, e.deed.Value)
		}
	}
	return named, typed
}

// Recording returns what was recorded, as the plan has it. With an error, its lesson is still worth saving, but it must not be compiled.
func (w *Watcher) Recording(plan Plan) (*Recording, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	kept := w.kept()
	rec, sources := w.assemble(kept)
	rec.Lesson.Hosts, rec.Stopped = slices.Clone(rec.Lesson.Hosts), w.stopped
	for _, host := range plan.Hosts {
		if host.Kept {
			rec.Lesson.Hosts = append(rec.Lesson.Hosts, host.Name)
		} else {
			rec.Fenced = append(rec.Fenced, host.Name)
		}
	}
	plan.apply(rec, sources)
	rec.writeLesson()
	establish(rec, sources)
	for _, step := range append([]*Step{&rec.Opening}, pointers(rec.Steps)...) {
		step.Exchanges = slices.DeleteFunc(step.Exchanges, func(x *Exchange) bool { return slices.Contains(rec.Fenced, hostOf(x.Content.URL)) })
		// A password that has been revealed is text like any other to the page.
		step.Before.Fields, step.After.Fields = maps.Clone(step.Before.Fields), maps.Clone(step.After.Fields)
		for _, e := range w.entries {
			for _, fields := range []map[string]string{step.Before.Fields, step.After.Fields} {
				if _, shown := fields[e.deed.Control.Name]; shown && e.deed.Secret != "" {
					fields[e.deed.Control.Name] = ""
				}
			}
		}
	}
	if len(rec.Steps) == 0 {
		return rec, run.Fail(run.Invalid, "nothing was recorded: do the task in the window that opens, and then press Finish")
	}
	for i, e := range sources {
		if step := rec.Steps[i]; e.deed.Unseen != "" && step.Do != connector.Hover && step.Do != connector.Expect {
			line := lineOf(step, e)
			return rec, run.Fail(run.Invalid, "step %s (%s) cannot be recorded: %s", step.ID, strings.TrimSpace(line.Verb+" "+line.Subject), e.deed.Unseen)
		}
	}
	if why := kept[0].deed.Unseen; why != "" {
		return rec, run.Fail(run.Invalid, "the first page cannot be recorded: %s", why)
	}
	return rec, plan.check()
}

func pointers(steps []Step) []*Step {
	all := make([]*Step, len(steps))
	for i := range steps {
		all[i] = &steps[i]
	}
	return all
}

func (plan Plan) apply(rec *Recording, sources []*entry) {
	for _, p := range plan.Inputs {
		if !p.Kept && p.input.Type != "file" { // a lesson has no other place for a file
			continue
		}
		p.input.Name = p.Name
		rec.Lesson.Inputs = append(rec.Lesson.Inputs, p.input)
		for i, e := range sources {
			switch step := &rec.Steps[i]; {
			case step.Do == connector.Expect && slices.Contains(p.entries, e.echoed):
				step.Value = connector.Placeholder(strings.TrimSuffix(p.Name+"|"+p.layout, "|"))
			case !slices.Contains(p.entries, e.id) || step.Do != e.deed.Do:
			case step.Answer != "":
				step.Answer = connector.Placeholder(p.Name)
			default:
				step.Value = connector.Placeholder(strings.TrimSuffix(p.Name+"|"+p.layout, "|"))
			}
		}
	}
	for _, p := range plan.Outputs {
		for i, e := range sources {
			if step := &rec.Steps[i]; e.id == p.entries[0] && step.Name != "" {
				if step.Name = p.Name; e.output != nil {
					rec.Outputs[p.Name] = e.output
				}
			}
		}
	}
}

func (plan Plan) check() error {
	var names []string
	for _, p := range slices.Concat(plan.Inputs, plan.Outputs) {
		switch {
		case !p.Kept:
		case !connector.IsName(p.Name):
			return run.Fail(run.Invalid, "%s cannot be a name: use letters, digits and _, and begin with a letter", strconv.Quote(p.Name))
		case slices.Contains(names, p.Name):
			return run.Fail(run.Invalid, "two things are named %s: give one another name", p.Name)
		default:
			names = append(names, p.Name)
		}
	}
	return nil
}

// Check returns an error if the recording, which has come from elsewhere, lacks what its own parts refer to.
func (r *Recording) Check() error {
	if len(r.Steps) == 0 || len(r.Steps) != len(r.Lesson.Steps) {
		return fmt.Errorf("it has %d steps, and its lesson %d", len(r.Steps), len(r.Lesson.Steps))
	}
	for i, step := range append([]Step{r.Opening}, r.Steps...) {
		if i > 0 && (step.ID != strconv.Itoa(i) || step.Skipped || !reflect.DeepEqual(step.Step, r.Lesson.Steps[i-1])) {
			return fmt.Errorf("its step %d is not that of its lesson", i)
		}
		if (step.Target != "" && len(step.Fields) == 0 && step.Identity == nil) || (step.To != "" && step.Drop == nil) || slices.Contains(step.Exchanges, nil) {
			return fmt.Errorf("its step %d is incomplete", i)
		}
		for _, x := range step.Exchanges {
			for _, id := range slices.Concat(slices.Collect(maps.Keys(x.Facts.Controls)), slices.Collect(maps.Keys(x.Facts.Marks))) {
				if n, _ := strconv.Atoi(strings.TrimSuffix(id, ".to")); n < 1 || n > i {
					return fmt.Errorf("a request of its step %d refers to no earlier step", i)
				}
			}
		}
	}
	return nil
}
