package demo_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/clickwright/clickwright/internal/demo"
)

func TestSignInAndOut(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, s site) {
		c := s.visitor(t)
		form := c.get("/claims?page=1").at("/signin").has(200, alder.Password, brightwater.Password).lacks("expired")
		form = form.submit("/signin", values{"username": alder.Username, "password": brightwater.Password}).
			has(422, `role="alert"`, "incorrect", `value="`+alder.Username+`"`)
		claims := form.submit("/signin", credentials(alder)).at("/claims").has(200, "Alder &amp; Finch")

		base := &url.URL{Scheme: "http", Host: claims.url.Host}
		cookies := c.http.Jar.Cookies(base)
		claims.submit("/signout", nil).at("/signin").lacks("expired")
		c.http.Jar.SetCookies(base, cookies)
		c.get("/invoices").at("/signin")
	})
}

func TestSignInReturnsOnlyToThisSite(t *testing.T) {
	s := start(t, demo.Options{})
	for _, next := range []string{"https://other.invalid/", "//other.invalid", `/\other.invalid`, "/\t/other.invalid", ""} {
		c := s.visitor(t)
		form := c.get("/signin")
		c.http.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
			if got, want := r.URL.String(), c.base+"/invoices"; got != want {
				t.Errorf("next=%q led to %s, want %s", next, got, want)
			}
			return http.ErrUseLastResponse
		}
		form.submit("/signin", credentials(alder).with(values{"next": next})).has(303)
	}
}

func TestAnExpiredSessionWritesNothing(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, s site) {
		form := s.signedIn(t, alder).get("/invoices/new")
		before := len(s.Invoices(alder.ID))
		s.ExpireSessions()
		form.submit("/invoices/new", invoice).at("/signin").has(200, "session has expired").
			submit("/signin", credentials(alder)).at("/invoices/new")
		form.submit("/invoices/new", invoice).has(403)
		if got := len(s.Invoices(alder.ID)); got != before {
			t.Errorf("%d invoices, want %d", got, before)
		}
	})
}

// direct reaches a handler without a socket, which a fake clock needs.
type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	d.ServeHTTP(w, r)
	resp := w.Result()
	resp.Request = r
	return resp, nil
}

func TestASessionEndsByItself(t *testing.T) {
	s := start(t, demo.Options{})
	synctest.Test(t, func(t *testing.T) {
		c := s.visitor(t)
		c.http.Transport = direct{s.Portal}
		c.get("/").submit("/signin", credentials(alder))
		time.Sleep(11 * time.Hour)
		c.get("/invoices").at("/invoices")
		time.Sleep(2 * time.Hour)
		c.get("/invoices").at("/signin")
	})
}

func TestEveryPostNeedsItsOwnToken(t *testing.T) {
	s := start(t, demo.Options{})
	c := s.signedIn(t, alder)
	other := s.signedIn(t, brightwater).get("/").find(`name="csrf_token" value="(\w+)"`)[0]
	for _, path := range []string{"/signin", "/signout", "/design", "/invoices/new", "/claims/new/2", "/claims"} {
		for _, token := range []string{"", other} {
			c.do(http.MethodPost, path, "csrf_token="+token).has(403, "out of date")
		}
	}
}

func TestBadRequests(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, s site) {
		c := s.signedIn(t, alder)
		c.get("/invoices/new").submit("/invoices/new", invoice.with(values{"notes": strings.Repeat("x", 70_000)})).has(413)
		c.do(http.MethodPost, "/invoices/new", "notes=%zz").has(400)
		for _, path := range []string{"/nowhere", "/invoices/INV-1", "/claims/CLM-1", "/static/none.css"} {
			c.get(path).has(404, "Page not found")
		}
	})
}

func TestTenantsAreApart(t *testing.T) {
	s := start(t, demo.Options{})
	mine := s.signedIn(t, alder).get("/invoices/new").submit("/invoices/new", invoice).confirmed()
	c := s.signedIn(t, brightwater)
	c.get("/invoices/" + mine).has(404)
	c.get("/invoices?q="+mine).has(200, "No invoices found")
	c.get("/invoices?q=AF-").has(200, "No invoices found")
	claim := s.Claims(alder.ID)[0].Reference
	c.get("/claims/" + claim).has(404)
	c.get("/claims").has(200, s.Claims(brightwater.ID)[0].Reference).lacks(claim)
}

func TestTheTruthIsACopy(t *testing.T) {
	portal := demo.New(demo.Options{})
	portal.Invoices(alder.ID)[0].Number = "changed"
	if !slices.Equal(portal.Invoices(alder.ID), demo.New(demo.Options{}).Invoices(alder.ID)) {
		t.Error("two new portals differ")
	}
	if got := portal.Invoices("nobody"); got != nil {
		t.Errorf("an unknown tenant has %v", got)
	}
}

func TestTheDesignSwitchIsForEveryone(t *testing.T) {
	s := start(t, demo.Options{})
	c, stranger := s.signedIn(t, alder), s.visitor(t)
	old := c.get("/invoices?q=Fleet").has(200, "classic.css")
	for range 2 {
		old.submit("/design", nil).has(200, "redesign.css", `value="Fleet"`)
	}
	stranger.get("/").has(200, "redesign.css").submit("/design", nil).at("/signin").has(200, "classic.css")
	s.SetDrift(true)
	c.get("/").has(200, "redesign.css")
}

func TestTheRedesignChangesTheMarkupAndNotTheFields(t *testing.T) {
	s := start(t, demo.Options{})
	c, stranger := s.signedIn(t, alder), s.visitor(t)
	pages := func() []page {
		return []page{stranger.get("/signin"), c.get("/invoices"), c.get("/invoices/new"), c.get("/claims"), c.get("/claims/new")}
	}
	before := pages()
	s.SetDrift(true)
	for i, after := range pages() {
		for _, p := range []page{before[i], after} {
			p.has(200).lacks("<script", "://", "ZgotmplZ")
			c.get(p.find(`stylesheet" href="(.*?)"`)[0]).has(200, "--accent")
		}
		const hooks, fields = ` (?:id|class)="(.*?)"`, ` (?:name|action)="(.*?)"`
		for _, hook := range before[i].find(hooks) {
			if slices.Contains(after.find(hooks), hook) {
				t.Errorf("%s keeps %q", after.url, hook)
			}
		}
		was, is := slices.Sorted(slices.Values(before[i].find(fields))), slices.Sorted(slices.Values(after.find(fields)))
		if !slices.Equal(was, is) {
			t.Errorf("%s posts %v, and used to post %v", after.url, is, was)
		}
	}
}
