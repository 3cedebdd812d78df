package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/replay"
	"github.com/clickwright/clickwright/internal/lane/wire"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// A CallRequest asks for one call of a connector.
type CallRequest struct {
	Connector string
	// Operation must be the connector's, unless it is empty.
	Operation string
	// Inputs are decoded JSON, with numbers as json.Number.
	Inputs map[string]any
	// Version, Account and Lane are empty for the connector's own.
	Version, Account string
	Lane             run.Lane
	Key              string
	Rehearse         bool
	// Watch, if set, is told of each event as it happens, one at a time.
	Watch func(run.Event)
}

// Call runs a connector. Every outcome that has a status is an answer, and no error.
// Once the write has left, the call goes on to its end even if ctx is cancelled.
func (a *App) Call(ctx context.Context, p run.Principal, request CallRequest) (run.Answer, error) {
	c, err := a.Connector(ctx, p, request.Connector, request.Version)
	if err != nil {
		return run.Answer{}, err
	}
	if request.Operation != "" && request.Operation != c.Operation {
		return run.Answer{}, missing("the connector %s has no operation %s: call %s", c.ID, connector.Quote(request.Operation), c.Path())
	}
	request.Account = cmp.Or(request.Account, c.Account)
	values, failure := validate(c, request)
	if failure != nil {
		answer := run.Failed(failure)
		answer.Version = c.Version
		return answer, nil
	}
	r := &run.Run{Kind: run.Call, Connector: c.ID, Version: c.Version, Account: request.Account, Caller: p.Name}
	if request.Rehearse {
		r.Kind, request.Key = run.Rehearsal, ""
	}
	canonical, err := json.Marshal([]any{request.Account, values})
	if err != nil {
		return run.Answer{}, err
	}
	digest := a.box.Digest(canonical)
	first, err := a.store.StartRun(ctx, p.Scope, r, request.Key, digest)
	if err != nil {
		return run.Failed(err), nil
	}
	if first != nil {
		return a.repeat(ctx, p, first, digest)
	}
	j := a.newJournal(ctx, p, r, request.Watch, c.URL, c.Hosts)
	j.tell(run.Started, "", fmt.Sprintf("%s of %s %s", r.Kind, c.ID, c.Version))
	ctx, stop := j.supervise(ctx)
	defer stop()
	answer := a.perform(ctx, j, &lane.Job{Connector: c, Values: values, Guard: j.guard, Tell: j.tell}, request)
	answer.Version = c.Version
	return j.finish(answer), nil
}

const maxKey = 255

func validate(c *connector.Connector, request CallRequest) (connector.Values, *run.Failure) {
	values, wrong := c.Bind(request.Inputs)
	var problems []run.Problem
	for _, input := range wrong {
		problems = append(problems, run.Problem{Field: input.Field, Message: input.Error()})
	}
	switch {
	case request.Lane == run.Wire && !c.Wire.Proven:
		problems = append(problems, run.Problem{Field: "lane", Message: "this connector has only the browser lane, because " + c.Wire.Why})
	case request.Lane != "" && request.Lane != run.Wire && request.Lane != run.Browser:
		problems = append(problems, run.Problem{Field: "lane", Message: "lane is wire or browser"})
	}
	if len(request.Key) > maxKey {
		problems = append(problems, run.Problem{Field: "Idempotency-Key", Message: fmt.Sprintf("an idempotency key has at most %d bytes", maxKey)})
	}
	if len(problems) > 0 {
		return nil, &run.Failure{Status: run.Invalid, Problems: problems, Message: listProblems(problems)}
	}
	return values, nil
}

// repeat answers a call whose key another run holds, with that run's answer.
func (a *App) repeat(ctx context.Context, p run.Principal, first *store.Keyed, digest string) (run.Answer, error) {
	if first.InputsDigest != digest {
		return run.Failed(run.Fail(run.Invalid, "this idempotency key belongs to %s, which had other inputs or another account: use a new key for a new call", first.RunID)), nil
	}
	ended, err := a.store.AwaitRun(ctx, p.Scope, first.RunID)
	if err != nil {
		return run.Answer{}, err
	}
	return *ended.Answer, nil
}

// perform takes the account's turn and runs the job, on the wire if it can.
func (a *App) perform(ctx context.Context, j *journal, job *lane.Job, request CallRequest) run.Answer {
	t, err := a.takeTurn(ctx, j, request.Account)
	if err != nil {
		return run.Failed(err)
	}
	defer t.end()
	if err := t.suits(job.Connector); err != nil {
		return run.Failed(err)
	}
	job.Account = t.account

	var outputs map[string]any
	used := run.Browser
	if job.Connector.Wire.Proven && request.Lane != run.Browser {
		used = run.Wire
		outputs, err = wire.Run(ctx, job)
		if why := wire.HandOver(""); errors.As(err, &why) && !job.Guard.Committed() {
			j.tell(run.Noted, "", "handing over to the browser: "+string(why))
			used = run.Browser
		}
	}
	if used == run.Browser {
		err = t.inBrowser(ctx, func(tab *browser.Tab) (err error) {
			if outputs, err = replay.Run(ctx, tab, job); err != nil && !errors.Is(err, guard.ErrRehearsed) {
				j.picture(tab, failurePicture)
			}
			return err
		})
	}
	answer := job.Guard.Answer(err)
	if answer.Lane = used; answer.Status == run.OK {
		answer.SetOutputs(outputs)
	}
	return answer
}
