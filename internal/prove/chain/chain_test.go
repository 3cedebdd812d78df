package chain

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

var ann, bob = run.Principal{Name: "ann"}, run.Principal{Name: "bob"}

func propose(g *Graph, p Proposal) (*Item, error) {
	item, err := g.Target(p)
	if err == nil {
		_, err = g.Propose(item, p, ann)
	}
	return item, err
}

// agree drafts and approves what a file holds.
func agree(t *testing.T, g *Graph, file string) {
	t.Helper()
	proposals, mistakes := Read([]byte(file))
	if len(mistakes) > 0 {
		t.Fatal(mistakes)
	}
	for _, p := range proposals {
		item, err := propose(g, p)
		if err != nil {
			t.Fatal(err)
		}
		item.Approve(bob, "", nil)
	}
}

const (
	aRequirement = "{title: Orders, text: It takes orders.}"
	aCase        = "{title: One order, verifies: REQ-1, objective: It is taken., steps: [{action: Order, expected: A number}]}"
	anAutomation = "{case: TC-1, url: 'https://shop.example', code: test}"
	wholeChain   = "[" + aRequirement + "," + aCase + "," + anAutomation + "]"
)

func TestRead(t *testing.T) {
	want := []Proposal{{Submit: true, Content: Content{
		Title: "2024", Verifies: []Ref{"REQ-1"}, Preconditions: []string{}, Steps: []Step{{Action: "Open it"}, {"Save", "1.50"}},
	}}}
	encoded, _ := json.Marshal(want)
	const file = "title: 2024\nsubmit: true\nverifies: REQ-1\npreconditions: []\nobjective:\nsteps:\n  - Open it # first\n  - {action: Save, expected: 1.50}\n"
	for _, file := range []string{file, "\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n"), string(encoded)} {
		if got, mistakes := Read([]byte(file)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v, %v", file, got, mistakes)
		}
	}
	for file, says := range map[string]string{
		"":                                 "empty",
		"[]":                               "has 0 drafts",
		"just words":                       "must be a map",
		"titel: A":                         `did you mean "title"`,
		"title: A\ntitle: B":               "line 2",
		"title: Order #12":                 `reads "#12" as a comment`,
		"criteria:\n- It shows order #12":  `reads "#12" as a comment`,
		"criteria:\n- Status: paid":        "has a colon in quotes",
		"steps:\n- {action: A, expect: B}": `did you mean "expected"`,
		"max_writes: 1.5":                  "whole number",
		"submit: 1":                        "true or false",
		"sha256: abc":                      "no field",
	} {
		if got, mistakes := Read([]byte(file)); got != nil || !strings.Contains(mistakes.Error(), says) {
			t.Errorf("%q: want %q: %v", file, says, mistakes)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(wholeChain))
	f.Add([]byte(`{"key": "req-1", "criteria": ["a"], "submit": true}`))
	f.Fuzz(func(t *testing.T, file []byte) {
		proposals, mistakes := Read(file)
		if (len(mistakes) == 0) == (len(proposals) == 0) {
			t.Fatalf("%+v and %v", proposals, mistakes)
		}
		g := NewGraph()
		agree(t, g, wholeChain)
		for _, p := range proposals {
			if item, err := propose(g, p); err == nil {
				g.Describe(item)
			}
		}
		g.Cover(nil)
	})
}

func TestProposalsThatAreRefused(t *testing.T) {
	for file, says := range map[string]string{
		"title: A":                                              "text is missing",
		"{title: A, text: B, url: C}":                           "a requirement has no url",
		`{"title": "A\nB", "text": "C"}`:                        "more than one line",
		`{"key": "REQ-1", "text": "A\u001b[8m hidden"}`:         "control character",
		`{"key": "REQ-1", "text": "Within \u202e19 days"}`:      "control character U+202E",
		`{"key": "AUT-1", "code": "ok\n// note\rsteal()"}`:      "line 2 of the code",
		`{"key": "AUT-1", "code": "// note\u2028steal()"}`:      "line 1 of the code",
		"{key: REQ-1, title: " + strings.Repeat("é", 201) + "}": "more than 200 characters",
		"{key: REQ-9, text: B}":                                 "there is no",
		"{key: REQ-1, kind: case}":                              "is a requirement, and not a case",
		"{key: TC-1, steps: [Look]}":                            "could not fail",
		"{key: TC-1, verifies: []}":                             "verifies is missing",
		"{key: TC-1, verifies: [TC-1]}":                         "no such requirement",
		"{key: TC-1, verifies: [REQ-1@2]}":                      "newest approved version is REQ-1@1",
		"{key: TC-1, verifies: [REQ-1@]}":                       "newest approved version is REQ-1@1",
		"{key: TC-1, verifies: [REQ-1, req-1@1]}":               "twice",
		"{key: TC-1, verifies: [REQ-2]}":                        "no approved version",
		"{key: AUT-1, case: TC-2}":                              "stays so",
		"{key: AUT-1, url: 'https://ann:pw@shop.example'}":      "must not hold",
		"{key: REQ-2, text: B, digest: abc}":                    "has changed since you read it",
	} {
		g := NewGraph()
		agree(t, g, wholeChain)
		agree(t, g, aCase)
		_, _ = propose(g, Proposal{Content: Content{Title: "A", Text: "A"}})
		proposals, mistakes := Read([]byte(file))
		if len(mistakes) > 0 {
			t.Fatal(mistakes)
		}
		if _, err := propose(g, proposals[0]); run.StatusOf(err) != run.Invalid || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: want %q: %v", file, says, err)
		}
	}
}

