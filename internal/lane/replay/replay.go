// Package replay runs a connector in a browser.
//
// [Run] takes the steps in order and waits for the effect of each before the
// next. It never calls a model, never sleeps and never waits for the network to
// go quiet. A step that meets a page it did not expect ends the run with a
// [*run.Failure] that names it.
package replay

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/act"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/run"
)

type player struct {
	*lane.Job
	hands *act.Hands
	gate  *gate
	// succession is set where the connector is a draft that is being completed.
	succession *succession
	mender     Mender
	camera     act.Camera
	aimed      aim

	outputs map[string]any
	// filled are the steps that have put values on the page since the last click or key.
	filled []played
	// settled are the earlier ones.
	settled []played
	// skipped are the optional steps whose elements have not shown yet.
	skipped []connector.Step
	// unseen is the step whose write over a WebSocket has been noted.
	unseen string
	// stale is what the next extracts read before the last action.
	stale *outlook
	// aftermath is that of the last write, until the page has confirmed it or another action is taken.
	aftermath *launch
	signedIn  bool // during this run
	// checked is closed once a page that has waited is known to be current, or the run is halted.
	checked <-chan struct{}
}

type played struct {
	step connector.Step
	done act.Done
}

// Run plays the job in the tab, which holds the account's cookies, and returns its outputs.
// Pass its error to the job's guard to learn what it means for the site's data.
func Run(ctx context.Context, tab *browser.Tab, job *lane.Job) (map[string]any, error) {
	return playJob(ctx, tab, job, nil, nil)
}

// begin returns a player, and the context of its run. end must be called once the tab's gate is no longer the player's.
func begin(ctx context.Context, tab *browser.Tab, job *lane.Job) (p *player, playing context.Context, end func()) {
	ctx, halt := context.WithCancelCause(ctx)
	p = &player{Job: job, camera: cameraFor(ctx, tab), hands: act.New(tab, job.Account, job.Values)}
	p.gate = &gate{ctx: ctx, halt: halt, job: job, hands: p.hands}
	p.hands.Resize(job.Connector.Viewport)
	tab.SetSockets(browser.Sockets{Allow: job.Guard.Fence.AllowsSocket})
	return p, ctx, func() {
		halt(nil)
		p.gate.begin(nil)
		p.gate.sending.Wait()
	}
}

func playJob(ctx context.Context, tab *browser.Tab, job *lane.Job, heir *succession, mender Mender) (map[string]any, error) {
	p, ctx, end := begin(ctx, tab, job)
	p.succession, p.mender, p.gate.mending = heir, mender, mender != nil
	tab.SetGate(p.decide)
	defer func() {
		p.gate.halt(nil)
		tab.SetGate(nil)
		end()
	}()

	var err error
	if job.Connector.SignIn != nil && !job.Account.Session.SignedIn {
		err = errSignedOut
	} else {
		err = p.play(ctx)
	}
	if p.asksSignIn(ctx, err) {
		if err = p.signIn(ctx); err == nil {
			err = p.play(ctx)
		}
	}
	// A task may ask for the password again.
	if run.StatusOf(err) == run.Refused && slices.ContainsFunc(job.Steps(), typesPassword) && match.Shows(err.Error(), "password") {
		job.Account.Rejected = err.Error()
	}
	if errors.Is(err, errSignedOut) {
		job.Account.Session.SignedIn = false
		err = run.Fail(run.SignIn, "the site asks to sign in, and this connector cannot get past that: teach it again, with the steps that sign in")
	}
	p.keepFailure(ctx, err)
	return p.outputs, err
}

// keepFailure tells of the page on which the run has failed, if it has.
func (p *player) keepFailure(ctx context.Context, err error) {
	if err != nil && !errors.Is(err, guard.ErrRehearsed) && !errors.Is(err, context.Canceled) && p.KeepPage != nil {
		reading, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		if html, err := p.hands.HTML(reading); err == nil {
			p.KeepPage(html)
		}
		p.keepTarget(ctx)
	}
}

func (p *player) play(ctx context.Context) error {
	steps := p.Steps()
	if p.hands.Tab.Remote() {
		if err := beyondRemote(steps); err != nil {
			return err
		}
	}
	p.outputs, p.filled, p.settled, p.skipped = map[string]any{}, nil, nil, nil
	p.hands.Forget()
	p.aimed = aim{}
	if err := p.arrive(ctx, steps[0]); err != nil {
		return err
	}
	return p.each(ctx, steps)
}

