package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/github"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

const pullsPerPage = 100

// A PullOrder asks for the pull request of approved automation.
type PullOrder struct {
	Automation chain.Ref `json:"automation" example:"AUT-4" doc:"Its key. With a version, as in AUT-4@2, that must be the one in force."`
}

// An AutomationPull is the pull request of one approved version.
type AutomationPull struct {
	github.Pull
	Automation chain.Ref `json:"automation"`
	Branch     string    `json:"branch"`
	Path       string    `json:"path"`
	Opened     bool      `json:"opened,omitempty" doc:"This request opened it."`
}

// AutomationPulls is a page of them, the newest first.
type AutomationPulls struct {
	Pulls      []AutomationPull `json:"pulls"`
	NextOffset int              `json:"next_offset,omitempty"`
}

// A notedPull has the digest of the note that it was last given.
type notedPull struct {
	AutomationPull
	note string
}

func (a *App) notedPulls(ctx context.Context, scope run.Scope) ([]notedPull, error) {
	rows, err := a.store.GitHubPulls(ctx, scope)
	pulls := make([]notedPull, len(rows))
	for i, row := range rows {
		pulls[i].note = row.Note
		err = errors.Join(err, json.Unmarshal([]byte(row.Pull), &pulls[i].AutomationPull))
	}
	return pulls, err
}

func (a *App) keepPull(ctx context.Context, scope run.Scope, pull AutomationPull, note string) error {
	pull.Opened = false
	document, _ := json.Marshal(pull) // of plain data
	row := store.GitHubPull{Ref: string(pull.Automation), Number: pull.Number, State: pull.State, Pull: string(document), Note: note}
	return a.store.PutGitHubPull(context.WithoutCancel(ctx), scope, row)
}

// GitHubPulls lists the pull requests as they were last seen: all, or those of one automation.
func (a *App) GitHubPulls(ctx context.Context, p run.Principal, key string, offset int) (AutomationPulls, error) {
	page := AutomationPulls{Pulls: []AutomationPull{}}
	if err := a.refused(p, "", mayReadChain(p)); err != nil {
		return page, err
	}
	pulls, err := a.notedPulls(ctx, p.Scope)
	pulls = slices.DeleteFunc(pulls, func(pull notedPull) bool { return key != "" && !strings.EqualFold(pull.Automation.Key(), key) })
	for _, pull := range pulls[min(max(offset, 0), len(pulls)):] {
		if len(page.Pulls) == pullsPerPage {
			page.NextOffset = max(offset, 0) + pullsPerPage
			break
		}
		page.Pulls = append(page.Pulls, pull.AutomationPull)
	}
	return page, err
}

// A standing is a project's chain with its results, at one moment.
type standing struct {
	scope run.Scope
	graph *chain.Graph
	rows  []chain.Covered
}

func (a *App) standingOf(ctx context.Context, scope run.Scope) (standing, error) {
	g, err := a.graph(ctx, scope)
	if err != nil {
		return standing{}, err
	}
	results, err := a.lastResults(ctx, scope, g)
	return standing{scope, g, g.Cover(results)}, err
}

// pullEvidence returns what can be said of an approved version of automation, and its code.
func (a *App) pullEvidence(ctx context.Context, s standing, ref chain.Ref) (e github.Evidence, code string, err error) {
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
	switch item := s.graph.Item(ref.Key()); {
	case !item.InForce():
		e.Outdated = []string{item.Key + " is retired"}
	case item.Approved.Ref != ref:
		e.Outdated = []string{fmt.Sprintf("%s has replaced it", item.Approved.Ref)}
	default:
		e.Outdated = s.graph.OutOfDate(automation.Content)
	}
	for _, row := range s.rows {
		if at := slices.IndexFunc(row.Cases, func(c chain.CoveredCase) bool { return c.Automation == ref }); at >= 0 && e.State == "" {
			e.State, e.Why = string(row.Cases[at].State), row.Cases[at].Why
			for _, r := range row.Cases[at].Results {
				e.Results = append(e.Results, github.Result{State: string(r.State), Source: r.Source, ID: r.ID, At: r.At})
			}
		}
	}
	return e, automation.Code, nil
}

// OpenPull opens the pull request with an approved automation's code, unless it has one, and brings its note up to date.
func (a *App) OpenPull(ctx context.Context, p run.Principal, order PullOrder) (pull AutomationPull, err error) {
	if err := a.AuthoriseProject(p, run.MayTeach); err != nil {
		return pull, err
	}
	asked := chain.Ref(strings.ToUpper(strings.TrimSpace(string(order.Automation))))
	if kind, _ := chain.ParseKey(asked.Key()); kind != chain.Automation {
		return pull, run.Fail(run.Invalid, "automation must be a key such as AUT-4: see `clickwright automation list`")
	}
	err = a.useGitHub(ctx, p.Scope, github.ToPropose, func(r *github.Repository, c *GitHubConnection) error {
		s, err := a.standingOf(ctx, p.Scope)
		if err != nil {
			return err
		}
		item := s.graph.Item(asked.Key())
		switch {
		case item == nil:
			return missing("there is no automation %s: see `clickwright automation list`", asked.Key())
		case item.Approved == nil:
			return run.Fail(run.Invalid, "%s has no approved version, and only approved code goes into a pull request", item.Key)
		case string(asked) != item.Key && asked != item.Approved.Ref:
			return run.Fail(run.Invalid, "the version in force is %s, and not %s", item.Approved.Ref, connector.Quote(string(asked)))
		}
		e, code, err := a.pullEvidence(ctx, s, item.Approved.Ref)
		if err != nil {
			return err
		} else if len(e.Outdated) > 0 {
			return run.Fail(run.Invalid, "%s is out of date, so it has to be approved again first: %s", item.Approved.Ref, strings.Join(e.Outdated, ", and "))
		}
		// The digest keeps apart the projects that share a repository.
		name := strings.ToLower(item.Key)
		pull = AutomationPull{Automation: item.Approved.Ref, Path: c.Folder + "/" + name + ".spec.ts"}
		pull.Branch = fmt.Sprintf("clickwright/%s-v%d-%.8s", name, item.Version(), connector.Digest(fmt.Append(nil, p.Scope, pull.Path, e.SHA256)))
		if err := a.Audit(ctx, p, "github.pull", string(pull.Automation), map[string]string{"repository": r.Name(), "sha256": e.SHA256}, nil); err != nil {
			return err
		}
		// A title becomes a commit's message, where GitHub obeys some words, so it has nothing that anyone typed.
		title := fmt.Sprintf("Add the approved test %s for %s", pull.Automation, e.Case.Ref)
		pull.Pull, pull.Opened, err = r.Propose(ctx, github.Change{Branch: pull.Branch, Path: pull.Path, Code: code, Title: title, Body: e.Description()})
		if err != nil || pull.State == github.Present {
			return err
		}
		return a.leaveNote(ctx, p.Scope, r, pull, e)
	})
	return pull, err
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
			e, code, err := a.pullEvidence(ctx, s, pull.Automation)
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
		if e, _, err = a.pullEvidence(ctx, s, pulls[i].Automation); connector.Digest([]byte(e.Note(pulls[i].Pull))) != pulls[i].note {
			stale[pulls[i].Automation] = true
		}
	}
	return stale, err
}
