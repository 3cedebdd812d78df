package sites

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

// A kennel takes bookings through a form with every plain kind of control, and a token that serves once.
type kennel struct {
	*site
	form  string
	token string
}

const bookingForm = `<h1>Book a stay</h1><form method=post action=/bookings enctype="ENCTYPE">
<input type=hidden name=csrf value="TOKEN">
<p><label for=pet>Pet</label> <input id=pet name=pet maxlength=40 required>
<p><label for=wing>Wing</label> <select id=wing name=wing><option value="">Choose
	<option value=11>North<option value=12>North Annex<option value=13>Garden</select>
<p><label for=nights>Nights</label> <input id=nights name=nights type=number min=1 max=30>
<p><label for=from>Arrival</label> <input id=from name=from type=date>
<fieldset id=diet><legend>Diet</legend>
	<label><input type=radio name=diet value=d checked> Dry</label> <label><input type=radio name=diet value=w> Wet</label>
	<label><input type=radio name=diet value=r> Raw</label></fieldset>
<p><input type=hidden name=walks value=0><label><input type=checkbox name=walks value=1> Daily walks</label>
<p><label for=care>Care</label> <textarea id=care name=care></textarea>
<button>Book</button></form>`

const bookingLesson = `
inputs: {pet: Biscuit, wing: Garden, nights: 3, arrival: 2031-03-04, diet: Wet, walks: true, care: Shy at first}
steps:
  - {do: type, target: "#pet", value: "{{pet}}"}
  - {do: select, target: "#wing", value: "{{wing}}"}
  - {do: type, target: "#nights", value: "{{nights}}"}
  - {do: type, target: "#from", value: "{{arrival}}"}
  - {do: select, target: "#diet", value: "{{diet}}"}
  - {do: check, target: "label=Daily walks", value: "{{walks}}"}
  - {do: type, target: "#care", value: "{{care}}"}
  - {do: click, target: 'role=button[name="Book"]'}
  - {do: expect, value: was booked}
  - {do: extract, name: reference, target: "[role=status]", pattern: '(K-\d+)'}`

const (
	taughtBooking = `care=["Shy at first"] diet=["w"] from=["2031-03-04"] nights=["3"] pet=["Biscuit"] walks=["0" "1"] wing=["13"]`
	rex           = `{"pet": "Rex", "wing": "North", "nights": 12, "arrival": "2031-11-01", "diet": "Raw", "walks": false, "care": ""}`
	rexBooked     = `care=[""] diet=["r"] from=["2031-11-01"] nights=["12"] pet=["Rex"] walks=["0"] wing=["11"]`
)

// fields returns every field of a posted form but its token, by name.
func fields(r *http.Request) string {
	_ = r.ParseMultipartForm(1 << 20) // it reads a plain form too
	var all []string
	for name, values := range r.PostForm {
		if name != "csrf" {
			all = append(all, fmt.Sprintf("%s=%q", name, values))
		}
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func newKennel(t *testing.T, enctype string) *kennel {
	k := &kennel{site: newSite(t), form: bookingForm}
	k.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		k.token = rand.Text()
		http.SetCookie(w, &http.Cookie{Name: "csrf", Value: k.token, Path: "/"})
		show(w, http.StatusOK, strings.NewReplacer("TOKEN", k.token, "ENCTYPE", enctype).Replace(k.form))
	})
	k.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie("csrf"); err != nil || cookie.Value != k.token || r.PostFormValue("csrf") != k.token {
			show(w, http.StatusForbidden, "<h1>Bad token</h1>")
			return
		}
		k.store("%s", fields(r))
		redirect(w, r, "/booked?n="+r.PostFormValue("nights"))
	})
	k.page("GET /booked", func(r *http.Request) string {
		return "<p role=status>Stay K-70" + r.FormValue("n") + " was booked.</p>"
	})
	return k
}

const plainForm = "application/x-www-form-urlencoded"

func TestForm(t *testing.T) {
	t.Parallel()
	for _, enctype := range []string{plainForm, "multipart/form-data"} {
		k := newKennel(t, enctype)
		k.teach(t, bookingLesson, run.Wire, taughtBooking)
		for _, tc := range []struct {
			name, inputs string
			want
		}{
			{"other choices", rex, want{status: run.OK, stored: rexBooked, outputs: `{"reference":"K-7012"}`}},
			{
				"awkward text",
				`{"pet": "Zoë & <b>\"Ł\"</b> 100% {{wing}}", "wing": "north annex", "nights": 1, "arrival": "2031-01-11", "diet": "Dry", "walks": true, "care": "a=b&c\n--請"}`,
				want{status: run.OK, stored: `care=["a=b&c\r\n--請"] diet=["d"] from=["2031-01-11"] nights=["1"] pet=["Zoë & <b>\"Ł\"</b> 100% {{wing}}"] walks=["0" "1"] wing=["12"]`},
			},
		} {
			onBothLanes(t, enctype+"/"+tc.name, func(t *testing.T, lane run.Lane) {
				tc.lane = lane
				k.check(t, k.call(t, lane, tc.inputs), tc.want)
			})
		}
	}
}