// arrive opens the start page, on which that step is the first.
func (p *player) arrive(ctx context.Context, first connector.Step) error {
	start, err := p.Guard.Address(p.Connector.Start.URL, nil)
	if err != nil {
		return err
	}
	p.gate.begin(nil)
	// A sign-in that lives only in the page would not survive loading it again.
	if !p.signedIn || p.hands.URL() != start.String() {
		if err := p.open(ctx, start.String()); err != nil {
			return run.At(first.ID, err)
		}
	}
	return run.At(first.ID, p.checkSignedIn(ctx, first))
}

// lookAhead is how many of the steps to come a step is shown, which keeps a long list from costing its square.
const lookAhead = 50

func (p *player) each(ctx context.Context, steps []connector.Step) error {
	if p.mender != nil {
		return p.mender(ctx, Bench{p}, p.signingIn())
	}
	for i, step := range steps {
		if err := p.take(ctx, step, steps[i+1:]); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) take(ctx context.Context, step connector.Step, later []connector.Step) error {
	if step.Idle {
		return nil
	}
	rest := slices.DeleteFunc(slices.Clone(later[:min(lookAhead, len(later))]), func(next connector.Step) bool { return next.Idle })
	if err := p.awaitCheck(ctx, step); err != nil {
		return run.At(step.ID, err)
	}
	if err := p.step(ctx, step, rest); err != nil {
		return run.At(step.ID, p.explain(ctx, err))
	}
	if p.PassesOn(step) {
		text := lane.Passed(p.outputs[step.Name])
		if err := lane.Blank(step, text, later); err != nil {
			return run.At(step.ID, err)
		}
		p.hands.Keep(step.Name, text)
		held(p.gate, func() bool { p.Values = p.hands.Values; return true })
	}
	p.pictureAfter(ctx, step)
	p.Tell(run.Stepped, step.ID, step.String())
	return nil
}

func (p *player) open(ctx context.Context, address string) error {
	ctx, cancel := act.Bounded(ctx)
	defer cancel()
	return p.hands.Open(ctx, address)
}

func (p *player) step(ctx context.Context, step connector.Step, rest []connector.Step) error {
	if step.List == nil { // a long list has only the run's own limit
		var cancel context.CancelFunc
		ctx, cancel = act.Bounded(ctx)
		defer cancel()
	}
	switch step.Do {
	case connector.Expect:
		return p.expect(ctx, step)
	case connector.Extract:
		return p.extract(ctx, step)
	case connector.Download:
		return p.download(ctx, step, rest)
	default:
		return p.act(ctx, step, rest)
	}
}

func (p *player) download(ctx context.Context, step connector.Step, rest []connector.Step) error {
	page := func() string { return held(p.gate, func() string { return p.gate.page }) }
	before, skipped := page(), len(p.skipped)
	file, err := p.hands.Downloading(ctx, page, func() error {
		err := p.act(ctx, step, rest)
		if err == nil && len(p.skipped) > skipped {
			p.skipped, err = p.skipped[:skipped], errSkipped
		}
		return err
	})
	switch {
	case errors.Is(err, errSkipped):
		return nil
	case err != nil && ctx.Err() == nil && p.showsSignIn(ctx):
		return errSignedOut
	case err != nil:
		return err
	case act.IsPage(file) && !step.HTML:
		return run.Mismatch(run.Drift, "a file of the kind that was taught", "a web page in its place, saved as "+guard.Quote(file.Name))
	}
	held(p.gate, func() bool { p.gate.page = before; return true }) // the window has stayed on it
	p.outputs[step.Name] = file
	return nil
}

// until is [act.Hands.Until], which also gives up at once on an error page or a sign-in page.
func (p *player) until(ctx context.Context, patience act.Patience, try func() error) error {
	return p.hands.Until(ctx, patience, func() error {
		err := try()
		if !act.Pending(err) || run.StatusOf(err) == run.Unavailable {
			return err
		}
		if p.showsSignIn(ctx) {
			return errSignedOut
		}
		if trouble := p.gate.pageTrouble(); trouble != nil {
			return trouble
		}
		return err
	})
}

// explain gives the site's own words in place of what was not found, if it has turned the write down since.
func (p *player) explain(ctx context.Context, err error) error {
	if p.aftermath == nil || run.StatusOf(err) != run.Drift {
		return err
	}
	ctx, cancel := act.Bounded(ctx)
	defer cancel()
	if doubt := p.weigh(ctx); doubt != nil {
		return doubt
	}
	return err
}
