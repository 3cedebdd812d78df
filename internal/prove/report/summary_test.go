package report

import (
	"fmt"
	"math/rand"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/govern/redact"
)

func TestACutKeepsFailuresAndLosesNoCount(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for _, failures := range []int{3, MaxListed + 5} {
		r, want, byMarker := &Report{Format: JUnit}, Tally{}, map[string]Tally{}
		for i := range MaxListed + 300 {
			test := Test{Title: fmt.Sprint(i), Outcome: Outcomes[1+random.Intn(len(Outcomes)-1)]}
			if i < failures {
				test.Outcome = Failed
			}
			if ref := fmt.Sprintf("TC-%d@1", 1+random.Intn(20)); random.Intn(4) > 0 {
				if test.Markers = []string{ref}; byMarker[ref] == nil {
					byMarker[ref] = Tally{}
				}
				byMarker[ref][test.Outcome]++
			}
			r.Tests = append(r.Tests, test)
			want[test.Outcome]++
		}
		s := summarise(r)
		if len(s.Tests) != MaxListed || s.LeftOut.Tests.Total() != 300 || !reflect.DeepEqual(s.Tally(), want) || s.LeftOut.Tests[Failed] != max(0, failures-MaxListed) {
			t.Errorf("of %v, %d are listed and %v left out", want, len(s.Tests), s.LeftOut.Tests)
		}
		for ref, tally := range byMarker {
			for _, test := range s.Tests {
				if slices.Contains(test.Markers, ref) {
					tally[test.Outcome]--
				}
			}
			if tally.String() != s.LeftOut.Markers[ref].String() {
				t.Errorf("%s: %v were left out, and it says %v", ref, tally, s.LeftOut.Markers[ref])
			}
		}
		random.Shuffle(len(r.Tests), func(i, j int) { r.Tests[i], r.Tests[j] = r.Tests[j], r.Tests[i] })
		if !reflect.DeepEqual(summarise(&Report{Format: JUnit, Tests: r.Tests[1000:]}, &Report{Format: JUnit, Tests: r.Tests[:1200]}), s) {
			t.Error("another order of the same tests gives another summary")
		}
	}
}

func TestScrubbing(t *testing.T) {
	secrets := SecretsIn([]string{"SHOP_PASSWORD=Tall/Tree 77", "DEPLOY_KEY=lantern", "USE_TOKEN=true", "PWD=/the/folder", "SCREEN=desktop"})
	for text, want := range map[string]string{
		"\x1b[31mred\x1b[0m\r\nline\x00\u202e":                        "red\nline",
		"got Tall%2FTree%2077 and lantern":                            "got [secret] and [secret]",
		"true in /the/folder on desktop":                              "true in /the/folder on desktop",
		"  - Authorization: Digest a b\n  - cookie: a=b; c=d\nnext":   "- Authorization: [secret]\n  - cookie: [secret]\nnext",
		`{"api_key": "a \" b", "access_token":'c', "n": 1}`:           `{"api_key": [secret], "access_token":[secret], "n": 1}`,
		`locator.fill: Timeout` + "\n" + `  - fill("a\"b")`:           "locator.fill: Timeout\n  - fill([secret])",
		"at postgres://ann:pw@db/x or https://shop.example/a?sig=abc": "at postgres://[secret]@db/x or https://shop.example/a?…",
		"with cw_" + strings.Repeat("a", 26):                          "with [secret]",
		"with ghp_" + strings.Repeat("a", 36):                         "with [secret]",
		"no /home/ann/a.ts\n    at run (/home/ann/b.ts:1:2)":          "no ~/a.ts",
		"toHaveValue failed\nLocator: #pass\nReceived: \"a b\"\n<input type=\"password\" value=\"c\"/>\n- unexpected value \"a b\"": "toHaveValue failed\nLocator: #pass\nReceived: [secret]\n<input type=\"password\" value=[secret]\n- unexpected value [secret]",
		"mail ann@example.com":                              "mail [email]",
		strings.Repeat("x", maxMessage-8) + " Tall/Tree 77": strings.Repeat("x", maxMessage-8) + " [sec…",
	} {
		if got := scrubMessage(text, secrets); got != want {
			t.Errorf("%.70q became %q, want %q", text, got, want)
		}
	}
	if got, want := scrubLine("a lantern\ntest_in[Tall/Tree 77] [cw:TC-1@1]", maxTitle, secrets), "a lantern test_in[[secret]] [cw:TC-1@1]"; got != want {
		t.Errorf("the title became %q, want %q", got, want)
	}
}