func TestFormWithInputsThatDoNotFit(t *testing.T) {
	t.Parallel()
	k := newKennel(t, plainForm)
	k.teach(t, bookingLesson, run.Wire, taughtBooking)
	for _, tc := range []struct {
		name, from, to string
		want
	}{
		{"part of an option", `"North"`, `"Annex"`, want{status: run.Refused, says: `no such option; the closest are ["North Annex"`}},
		{"an option's value", `"North"`, `"11"`, want{status: run.Refused, says: "no such option"}},
		{"no such radio button", `"Raw"`, `"Vegan"`, want{status: run.Refused, says: "no such option"}},
		{"over the field's maximum", `12`, `31`, want{status: run.Refused, lane: run.Browser, says: "30"}},
		{"longer than the field", `Rex`, strings.Repeat("x", 41), want{status: run.Invalid, says: "pet"}},
		{"no such day", `2031-11-01`, `2031-02-30`, want{status: run.Invalid, says: "arrival"}},
	} {
		onBothLanes(t, tc.name, func(t *testing.T, lane run.Lane) {
			k.check(t, k.call(t, lane, strings.Replace(rex, tc.from, tc.to, 1)), tc.want)
		})
	}

	onBothLanes(t, "a rehearsal", func(t *testing.T, lane run.Lane) {
		answer := k.ask(t, app.CallRequest{Lane: lane, Rehearse: true}, rex)
		k.check(t, answer, want{status: run.Rehearsed, lane: lane})
		for _, field := range []run.RequestField{{Name: "pet", Value: "Rex"}, {Name: "csrf", Value: "(issued by the site)"}} {
			if answer.Request == nil || !slices.Contains(answer.Request.Fields, field) {
				t.Errorf("the request shown is %+v; want %+v in it", answer.Request, field)
			}
		}
	})
}

// Each call asks for the default lane, which is the wire.
func TestFormThatChanges(t *testing.T) {
	t.Parallel()
	k := newKennel(t, plainForm)
	k.teach(t, bookingLesson, run.Wire, taughtBooking)
	const button = "<button>Book</button>"
	onSubmit := func(code string) string {
		return button + "<script>document.forms[0].addEventListener('submit', e => { const f = e.target; " + code + " })</script>"
	}
	for _, tc := range []struct {
		name, from, to string
		want
	}{
		{"the options are numbered anew", "value=11", "value=41", want{status: run.OK, lane: run.Wire, stored: strings.Replace(rexBooked, `"11"`, `"41"`, 1)}},
		{"the box starts ticked", "value=1>", "value=1 checked>", want{status: run.OK, stored: rexBooked}},
		{"a harmless script", button, button + "<script>document.title = 'New'</script>", want{status: run.OK, lane: run.Browser, stored: rexBooked}},
		{"a new empty field", button, "<input name=promo aria-label=Promo>" + button, want{status: run.OK, lane: run.Browser, stored: strings.Replace(rexBooked, " walks", ` promo=[""] walks`, 1)}},
		{"a new ticked box", button, "<label><input type=checkbox name=insure checked> Insure</label>" + button, want{status: run.Drift, lane: run.Browser, says: `insure="on"`}},
		{"a new hidden value", button, "<input type=hidden name=plan value=premium>" + button, want{status: run.Drift, lane: run.Browser, says: `plan="premium"`}},
		{"a second value for a field", button, "<input type=hidden name=nights value=30>" + button, want{status: run.Drift, says: `nights="30"`}},
		{"another endpoint", "action=/bookings", "action=/cancellations", want{status: run.Drift, lane: run.Browser, says: "/cancellations"}},
		{"another method", "method=post", "method=get", want{status: run.Drift, lane: run.Browser}},
		{"a script cuts the text short", button, onSubmit("f.pet.value = f.pet.value.slice(0, 2)"), want{status: run.Refused, lane: run.Browser, says: `about to send "Re"`}},
		{"a script takes another option", button, onSubmit("f.wing.value = 13"), want{status: run.Drift, lane: run.Browser, says: "wing"}},
		{"a script ticks the box", button, onSubmit("f.walks[1].checked = true"), want{status: run.Drift, lane: run.Browser, says: "walks"}},
		{"a script fills the text that was left empty", button, onSubmit("f.care.value = 'Sedate'"), want{status: run.Refused, lane: run.Browser, says: "Sedate"}},
		{"a script sends the form too", button, onSubmit("fetch(f.action, {method: 'POST', body: new URLSearchParams(new FormData(f)), keepalive: true})"), want{status: run.OK, lane: run.Browser, stored: rexBooked}},
		{"a script saves as it is typed", "<form", `<form oninput="fetch(this.action, {method: 'POST', body: new URLSearchParams(new FormData(this))})"`, want{status: run.OK, lane: run.Browser, stored: rexBooked}},
		{"the field gets shorter", "maxlength=40", "maxlength=2", want{status: run.Refused, lane: run.Browser, says: "at most 2 characters"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			k.change(func() { k.form = strings.Replace(bookingForm, tc.from, tc.to, 1) })
			k.check(t, k.call(t, "", rex), tc.want)
		})
	}
}

