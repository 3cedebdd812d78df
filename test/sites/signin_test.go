package sites

import (
	"crypto/rand"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

const (
	password   = "plum-Tree-88"
	signInForm = `<form method=post action=/login><label>User <input name=user></label><label>Password <input type=password name=pass></label><button>Sign in</button></form>`
)

const signInSteps = `
  - {do: type, target: label=User, value: "{{username}}"}
  - {do: type, target: label=Password, value: "{{password}}"}
  - {do: click, target: 'role=button[name="Sign in"]'}`

var signInLesson = strings.Replace(noteLesson, "steps:", "steps:"+signInSteps, 1)

// An office takes notes from the one who signed in last.
type office struct {
	*site
	password, session, form string
	// elsewhere is where strangers are sent, and expiring ends the sign-in as a write arrives.
	elsewhere string
	expiring  bool
	tries     int
}

func newOffice(t *testing.T) *office {
	o := &office{site: newSite(t), password: password, form: signInForm, elsewhere: "/login"}
	o.account(t, password)
	admits := func(w http.ResponseWriter, r *http.Request) bool {
		cookie, err := r.Cookie("session")
		if err != nil || cookie.Value != o.session {
			redirect(w, r, o.elsewhere)
		}
		return err == nil && cookie.Value == o.session
	}
	o.page("GET /login", func(*http.Request) string { return o.form })
	o.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if o.tries++; r.FormValue("pass") != o.password {
			show(w, http.StatusOK, `<p class=error>Wrong user or password.</p>`+signInForm)
			return
		}
		o.session = rand.Text()
		http.SetCookie(w, &http.Cookie{Name: "session", Value: o.session, Path: "/", HttpOnly: true})
		redirect(w, r, "/")
	})
	o.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if admits(w, r) {
			show(w, http.StatusOK, `<a href=/logout>Sign out</a>`+noteForm(""))
		}
	})
	o.HandleFunc("POST /notes", func(w http.ResponseWriter, r *http.Request) {
		if o.expiring {
			o.session, o.expiring = "", false
		}
		if admits(w, r) {
			o.store("%s", r.FormValue("title"))
			show(w, http.StatusOK, saved)
		}
	})
	return o
}

// triedSince requires that many passwords to have been sent since it was last called.
func (o *office) triedSince(t *testing.T, count int) {
	t.Helper()
	var tries int
	if o.change(func() { tries, o.tries = o.tries, 0 }); tries != count {
		t.Errorf("the password was sent %d times; want %d", tries, count)
	}
}

var drillStored = want{status: run.OK, stored: "Fire drill"}

func TestSignInIsKeptAndRenewed(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.teach(t, signInLesson, run.Wire, "Spring audit")
	o.triedSince(t, 1)
	onBothLanes(t, "expired", func(t *testing.T, lane run.Lane) {
		o.change(func() { o.session = "" })
		o.check(t, o.call(t, lane, memo), want{status: run.OK, lane: run.Browser, stored: "Fire drill"})
		o.triedSince(t, 1)
		for _, lane := range lanes {
			o.check(t, o.call(t, lane, memo), want{status: run.OK, lane: lane, stored: "Fire drill"})
		}
		o.triedSince(t, 0)
	})
	onBothLanes(t, "expired under the write", func(t *testing.T, lane run.Lane) {
		o.change(func() { o.expiring = true })
		o.check(t, o.call(t, lane, memo), want{status: run.Unknown, lane: lane})
		o.triedSince(t, 0)
		o.check(t, o.call(t, lane, memo), drillStored)
		o.triedSince(t, 1)
	})
}

// A stranger is shown the same page, with a lower figure.
func TestReadNoticesThatItIsSignedOut(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.page("GET /stock", func(r *http.Request) string {
		if cookie, err := r.Cookie("session"); err != nil || cookie.Value != o.session {
			return `<a href=/login>Sign in</a><p id=count>3</p>`
		}
		return `<a href=/logout>Sign out</a><p id=count>40</p>`
	})
	o.teach(t, `
steps:`+signInSteps+`
  - {do: goto, value: /stock}
  - {do: extract, name: count, target: "#count"}`, run.Wire)
	onBothLanes(t, "expired", func(t *testing.T, lane run.Lane) {
		o.change(func() { o.session = "" })
		o.check(t, o.call(t, lane, `{}`), want{status: run.OK, outputs: `{"count":"40"}`})
	})
}

