package crash

import (
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

// A shop is a server that knows the site through connectors with no lookup, with one, and with one that trusts absence.
type shop struct {
	*server
	site *site
}

func TestSettling(t *testing.T) {
	s := shop{startServer(t), startSite(t)}
	s.addAccount(s.site, teacher)
	s.teach(s.site.lesson("place", "taught-plain", placeOrder))
	s.teach(s.site.lesson("find", "taught-plain", findOrders))
	s.teach(s.site.lesson("place-checked", "taught-checked", placeOrder+lookup))
	s.teach(s.site.lesson("place-sure", "taught-sure", placeOrder+lookup+"  absent_after: 1\n"))

	t.Run("what a lookup proves", s.lookupProves)
	t.Run("a late record", s.lateRecord)
	t.Run("another call's record", s.rivalRecord)
	t.Run("another user's list", s.changedAccount)
	t.Run("a lookup that does not fit", s.unfitLookup)
	t.Run("a person", s.person)
	t.Run("people at once", s.peopleAtOnce)
	t.Run("the command", s.settleCommand)
}

// fail makes a call to which the site answers with an error, having stored those labels.
func (s shop) fail(t *testing.T, o order, stores ...string) run.Answer {
	t.Helper()
	s.site.faults.Store(o.label, stores)
	return s.answer(t, o)
}

func (s shop) answer(t *testing.T, o order) run.Answer {
	t.Helper()
	answer, err := s.call(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func (s shop) post(t *testing.T, id, action, body string) (code int, answer run.Answer) {
	t.Helper()
	code, err := s.send(t.Context(), "POST", "/api/runs/"+id+"/"+action, "", body, &answer)
	if err != nil {
		t.Error(err)
	}
	return code, answer
}

func want(t *testing.T, answer run.Answer, status run.Status, says string) {
	t.Helper()
	if answer.Status != status || !strings.Contains(answer.Message, says) {
		t.Errorf("got %+v, want %s and %q", answer, status, says)
	}
}

func wire(connector, label string) order {
	return order{connector: connector, account: teacher, label: label, lane: run.Wire}
}

func (s shop) lookupProves(t *testing.T) {
	for _, tc := range []struct {
		connector, label string
		before, stores   []string
		want             run.Status
		says             string
	}{
		{"place-checked", "landed", nil, []string{"landed"}, run.OK, "was found"},
		{"place-checked", "absent", nil, nil, run.Unknown, "may yet"},
		{"place-sure", "surely-absent", nil, nil, run.Unavailable, "not to have landed"},
		{"place-sure", "old", []string{"old"}, nil, run.Unknown, "was there before"},
		{"place-sure", "twins", nil, []string{"twins", "twins"}, run.Unknown, "2 equal records"},
		{"place-sure", "reworded", nil, []string{"reworded (new)"}, run.Unknown, "the list has changed"},
	} {
		s.site.add(tc.before...)
		o := wire(tc.connector, tc.label)
		answer := s.fail(t, o, tc.stores...)
		if want(t, answer, tc.want, tc.says); tc.want == run.Unknown {
			continue
		}
		if how := contradiction(answer, s.site.references(o.label)); how != "" || answer.Settled == nil || answer.Settled.By != "find" {
			t.Errorf("%s: %+v: %s", o.label, answer, how)
		}
		again := s.answer(t, o)
		if again.Status != run.OK || contradiction(again, s.site.references(o.label)) != "" {
			t.Errorf("%s again: %+v", o.label, again)
		}
	}
}

func (s shop) lateRecord(t *testing.T) {
	repeated, asked := wire("place-checked", "late-repeated"), wire("place-checked", "late-asked")
	repeated.lane = run.Browser
	want(t, s.fail(t, repeated), run.Unknown, "may yet")
	id := s.fail(t, asked).RunID
	s.site.add(repeated.label, asked.label)

	_, answer := s.post(t, id, "lookup", "")
	for label, answer := range map[string]run.Answer{repeated.label: s.answer(t, repeated), asked.label: answer} {
		if answer.Status != run.OK || contradiction(answer, s.site.references(label)) != "" {
			t.Errorf("%s: %+v", label, answer)
		}
	}
}

func (s shop) rivalRecord(t *testing.T) {
	o := wire("place-checked", "rival")
	want(t, s.fail(t, o), run.Unknown, "may yet")
	var other run.Answer
	s.must("POST", "/connectors/place-checked/run", `{"label": "rival"}`, &other)
	want(t, s.answer(t, o), run.Unknown, other.RunID+" may have made it")
}

func (s shop) changedAccount(t *testing.T) {
	o := wire("place-checked", "moved")
	o.account = "mover"
	s.addAccount(s.site, o.account)
	want(t, s.fail(t, o), run.Unknown, "may yet")
	s.addAccount(s.site, o.account)
	s.site.add(o.label)
	want(t, s.answer(t, o), run.Unknown, "set anew")
}

func (s shop) unfitLookup(t *testing.T) {
	for says, change := range map[string][2]string{
		"may only read":    {"connector: find", "connector: place"},
		"teach that first": {"connector: find", "connector: nobody"},
		`no field "lable"`: {"match: {label", "match: {lable"},
	} {
		var answer run.Answer
		lesson := s.site.lesson("unfit", "unfit", placeOrder+strings.Replace(lookup, change[0], change[1], 1))
		if _, err := s.send(t.Context(), "POST", "/api/teach", "", lesson, &answer); err != nil {
			t.Fatal(err)
		}
		want(t, answer, run.Invalid, says)
	}
	if stored := s.site.references("unfit"); len(stored) > 0 {
		t.Errorf("a lesson that was refused wrote %v", stored)
	}
}

func (s shop) person(t *testing.T) {
	o := wire("place", "by-hand")
	id := s.fail(t, o).RunID
	for _, tc := range [][3]string{
		{"settle", ``, "verdict must be"},
		{"settle", `{"verdict": "yes"}`, "verdict must be"},
		{"settle", fmt.Sprintf(`{"verdict": "landed", "note": %q}`, strings.Repeat("a", 2001)), "at most 2000"},
		{"lookup", ``, "names no lookup"},
	} {
		_, answer := s.post(t, id, tc[0], tc[1])
		want(t, answer, run.Invalid, tc[2])
	}
	code, answer := s.post(t, id, "settle", `{"verdict": "not-landed", "note": "not in the list"}`)
	if code != http.StatusOK || answer.Wrote != run.No || answer.Settled == nil || answer.Settled.Note != "not in the list" {
		t.Errorf("not-landed = %d %+v", code, answer)
	}
	_, answer = s.post(t, id, "settle", `{"verdict": "landed"}`)
	want(t, answer, run.Invalid, "that is final")

	again := s.answer(t, o)
	if again.RunID == id || again.Status != run.OK || len(s.site.references(o.label)) != 1 {
		t.Errorf("the freed key = %+v", again)
	}
	_, answer = s.post(t, again.RunID, "settle", `{"verdict": "not-landed"}`)
	want(t, answer, run.Invalid, "only one that is unknown")
}

func (s shop) peopleAtOnce(t *testing.T) {
	o := wire("place", "contested")
	id := s.fail(t, o, o.label).RunID
	var settled atomic.Int32
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() {
			if code, _ := s.post(t, id, "settle", `{"verdict": "landed"}`); code == http.StatusOK {
				settled.Add(1)
			}
		})
	}
	all.Wait()
	again := s.answer(t, o)
	if settled.Load() != 1 || again.RunID != id || again.Status != run.OK || again.Wrote != run.Yes || len(s.site.references(o.label)) != 1 {
		t.Errorf("%d settled it, and the key answers %+v", settled.Load(), again)
	}
}

func (s shop) settleCommand(t *testing.T) {
	plain, checked := wire("place", "typed"), wire("place-checked", "typed-checked")
	plain.lane = run.Browser
	id, other := s.fail(t, plain, plain.label).RunID, s.fail(t, checked).RunID
	for _, tc := range []struct {
		args []string
		exit int
		says []string
	}{
		{nil, 0, []string{id, other}},
		{[]string{id}, 0, []string{"POST " + s.site.URL + "/orders", "typed", "--screenshot", id + " landed"}},
		{[]string{id, "maybe"}, 2, []string{"landed, not-landed or lookup"}},
		{[]string{id, "--note", "seen"}, 2, []string{"--note goes with"}},
		{[]string{other, "lookup"}, 4, []string{"may yet"}},
		{[]string{id, "landed", "--note", "seen in the list"}, 0, []string{"wrote: yes", "Settled by", "seen in the list"}},
		{[]string{id, "not-landed"}, 2, []string{"that is final"}},
	} {
		cmd := s.command(append([]string{"settle"}, tc.args...)...)
		cmd.Env = append(cmd.Env, "CLICKWRIGHT_URL="+s.url)
		out, err := cmd.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			t.Fatal(err)
		}
		if cmd.ProcessState.ExitCode() != tc.exit || slices.ContainsFunc(tc.says, func(text string) bool { return !strings.Contains(string(out), text) }) {
			t.Errorf("settle %v = %v, want exit code %d and %q:\n%s", tc.args, err, tc.exit, tc.says, out)
		}
	}
}
