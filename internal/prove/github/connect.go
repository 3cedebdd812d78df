package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	gh "github.com/google/go-github/v93/github"
	"golang.org/x/oauth2"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

// ParseRepository reads OWNER/NAME, or the address of a repository as a browser or git shows it.
func (a *App) ParseRepository(text string) (string, error) {
	name := strings.TrimPrefix(strings.TrimSpace(text), a.web+"/")
	name = strings.TrimSuffix(strings.TrimSuffix(name, "/"), ".git")
	if ok, _ := regexp.MatchString(`^[\w-]{1,100}/[\w.-]{1,100}$`, name); !ok || strings.HasSuffix(name, "/.") || strings.HasSuffix(name, "/..") {
		return "", run.Fail(run.Invalid, "a repository is given as OWNER/NAME, such as acme/shop")
	}
	return name, nil
}

func (a *App) oauth() *oauth2.Config {
	return &oauth2.Config{ClientID: a.clientID, ClientSecret: a.clientSecret, Endpoint: oauth2.Endpoint{
		AuthURL: a.web + "/login/oauth/authorize", TokenURL: a.web + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams,
	}}
}

// An Invitation is where a person goes to connect a repository.
type Invitation struct {
	Install   string `json:"install_url" doc:"Where to install the App on the repository, unless it is there already."`
	Authorize string `json:"authorize_url" doc:"Where to go after that. GitHub then leads back with a code and the state."`
}

// Invite returns the links for one set-up, and the verifier without which its code is of no use.
func (a *App) Invite(ctx context.Context, state string) (_ Invitation, verifier string, _ error) {
	client, err := a.asApp()
	if err != nil {
		return Invitation{}, "", err
	}
	var app struct {
		URL         string      `json:"html_url"`
		Permissions Permissions `json:"permissions"`
	}
	if err := ask(ctx, client, http.MethodGet, "app", nil, &app); err != nil {
		return Invitation{}, "", failed("show the App", err)
	}
	// Nobody is asked to grant what would then be refused.
	if more := app.Permissions.beyond(Ceiling()); len(more) > 0 {
		return Invitation{}, "", refused("the App asks for more permissions than Clickwright accepts (%s): take them from it on GitHub", strings.Join(more, ", "))
	}
	verifier = oauth2.GenerateVerifier()
	return Invitation{Install: app.URL + "/installations/new", Authorize: a.oauth().AuthCodeURL(state, oauth2.S256ChallengeOption(verifier))}, verifier, nil
}

// ParseReply reads the address that GitHub led back to, or its query.
func ParseReply(text string) (state, code string, err error) {
	text = strings.TrimSpace(text)
	query, _ := url.ParseQuery(text[strings.IndexByte(text, '?')+1:]) // what can be read is enough
	if query.Has("error") {
		return "", "", run.Fail(run.Invalid, "GitHub did not authorise the App: %s", connector.Quote(query.Get("error")))
	} else if query.Get("state") == "" || query.Get("code") == "" {
		return "", "", run.Fail(run.Invalid, "that has no code and state: give the whole address that GitHub led back to")
	}
	return query.Get("state"), query.Get("code"), nil
}

// Connect returns the link to a repository if the person who authorised the code administers it.
// The installation is looked up from the repository, since an id in an address can be made up.
func (a *App) Connect(ctx context.Context, repository, code, verifier string) (Link, error) {
	token, err := a.oauth().Exchange(context.WithValue(ctx, oauth2.HTTPClient, a.http), code, oauth2.VerifierOption(verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return Link{}, refused("GitHub did not take the code (%s): check %s, and connect again", connector.Quote(refusal.ErrorCode), ClientSecretVariable)
	} else if err != nil {
		return Link{}, failed("take the code", err)
	}
	defer a.revoke(context.WithoutCancel(ctx), token.AccessToken)
	user, err := a.client(token.AccessToken)
	if err != nil {
		return Link{}, err
	}
	who, _, err := user.Users.Get(ctx, "")
	if err != nil {
		return Link{}, failed("say who you are", err)
	}
	app, err := a.asApp()
	if err != nil {
		return Link{}, err
	}
	// One answer for both, so that it tells nobody where the App is installed.
	notTheirs := refused("%s is not an administrator of %s, or the App is not installed there: see to that, and connect again", who.GetLogin(), repository)
	var found installation
	if err := ask(ctx, app, http.MethodGet, "repos/"+repository+"/installation", nil, &found); statusOf(err) == http.StatusNotFound {
		return Link{}, notTheirs
	} else if err != nil {
		return Link{}, failed("show the installation", err)
	}
	for r, err := range user.Apps.ListUserReposIter(ctx, found.ID, &gh.ListOptions{PerPage: 100}) {
		if status := statusOf(err); status == http.StatusNotFound || status == http.StatusForbidden {
			break
		} else if err != nil {
			return Link{}, failed("list your repositories", err)
		}
		if strings.EqualFold(r.GetFullName(), repository) && r.GetPermissions().GetAdmin() {
			return Link{Installation: found.ID, RepositoryID: r.GetID(), Repository: r.GetFullName(), Login: who.GetLogin()}, found.check(nil)
		}
	}
	return Link{}, notTheirs
}

// revoke ends a person's token. If that fails, nobody has it any more.
func (a *App) revoke(ctx context.Context, token string) {
	client, err := gh.NewClient(gh.WithHTTPClient(a.http), gh.WithURLs(&a.api, &a.api))
	if err != nil {
		return
	}
	if request, err := client.NewRequest(ctx, http.MethodDelete, "applications/"+url.PathEscape(a.clientID)+"/token", map[string]string{"access_token": token}); err == nil {
		request.SetBasicAuth(a.clientID, a.clientSecret)
		_, _ = client.Do(request, nil)
	}
}
