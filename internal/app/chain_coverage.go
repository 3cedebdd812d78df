package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// The lengths of a list of failures.
const usualFailures, maxFailures = 20, 200

// A standing is a project's chain with what each source last showed of each version.
// The coverage, the failures, proofs and the notes on pull requests all go by it.
type standing struct {
	*chain.Graph
	scope   run.Scope
	results chain.Results
	suites  []Suite
}

// readStanding is [App.standingOf] for a principal who may see it.
func (a *App) readStanding(ctx context.Context, p run.Principal) (standing, error) {
	if err := a.refused(p, "", mayReadChain(p)); err != nil {
		return standing{}, err
	}
	return a.standingOf(ctx, p.Scope)
}

func (a *App) standingOf(ctx context.Context, scope run.Scope) (standing, error) {
	g, errGraph := a.graph(ctx, scope)
	results, suites, errReported := a.reported(ctx, scope, "")
	trials, errTrials := a.store.LastTrials(ctx, scope)
	if err := errors.Join(errGraph, errReported, errTrials); err != nil {
		return standing{}, err
	}
	automation := bySubject(g)
	for _, t := range trials {
		for _, item := range automation[t.Subject] {
			results[item.Approved.Ref] = slices.Insert(results[item.Approved.Ref], 0, resultOf(t))
		}
		delete(automation, t.Subject) // code that several share is listed for each
	}
	return standing{g, scope, results, suites}, nil
}

// Coverage follows each requirement through its cases and their automation to the last results.
func (a *App) Coverage(ctx context.Context, p run.Principal, filter chain.Filter) (chain.Coverage, error) {
	s, err := a.readStanding(ctx, p)
	if err != nil {
		return chain.Coverage{}, err
	}
	coverage, err := s.Coverage(s.results, filter)
	if err == nil {
		coverage.Warnings = reportWarnings(s.suites)
	}
	return coverage, err
}

// bySubject returns the automation that is in force by what its runs go by.
func bySubject(g *chain.Graph) map[string][]*chain.Item {
	automation := map[string][]*chain.Item{}
	for _, item := range g.All(chain.Automation) {
		if item.InForce() {
			subject := subjectOf(item.Approved.Content)
			automation[subject] = append(automation[subject], item)
		}
	}
	return automation
}

func resultOf(t store.Trial) chain.Result {
	r := chain.Result{State: chain.Failed, At: t.Started, Source: chain.OwnRun, ID: t.RunID}
	if t.Passed {
		r.State = chain.Passed
	}
	return r
}

// Failures lists the last failed runs of approved automation, and what other sources last reported as failed, the newest first.
func (a *App) Failures(ctx context.Context, p run.Principal, limit int) ([]chain.Failing, error) {
	s, err := a.readStanding(ctx, p)
	if err != nil {
		return nil, err
	}
	limit = min(cmp.Or(max(limit, 0), usualFailures), maxFailures)
	trials, err := a.store.FailedTrials(ctx, p.Scope, limit)
	if err != nil {
		return nil, err
	}
	failures, automation := []chain.Failing{}, bySubject(s.Graph)
	for _, t := range trials {
		result := resultOf(t)
		r, err := a.store.Run(ctx, p.Scope, t.RunID)
		if err != nil {
			return nil, err
		}
		if roles.CheckRun(p, r) == nil {
			a.redactRun(ctx, p.Scope, r)
			result.Message = r.Answer.Message
		}
		for _, item := range automation[t.Subject] {
			f := s.Failing(item, result)
			f.Mended = slices.ContainsFunc(s.results[f.Of], func(r chain.Result) bool { return r.Source == chain.OwnRun && r.State == chain.Passed })
			failures = append(failures, f)
		}
	}
	for ref, results := range s.results {
		for _, result := range results {
			if item := s.Item(ref.Key()); result.Source != chain.OwnRun && result.State == chain.Failed && item.InForce() && item.Approved.Ref == ref {
				failures = append(failures, s.Failing(item, result))
			}
		}
	}
	slices.SortFunc(failures, func(a, b chain.Failing) int {
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Of, b.Of), cmp.Compare(a.Test, b.Test))
	})
	return failures[:min(len(failures), limit)], nil
}
