package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/evidence"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// lookBack is how many of a suite's runs are read, at most, to learn what the newest lacks.
const lookBack = 10

// A Suite is the tests that CI runs together, with the run of them that coverage goes by.
type Suite struct {
	Name   string           `json:"name"`
	Pushes []evidence.Push  `json:"pushes" doc:"Those of that run."`
	Gaps   []string         `json:"gaps,omitempty" doc:"What keeps the run from being whole."`
	Retire chain.Permission `json:"retire"`
	// earlier are the runs before it.
	earlier []store.CIRun
}

// Suites lists those that count, by name.
func (a *App) Suites(ctx context.Context, p run.Principal) ([]Suite, error) {
	if err := a.refused(p, "", mayReadChain(p)); err != nil {
		return nil, err
	}
	suites, err := a.suites(ctx, p.Scope, "")
	for i := range suites {
		suites[i].Retire = chain.Unless(roles.CheckProject(p, run.MayApprove))
	}
	return suites, err
}

// suites returns each with the run that coverage goes by, or else with its newest of one branch.
func (a *App) suites(ctx context.Context, scope run.Scope, branch string) ([]Suite, error) {
	names, err := a.store.Suites(ctx, scope)
	suites := []Suite{}
	for _, name := range names {
		runs, err := a.store.CIRuns(ctx, scope, name, branch, lookBack)
		if err != nil {
			return nil, err
		}
		if len(runs) == 0 || runs[0].Retired {
			continue
		}
		pushes, err := a.pushesOf(ctx, scope, runs[0].ID)
		if err != nil {
			return nil, err
		}
		suite := Suite{Name: name, Pushes: pushes, Gaps: evidence.Gaps(pushes)}
		for _, r := range runs[1:] {
			if !r.Retired && r.OnMain == runs[0].OnMain {
				suite.earlier = append(suite.earlier, r)
			}
		}
		suites = append(suites, suite)
	}
	return suites, err
}

func (a *App) pushesOf(ctx context.Context, scope run.Scope, ciRun string) ([]evidence.Push, error) {
	rows, err := a.store.PushesOf(ctx, scope, ciRun)
	pushes := make([]evidence.Push, len(rows))
	for i, row := range rows {
		if pushes[i], err = pushOf(row); err != nil {
			break
		}
	}
	return pushes, err
}

// reported returns what those runs of [App.suites] showed, and the suites.
func (a *App) reported(ctx context.Context, scope run.Scope, branch string) (chain.Results, []Suite, error) {
	suites, err := a.suites(ctx, scope, branch)
	results := chain.Results{}
	for _, suite := range suites {
		reported, err := a.reportedBy(ctx, scope, suite)
		if err != nil {
			return nil, nil, err
		}
		for ref, more := range reported {
			results[ref] = append(results[ref], more...)
		}
	}
	return results, suites, err
}

func (a *App) reportedBy(ctx context.Context, scope run.Scope, suite Suite) (chain.Results, error) {
	var newest, earlier evidence.Run
	if err := a.addUp(ctx, scope, &newest, suite.Pushes); err != nil {
		return nil, err
	}
	// The last run that was whole tells which tests the suite has.
	for i, gaps := 0, suite.Gaps; len(gaps) > 0 && i < len(suite.earlier); i++ {
		pushes, err := a.pushesOf(ctx, scope, suite.earlier[i].ID)
		if err == nil {
			err = a.addUp(ctx, scope, &earlier, pushes)
		}
		if err != nil {
			return nil, err
		}
		gaps = evidence.Gaps(pushes)
	}
	results := newest.Results()
	maps.Copy(results, newest.Lacking(&earlier))
	return results, nil
}

func (a *App) addUp(ctx context.Context, scope run.Scope, r *evidence.Run, pushes []evidence.Push) error {
	for _, push := range pushes {
		var listing evidence.Listing
		if push.Tied+push.Untied > 0 {
			if err := a.store.PushListing(ctx, scope, push.ID, &listing); err != nil {
				return err
			}
		}
		r.Add(push, listing)
	}
	return nil
}

// reportWarnings says what is amiss with the runs that coverage goes by.
func reportWarnings(suites []Suite) (warnings []string) {
	for _, suite := range suites {
		if !slices.ContainsFunc(suite.Pushes, evidence.Push.OnMain) {
			warnings = append(warnings, fmt.Sprintf("the suite %s has no run of the main branch, so its newest of any counts, which is of %s: "+
				"if the main branch has another name, push with --main-branch", connector.Quote(suite.Name), connector.Quote(suite.Pushes[0].Branch)))
		}
		if len(suite.Gaps) > 0 {
			warnings = append(warnings, fmt.Sprintf("the newest run of the suite %s is not whole: %s", connector.Quote(suite.Name), strings.Join(suite.Gaps, ", and ")))
		}
		for _, push := range suite.Pushes {
			if push.Untied > 0 {
				warnings = append(warnings, fmt.Sprintf("the newest run of the suite %s has markers that prove nothing: see %s", connector.Quote(suite.Name), push.ID))
				break
			}
		}
	}
	return warnings
}

// RetireSuite takes a suite's runs out of the coverage, and keeps their pushes. Package decide says who may.
func (a *App) RetireSuite(ctx context.Context, p run.Principal, name, note string) error {
	if err := a.AuthoriseProject(p, run.MayApprove); err != nil {
		return err
	}
	err := a.store.RetireSuite(ctx, p.Scope, name, auditEntry(p, "evidence.retired", name, map[string]string{"note": note}))
	if errors.Is(err, ErrNotFound) {
		return missing("there is no suite %s: see `clickwright evidence suites`", connector.Quote(name))
	}
	return err
}
