package sites

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

func TestLessonsThatFail(t *testing.T) {
	const (
		save    = `role=button[name="Save"]`
		nothing = "Nothing was written to the site, and nothing was published"
	)
	for _, tc := range []struct {
		name, from, to string
		reply          reply
		also           string
		want
	}{
		{"an input that no step uses", "Spring audit}", "Spring audit, owner: Marta}", accepted, nothing, want{status: run.Invalid, says: "the input owner is used by no step"}},
		{"no match", save, `role=button[name="Safe"]`, accepted, "line 8", want{status: run.Invalid, says: `the closest are button "Save"`}},
		{"several matches", save, "form > *", accepted, `button "Save"`, want{status: run.Invalid, says: "saw 2"}},
		{"a selector that cannot be read", save, "button[[", accepted, nothing, want{status: run.Invalid, says: "cannot be read"}},
		{"no such key", "{do: expect, value: saved}", "{do: press, value: Entr}", accepted, `"Entr"`, want{status: run.Invalid, says: "no key"}},
		{
			"a check that fails after the write", "value: saved}", "value: saved}\n  - {do: extract, name: id, target: '#id'}", accepted, "Teaching again writes again",
			want{status: run.Invalid, wrote: run.Yes, says: "did happen", stored: "Spring audit"},
		},
		{
			"a confirmation that never comes", "value: saved", "value: archived", accepted, "look for it there",
			want{status: run.Invalid, wrote: run.Maybe, says: "was sent", stored: "Spring audit"},
		},
		{"a refusal", "", "", reply{status: 422, body: "<p class=error>That title is taken.</p>"}, nothing, want{status: run.Refused, says: "That title is taken"}},
		{"a denial that has the expected word", "", "", reply{status: 200, body: "<p class=error>It could not be saved.</p>" + noteForm("Spring audit")}, nothing, want{status: run.Refused, says: "could not be saved"}},
		{"a lost reply", "", "", reply{stores: true}, "Nothing was published", want{status: run.Unknown, says: "the reply was lost", stored: "Spring audit"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			s := notes(t, &tc.reply)
			answer := s.try(t, strings.Replace(noteLesson, tc.from, tc.to, 1))
			s.check(t, answer, tc.want)
			if !strings.Contains(answer.Message, tc.also) {
				t.Errorf("the message is %q; want %q in it", answer.Message, tc.also)
			}
			if _, err := shared.Connector(t.Context(), admin, s.name, ""); !errors.Is(err, app.ErrNotFound) {
				t.Errorf("looking the connector up gives %v; want it not found", err)
			}
		})
	}
}

func TestLessonWithAPasswordInIt(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	answer := o.try(t, strings.Replace(signInLesson, "{{password}}", "fig-Tree-77", 1))
	o.check(t, answer, want{status: run.Invalid, says: "a password does not belong in a lesson"})
	if o.triedSince(t, 0); strings.Contains(answer.Message, "fig-Tree-77") {
		t.Errorf("the message repeats the password: %s", answer.Message)
	}
}

func TestLessonWithNoCheckGetsOne(t *testing.T) {
	t.Parallel()
	current := accepted
	s := notes(t, &current)
	s.teach(t, strings.Replace(noteLesson, "  - {do: expect, value: saved}", "", 1), run.Wire, "Spring audit")
	s.check(t, s.call(t, "", memo), drillStored)
	s.change(func() { current = reply{status: http.StatusSeeOther, body: "<h1>Notes</h1>"} })
	s.check(t, s.call(t, "", memo), want{status: run.Unknown, says: "was saved"})
}