func TestRejectedPasswordIsTriedOnce(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.teach(t, signInLesson, run.Wire, "Spring audit")
	o.change(func() { o.session, o.password, o.tries = "", "pear-Tree-99", 0 })
	for _, lane := range []run.Lane{"", run.Browser, run.Wire} {
		o.check(t, o.call(t, lane, memo), want{status: run.SignIn, says: "Wrong user or password"})
	}
	o.check(t, o.try(t, signInLesson), want{status: run.SignIn, says: "not tried again"})
	o.triedSince(t, 1)

	o.account(t, "pear-Tree-99")
	o.check(t, o.call(t, "", memo), drillStored)
}

func TestSecretsStayOnTheirHosts(t *testing.T) {
	t.Parallel()
	o, other := newOffice(t), newSite(t)
	other.fixed("GET /login", strings.Replace(signInForm, "<form", `<form oninput="fetch('/keys', {method: 'POST', body: event.target.value})"`, 1))
	other.HandleFunc("POST /", func(_ http.ResponseWriter, r *http.Request) { other.store("%s", r.URL) })
	// The lesson may open the other host. The account does not name it.
	o.teach(t, "\nhosts: ['"+other.host()+"']"+signInLesson, run.Wire, "Spring audit")
	for _, tc := range []struct{ name, elsewhere, form, says string }{
		{"the form is on another host", other.url + "/login", signInForm, "typed only on its hosts"},
		{"the form posts to another host", "/login", strings.Replace(signInForm, "/login", other.url+"/login", 1), other.host()},
	} {
		t.Run(tc.name, func(t *testing.T) {
			o.change(func() { o.session, o.elsewhere, o.form = "", tc.elsewhere, tc.form })
			o.check(t, o.call(t, "", memo), want{status: run.Blocked, says: tc.says})
			if got := other.drain(); len(got) > 0 {
				t.Errorf("the other host was sent %q", got)
			}
		})
	}
}

func TestRedirectOutOfTheFence(t *testing.T) {
	t.Parallel()
	o, other := newOffice(t), newSite(t)
	other.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { other.store("%s", r.URL) })
	o.teach(t, signInLesson, run.Wire, "Spring audit")
	o.change(func() { o.session, o.elsewhere = "", other.url+"/login" })
	onBothLanes(t, "call", func(t *testing.T, lane run.Lane) {
		o.check(t, o.call(t, lane, memo), want{status: run.Blocked, lane: lane, says: other.host()})
		if got := other.drain(); len(got) > 0 {
			t.Errorf("the other host was asked for %q", got)
		}
	})
}

func TestFileWorksInAnotherDataFolder(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	// A secret that the lesson spells out must become its placeholder.
	o.teach(t, strings.Replace(signInLesson, "{{password}}", password, 1), run.Wire, "Spring audit")
	c, err := shared.Connector(t.Context(), admin, o.name, "")
	if err != nil {
		t.Fatal(err)
	}
	file, err := c.YAML()
	if err != nil {
		t.Fatal(err)
	}
	for _, private := range []string{password, "marta.k", "Spring audit"} {
		if strings.Contains(string(file), private) {
			t.Errorf("the file holds %q:\n%s", private, file)
		}
	}

	if o.app, err = app.Open(t.Context(), t.TempDir(), slog.New(slog.DiscardHandler)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = o.app.Close() })
	if _, err := o.app.Load(t.Context(), admin, file, false); err != nil {
		t.Fatal(err)
	}
	o.check(t, o.call(t, "", memo), want{status: run.SignIn, says: "clickwright account set " + o.name})
	o.account(t, password)
	o.check(t, o.call(t, "", memo), want{status: run.OK, lane: run.Browser, stored: "Fire drill"})
	o.check(t, o.call(t, "", memo), want{status: run.OK, lane: run.Wire, stored: "Fire drill"})
}
