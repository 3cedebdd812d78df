package app

import (
	"context"
	"sync/atomic"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
)

// A network is how runs reach sites.
type network struct {
	dialer   *guard.Dialer
	browsers *browser.Pool
	sender   *guard.HTTP
}

type visitorState struct {
	// network has a browser of its own, which shares no process with a member's sign-in.
	network
	followers atomic.Int64
	// running has an element while a visitor's test is with the runner.
	running chan struct{}
}

// UseInternet replaces the way to public sites. It is called before any use case.
func (a *App) UseInternet(internet guard.Internet) {
	dialer := a.dialer.ForPublicSites(internet)
	a.visitors.running = make(chan struct{}, 1)
	a.visitors.network = network{dialer, &browser.Pool{Dial: dialer.Dial}, guard.NewHTTP(dialer)}
}

// networkOf goes by the project, so that no part of a visitor's run can forget to ask for the narrower one.
func (a *App) networkOf(scope run.Scope) network {
	if scope == visitorScope {
		return a.visitors.network
	}
	return network{a.dialer, &a.browsers, a.sender}
}

func (s *visitorState) close() {
	s.browsers.Close()
	s.sender.Close()
}

// awaitRunner lets visitors have one of the runner's places between them, so that members always have the other.
func (s *visitorState) awaitRunner(ctx context.Context, p run.Principal) (release func(), err error) {
	if p.Scope != visitorScope {
		return func() {}, nil
	}
	select {
	case s.running <- struct{}{}:
		return func() { <-s.running }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
