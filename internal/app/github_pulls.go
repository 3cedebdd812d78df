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

// placeOf returns the branch and the path of a version. One that has a pull request keeps them, though the folder has changed.
func (a *App) placeOf(ctx context.Context, scope run.Scope, v *chain.Version, folder string) (AutomationPull, error) {
	pulls, err := a.notedPulls(ctx, scope)
	if at := slices.IndexFunc(pulls, func(pull notedPull) bool { return pull.Automation == v.Ref }); at >= 0 {
		return pulls[at].AutomationPull, err
	}
	name := strings.ToLower(v.Ref.Key())
	pull := AutomationPull{Automation: v.Ref, Path: folder + "/" + name + ".spec.ts"}
	// The digest keeps apart the projects that share a repository.
	pull.Branch = fmt.Sprintf("clickwright/%s-v%d-%.8s", name, v.Ref.Version(), connector.Digest(fmt.Append(nil, scope, pull.Path, v.SHA256)))
	return pull, err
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
		item := s.Item(asked.Key())
		switch {
		case item == nil:
			return missing("there is no automation %s: see `clickwright automation list`", asked.Key())
		case item.Approved == nil:
			return run.Fail(run.Invalid, "%s has no approved version, and only approved code goes into a pull request", item.Key)
		case string(asked) != item.Key && asked != item.Approved.Ref:
			return run.Fail(run.Invalid, "the version in force is %s, and not %s", item.Approved.Ref, connector.Quote(string(asked)))
		}
		if pull, err = a.placeOf(ctx, p.Scope, item.Approved, c.Folder); err != nil {
			return err
		}
		e, code, err := a.pullEvidence(ctx, s, pull)
		if err != nil {
			return err
		} else if len(e.Outdated) > 0 {
			return run.Fail(run.Invalid, "%s is out of date, so it has to be approved again first: %s", item.Approved.Ref, strings.Join(e.Outdated, ", and "))
		}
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