func TestWhatASummaryMayNotHold(t *testing.T) {
	for want, change := range map[string]func(*Summary){
		"formats must":      func(s *Summary) { s.Formats = nil },
		"started must":      func(s *Summary) { s.Started = time.Time{} },
		"lists at most":     func(s *Summary) { s.Tests = make([]Test, MaxListed+1) },
		"which is none":     func(s *Summary) { s.Tests = []Test{{Outcome: "ok"}} },
		"must be KEY@N":     func(s *Summary) { s.Tests = []Test{{Outcome: Passed, Markers: []string{"TC-1"}}} },
		"left_out must":     func(s *Summary) { s.LeftOut.Markers = map[string]Tally{"TC-1@1": {}} },
		"by their outcome":  func(s *Summary) { s.LeftOut.Tests = Tally{Failed: -1} },
		"a shard's index":   func(s *Summary) { s.Shards = []Shard{{Index: 1, Total: 1e9}} },
		"shard 2/2 is not":  func(s *Summary) { s.Run, s.Shards = "", []Shard{{Index: 1, Total: 2}} },
		"link must":         func(s *Summary) { s.Link = "javascript:alert(1)" },
		"with no password":  func(s *Summary) { s.Link = "https://ann:pw@ci.example/1" },
		"branch must":       func(s *Summary) { s.Branch = "a\x00" },
		"attempt must be f": func(s *Summary) { s.Attempt = -1 },
	} {
		s := summarise(&Report{Format: JUnit})
		change(&s)
		if _, err := s.Clean(redact.Redactor{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMissingShards(t *testing.T) {
	got := MissingShards([]Shard{{1, 2, "a"}, {2, 2, "a"}, {2, 3, "b"}, {2, 3, "b"}, {1, 2, ""}})
	if fmt.Sprint(got) != "[1/3 of b 3/3 of b 2/2]" {
		t.Errorf("got %v", got)
	}
}

func TestSourceInCI(t *testing.T) {
	for variables, want := range map[string]Source{
		"CI=1": {},
		"GITHUB_ACTIONS=true GITHUB_REPOSITORY=a/b GITHUB_WORKFLOW=e2e GITHUB_RUN_ID=7 GITHUB_RUN_ATTEMPT=2 GITHUB_SHA=abc GITHUB_REF_NAME=4/merge GITHUB_HEAD_REF=fix GITHUB_SERVER_URL=https://ci.example": {
			Suite: "a/b: e2e", Run: "7", Attempt: 2, Commit: "abc", Branch: "fix", Link: "https://ci.example/a/b/actions/runs/7",
		},
		"GITLAB_CI=true CI_PROJECT_PATH=a/b CI_PIPELINE_ID=7 CI_COMMIT_SHA=abc CI_COMMIT_REF_NAME=dev CI_DEFAULT_BRANCH=dev CI_PIPELINE_URL=https://ci.example/7": {
			Suite: "a/b", Run: "7", Commit: "abc", Branch: "dev", MainBranch: "dev", Link: "https://ci.example/7",
		},
		"GITHUB_ACTIONS=true GITHUB_HEAD_REF=main":                          {Suite: ": ", Branch: "main (pull request)"},
		"GITLAB_CI=true CI_COMMIT_REF_NAME=main CI_MERGE_REQUEST_IID=4":     {Branch: "main (pull request)"},
		"BUILDKITE=true BUILDKITE_BRANCH=main BUILDKITE_PULL_REQUEST=false": {Attempt: 1, Branch: "main"},
		"JENKINS_URL=x JOB_NAME=shop/PR-4 BRANCH_NAME=PR-4 BUILD_NUMBER=7":  {Suite: "shop", Run: "7", Branch: "PR-4"},
		"JENKINS_URL=x JOB_NAME=team/shop GIT_BRANCH=origin/main":           {Suite: "team/shop", Branch: "main"},
	} {
		env := map[string]string{}
		for entry := range strings.FieldsSeq(variables) {
			name, value, _ := strings.Cut(entry, "=")
			env[name] = value
		}
		if got, _ := (Source{}).In(func(name string) string { return env[name] }); got != want {
			t.Errorf("%s gives %+v", variables, got)
		}
	}
	fork := map[string]string{"GITHUB_ACTIONS": "true", "GITHUB_HEAD_REF": "develop"}
	if got, inCI := (Source{MainBranch: "develop"}).In(func(name string) string { return fork[name] }); got.OnMain() || !inCI {
		t.Errorf("a pull request from a branch with the name of the main one gives %+v", got)
	}
}
