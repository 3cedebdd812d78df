package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/redact"
	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/evidence"
	"github.com/clickwright/clickwright/internal/prove/report"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

const (
	usualPushes, maxPushes = 20, 200
	// maxAhead is how far a report's time may be in the future, where it would outrank every run until then.
	// JUnit XML's is often a local time with no zone.
	maxAhead, maxAheadLocal = time.Hour, 15 * time.Hour
)

// A Pushed is a push with what came of it.
type Pushed struct {
	evidence.Push
	Repeated bool `json:"repeated,omitempty" doc:"It had been pushed before, and this is that push."`
	PushStanding
	evidence.Listing
}

// A PushStanding says how a push counts now.
type PushStanding struct {
	Current bool     `json:"current" doc:"Its run is the one of its suite that coverage goes by."`
	Why     string   `json:"why,omitempty" doc:"Why it is not."`
	Gaps    []string `json:"gaps,omitempty" doc:"What keeps its run from being whole."`
}

// A PushEntry is a push in a list.
type PushEntry struct {
	evidence.Push
	PushStanding
}

// A PushPage is a part of the list of pushes.
type PushPage struct {
	Pushes     []PushEntry `json:"pushes"`
	NextBefore string      `json:"next_before,omitempty" doc:"Absent on the last page."`
}

// AuthorisePush lets a door refuse a push before it decodes one.
func (a *App) AuthorisePush(p run.Principal) error { return a.refused(p, "", roles.CheckPush(p)) }

// PushEvidence stores a summary of CI's reports, once. It answers with no more than concerns what was sent.
func (a *App) PushEvidence(ctx context.Context, p run.Principal, s report.Summary) (Pushed, error) {
	if err := a.AuthorisePush(p); err != nil {
		return Pushed{}, err
	}
	s, err := s.Clean(redact.Redactor{})
	if err != nil {
		return Pushed{}, err
	}
	if ahead := time.Until(s.Started); ahead > maxAheadLocal || (ahead > maxAhead && !slices.Contains(s.Formats, report.JUnit)) {
		return Pushed{}, run.Fail(run.Invalid, "the report began at %s, which is in the future: check the clock of the machine that ran it", s.Started.Format(time.RFC3339))
	}
	g, err := a.graph(ctx, p.Scope)
	if err != nil {
		return Pushed{}, err
	}
	push, listing := evidence.Receive(g, s)
	push.By = p.Name
	row := store.NewPush{
		Push: store.Push{Suite: s.Suite, Run: evidence.RunKey(s)}, Digest: evidence.Digest(s), Branch: s.Branch,
		OnMain: s.OnMain(), Started: s.Started, Unproven: push.Counts.Total() - push.Counts[report.Passed] + len(s.Errors),
		Audit: auditEntry(p, "evidence.pushed", "", map[string]string{
			"suite": s.Suite, "run": s.Run, "attempt": strconv.Itoa(s.Attempt), "commit": s.Commit, "branch": s.Branch, "tests": push.Counts.String(),
		}),
	}
	if row.Head, err = json.Marshal(push); err == nil {
		row.Listing, err = json.Marshal(listing)
	}
	if err != nil {
		return Pushed{}, err
	}
	id, added, err := a.store.AddPush(ctx, p.Scope, row)
	if err != nil {
		return Pushed{}, pushRefusal(err)
	}
	pushed, err := a.pushed(ctx, p.Scope, id)
	pushed.Repeated, pushed.Tests, pushed.LeftOut.Markers = !added, nil, nil
	return pushed, err
}

func pushRefusal(err error) error {
	switch {
	case errors.Is(err, store.ErrRunFull):
		return run.Fail(run.Invalid, "this run has %d pushes, which is the most: push several reports at once, and give each run its own --run", store.MaxPushesOfRun)
	case errors.Is(err, store.ErrTooManySuites):
		return run.Fail(run.Invalid, "the project has %d suites, which is the most: a suite keeps its name from run to run, and `clickwright evidence retire` ends one", store.MaxSuites)
	case errors.Is(err, store.ErrPushedTooFast):
		return &run.Failure{Status: run.Busy, RetryAfter: time.Minute, Message: fmt.Sprintf("the project takes %d pushes a minute: push this again in one", store.MaxPushesAMinute)}
	}
	return err
}

// Push returns a push with its tests.
func (a *App) Push(ctx context.Context, p run.Principal, id string) (Pushed, error) {
	if err := a.refused(p, id, mayReadChain(p)); err != nil {
		return Pushed{}, err
	}
	return a.pushed(ctx, p.Scope, id)
}

func (a *App) pushed(ctx context.Context, scope run.Scope, id string) (pushed Pushed, err error) {
	row, err := a.store.Push(ctx, scope, id)
	if errors.Is(err, ErrNotFound) {
		return pushed, missing("there is no push %s: see `clickwright evidence list`", connector.Quote(id))
	} else if err != nil {
		return pushed, err
	}
	if pushed.Push, err = pushOf(row); err != nil {
		return pushed, err
	}
	if pushed.PushStanding, err = a.pushStanding(ctx, scope, row, pushed.OnMain()); err != nil {
		return pushed, err
	}
	err = a.store.PushListing(ctx, scope, id, &pushed.Listing)
	return pushed, err
}

func pushOf(row store.Push) (push evidence.Push, err error) {
	err = json.Unmarshal(row.Head, &push)
	push.ID, push.At = row.ID, row.Created
	return push, err
}

func (a *App) pushStanding(ctx context.Context, scope run.Scope, row store.Push, onMain bool) (s PushStanding, err error) {
	pushes, err := a.pushesOf(ctx, scope, row.Run)
	if err != nil {
		return s, err
	}
	runs, err := a.store.CIRuns(ctx, scope, row.Suite, "", 1)
	switch s.Gaps = evidence.Gaps(pushes); {
	case len(runs) == 0:
	case runs[0].Retired:
		s.Why = "its suite is retired, until a newer run is pushed"
	case runs[0].ID == row.Run:
		s.Current = true
	case runs[0].OnMain && !onMain:
		s.Why = "its suite has a run of the main branch"
	default:
		s.Why = "its suite has a newer run"
	}
	return s, err
}

// Pushes lists those of a suite or of all, the last that came first. Before, unless empty, is the NextBefore of a page.
func (a *App) Pushes(ctx context.Context, p run.Principal, suite, before string, limit int) (PushPage, error) {
	if err := a.refused(p, "", mayReadChain(p)); err != nil {
		return PushPage{}, err
	}
	limit = min(cmp.Or(max(limit, 0), usualPushes), maxPushes)
	rows, err := a.store.Pushes(ctx, p.Scope, suite, before, limit+1)
	if err != nil {
		return PushPage{}, err
	}
	page, standings := PushPage{Pushes: []PushEntry{}}, map[string]PushStanding{}
	if len(rows) > limit {
		rows, page.NextBefore = rows[:limit], rows[limit-1].ID
	}
	for _, row := range rows {
		push, err := pushOf(row)
		if _, known := standings[row.Run]; err == nil && !known {
			standings[row.Run], err = a.pushStanding(ctx, p.Scope, row, push.OnMain())
		}
		if err != nil {
			return PushPage{}, err
		}
		page.Pushes = append(page.Pushes, PushEntry{push, standings[row.Run]})
	}
	return page, nil
}
