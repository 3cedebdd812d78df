package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/github"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

const (
	githubSetupLasts = 15 * time.Minute
	// githubPatience is how long a use of a project's repository waits for the one before it.
	githubPatience = 30 * time.Second
	// consoleState begins the state of a set-up that goes on in the console.
	consoleState = "console."
)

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

// A GitHubConnect begins to connect a repository.
type GitHubConnect struct {
	Repository string `json:"repository" example:"acme/shop"`
	Folder     string `json:"folder,omitempty" doc:"Where the tests go. The default is tests."`
	Console    bool   `json:"console,omitempty" doc:"The callback leads on to the console's page /github with its query, in place of showing it."`
}

// A GitHubInvitation is where to go next.
type GitHubInvitation struct {
	github.Invitation
	Expires time.Time `json:"expires"`
}

// A GitHubReply ends the set-up.
type GitHubReply struct {
	Reply string `json:"reply" doc:"The address that GitHub led back to, or its query."`
}

type githubSetup struct{ Repository, Folder, Verifier string }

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

// BeginGitHub starts to connect a repository. Only the same member can finish, so a link that is passed to somebody else connects nothing.
func (a *App) BeginGitHub(ctx context.Context, p run.Principal, request GitHubConnect) (invitation GitHubInvitation, err error) {
	if err := a.refused(p, "github", roles.CheckGrant(p)); err != nil {
		return invitation, err
	}
	app, err := a.githubApp()
	if err != nil {
		return invitation, err
	}
	var setup githubSetup
	if setup.Repository, err = app.ParseRepository(request.Repository); err != nil {
		return invitation, err
	}
	if setup.Folder, err = github.ParseFolder(cmp.Or(request.Folder, "tests")); err != nil {
		return invitation, err
	}
	state := rand.Text()
	if request.Console {
		state = consoleState + state
	}
	if invitation.Invitation, setup.Verifier, err = app.Invite(ctx, state); err != nil {
		return invitation, err
	}
	invitation.Expires = time.Now().Add(githubSetupLasts).UTC()
	return invitation, a.store.AddGitHubSetup(ctx, p, state, invitation.Expires, setup)
}

// GitHubStateIsConsoles reports whether the set-up with that state was begun in the console.
func GitHubStateIsConsoles(state string) bool { return strings.HasPrefix(state, consoleState) }

// FinishGitHub connects the repository of a set-up, if whoever authorised the App administers it. A state is good for one try.
func (a *App) FinishGitHub(ctx context.Context, p run.Principal, request GitHubReply) (GitHubStatus, error) {
	if err := a.refused(p, "github", roles.CheckGrant(p)); err != nil {
		return GitHubStatus{}, err
	}
	app, err := a.githubApp()
	if err != nil {
		return GitHubStatus{}, err
	}
	state, code, err := github.ParseReply(request.Reply)
	if err != nil {
		return GitHubStatus{}, err
	}
	var setup githubSetup
	if err := a.store.TakeGitHubSetup(ctx, p, state, &setup); errors.Is(err, ErrNotFound) {
		return GitHubStatus{}, run.Fail(run.Invalid, "that set-up has expired, has been used, or is not your latest: connect again")
	} else if err != nil {
		return GitHubStatus{}, err
	}
	link, err := app.Connect(ctx, setup.Repository, code, setup.Verifier)
	if run.StatusOf(err) == run.Refused {
		return GitHubStatus{}, a.refused(p, setup.Repository, err)
	} else if err != nil {
		return GitHubStatus{}, err
	}
	return a.changeGitHub(ctx, p, func() error {
		if err := a.Audit(ctx, p, "github.connected", link.Repository, map[string]string{"login": link.Login, "folder": setup.Folder}, nil); err != nil {
			return err
		}
		return a.keepConnection(ctx, p.Scope, GitHubConnection{Link: link, Folder: setup.Folder, By: p.Name, At: time.Now().UTC()})
	})
}

// DisconnectGitHub forgets the project's repository. The App stays installed until that is undone on GitHub.
func (a *App) DisconnectGitHub(ctx context.Context, p run.Principal) (GitHubStatus, error) {
	if err := a.refused(p, "github", roles.CheckGrant(p)); err != nil {
		return GitHubStatus{}, err
	}
	return a.changeGitHub(ctx, p, func() error {
		c, err := a.githubConnection(ctx, p.Scope)
		if err == nil {
			err = a.Audit(ctx, p, "github.disconnected", c.Repository, nil, nil)
		}
		if err != nil {
			return err
		}
		return a.store.PutGitHubLink(ctx, store.GitHubLink{Scope: p.Scope})
	})
}

func (a *App) changeGitHub(ctx context.Context, p run.Principal, change func() error) (GitHubStatus, error) {
	if err := a.inGitHubTurn(ctx, p.Scope, change); err != nil {
		return GitHubStatus{}, err
	}
	return a.githubStatus(ctx, p)
}

// inGitHubTurn lets one process at a time at a project's repository, so that an older note never replaces a newer.
func (a *App) inGitHubTurn(ctx context.Context, scope run.Scope, do func() error) error {
	for late := time.After(githubPatience); ; {
		release, ok, err := a.store.Acquire(ctx, scope, "github")
		if err != nil {
			return err
		} else if ok {
			defer release()
			return do()
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-late:
			return &run.Failure{Status: run.Busy, Message: "the project's repository is in use by another request", RetryAfter: githubPatience}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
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