func TestEachFieldChangesTheDigest(t *testing.T) {
	seen := map[string]bool{(Content{}).digestAs("REQ-1@1"): true, (Content{}).digestAs("REQ-1@2"): true}
	for field := range reflect.TypeFor[Content]().Fields() {
		var c Content
		switch v := reflect.ValueOf(&c).Elem().FieldByIndex(field.Index); v.Kind() {
		case reflect.String:
			v.SetString("x")
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		default:
			v.Set(reflect.ValueOf(new(1)))
		}
		digest := c.over(Content{}).digestAs("REQ-1@1")
		if seen[digest] != (field.Name == "SHA256") { // which is never a proposer's word
			t.Errorf("%s: the digest is %s", field.Name, digest)
		}
		seen[digest] = true
	}
}

func TestCoverage(t *testing.T) {
	earlier, later := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	own := func(state State, at time.Time) []Result { return []Result{{State: state, At: at, Source: OwnRun}} }
	reported := func(state State) []Result { return []Result{{State: state, At: later, Source: "ci"}} }
	const (
		twoLinks = "[" + aRequirement + "," + aCase + "]"
		changed  = "{key: REQ-1, text: It takes more.}"
		relinked = "{key: TC-1, verifies: REQ-1}"
		redone   = "{key: AUT-1, case: TC-1}"
	)
	passed := Results{"AUT-1@1": own(Passed, earlier)}
	for _, tc := range []struct {
		name    string
		files   []string
		retire  string
		results Results
		want    State
	}{
		{"alone", []string{aRequirement}, "", nil, NoCase},
		{"a case", []string{twoLinks}, "", nil, NoAutomation},
		{"automation", []string{wholeChain}, "", nil, NeverRun},
		{"a pass", []string{wholeChain}, "", passed, Passed},
		{"a failure", []string{wholeChain}, "", Results{"AUT-1@1": own(Failed, later)}, Failed},
		{"an unknown word", []string{wholeChain}, "", Results{"AUT-1@1": own("fine", later)}, Failed},
		{"a second case with none", []string{wholeChain, aCase}, "", passed, NoAutomation},
		{"that case retired", []string{wholeChain, aCase}, "TC-2", passed, Passed},
		{"its only case retired", []string{wholeChain}, "TC-1", passed, NoCase},
		{"its automation retired", []string{wholeChain}, "AUT-1", passed, NoAutomation},
		{"other code", []string{wholeChain, "{key: AUT-1, code: other}"}, "", passed, NeverRun},
		{"the requirement changed", []string{wholeChain, changed}, "", passed, OutOfDate},
		{"the case followed", []string{wholeChain, changed, relinked}, "", passed, OutOfDate},
		{"the same code followed", []string{wholeChain, changed, relinked, redone}, "", Results{"AUT-1@2": own(Passed, earlier)}, NeverRun},
		{"and ran again", []string{wholeChain, changed, relinked, redone}, "", Results{"AUT-1@2": own(Passed, later)}, Passed},
		{"its case's other requirement retired", []string{twoLinks, aRequirement, "{key: TC-1, verifies: [REQ-1, REQ-2]}"}, "REQ-2", Results{"TC-1@2": reported(Passed)}, OutOfDate},
		{"its case verifies another now", []string{twoLinks, aRequirement, "{key: TC-1, verifies: REQ-2}"}, "", Results{"TC-1@2": reported(Passed)}, NoCase},
		{"reported for the case", []string{twoLinks}, "", Results{"TC-1@1": reported(Passed)}, Passed},
		{"reported for the old case", []string{twoLinks, "{key: TC-1, title: B}"}, "", Results{"TC-1@1": reported(Passed)}, OutOfDate},
		{"reported for the requirement", []string{aRequirement}, "", Results{"REQ-1@1": reported(Passed)}, Passed},
		{"reported for the old one", []string{aRequirement, changed}, "", Results{"REQ-1@1": reported(Passed)}, OutOfDate},
		{"skipped", []string{twoLinks}, "", Results{"TC-1@1": reported(Skipped)}, Skipped},
		{"flaky beside a pass", []string{wholeChain}, "", Results{"TC-1@1": reported(Flaky), "AUT-1@1": own(Passed, later)}, Flaky},
	} {
		g := NewGraph()
		for _, file := range tc.files {
			agree(t, g, file)
		}
		if tc.retire != "" {
			g.Item(tc.retire).Retire(bob, "gone")
		}
		if row := g.Cover(tc.results)[0]; row.State != tc.want || (row.Why == "") != (tc.want == Passed) {
			t.Errorf("%s: want %s: %+v", tc.name, tc.want, row)
		}
	}
}

