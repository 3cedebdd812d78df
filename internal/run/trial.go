package run

import "fmt"

// Test is the kind of a run that writes or runs a Playwright test.
const Test Kind = "test"

// TestFile is the artifact that holds the code of a [Trial].
const TestFile = "test.spec.ts"

// A Trial is what the Playwright runner made of one test file.
type Trial struct {
	SHA256 string `json:"sha256" doc:"The digest of the exact code that ran, in hexadecimal."`
	URL    string `json:"url" doc:"The application under test."`
	Passed bool   `json:"passed" doc:"At least one test ran, and each passed at its first try."`
	Writes int    `json:"writes" doc:"How many writes left for the site."`

	Tests  []TestResult `json:"tests,omitempty" doc:"Each test of the file, in order."`
	Errors []Problem    `json:"errors,omitempty" doc:"What went wrong outside any test, as in loading the file."`
	Output string       `json:"output,omitempty" doc:"The beginning of what the tests printed."`
	Notes  []string     `json:"notes,omitempty" doc:"What the pages tried, and were not let do."`

	Playwright string `json:"playwright,omitempty" doc:"The runner's version."`
	Browser    string `json:"browser,omitempty"`
	Isolated   bool   `json:"isolated,omitempty" doc:"The kernel gave the test's processes no network of their own."`
}

// The outcomes of one test. Only the first proves anything.
const (
	TestPassed  = "passed"
	TestFailed  = "failed"
	TestSkipped = "skipped"
	// TestStopped is for one that the run's end cut short, or never came to.
	TestStopped = "stopped"
)

// A TestResult is how one test of a file went.
type TestResult struct {
	Title      string `json:"title" doc:"With the titles of its groups before it."`
	Outcome    string `json:"outcome" enum:"passed,failed,skipped,stopped"`
	Assertions int    `json:"assertions" doc:"How many held."`
	DurationMS int64  `json:"duration_ms"`

	Step       string `json:"step,omitempty" doc:"The step that failed, after the named steps that it is in."`
	Line       int    `json:"line,omitempty" doc:"That of the failure, or else the test's first."`
	Error      string `json:"error,omitempty"`
	Page       string `json:"page,omitempty" doc:"The address of the page at the failure."`
	Snapshot   string `json:"snapshot,omitempty" doc:"The page's accessibility tree at the failure."`
	Screenshot string `json:"screenshot,omitempty" doc:"The name of the run's artifact with the page's picture at the failure."`
}

// EarlierWrites returns how many writes the tries before a written test's last one made.
func (a Answer) EarlierWrites() int {
	if a.Authoring == nil || a.Test == nil {
		return 0
	}
	return a.Authoring.Writes - a.Test.Writes
}

// Where introduces the error of a test that failed.
func (r *TestResult) Where() string {
	if r.Step == "" {
		return fmt.Sprintf("At line %d:", r.Line)
	}
	return fmt.Sprintf("At line %d, in the step %q:", r.Line, r.Step)
}

// Failure returns the first test that did not pass, or nil.
func (t *Trial) Failure() *TestResult {
	for i := range t.Tests {
		if t.Tests[i].Outcome != TestPassed {
			return &t.Tests[i]
		}
	}
	return nil
}
