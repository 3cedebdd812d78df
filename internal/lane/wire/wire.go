// Package wire runs a connector with plain HTTP requests, and no script.
//
// Where a site renders on the server, it plays the same steps as the browser lane
// on each page's HTML: it follows links, fills forms and submits them as a browser
// would. Where scripts send the requests, it sends those of a traced plan.
// Before the write, whatever it does not recognise ends in a [HandOver].
package wire

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/lane/sheet"
	"github.com/clickwright/clickwright/internal/run"
)

// A HandOver is the reason that a call needs the browser. It never follows a write.
type HandOver struct {
	Why string
	// DoubtsPlan says that the site may have changed, so that the plan should be proven again.
	DoubtsPlan bool
}

func (h HandOver) Error() string { return h.Why }

func handOver(format string, args ...any) error {
	return HandOver{Why: fmt.Sprintf(format, args...), DoubtsPlan: true}
}

// outside returns a [HandOver] that is about one call's inputs or data.
func outside(format string, args ...any) error {
	return HandOver{Why: "for this call, " + fmt.Sprintf(format, args...)}
}

func signedOut(format string, args ...any) error { return HandOver{Why: fmt.Sprintf(format, args...)} }

type visitor struct {
	*lane.Job
	page    *page
	last    *guard.Reply // which may be an error, and no page
	facts   guard.Facts
	known   *Known
	focus   *html.Node
	outputs map[string]any
	// pages are those that have been played on. In a survey they are noted, and not checked.
	pages  []connector.WirePage
	survey bool
}

// Run plays the job on its proven plan, and returns its outputs.
// Pass an error other than a [HandOver] to the job's guard to learn what it means for the site's data.
func Run(ctx context.Context, job *lane.Job) (map[string]any, error) {
	v := &visitor{Job: job}
	err := v.play(ctx)
	// Before its write, the last reply of a traced plan is no page, and may be a new token.
	if run.StatusOf(err) != "" && v.last != nil && job.KeepPage != nil && (!job.Connector.Wire.Traced() || job.Guard.Committed()) {
		text, _ := v.last.Text()
		job.KeepPage(text)
	}
	return v.outputs, err
}

// Survey is [Run] for a connector that has no plan yet. It also returns what a plan would rely on.
func Survey(ctx context.Context, job *lane.Job) (map[string]any, []connector.WirePage, error) {
	v := &visitor{Job: job, survey: true}
	err := v.play(ctx)
	return v.outputs, v.pages, err
}

func (v *visitor) play(ctx context.Context) error {
	v.facts, v.outputs = guard.NewFacts(v.Values), map[string]any{}
	steps := v.Steps()
	signIn := v.Connector.SignIn
	if signIn != nil && !v.Account.Session.SignedIn {
		return signedOut("the account has to sign in")
	}
	start, err := v.Guard.Address(v.Connector.Start.URL, nil)
	if err != nil {
		return run.At(steps[0].ID, err)
	}
	v.known = NewKnown(v.Values)
	v.known.Cookies = func() string { return v.jar().header(cmp.Or(v.page, &page{url: start}).url) }
	v.known.Stored = StoredAt(v.Account.Session.Origins, start.Scheme+"://"+start.Host)
	if v.Connector.Wire.Traced() {
		return v.orHandOver(v.playTraced(ctx))
	}
	if err := v.request(ctx, connector.Step{}, nil, v.message("GET", start)); err != nil {
		return run.At(steps[0].ID, err)
	}
	if signIn != nil && (v.page.signs().Password || (signIn.SignOutShown && !v.page.sheet.OffersSignOut())) {
		return signedOut("the site asks to sign in")
	}
	for i, step := range steps {
		err := v.step(ctx, step, steps[i+1:])
		if err == nil && v.PassesOn(step) {
			err = v.pass(step, steps[i+1:])
		}
		if err != nil {
			return v.orHandOver(run.At(step.ID, err))
		}
		if !step.Idle {
			v.Tell(run.Stepped, step.ID, step.String())
		}
	}
	return nil
}

// orHandOver gives the browser the last word on a change to the site, while it still can have it.
func (v *visitor) orHandOver(err error) error {
	if run.StatusOf(err) == run.Drift && !v.Guard.Committed() {
		return handOver("%v", err)
	}
	return err
}

// pass lets the later steps, and the guard, use an extracted value.
func (v *visitor) pass(step connector.Step, later []connector.Step) error {
	text := lane.Passed(v.outputs[step.Name])
	v.Values, v.facts.Values = v.Values.With(step.Name, text), v.facts.Values.With(step.Name, text)
	return lane.Blank(step, text, later)
}

func (v *visitor) step(ctx context.Context, step connector.Step, rest []connector.Step) error {
	if step.Do == connector.Goto {
		address, err := v.Guard.Address(step.Value, v.Values)
		if err != nil {
			return err
		}
		return v.request(ctx, step, rest, v.message("GET", address))
	}
	if err := v.checkPage(step.ID); err != nil || step.Idle {
		return err
	}
	if step.Do.Looks() {
		return v.look(ctx, step)
	}
	// What only opens a menu or closes a banner has no part in a request. The proof has shown that.
	if idle := !step.Navigates && !step.Do.Fills() && step.Do != connector.Upload && step.Do != connector.Download; idle && (step.Target == nil || len(match.Bound(*step.Target)) == 0) {
		return nil
	}
	n := v.focus
	if step.Target != nil {
		var err error
		if n, err = v.page.find(*step.Target, v.Values); err != nil {
			return err
		}
	}
	if n == nil {
		return handOver("nothing has the focus")
	}
	if v.facts.Marks[step.ID] = sheet.Marks(n); step.Do == connector.Hover {
		return nil
	}
	if step.Do == connector.Upload {
		return v.upload(step, n)
	}
	if step.Do.Fills() || (!step.Navigates && step.Do != connector.Download) {
		if err := v.fill(ctx, step, n); err != nil || !step.Navigates {
			return err
		}
		return handOver("a script sends the form when a field changes")
	}
	m, err := v.activate(step, n)
	if err != nil {
		return err
	}
	if step.Do == connector.Download {
		return v.download(ctx, step, n, m)
	}
	return v.request(ctx, step, rest, m)
}

var (
	linkSelector   = cascadia.MustCompile("a[href]")
	buttonSelector = cascadia.MustCompile("button, input")
)

// activate returns the request that a click on the element, or Enter in it, would make.
func (v *visitor) activate(step connector.Step, n *html.Node) (*guard.Message, error) {
	if step.Do == connector.Press && step.Value != "Enter" {
		return nil, handOver("only a script makes %s open a page", step.Value)
	}
	if link := sheet.Closest(n, linkSelector); link != nil {
		address, err := v.page.resolve(sheet.Attr(link, "href"))
		if err != nil {
			return nil, err
		}
		return v.message("GET", address), nil
	}
	control := sheet.Closest(n, buttonSelector)
	if control == nil || v.page.formOf(control) == nil {
		return nil, handOver("a script decides what %s does", step.Target)
	}
	form, submitter := v.page.formOf(control), control
	if sheet.Kind(control) != "submit" {
		if step.Do != connector.Press {
			return nil, handOver("a script decides what %s does", step.Target)
		}
		controls := v.page.controls(form)
		submitter = nil
		if at := slices.IndexFunc(controls, func(n *html.Node) bool { return sheet.Kind(n) == "submit" }); at >= 0 {
			submitter = controls[at]
		}
	}
	if err := v.checkOutline(v.page.outline(form)); err != nil {
		return nil, err
	}
	return v.submission(form, submitter)
}
