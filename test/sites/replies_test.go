package sites

import (
	"html"
	"net/http"
	"testing"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

const noteLesson = `
inputs: {title: Spring audit}
steps:
  - {do: type, target: label=Title, value: "{{title}}"}
  - {do: click, target: 'role=button[name="Save"]'}
  - {do: expect, value: saved}`

const memo = `{"title": "Fire drill"}`

func noteForm(title string) string {
	return `<form method=post action=/notes><label>Title <input name=title value="` + html.EscapeString(title) + `"></label><button>Save</button></form>`
}

// A reply is how a site answers a write, having stored it or not.
type reply struct {
	name   string
	stores bool
	// status and body are those of the reply. With 303, body is what the page that it leads to shows.
	status int
	body   string
	want
}

// notes serves the note form, and answers its write as *current says.
func notes(t *testing.T, current *reply) *site {
	s := newSite(t)
	flash := ""
	s.page("GET /{$}", func(*http.Request) (body string) {
		if body, flash = flash, ""; body == "" {
			return noteForm("")
		}
		return body
	})
	s.HandleFunc("POST /notes", func(w http.ResponseWriter, r *http.Request) {
		if current.stores {
			s.store("%s", r.FormValue("title"))
		}
		switch current.status {
		case 0:
			hangUp()
		case http.StatusSeeOther:
			flash = current.body
			redirect(w, r, "/")
		case http.StatusTemporaryRedirect:
			http.Redirect(w, r, current.body, current.status)
		default:
			show(w, current.status, current.body)
		}
	})
	s.page("POST /v2/notes", func(r *http.Request) string {
		s.store("%s", r.FormValue("title"))
		return saved
	})
	return s
}

const saved = `<p role=status>The note was saved.</p>`

var accepted = reply{stores: true, status: http.StatusSeeOther, body: saved}

func testReplies(t *testing.T, replies []reply) {
	current := accepted
	s := notes(t, &current)
	s.teach(t, noteLesson, run.Wire, "Spring audit")
	for _, tc := range replies {
		onBothLanes(t, tc.name, func(t *testing.T, lane run.Lane) {
			s.change(func() { current = tc })
			if tc.lane = lane; tc.stores {
				tc.stored = "Fire drill"
			}
			s.check(t, s.call(t, lane, memo), tc.want)
		})
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	again := noteForm("Fire drill")
	testReplies(t, []reply{
		{"the form again", false, 200, `<ul class=errorlist><li>That title is taken.</ul>` + again, want{status: run.Refused, says: "That title is taken"}},
		{"422", false, 422, `<p class=error>That title is taken.</p>` + again, want{status: run.Refused, says: "That title is taken"}},
		{"403", false, 403, `<h1>You may not add notes</h1>`, want{status: run.Refused, says: "You may not add notes"}},
		{"back with a flash", false, 303, `<p role=alert>The book is full.</p>` + again, want{status: run.Refused, says: "The book is full"}},
		{"the confirmation's word in a complaint", false, 200, `<p class=error>The note could not be saved.</p>` + again, want{status: run.Refused, says: "could not be saved"}},
		{"405", false, 405, `No`, want{status: run.Drift, says: "405"}},
	})
}

// Each lane has a site of its own, since a site that asks for a pause gets one.
func TestSiteThatIsBusy(t *testing.T) {
	t.Parallel()
	onBothLanes(t, "429", func(t *testing.T, lane run.Lane) {
		current := accepted
		s := notes(t, &current)
		s.teach(t, noteLesson, run.Wire, "Spring audit")
		s.change(func() { current = reply{status: http.StatusTooManyRequests} })
		s.check(t, s.call(t, lane, memo), want{status: run.Busy, lane: lane, says: "429"})
	})
}

func TestSuccessesThatLookLikeErrors(t *testing.T) {
	t.Parallel()
	testReplies(t, []reply{
		{"an alert", true, 303, `<p role=alert>The note was saved.</p>` + noteForm(""), want{status: run.OK}},
		{"an alert above the filled form", true, 303, `<p role=alert>The note was saved.</p>` + noteForm("Fire drill"), want{status: run.OK}},
		{"but the e-mail failed", true, 200, `<p class=error>Saved, but the e-mail failed.</p>` + noteForm("Fire drill"), want{status: run.OK}},
		{"the e-mail failed, but", true, 200, `<p class=error>The e-mail could not be sent, but the note was saved.</p>` + noteForm("Fire drill"), want{status: run.OK}},
		{"beside an error about something else", true, 303, saved + `<p class=error>Your card expires soon.</p>` + noteForm(""), want{status: run.OK}},
		{"passed on by a 307", false, 307, "/v2/notes", want{status: run.OK, stored: "Fire drill"}},
	})
}

func TestWritesOfUnknownFate(t *testing.T) {
	t.Parallel()
	unknown := want{status: run.Unknown, says: "will not be sent again"}
	testReplies(t, []reply{
		{"a lost reply", true, 0, "", unknown},
		{"500 after storing", true, 500, `<h1>Server error</h1>`, want{status: run.Unknown, says: "500"}},
		{"500 that confirms", true, 500, saved, unknown},
		{"400 that confirms", true, 400, `<p class=error>Saved, but the index was not updated.</p>`, unknown},
		{"no confirmation", true, 303, `<h1>Notes</h1>`, unknown},
		{"a denial with no form", false, 303, `<p>The note could not be saved.</p>`, want{status: run.Unknown, says: "could not be saved"}},
		{"nothing was saved", false, 303, `<p>Nothing was saved.</p>`, unknown},
		{"a hidden confirmation", false, 303, `<h1>Notes</h1><p hidden>The note was saved.</p>`, unknown},
		{"the form again with no word", false, 200, noteForm("Fire drill"), unknown},
	})
}

func TestUnknownKeepsItsKey(t *testing.T) {
	t.Parallel()
	current := accepted
	s := notes(t, &current)
	s.teach(t, noteLesson, run.Wire, "Spring audit")
	s.change(func() { current.status = 0 })
	onBothLanes(t, "repeat", func(t *testing.T, lane run.Lane) {
		request := app.CallRequest{Lane: lane, Key: s.name + string(lane)}
		s.check(t, s.ask(t, request, memo), want{status: run.Unknown, stored: "Fire drill"})
		s.check(t, s.ask(t, request, memo), want{status: run.Unknown})
	})
}
