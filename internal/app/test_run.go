package app

import (
	"context"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/rules"
	"github.com/clickwright/clickwright/internal/prove/runner"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// A TestRun asks for one run of a Playwright test.
type TestRun struct {
	Code      string   `json:"code" doc:"The test file, in TypeScript or JavaScript."`
	URL       string   `json:"url" doc:"The application under test. It is BASE_URL, and Playwright's baseURL."`
	Account   string   `json:"account,omitempty" doc:"Whose secrets the test may read. The default is the one whose hosts match."`
	Hosts     []string `json:"hosts,omitempty" doc:"Other hosts of the application."`
	MaxWrites int      `json:"max_writes,omitempty" doc:"How many writes may leave. One more is not sent, and fails the run."`
	// Limits are for callers in this program.
	Limits runner.Limits `json:"-"`
}

// BeginTest begins a run that checks a test against the rules, and runs it once.
func (a *App) BeginTest(ctx context.Context, p run.Principal, request TestRun, watch func(run.Event)) (Steered, error) {
	switch err := a.Authorise(p, run.MayTeach, ""); {
	case err != nil:
		return Steered{}, err
	case strings.TrimSpace(request.URL) == "":
		return Steered{}, run.Fail(run.Invalid, "url is missing: give the address of the application under test")
	case request.MaxWrites < 0 || request.MaxWrites > runner.MaxWrites:
		return Steered{}, run.Fail(run.Invalid, "a test may be allowed from 0 to %d writes", runner.MaxWrites)
	}
	o, err := a.newOuting(ctx, p, run.Test, Charter{URL: request.URL, Hosts: request.Hosts, Account: request.Account}, "", watch)
	if err != nil {
		return Steered{}, err
	}
	return Steered{o, func() Taught {
		code, err := rules.Decode([]byte(request.Code))
		if err == nil {
			err = a.store.BeginTrial(o.ctx, p.Scope, o.j.run.ID, store.TrialSubject(connector.Digest([]byte(code)), o.URL))
		}
		if err != nil {
			return Taught{Answer: o.trialAnswer(nil, err)}
		}
		return Taught{Answer: o.trialAnswer(o.trial(o.ctx, code, request.MaxWrites, request.Limits))}
	}}, nil
}
