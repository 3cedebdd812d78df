package evidence

import (
	"fmt"
	"math/rand"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/report"
)

func approved(ref chain.Ref, verifies ...chain.Ref) *chain.Item {
	kind, _ := chain.ParseKey(ref.Key())
	return &chain.Item{Key: ref.Key(), Kind: kind, Approved: &chain.Version{Ref: ref, Content: chain.Content{Verifies: verifies}}}
}

func graph() *chain.Graph {
	retired := approved("TC-4@1", "REQ-1@1")
	retired.Retired = &chain.Change{}
	return chain.NewGraph(approved("REQ-1@1"), approved("TC-1@1", "REQ-1@1"), approved("REQ-2@2"), approved("TC-2@1", "REQ-2@1"),
		&chain.Item{Key: "TC-3", Kind: chain.Case, Draft: &chain.Draft{}}, retired)
}

func TestMarkersThatProveNothing(t *testing.T) {
	s := report.Summary{Tests: []report.Test{{
		Outcome: report.Passed, Markers: []string{"TC-1@1", "TC-1@2", "TC-2@1", "TC-3@1", "TC-4@1", "REQ-2@1", "JIRA-1@1"}, Malformed: []string{"[cw:TC-1]"},
	}}, LeftOut: report.LeftOut{Markers: map[string]report.Tally{"TC-9@1": {report.Passed: 1}}}}
	g := graph()
	p, l := Receive(g, s)
	var got []string
	for _, problem := range l.Problems {
		got = append(got, problem.Marker+" "+string(problem.Fault))
	}
	want := []string{
		"[cw:JIRA-1@1] unknown", "[cw:REQ-2@1] outdated", "[cw:TC-1@2] unapproved", "[cw:TC-2@1] outdated", "[cw:TC-3@1] unapproved",
		"[cw:TC-4@1] outdated", "[cw:TC-9@1] unknown", "[cw:TC-1] malformed",
	}
	if !slices.Equal(got, want) || p.Tied != 1 || p.Untied != len(want) {
		t.Errorf("%d are tied, and these %d are not: %q", p.Tied, p.Untied, got)
	}
	// What is approved later was not what the test was written for.
	g.Put(approved("TC-1@2", "REQ-1@1"))
	g.Put(approved("TC-3@1", "REQ-1@1"))
	var r Run
	r.Add(p, l)
	for _, row := range g.Cover(r.Results()) {
		for _, c := range row.Cases {
			if c.State == chain.Passed || row.State == chain.Passed {
				t.Errorf("%s has passed for %s", c.Key, row.Key)
			}
		}
	}
}

// summary reads words: an outcome with its title and project, as in failed:a:phone, or shard=1/2, attempt=2, error or cut=failed.
func summary(words string) (s report.Summary) {
	s.Attempt = 1
	for word := range strings.FieldsSeq(words) {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "shard":
			shard, _ := report.ParseShard(value)
			s.Shards = append(s.Shards, shard)
		case "attempt":
			s.Attempt = int(value[0] - '0')
		case "error":
			s.Errors = []string{"no database"}
		case "cut":
			s.LeftOut.Markers = map[string]report.Tally{"TC-1@1": {report.Outcome(value): 1, report.Passed: 7}}
		default:
			parts := strings.Split(word+"::", ":")
			s.Tests = append(s.Tests, report.Test{Outcome: report.Outcome(parts[0]), Title: parts[1], Project: parts[2], Markers: []string{"TC-1@1"}})
		}
	}
	return s
}

func addUp(pushes []string, order []int) *Run {
	r, g := new(Run), graph()
	for _, i := range order {
		p, l := Receive(g, summary(pushes[i]))
		p.ID = fmt.Sprint("push_", i)
		r.Add(p, l)
	}
	return r
}

func stateOf(results chain.Results) chain.State { return graph().Cover(results)[0].State }

func TestPushesAddUp(t *testing.T) {
	for pushes, want := range map[string]chain.State{
		"passed:a":                             chain.Passed,
		"passed:a:phone | failed:a:desk":       chain.Failed,
		"passed:a | failed:a":                  chain.Failed,
		"passed:a | flaky:b":                   chain.Flaky,
		"skipped:a":                            chain.Skipped,
		"interrupted:a":                        chain.Skipped,
		"expected_failure:a":                   chain.Skipped,
		"passed:a | skipped:b":                 chain.Skipped,
		"passed:a:phone | skipped:a:desk":      chain.Passed,
		"passed:a:phone | not_run:a:desk":      chain.Skipped,
		"failed:a | attempt=2 passed:a":        chain.Flaky,
		"failed:a | attempt=2 skipped:a":       chain.Failed,
		"failed:a | attempt=2 passed:b":        chain.Failed,
		"passed:a | attempt=2 failed:a":        chain.Failed,
		"not_run:a | attempt=2 passed:a":       chain.Passed,
		"passed:a cut=failed":                  chain.Failed,
		"cut=passed":                           chain.Passed,
		"passed:a | error":                     chain.Incomplete,
		"shard=1/2 passed:a":                   chain.Incomplete,
		"shard=1/2 failed:a":                   chain.Failed,
		"shard=1/2 passed:a | shard=2/2":       chain.Passed,
		"shard=1/2 passed:a | shard=2/3":       chain.Incomplete,
		"shard=1/1 error | shard=1/1 passed:a": chain.Incomplete,
		"shard=1/2 passed:a | shard=2/2 error | shard=2/2 attempt=2": chain.Passed,
		"shard=1/2 passed:a error | shard=2/2 attempt=2":             chain.Incomplete,
	} {
		list := strings.Split(pushes, "|")
		if got := stateOf(addUp(list, []int{0, 1, 2}[:len(list)]).Results()); got != want {
			t.Errorf("%s is %s, want %s", pushes, got, want)
		}
	}
}

func TestAFailureDoesNotVanishWithItsShard(t *testing.T) {
	earlier := addUp([]string{"shard=1/2 failed:a", "shard=2/2"}, []int{0, 1})
	if got := addUp([]string{"shard=2/2"}, []int{0}).Lacking(earlier); stateOf(got) != chain.Incomplete {
		t.Errorf("with a shard missing: %+v", got)
	}
	if got := addUp([]string{"shard=1/1"}, []int{0}).Lacking(earlier); len(got) > 0 {
		t.Errorf("a test that was removed gives %+v", got)
	}
}

func TestNoOrderAndNoPassHidesAFailure(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 1000 {
		pushes, bad := make([]string, 1+random.Intn(5)), false
		for i := range pushes {
			pushes[i] = fmt.Sprintf("attempt=%d shard=%d/2", 1+random.Intn(2), 1+random.Intn(2))
			for range random.Intn(20) {
				outcome := report.Outcomes[min(random.Intn(60), len(report.Outcomes)-1)]
				bad = bad || outcome == report.Failed || outcome == report.Flaky
				pushes[i] += fmt.Sprintf(" %s:%d:%d", outcome, random.Intn(20), random.Intn(2))
			}
		}
		results := addUp(pushes, random.Perm(len(pushes))).Results()
		if again := addUp(pushes, append(random.Perm(len(pushes)), 0)).Results(); !reflect.DeepEqual(results, again) {
			t.Fatalf("%q depends on the order, or on a repeat", pushes)
		}
		if state := stateOf(results); bad != (state == chain.Failed || state == chain.Flaky) {
			t.Fatalf("%q is %s", pushes, state)
		}
	}
}
