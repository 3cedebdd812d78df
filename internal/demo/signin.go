package demo

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"
)

const homePath = "/invoices"

// A Tenant is a vendor with one user and records of its own.
type Tenant struct{ ID, Name, Username, Password string }

// Tenants are the portal's vendors. Their credentials are no secret: the
// sign-in page shows them.
var Tenants = []Tenant{
	{ID: "alder", Name: "Alder & Finch Supply", Username: "maya.okafor", Password: "maple-lantern-42"},
	{ID: "brightwater", Name: "Brightwater Packaging", Username: "tomas.lindqvist", Password: "copper-meadow-77"},
}

type signInPage struct {
	Username, Next    string
	Rejected, Expired bool
	Tenants           []Tenant
}

func showSignIn(v *visit) {
	next := localPath(v.r.URL.Query().Get("next"))
	if v.tenant != nil {
		v.redirect(next)
		return
	}
	v.render(http.StatusOK, "signin", "Sign in", signInPage{Next: next, Expired: wasSignedIn(v.cookie), Tenants: Tenants})
}

func (p *Portal) signIn(v *visit) {
	posted := v.r.PostForm
	username, next := strings.TrimSpace(posted.Get("username")), localPath(posted.Get("next"))
	for _, t := range Tenants {
		if strings.EqualFold(username, t.Username) && subtle.ConstantTimeCompare([]byte(posted.Get("password")), []byte(t.Password)) == 1 {
			p.sessions.end(v.cookie)
			v.setCookie(p.sessions.start(t))
			v.redirect(next)
			return
		}
	}
	v.render(http.StatusUnprocessableEntity, "signin", "Sign in", signInPage{Username: username, Next: next, Rejected: true, Tenants: Tenants})
}

func (p *Portal) signOut(v *visit) {
	p.sessions.end(v.cookie)
	v.becomeVisitor()
	v.redirect("/signin")
}

func signInPath(next string) string { return "/signin?" + url.Values{"next": {next}}.Encode() }

// localPath keeps a redirect on this site. Browsers read a backslash as a slash
// and skip tabs and newlines, which [url.Parse] refuses.
func localPath(path string) string {
	_, err := url.Parse(path)
	if err != nil || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) {
		return homePath
	}
	return path
}