func TestLessonWithNoPlaceholders(t *testing.T) {
	t.Parallel()
	k := newKennel(t, plainForm)
	spelled := strings.NewReplacer("{{pet}}", "Biscuit", "{{wing}}", "Garden", "{{nights}}", "3", "{{arrival}}", "2031-03-04",
		"{{diet}}", "Wet", "{{walks}}", "true", "{{care}}", "Shy at first")
	k.teach(t, spelled.Replace(bookingLesson), run.Wire, taughtBooking)
	onBothLanes(t, "call", func(t *testing.T, lane run.Lane) {
		k.check(t, k.call(t, lane, rex), want{status: run.OK, lane: lane, stored: rexBooked})
	})
}

func TestIdempotencyKey(t *testing.T) {
	t.Parallel()
	k := newKennel(t, plainForm)
	k.teach(t, bookingLesson, run.Wire, taughtBooking)
	onBothLanes(t, "at once", func(t *testing.T, lane run.Lane) {
		request := app.CallRequest{Lane: lane, Key: k.name + string(lane)}
		k.check(t, k.ask(t, app.CallRequest{Lane: lane, Key: request.Key, Rehearse: true}, rex), want{status: run.Rehearsed})
		k.check(t, k.ask(t, request, strings.Replace(rex, "North", "South", 1)), want{status: run.Refused})

		answers := make([]run.Answer, 4)
		var callers sync.WaitGroup
		for i := range answers {
			callers.Go(func() { answers[i] = k.ask(t, request, rex) })
		}
		callers.Wait()
		k.check(t, answers[0], want{status: run.OK, lane: lane, stored: rexBooked})
		for _, answer := range answers {
			if answer.RunID != answers[0].RunID || answer.Reference != "K-7012" {
				t.Errorf("one caller got %+v and another %+v", answers[0], answer)
			}
		}
		k.check(t, k.ask(t, request, strings.Replace(rex, "Rex", "Max", 1)), want{status: run.Invalid, says: "other inputs"})
	})
}

func TestWizard(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var guest, room string
	first := func(complaint string) string {
		return `<h1>Step 1</h1>` + complaint + `<form method=post action=/guest><label>Guest <input name=guest value=""></label><button>Next</button></form>`
	}
	s.fixed("GET /{$}", first(""))
	s.HandleFunc("POST /guest", func(w http.ResponseWriter, r *http.Request) {
		if guest = r.FormValue("guest"); guest == "Nobody" {
			show(w, http.StatusOK, first(`<p class=error>That guest is barred.</p>`))
			return
		}
		redirect(w, r, "/room")
	})
	s.fixed("GET /room", `<h1>Step 2</h1><form method=post action=/room><label>Room <select name=room><option value=s>Single<option value=d>Double</select></label><button>Next</button></form>`)
	s.page("POST /room", func(r *http.Request) string {
		room = r.FormValue("room")
		return `<h1>Step 3</h1><form method=post action=/finish><button>Confirm</button></form>`
	})
	s.page("POST /finish", func(*http.Request) string {
		s.store("%s in %s", guest, room)
		return "<p role=status>The room was reserved.</p>"
	})
	s.teach(t, `
inputs: {guest: Ines Duarte, room: Double}
steps:
  - {do: type, target: label=Guest, value: "{{guest}}"}
  - {do: click, target: text=Next}
  - {do: select, target: select, value: "{{room}}"}
  - {do: click, target: text=Next}
  - {do: click, target: text=Confirm}
  - {do: expect, value: was reserved}`, run.Wire, "Ines Duarte in d")
	onBothLanes(t, "call", func(t *testing.T, lane run.Lane) {
		const omar = `{"guest": "Omar Haddad", "room": "Single"}`
		s.check(t, s.ask(t, app.CallRequest{Lane: lane, Rehearse: true}, omar), want{status: run.Rehearsed, lane: lane})
		s.check(t, s.call(t, lane, `{"guest": "Nobody", "room": "Single"}`), want{status: run.Refused, lane: lane, says: "That guest is barred"})
		s.check(t, s.call(t, lane, omar), want{status: run.OK, lane: lane, stored: "Omar Haddad in s"})
	})
}
