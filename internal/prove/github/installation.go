package github

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/clickwright/clickwright/internal/run"
)

// Permissions give a level, read or write, for each name. They are a map, so that one which GitHub adds later is seen.
type Permissions map[string]string

// Ceiling is the most that an installation may have.
func Ceiling() Permissions {
	return Permissions{"metadata": "read", "contents": "write", "pull_requests": "write", "issues": "read"}
}

// beyond lists those that limit does not include.
func (p Permissions) beyond(limit Permissions) (more []string) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if p[name] != limit[name] && (p[name] != "read" || limit[name] != "write") {
			more = append(more, name+": "+p[name])
		}
	}
	return more
}

// A Need is what one use takes a token for.
type Need int

// The needs.
const (
	ToLook Need = iota
	ToPropose
	ToNote
	ToReadTickets
)

func (n Need) permissions() Permissions {
	return [...]Permissions{
		ToLook:        {"metadata": "read"},
		ToPropose:     {"metadata": "read", "contents": "write", "pull_requests": "write"},
		ToNote:        {"metadata": "read", "contents": "read", "pull_requests": "write"},
		ToReadTickets: {"metadata": "read", "issues": "read"},
	}[n]
}

type installation struct {
	ID          int64       `json:"id"`
	AppSlug     string      `json:"app_slug"`
	Permissions Permissions `json:"permissions"`
	SuspendedAt *time.Time  `json:"suspended_at"`
}

// ask sends a request whose reply the library's own types would not hold whole.
func ask(ctx context.Context, client *gh.Client, method, path string, body, into any) error {
	request, err := client.NewRequest(ctx, method, path, body)
	if err == nil {
		_, err = client.Do(request, into)
	}
	return err
}

func (i installation) check(need Permissions) error {
	if more := i.Permissions.beyond(Ceiling()); len(more) > 0 {
		return refused("the App's installation has more permissions than Clickwright accepts (%s): take them from the App on GitHub", strings.Join(more, ", "))
	} else if i.SuspendedAt != nil {
		return refused("the App's installation is suspended on GitHub")
	} else if lacking := need.beyond(i.Permissions); len(lacking) > 0 {
		return refused("the App's installation lacks the permission %s: give it to the App on GitHub", strings.Join(lacking, ", "))
	}
	return nil
}

// A Link is a repository that someone has shown to be theirs to give.
type Link struct {
	Installation int64  `json:"installation_id"`
	RepositoryID int64  `json:"repository_id"`
	Repository   string `json:"repository" example:"acme/shop"`
	Login        string `json:"login" doc:"Its administrator on GitHub, who connected it."`
}

// A Repository can be worked in until [App.Use] returns.
type Repository struct {
	client      *gh.Client
	id          int64
	owner, name string
	base        string
	// bot is the name under which the App comments.
	bot string
}

// Name is the repository's name today, with its owner's.
func (r *Repository) Name() string { return r.owner + "/" + r.name }

// Use does work in a linked repository. The ceiling is checked each time, as an installation's permissions can grow.
func (a *App) Use(ctx context.Context, link Link, need Need, work func(*Repository) error) error {
	app, err := a.asApp()
	if err != nil {
		return err
	}
	var found installation
	path, wanted := fmt.Sprintf("app/installations/%d", link.Installation), need.permissions()
	if err := ask(ctx, app, http.MethodGet, path, nil, &found); statusOf(err) == http.StatusNotFound {
		return refused("the App is no longer installed for %s: install it, and connect the repository again", link.Repository)
	} else if err != nil {
		return failed("show the installation", err)
	}
	if err := found.check(wanted); err != nil {
		return err
	}
	var issued struct {
		Token       string      `json:"token"`
		Permissions Permissions `json:"permissions"`
	}
	err = ask(ctx, app, http.MethodPost, path+"/access_tokens", map[string]any{"repository_ids": []int64{link.RepositoryID}, "permissions": wanted}, &issued)
	if statusOf(err) == http.StatusUnprocessableEntity {
		return refused("the App's installation no longer includes %s: add it on GitHub, or connect another", link.Repository)
	} else if err != nil {
		return failed("issue a token", err)
	}
	client, err := a.client(issued.Token)
	if err != nil {
		return run.Fail(run.Unavailable, "GitHub issued no token")
	}
	// It ends by itself within the hour.
	defer func() { _, _ = client.Apps.RevokeInstallationToken(context.WithoutCancel(ctx)) }()
	if more := issued.Permissions.beyond(wanted); len(more) > 0 {
		return refused("GitHub issued a token with more than was asked for (%s), so it was not used", strings.Join(more, ", "))
	}
	// A name can pass to another repository, so it is looked up by the id each time.
	reachable, _, err := client.Apps.ListRepos(ctx, nil)
	if err != nil {
		return failed("show the repository", err)
	} else if len(reachable.Repositories) != 1 || reachable.Repositories[0].GetID() != link.RepositoryID {
		return refused("GitHub issued a token for something other than %s, so it was not used", link.Repository)
	}
	r := reachable.Repositories[0]
	return work(&Repository{client: client, id: r.GetID(), owner: r.GetOwner().GetLogin(), name: r.GetName(), base: r.GetDefaultBranch(), bot: found.AppSlug + "[bot]"})
}
