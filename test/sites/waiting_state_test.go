package sites

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

const titleForm = `<label>Title <input id=title></label><button id=send>Send</button><p id=said></p><script>
	const post = (body, more) => fetch('/notes', {method: 'POST', headers: {'Content-Type': 'application/json', ...more},
		body: JSON.stringify({title: document.all.title.value, ...body})}).then(() => { said.textContent = 'Filed' })</script>`

const titleLesson = `
inputs: {title: Broken lamp}
steps:
  - {do: type, target: "#title", value: "{{title}}"}
  - {do: click, target: "#send"}
  - {do: expect, value: Filed}`

func inBrowser(t *testing.T, s *site, inputs string) (got run.Answer, stored string) {
	t.Helper()
	got = s.call(t, run.Browser, inputs)
	return got, strings.Join(s.drain(), "\n")
}

func warmUp(t *testing.T, v *server, s *site, lesson, inputs string) {
	s.app = v.app
	if taught := s.try(t, lesson); taught.Status != run.OK {
		t.Fatal(taught.Message)
	}
	s.drain()
	for range 2 {
		if got, _ := inBrowser(t, s, inputs); got.Status != run.OK {
			t.Fatal(got.Message)
		}
	}
	v.awaitLoad(t, s, true)
}

func takeNotes(s *site) {
	s.HandleFunc("POST /notes", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.store("%s", body)
		showJSON(w, http.StatusOK, "{}")
	})
}

func TestAWaitingPagesOldPriceIsNotSent(t *testing.T) {
	t.Parallel()
	v, s, price := newServer(t), newSite(t), "10.50"
	s.page("GET /{$}", func(*http.Request) string {
		return `<p>Price: <span id=price>` + price + `</span></p>` + titleForm + `<script>send.onclick = () => post({price: price.textContent})</script>`
	})
	takeNotes(s)
	const note = `{"title": "Lamp"}`
	warmUp(t, v, s, titleLesson, note)
	s.change(func() { price = "12.75" })
	if _, stored := inBrowser(t, s, note); strings.Contains(stored, "10.50") {
		t.Error("the write has the old price")
	}
}

func TestAWaitingPagesOldNumberIsNoOutput(t *testing.T) {
	t.Parallel()
	v, s, number := newServer(t), newSite(t), 1000
	s.fixed("GET /{$}", `<p>Reference: <b id=ref></b></p>`+titleForm+`<script>
		fetch('/draft').then((r) => r.json()).then((draft) => { ref.textContent = draft.reference })
		send.onclick = () => post({})</script>`)
	s.HandleFunc("GET /draft", func(w http.ResponseWriter, _ *http.Request) {
		number++
		showJSON(w, http.StatusOK, fmt.Sprintf(`{"reference": "REQ-%d"}`, number))
	})
	s.HandleFunc("POST /notes", func(w http.ResponseWriter, _ *http.Request) {
		s.store("REQ-%d", number)
		showJSON(w, http.StatusOK, "{}")
	})
	const note = `{"title": "Lamp"}`
	warmUp(t, v, s, titleLesson+`
  - {do: extract, target: "#ref", name: reference}`, note)
	got, stored := inBrowser(t, s, note)
	if outputs, _ := json.Marshal(got.Outputs); got.Status == run.OK && !strings.Contains(string(outputs), stored) {
		t.Errorf("the call returned %s, and the site stored %s", outputs, stored)
	}
}

func importRefresh(t *testing.T, v *server, s *site, value string) {
	state := fmt.Sprintf(`{"cookies": [{"name": "refresh", "value": %q, "domain": "127.0.0.1", "path": "/", "expires": -1, "httpOnly": true}], "origins": []}`, value)
	if _, err := v.app.ImportSignIn(t.Context(), admin, s.name, []byte(state)); err != nil {
		t.Fatal(err)
	}
}

func refreshingSite(t *testing.T, v *server) *site {
	s := newSite(t)
	s.app = v.app
	s.fixed("GET /{$}", `<a href=/logout>Sign out</a><div id=panel hidden>`+titleForm+`</div><script>let access
		fetch('/auth/refresh', {method: 'POST'}).then((r) => r.json()).then((got) => { access = got.access_token; panel.hidden = !access })
		send.onclick = () => post({}, {Authorization: 'Bearer ' + access})</script>`)
	s.HandleFunc("POST /notes", func(w http.ResponseWriter, r *http.Request) {
		s.store("by %s", r.Header.Get("Authorization"))
		showJSON(w, http.StatusOK, "{}")
	})
	if _, err := v.app.PutAccount(t.Context(), admin, s.name, app.AccountSettings{Hosts: []string{s.host()}}); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAWaitingPageDoesNotWriteAsTheFormerUser(t *testing.T) {
	t.Parallel()
	v := newServer(t)
	s, n := refreshingSite(t, v), 0
	s.HandleFunc("POST /auth/refresh", func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie("refresh")
		if n++; err != nil {
			showJSON(w, http.StatusUnauthorized, "{}")
			return
		}
		showJSON(w, http.StatusOK, fmt.Sprintf(`{"access_token": "%s.a8Fk29xQz7Lm4Pw%d"}`, cookie.Value, n))
	})
	importRefresh(t, v, s, "marta-0001")
	const note = `{"title": "Lamp"}`
	warmUp(t, v, s, titleLesson, note)
	importRefresh(t, v, s, "jonas-0002")
	if _, stored := inBrowser(t, s, note); strings.Contains(stored, "marta") {
		t.Error("the write was made as the former user")
	}
}

