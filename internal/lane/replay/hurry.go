package replay

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/replay/likeness"
	"github.com/clickwright/clickwright/internal/run"
)

// Haste is the short cuts that a call takes.
type Haste struct {
	// Page, if set, waits in the tab.
	Page *Waiting
	// Restless is what earlier calls have learned of that page, and gains what this one learns.
	Restless likeness.Restless
	// Spare leaves pictures, fonts and films out, up to the write. That part of the call is thus its own rehearsal.
	Spare bool
	// Trackers are left out with them, and gains what this call learns.
	Trackers *Trackers
}

func (h Haste) spare(tab *browser.Tab) {
	if h.Spare {
		tab.Spare(h.Trackers.serves)
	} else {
		tab.Spare(nil)
	}
}

// A StartOver is the error of a hurried call that has written nothing, and is to be made again by [Call].
type StartOver struct {
	Why error
	// Stale says that the cause lay in the waiting page's age.
	Stale bool
}

func (s *StartOver) Error() string { return s.Why.Error() }

// A staleError says how a waiting page differs from the site's.
type staleError string

func (s staleError) Error() string { return "the waiting page is not current: " + string(s) }

// Hurry is [Call] with short cuts, for a job that [MayHurry]. Whatever goes wrong before the write is a [*StartOver], unless the site has asked for a pause.
func Hurry(ctx context.Context, tab *browser.Tab, job *lane.Job, haste Haste) (map[string]any, error) {
	p, playing, end := begin(ctx, tab, job)
	p.gate.writing = func(r *browser.Request, shape *connector.Request, content guard.Content) error {
		tab.Spare(nil)
		return haste.Trackers.check(r, shape, content)
	}
	var err error
	if haste.Page == nil {
		haste.spare(tab)
		tab.SetGate(p.decide)
		err = p.play(playing)
	} else {
		err = p.resume(playing, haste)
	}
	if cause := context.Cause(playing); errors.As(cause, new(staleError)) || errors.Is(cause, errTrackers) {
		err = cause
	}
	failure, _ := errors.AsType[*run.Failure](err)
	final := err == nil || ctx.Err() != nil || (failure != nil && failure.RetryAfter > 0)
	if final || job.Guard.Committed() {
		p.keepFailure(playing, err)
	}
	tab.SetGate(nil)
	end()
	if err == nil {
		haste.Trackers.learn(p.gate)
	} else if !errors.As(err, new(staleError)) {
		haste.Trackers.Missed()
	}
	if tab.Spare(nil); final || job.Guard.Committed() {
		return p.outputs, err
	}
	// Opening an address that differs only in its fragment would load nothing.
	if left := p.open(ctx, "about:blank"); left != nil {
		return nil, left
	}
	return nil, &StartOver{Why: err, Stale: errors.As(err, new(staleError))}
}

// resume plays the job on the waiting page, and meanwhile asks the site whether that is current.
func (p *player) resume(ctx context.Context, haste Haste) error {
	w, tab := haste.Page, p.hands.Tab
	defer w.Leave()
	c := &check{Waiting: w, player: p, stakes: stakesOf(p.Job), restless: haste.Restless, done: make(chan struct{})}
	p.gate.begin(nil)
	tab.SetGate(c.decide)
	if err := tab.Freeze(ctx, false); err != nil {
		return err
	}
	if w.doc.Replaced() || !reflect.DeepEqual(w.openedFor, p.Connector) {
		return staleError("the connector, or what the account has stored, has changed")
	}
	go c.run(ctx)
	// A read that the site answered after the next load could take that one's token away.
	defer func() { <-c.done }()
	steps := p.Steps()
	p.outputs, p.skipped, p.checked = map[string]any{}, w.skipped, c.done
	for _, step := range steps[:w.played] {
		p.Tell(run.Stepped, step.ID, step.String())
	}
	return p.each(ctx, steps[w.played:])
}

// awaitCheck keeps a step that needs a request until the waiting page is known to be current, and has the site's latest tokens.
func (p *player) awaitCheck(ctx context.Context, step connector.Step) error {
	needed := func(shape connector.Request) bool { return shape.Class != connector.Read || !shape.Optional }
	if p.checked == nil || (!slices.ContainsFunc(step.Requests, needed) && !step.Navigates && step.Do != connector.Goto) {
		return nil
	}
	select {
	case <-p.checked:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// decide is the gate of a call on a waiting page. Until the check has passed, only its own reads leave.
func (c *check) decide(r *browser.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.passed:
		c.release(r)
	case c.repeats(r):
		r.Continue()
	default:
		c.hold(r)
	}
}

// repeats reports whether the request is one of the page's reads again, or where that is led.
func (c *check) repeats(r *browser.Request) bool {
	address, err := url.Parse(r.URL)
	if err != nil || r.Navigation || c.spoiled != "" || !c.Guard.Fence.Allows(address) {
		return false
	}
	return r.Redirected || slices.ContainsFunc(c.reads, func(old *read) bool {
		return old.request.Method == r.Method && old.request.URL == r.URL && string(old.request.Body) == string(r.Body)
	})
}

// release hands a request to the usual gate, unless it carries what the site has since replaced: that may no longer be taken.
func (c *check) release(r *browser.Request) {
	if len(c.spent) == 0 || c.doc.Replaced() || c.Guard.Committed() || r.Redirected {
		c.player.decide(r)
		return
	}
	m, err := c.hands.Message(r)
	if err != nil {
		r.Drop()
		return
	}
	content := m.Content()
	text := new(strings.Builder)
	text.WriteString(m.URL.Path)
	for _, pair := range content.Pairs {
		fmt.Fprint(text, " ", pair.Name, " ", pair.Value)
	}
	for name, values := range r.Header {
		if !browsersOwn.MatchString(name) {
			fmt.Fprint(text, " ", values)
		}
	}
	if !slices.ContainsFunc(c.spent, func(word string) bool { return likeness.Has(text.String(), word) }) {
		c.player.decide(r)
		return
	}
	if r.Drop(); !r.Beacon && !c.isBackground(content) {
		c.gate.halt(staleError("it would send a value that the site has since replaced"))
	}
}

func (c *check) isBackground(content guard.Content) bool {
	return slices.ContainsFunc(c.Connector.Ambient, func(shape connector.Request) bool {
		return shape.Class == connector.Background && guard.Resembles(&shape, c.Connector.URL, content) &&
			!held(c.gate, func() bool { return c.gate.mayBeWrite(&shape, content) })
	})
}