// Whatever is done in whatever order, a requirement has passed exactly if each of its cases has a pass of all that is in force.
func TestPassedIsNeverOverstated(t *testing.T) {
	passes := 0
	for seed := range uint64(150) {
		random, g, results := rand.New(rand.NewPCG(seed, 1)), NewGraph(), Results{}
		agree(t, g, wholeChain)
		agree(t, g, aRequirement)
		pick := func(kind Kind) *Item { return g.All(kind)[random.IntN(len(g.All(kind)))] }
		// ranWith is, for each case, what was in force at its automation's last run, if that passed.
		ranWith := map[string]string{}
		inForce := func(c *Item) (refs string) {
			automation := g.AutomationOf(c.Key)
			if !automation.InForce() || automation.Approved.Case != c.Approved.Ref {
				return "none"
			}
			for _, ref := range c.Approved.Verifies {
				if parent := g.Item(ref.Key()); !parent.InForce() || parent.Approved.Ref != ref {
					return "none"
				}
			}
			return fmt.Sprint(automation.Approved.Ref, c.Approved.Ref, c.Approved.Verifies)
		}
		for step := range 40 {
			var p Proposal
			switch word, c := fmt.Sprint(step), pick(Case); random.IntN(10) {
			case 0:
				p.Key, p.Text = pick(Requirement).Key, word
			case 1:
				p.Key, p.Verifies = c.Key, []Ref{"REQ-1", "REQ-2"}[random.IntN(2):]
			case 2:
				p.Content = Content{Title: word, Objective: word, Steps: []Step{{word, word}}, Verifies: []Ref{Ref(pick(Requirement).Key)}}
			case 3, 4:
				p.Content = Content{Case: Ref(c.Key), URL: "https://shop.example", Code: word}
			case 5:
				if item := pick(Kinds[random.IntN(3)]); item.InForce() {
					item.Retire(bob, word)
				}
			default:
				if automation := g.AutomationOf(c.Key); automation.InForce() {
					state := []State{Passed, Passed, Passed, Failed}[random.IntN(4)]
					results[automation.Approved.Ref] = []Result{{State: state, At: time.Now(), Source: OwnRun}}
					ranWith[c.Key] = string(state) + inForce(c)
				}
			}
			if item, err := propose(g, p); err == nil && item.Draft != nil {
				item.Approve(bob, "", nil)
			}
			for _, row := range g.Cover(results) {
				cases := slices.DeleteFunc(g.All(Case), func(c *Item) bool { return !c.InForce() || !hangsOn(c.Approved.Content, row.Key) })
				want := len(cases) > 0 && !slices.ContainsFunc(cases, func(c *Item) bool { return inForce(c) == "none" || ranWith[c.Key] != "passed"+inForce(c) })
				if want != (row.State == Passed) {
					t.Fatalf("seed %d, step %d: %+v", seed, step, row)
				} else if want {
					passes++
				}
			}
		}
	}
	if passes < 200 {
		t.Errorf("only %d rows passed", passes)
	}
}

func TestListsArePagedAndFiltered(t *testing.T) {
	g := NewGraph()
	agree(t, g, wholeChain)
	for i := range 11 {
		agree(t, g, fmt.Sprintf("{title: Refund %d, text: In Euros.}", i))
	}
	agree(t, g, "{key: REQ-1, text: More.}")
	g.Item("REQ-3").Retire(bob, "gone")
	for filter, want := range map[Filter]string{
		{Kind: Requirement, Offset: 7, Limit: 3}: "REQ-9 REQ-10 REQ-11 11 10",
		{Search: "euros 10"}:                     "REQ-12 1 0",
		{Search: "req-1"}:                        "REQ-1 TC-1 2 0",
		{Status: "out_of_date"}:                  "TC-1 AUT-1 2 0",
		{Status: "retired"}:                      "REQ-3 1 0",
		{Offset: 99}:                             "13 0",
	} {
		page, err := g.List(filter)
		var got string
		for _, item := range page.Items {
			got += item.Key + " "
		}
		if got += fmt.Sprint(page.Total, page.NextOffset); err != nil || got != want {
			t.Errorf("%+v: %s, %v", filter, got, err)
		}
	}
	if _, err := g.Coverage(nil, Filter{Status: "faild"}); err == nil || !strings.Contains(err.Error(), `did you mean "failed"`) {
		t.Errorf("a misspelt state gave %v", err)
	}
}