func TestAnInterruptedLoadKeepsItsNewToken(t *testing.T) {
	t.Parallel()
	v := newServer(t)
	s, n, heed, renewing := refreshingSite(t, v), 0, false, make(chan bool, 100)
	s.HandleFunc("POST /auth/refresh", func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie("refresh"); err != nil || cookie.Value != fmt.Sprint("rotating-", n) {
			showJSON(w, http.StatusUnauthorized, "{}")
			return
		}
		n++
		if heed {
			renewing <- true
		}
		time.Sleep(300 * time.Millisecond)
		http.SetCookie(w, &http.Cookie{Name: "refresh", Value: fmt.Sprint("rotating-", n), Path: "/", HttpOnly: true})
		showJSON(w, http.StatusOK, fmt.Sprintf(`{"access_token": "a8Fk29xQz7Lm4Pw%d"}`, n))
	})
	importRefresh(t, v, s, "rotating-0")
	const note = `{"title": "Lamp"}`
	warmUp(t, v, s, titleLesson, note)
	s.change(func() { heed = true })
	inBrowser(t, s, note)
	select {
	case <-renewing:
	case <-time.After(30 * time.Second):
		t.Fatal("no background load")
	}
	if got, _ := inBrowser(t, s, note); got.Status != run.OK {
		t.Errorf("the background load has lost the sign-in: %s", got.Message)
	}
}

func TestAWaitingPagesOldRecordIsNotSent(t *testing.T) {
	t.Parallel()
	v, s, rates := newServer(t), newSite(t), `{"id": 1, "amount": 10}`
	s.fixed("GET /{$}", `<div id=panel hidden>`+titleForm+`</div><script>let rate
		fetch('/rates').then((r) => r.json()).then((all) => { rate = all.at(-1).amount; panel.hidden = false })
		send.onclick = () => post({rate})</script>`)
	s.HandleFunc("GET /rates", func(w http.ResponseWriter, _ *http.Request) { showJSON(w, http.StatusOK, "["+rates+"]") })
	takeNotes(s)
	const note = `{"title": "Lamp"}`
	warmUp(t, v, s, titleLesson, note)
	s.change(func() { rates = `{"id": 2, "amount": 12}` })
	if _, stored := inBrowser(t, s, note); strings.Contains(stored, ":10") {
		t.Error("the write has the old rate")
	}
}

func TestATrackerIsLeftOutUnlessTheWriteNeedsIt(t *testing.T) {
	t.Parallel()
	v := newServer(t)
	for name, script := range map[string]string{"needless": "", "needed": "document.forms[0].visitor.value = 'v' + Math.random()"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, tracker := newSite(t), newSite(t)
			address, loads := strings.Replace(tracker.url, "127.0.0.1", "localhost", 1), 0
			tracker.HandleFunc("GET /count.js", func(w http.ResponseWriter, _ *http.Request) {
				loads++
				w.Header().Set("Content-Type", "text/javascript")
				_, _ = fmt.Fprintf(w, "navigator.sendBeacon(%q, 'seen'); %s", address+"/seen", script)
			})
			s.fixed("GET /{$}", `<form method=post action=/file><input type=hidden name=visitor><label>Title <input id=title name=title></label>
				<button id=send>Send</button></form><script src="`+address+`/count.js"></script>`)
			s.HandleFunc("POST /file", func(w http.ResponseWriter, r *http.Request) {
				s.store("%s %t", r.FormValue("title"), r.FormValue("visitor") != "")
				show(w, http.StatusOK, "Filed")
			})
			warmUp(t, v, s, titleLesson, `{"title": "Lamp"}`)
			var before int
			tracker.change(func() { before = loads })
			for range 2 {
				if got, stored := inBrowser(t, s, `{"title": "Lamp"}`); got.Status != run.OK || stored != fmt.Sprint("Lamp ", script != "") {
					t.Errorf("the call was %s, and stored %q: %s", got.Status, stored, got.Message)
				}
				v.awaitLoad(t, s, true)
			}
			tracker.change(func() {
				if (loads == before) != (script == "") {
					t.Errorf("the tracker was loaded %d times", loads-before)
				}
			})
		})
	}
}
