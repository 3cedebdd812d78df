package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/github"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

const (
	githubSetupLasts = 15 * time.Minute
	// consoleState begins the state of a set-up that goes on in the console.
	consoleState = "console."
)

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
