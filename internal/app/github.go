package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/github"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// githubPatience is how long a use of a project's repository waits for the one before it.
const githubPatience = 30 * time.Second

// GitHubStatus says how a project stands with GitHub.
type GitHubStatus struct {
	Configured bool              `json:"configured" doc:"The server's environment names a GitHub App."`
	Webhooks   bool              `json:"webhooks" doc:"It also has the secret to check webhooks with."`
	Link       *GitHubConnection `json:"link,omitempty"`
	Connect    chain.Permission  `json:"connect" doc:"Whether the caller may connect a repository, or disconnect it."`
	Use        chain.Permission  `json:"use" doc:"Whether the caller may open a pull request, or draft from a ticket."`
}

// A GitHubConnection is a project's repository.
type GitHubConnection struct {
	github.Link
	Folder  string    `json:"folder" doc:"Where the tests go."`
	By      string    `json:"connected_by"`
	At      time.Time `json:"connected_at"`
	Problem string    `json:"problem,omitempty" doc:"Why its last use was refused, such as permissions above the ceiling."`
}

// githubApp is the operator's own, so it is not fenced.
func (a *App) githubApp() (*github.App, error) {
	return github.FromEnvironment(&http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: a.trust(""), IdleConnTimeout: 5 * time.Second})
}

func (a *App) githubConnection(ctx context.Context, scope run.Scope) (*GitHubConnection, error) {
	row, err := a.store.GitHubLink(ctx, scope)
	if errors.Is(err, ErrNotFound) {
		return nil, run.Fail(run.Invalid, "no repository is connected: an administrator runs `clickwright github connect OWNER/NAME`")
	} else if err != nil {
		return nil, err
	}
	c := &GitHubConnection{Problem: row.Problem}
	return c, json.Unmarshal([]byte(row.Link), c)
}

func (a *App) keepConnection(ctx context.Context, scope run.Scope, c GitHubConnection) error {
	row := store.GitHubLink{Scope: scope, Installation: c.Installation, Repository: c.RepositoryID, Problem: c.Problem}
	c.Problem = ""
	document, _ := json.Marshal(c) // of plain data
	row.Link = string(document)
	return a.store.PutGitHubLink(ctx, row)
}

// GitHub says whether the project has a repository, without asking GitHub.
func (a *App) GitHub(ctx context.Context, p run.Principal) (GitHubStatus, error) {
	if err := a.refused(p, "", mayReadChain(p)); err != nil {
		return GitHubStatus{}, err
	}
	return a.githubStatus(ctx, p)
}

func (a *App) githubStatus(ctx context.Context, p run.Principal) (GitHubStatus, error) {
	app, unset := a.githubApp()
	link, unlinked := a.githubConnection(ctx, p.Scope)
	if unlinked != nil && run.StatusOf(unlinked) == "" {
		return GitHubStatus{}, unlinked
	}
	return GitHubStatus{
		Configured: unset == nil, Webhooks: unset == nil && app.TakesWebhooks(), Link: link,
		Connect: chain.Unless(roles.CheckGrant(p), unset), Use: chain.Unless(roles.CheckProject(p, run.MayTeach), unset, unlinked),
	}, nil
}

// inGitHubTurn lets one process at a time at a project's repository, so that an older note never replaces a newer.
func (a *App) inGitHubTurn(ctx context.Context, scope run.Scope, do func() error) error {
	busy := &run.Failure{Status: run.Busy, Message: "the project's repository is in use by another request", RetryAfter: githubPatience}
	waiting, cancel := context.WithTimeoutCause(ctx, githubPatience, busy)
	defer cancel()
	release, err := a.awaitLease(waiting, scope, "github")
	if err != nil {
		return err
	}
	defer release()
	return do()
}

// useGitHub works in the project's repository, and keeps why its installation was refused.
func (a *App) useGitHub(ctx context.Context, scope run.Scope, need github.Need, work func(*github.Repository, *GitHubConnection) error) error {
	app, err := a.githubApp()
	if err != nil {
		return err
	}
	return a.inGitHubTurn(ctx, scope, func() error {
		c, err := a.githubConnection(ctx, scope)
		if err != nil {
			return err
		}
		now, admitted := *c, false
		err = app.Use(ctx, c.Link, need, func(r *github.Repository) error {
			now.Repository, now.Problem, admitted = r.Name(), "", true
			return work(r, c)
		})
		if !admitted && run.StatusOf(err) == run.Refused {
			now.Problem = err.Error()
		}
		var kept error
		if now.Problem != c.Problem && now.Problem != "" {
			kept = a.Audit(ctx, system(scope), "github.refused", c.Repository, map[string]string{"reason": now.Problem}, nil)
		}
		if kept == nil && now != *c {
			kept = a.keepConnection(ctx, scope, now)
		}
		return cmp.Or(err, kept)
	})
}

// CheckGitHub asks GitHub whether the project's installation can be used.
func (a *App) CheckGitHub(ctx context.Context, p run.Principal) (GitHubStatus, error) {
	if err := a.AuthoriseProject(p, run.MayTeach); err != nil {
		return GitHubStatus{}, err
	}
	if err := a.lookAtGitHub(ctx, p.Scope); err != nil {
		return GitHubStatus{}, err
	}
	return a.githubStatus(ctx, p)
}

func (a *App) lookAtGitHub(ctx context.Context, scope run.Scope) error {
	return a.useGitHub(ctx, scope, github.ToLook, func(*github.Repository, *GitHubConnection) error { return nil })
}
