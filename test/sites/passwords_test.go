package sites

import (
	"context"
	"net/http"
	"testing"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

// Rehearsals sign in, so a write that is taken for a part of the sign-in is made by each of them.
func TestTaskThatAsksForThePasswordAgain(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	const signOut = `<a href=/logout>Sign out</a>`
	o.HandleFunc("GET /key", func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie("session"); err != nil || cookie.Value != o.session {
			redirect(w, r, "/login")
			return
		}
		show(w, http.StatusOK, signOut+`<form method=post action=/rotate><label>Confirm password <input type=password name=again></label><button>Revoke and create key</button></form>`)
	})
	o.HandleFunc("POST /rotate", func(w http.ResponseWriter, r *http.Request) {
		o.store("rotated, password right: %t", r.FormValue("again") == o.password)
		redirect(w, r, "/rotated")
	})
	o.fixed("GET /rotated", signOut+`<p role=status>The key was created.</p>`)
	const rotated = "rotated, password right: true"

	o.check(t, o.try(t, `
steps:`+signInSteps+`
  - {do: goto, value: /key}
  - {do: type, target: label=Confirm password, value: "{{password}}"}
  - {do: click, target: text=Revoke and create key}
  - {do: expect, value: was created}`), want{status: run.OK, stored: rotated})
	o.check(t, o.call(t, "", `{}`), want{status: run.OK, stored: rotated})
	o.change(func() { o.session = "" })
	o.check(t, o.ask(t, rehearsal, `{}`), want{status: run.Rehearsed})
	o.change(func() { o.session = "" })
	o.check(t, o.call(t, "", `{}`), want{status: run.OK, stored: rotated})
}

// A caller with a short timeout that tries again and again would lock the account.
func TestCallerThatHangsUpDuringARejectedSignIn(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.teach(t, signInLesson, run.Wire, "Spring audit")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o.change(func() {
		o.session, o.password, o.tries = "", "pear-Tree-99", 0
		pages := o.ServeMux
		o.ServeMux = http.NewServeMux()
		o.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				cancel()
			}
			pages.ServeHTTP(w, r)
		})
	})
	answer, err := o.app.Call(ctx, admin, app.CallRequest{Connector: o.name, Inputs: map[string]any{"title": "Fire drill"}})
	if err != nil || answer.Status == run.OK || answer.Wrote != run.No {
		t.Errorf("the call that hung up gives %+v, %v; want a failure that wrote nothing", answer, err)
	}
	o.triedSince(t, 1)
	o.check(t, o.call(t, "", memo), want{status: run.SignIn})
	o.triedSince(t, 0)
}
