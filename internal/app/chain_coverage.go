package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// The lengths of a list of failures.
const usualFailures, maxFailures = 20, 200

// Coverage follows each requirement through its cases and their automation to the last results.
func (a *App) Coverage(ctx context.Context, p run.Principal, filter chain.Filter) (chain.Coverage, error) {
	g, err := a.readChain(ctx, p)
	if err != nil {
		return chain.Coverage{}, err
	}
	results, err := a.lastResults(ctx, p.Scope, g)
	if err != nil {
		return chain.Coverage{}, err
	}
	coverage, err := g.Coverage(results, filter)
	if err == nil {
		coverage.Warnings, err = a.reportWarnings(ctx, p.Scope)
	}
	return coverage, err
}

// lastResults gathers what each source last showed of each version.
func (a *App) lastResults(ctx context.Context, scope run.Scope, g *chain.Graph) (chain.Results, error) {
	results := chain.Results{}
	for _, source := range []func(context.Context, run.Scope, *chain.Graph, chain.Results) error{
		a.addOwnRuns, a.addReported,
	} {
		if err := source(ctx, scope, g, results); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (a *App) addOwnRuns(ctx context.Context, scope run.Scope, g *chain.Graph, results chain.Results) error {
	trials, err := a.store.LastTrials(ctx, scope)
	automation := bySubject(g)
	for _, t := range trials {
		for _, item := range automation[t.Subject] {
			results[item.Approved.Ref] = append(results[item.Approved.Ref], resultOf(t))
		}
		delete(automation, t.Subject) // code that several share is listed for each
	}
	return err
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
	g, err := a.readChain(ctx, p)
	if err != nil {
		return nil, err
	}
	limit = min(cmp.Or(max(limit, 0), usualFailures), maxFailures)
	last, err := a.lastResults(ctx, p.Scope, g)
	if err != nil {
		return nil, err
	}
	trials, err := a.store.FailedTrials(ctx, p.Scope, limit)
	if err != nil {
		return nil, err
	}
	failures, automation := []chain.Failing{}, bySubject(g)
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
			f := g.Failing(item, result)
			f.Mended = slices.ContainsFunc(last[f.Of], func(r chain.Result) bool { return r.Source == chain.OwnRun && r.State == chain.Passed })
			failures = append(failures, f)
		}
	}
	for ref, results := range last {
		for _, result := range results {
			if item := g.Item(ref.Key()); result.Source != chain.OwnRun && result.State == chain.Failed && item.InForce() && item.Approved.Ref == ref {
				failures = append(failures, g.Failing(item, result))
			}
		}
	}
	slices.SortFunc(failures, func(a, b chain.Failing) int {
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Of, b.Of), cmp.Compare(a.Test, b.Test))
	})
	return failures[:min(len(failures), limit)], nil
}
