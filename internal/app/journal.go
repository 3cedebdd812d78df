package app

import (
	"context"
	"sync"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
)

const (
	maxRunTime     = 10 * time.Minute
	failurePicture = "failure.png"
)

// A journal keeps the record of one run, whether or not its caller is still there.
type journal struct {
	app   *App
	ctx   context.Context // never cancelled
	scope run.Scope
	run   *run.Run
	guard *guard.Guard

	mu     sync.Mutex
	watch  func(run.Event)
	failed bool // a picture of the failure was saved
}

func (a *App) newJournal(ctx context.Context, p run.Principal, r *run.Run, watch func(run.Event), base string, hosts []string) *journal {
	j := &journal{app: a, ctx: context.WithoutCancel(ctx), scope: p.Scope, run: r, watch: watch}
	j.guard = &guard.Guard{Base: base, Fence: hosts, Sender: a.sender}
	if r.Kind != run.Rehearsal {
		j.guard.Mark = j.mark
	}
	return j
}

// supervise returns the run's own context, which the caller's cancels only until a write leaves.
func (j *journal) supervise(caller context.Context) (context.Context, func()) {
	ctx, cancel := context.WithTimeoutCause(j.ctx, maxRunTime, run.Fail(run.Unavailable, "the run took longer than %s", maxRunTime))
	stop := context.AfterFunc(caller, func() { j.guard.Interrupt(cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

func (j *journal) mark(ctx context.Context, step string, shown *run.Request) error {
	if err := j.app.store.MarkWriting(ctx, j.scope, j.run.ID, step); err != nil {
		return err
	}
	j.tell(run.Writing, step, "sending "+shown.Method+" "+shown.URL)
	return nil
}

func (j *journal) tell(kind run.EventKind, step, message string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	event, err := j.app.store.AddEvent(j.ctx, j.scope, run.Event{RunID: j.run.ID, Kind: kind, Step: step, Message: message})
	if err != nil {
		j.warn("an event was not stored", err)
	} else if j.watch != nil {
		j.watch(event)
	}
}

// warn logs what went wrong beside the run, and must not change its answer.
func (j *journal) warn(what string, err error) { j.app.log.Warn(what, "run", j.run.ID, "error", err) }

// picture saves a screenshot, if the page can still be drawn.
func (j *journal) picture(tab *browser.Tab, name string) {
	ctx, cancel := context.WithTimeout(j.ctx, 3*time.Second)
	defer cancel()
	shot, err := tab.Screenshot(ctx)
	if err != nil {
		return
	}
	if err := j.app.store.SaveArtifact(j.ctx, j.scope, j.run.ID, name, shot); err != nil {
		j.warn("a screenshot was not stored", err)
		return
	}
	j.failed = j.failed || name == failurePicture
}

func (j *journal) finish(answer run.Answer) run.Answer {
	answer.RunID, answer.DurationMS = j.run.ID, time.Since(j.run.Started).Milliseconds()
	if j.failed {
		answer.Screenshot = "/api/runs/" + j.run.ID + "/artifacts/" + failurePicture
	}
	if err := j.app.store.FinishRun(j.ctx, j.scope, j.run.ID, answer); err != nil {
		j.warn("the answer is not stored yet", err)
	}
	return answer
}
