package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/github"
	"github.com/clickwright/clickwright/internal/run"
)

// pullEvidence returns what can be said of a pull request's version of automation, and its code.
func (a *App) pullEvidence(ctx context.Context, s standing, pull AutomationPull) (e github.Evidence, code string, err error) {
	ref := pull.Automation
	version := func(ref chain.Ref) (v chain.Version) {
		err = errors.Join(err, a.store.ChainVersion(ctx, s.scope, ref.Key(), ref.Version(), &v))
		return v
	}
	named := func(v chain.Version) github.Named { return github.Named{Ref: string(v.Ref), Title: v.Title} }
	automation := version(ref)
	verified := version(automation.Case)
	e = github.Evidence{Automation: named(automation), Case: named(verified), SHA256: automation.SHA256, ApprovedBy: automation.ApprovedBy, ApprovedAt: automation.ApprovedAt}
	for _, requirement := range verified.Verifies {
		e.Requirements = append(e.Requirements, named(version(requirement)))
	}
	if err != nil {
		return e, "", err
	}
	if automation.Proof != nil {
		e.ProofRun, e.Receipt = automation.Proof.RunID, automation.Proof.Receipt
	}
	switch item := s.Item(ref.Key()); {
	case !item.InForce():
		e.Outdated = []string{item.Key + " is retired"}
	case item.Approved.Ref != ref:
		e.Outdated = []string{fmt.Sprintf("%s has replaced it", item.Approved.Ref)}
	default:
		e.Outdated = s.OutOfDate(automation.Content)
	}
	if len(e.Outdated) > 0 {
		return e, automation.Code, nil
	}
	// The coverage goes by the main branch, which would hide that this very pull request fails in CI.
	ofBranch, _, err := a.reported(ctx, s.scope, pull.Branch)
	covered := s.CoverOnBranch(s.Item(automation.Case.Key()), s.results, ofBranch)
	e.State = string(covered.State)
	for _, r := range covered.Results {
		result := github.Result{State: string(r.State), ID: r.ID, At: r.At}
		if r.CI != nil {
			result.Reported, result.Branch = true, r.CI.Branch
		}
		e.Results = append(e.Results, result)
	}
	return e, automation.Code, err
}

// leaveNote keeps the pull request first, so that a note which fails is tried again.
func (a *App) leaveNote(ctx context.Context, scope run.Scope, r *github.Repository, pull AutomationPull, e github.Evidence) error {
	if err := a.keepPull(ctx, scope, pull, ""); err != nil {
		return err
	}
	note := e.Note(pull.Pull)
	err := r.Leave(ctx, pull.Number, note)
	if failure, ok := errors.AsType[*run.Failure](err); ok {
		failure.Message = fmt.Sprintf("the pull request is %s, but its note is not up to date: %s", pull.URL, failure.Message)
	}
	if err != nil {
		return err
	}
	return a.keepPull(ctx, scope, pull, connector.Digest([]byte(note)))
}

// renewNotes looks at those pull requests again, and says on each what is known now.
func (a *App) renewNotes(ctx context.Context, scope run.Scope, chosen func(notedPull) bool) (renewed []AutomationPull, err error) {
	err = a.useGitHub(ctx, scope, github.ToNote, func(r *github.Repository, _ *GitHubConnection) error {
		pulls, err := a.notedPulls(ctx, scope)
		if err != nil {
			return err
		}
		s, err := a.standingOf(ctx, scope)
		if err != nil {
			return err
		}
		var first error
		for _, pull := range slices.DeleteFunc(pulls, func(pull notedPull) bool { return !chosen(pull) }) {
			e, code, err := a.pullEvidence(ctx, s, pull.AutomationPull)
			if err == nil {
				pull.Pull, err = r.Pull(ctx, pull.Number, github.Change{Path: pull.Path, Code: code})
			}
			if err == nil {
				err = a.leaveNote(ctx, scope, r, pull.AutomationPull, e)
			}
			if renewed = append(renewed, pull.AutomationPull); first == nil {
				first = err
			}
		}
		return first
	})
	return renewed, err
}

// RenewNotes brings the note of each open pull request up to date, and returns those.
func (a *App) RenewNotes(ctx context.Context, p run.Principal) (AutomationPulls, error) {
	if err := a.AuthoriseProject(p, run.MayTeach); err != nil {
		return AutomationPulls{}, err
	}
	renewed, err := a.renewNotes(ctx, p.Scope, func(pull notedPull) bool { return pull.State == github.Open })
	return AutomationPulls{Pulls: append([]AutomationPull{}, renewed...)}, err
}

// renewStaleNotes asks GitHub only where a note would now say something else.
func (a *App) renewStaleNotes(ctx context.Context) error {
	if !github.Configured() {
		return nil
	}
	links, err := a.store.GitHubLinks(ctx)
	for _, link := range links {
		stale, failed := a.staleNotes(ctx, link.Scope)
		if failed == nil && len(stale) > 0 {
			_, failed = a.renewNotes(ctx, link.Scope, func(pull notedPull) bool { return stale[pull.Automation] })
		}
		err = errors.Join(err, failed)
	}
	return err
}

func (a *App) staleNotes(ctx context.Context, scope run.Scope) (map[chain.Ref]bool, error) {
	pulls, err := a.notedPulls(ctx, scope)
	if pulls = slices.DeleteFunc(pulls, func(pull notedPull) bool { return pull.State != github.Open }); err != nil || len(pulls) == 0 {
		return nil, err
	}
	s, err := a.standingOf(ctx, scope)
	stale := map[chain.Ref]bool{}
	for i := 0; i < len(pulls) && err == nil; i++ {
		var e github.Evidence
		if e, _, err = a.pullEvidence(ctx, s, pulls[i].AutomationPull); connector.Digest([]byte(e.Note(pulls[i].Pull))) != pulls[i].note {
			stale[pulls[i].Automation] = true
		}
	}
	return stale, err
}
