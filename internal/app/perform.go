package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/wire"
	"github.com/clickwright/clickwright/internal/run"
)

// pauses are the waits before each new try of a run that met an outage.
var pauses = []time.Duration{300 * time.Millisecond, 1200 * time.Millisecond}

const (
	// longestPause is the most of a site's Retry-After that a call sits out itself. Past it, the caller is told.
	longestPause = 3 * time.Second
	// retryWithin keeps a site that is slow to fail from being waited for three times.
	retryWithin = 15 * time.Second
	failurePage = "failure.html"
)

// perform takes the account's turn and runs the job, on the wire if it can.
func (a *App) perform(ctx context.Context, j *journal, job *lane.Job, request CallRequest) run.Answer {
	t, err := a.takeTurn(ctx, j, request.Account)
	if err != nil {
		return run.Failed(err)
	}
	defer t.end()
	return t.play(ctx, job, request.Lane).answer(job)
}

// play runs the job, unless the site has asked for a pause or the account cannot serve it.
func (t *turn) play(ctx context.Context, job *lane.Job, wanted run.Lane) passage {
	err := t.app.sitePaused(ctx, t.journal.scope, job.Connector)
	if err == nil {
		err = t.suits(job.Connector)
	}
	if err == nil {
		err = t.account.CheckAttended(job.Steps(), job.Values)
	}
	if err != nil {
		return passage{err: err}
	}
	job.Account = t.account
	return t.persist(ctx, job, wanted)
}

// A passage is how one try of a job ended.
type passage struct {
	lane    run.Lane
	outputs map[string]any
	err     error
	// planDoubted says that the wire lane handed over for a change that the site may have made.
	planDoubted bool
}

func (o passage) answer(job *lane.Job) run.Answer {
	answer := job.Guard.Answer(o.err)
	if answer.Lane = o.lane; answer.Status == run.OK {
		answer.SetOutputs(o.outputs)
	}
	return answer
}

// persist tries the job again after an outage, as long as that is safe: no write and no password has left.
func (t *turn) persist(ctx context.Context, job *lane.Job, wanted run.Lane) passage {
	began := time.Now()
	for try := 0; ; try++ {
		o := t.try(ctx, job, wanted)
		if lane.RidesOnSavedSignIn(job.Connector) {
			o.err = sentAway(job, o.err) // the sign-in stays, as only a person could get another
		} else if run.StatusOf(o.err) == run.SignIn { // the page may not know, if only the write was told
			t.account.Session.SignedIn = false
		}
		failure := new(run.Failure)
		if !errors.As(o.err, &failure) {
			// A browser that died is started again by the next try.
			failure = &run.Failure{Passing: errors.Is(o.err, browser.ErrClosed)}
		}
		again := failure.Passing && try < len(pauses) && failure.RetryAfter <= longestPause && time.Since(began) < retryWithin
		if !again || job.Guard.Committed() || job.PasswordSent || ctx.Err() != nil {
			if failure.RetryAfter > 0 {
				t.app.backOff(ctx, t.journal.scope, job.Connector, failure.RetryAfter)
			}
			return o
		}
		pause := max(pauses[try], failure.RetryAfter)
		t.journal.tell(run.Noted, "", fmt.Sprintf("trying again in %s: %v", pause, o.err))
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return passage{lane: o.lane, err: context.Cause(ctx)}
		}
	}
}

// sentAway takes a first page that leads out of the fence for a single sign-on that the lesson never met.
func sentAway(job *lane.Job, err error) error {
	failure, failed := errors.AsType[*run.Failure](err)
	if !failed || failure.Status != run.Blocked || !strings.HasPrefix(failure.Message, "the site led to") || failure.Step != job.Steps()[0].ID {
		return err
	}
	cause, _, _ := strings.Cut(failure.Message, ";")
	return lane.ByHand(job.Account, "the saved sign-in seems to have ended ("+cause+")")
}

func (t *turn) try(ctx context.Context, job *lane.Job, wanted run.Lane) (o passage) {
	j := t.journal
	job.KeepPage, job.KeepTarget = func(html string) { j.page(html, failurePage) }, j.keepTarget
	t.breakHabit(job.Connector)
	if job.Connector.Wire.Proven && wanted != run.Browser {
		o.lane = run.Wire
		o.outputs, o.err = wire.Run(ctx, job)
		o.err = t.basicFailure(o.err)
		var why wire.HandOver
		if !errors.As(o.err, &why) || job.Guard.Committed() {
			return o
		}
		j.tell(run.Noted, "", "handing over to the browser: "+why.Why)
		o.planDoubted = why.DoubtsPlan
	}
	o.lane = run.Browser
	o.outputs, o.err = t.callInBrowser(ctx, job, func(tab *browser.Tab, err error) {
		if !errors.Is(err, guard.ErrRehearsed) && !errors.Is(err, context.Canceled) {
			j.picture(tab, failurePicture)
		}
	})
	return o
}
