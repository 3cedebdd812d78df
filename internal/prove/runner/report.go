package runner

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/clickwright/clickwright/internal/run"
)

// A report is what the runner's own process has said.
type report struct {
	tests  []*run.TestResult
	byID   map[string]*run.TestResult
	errors []run.Problem
	output clipped
	// status is the runner's last word, and is empty if it never came to one.
	status string
}

// An event is one line of it, as harness/main.cjs writes them.
type event struct {
	Kind, ID, Title, Step, Text string
	Status, Expected            string
	Line, Retry, Assertions     int
	Duration                    int64
	Named                       bool
	Errors                      []run.Problem
}

// read takes events to the end of the stream. tell hears of each named step, and each test's outcome.
func (r *report) read(stream io.Reader, tell func(string)) error {
	r.byID = map[string]*run.TestResult{}
	limited := &io.LimitedReader{R: stream, N: maxReport}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxReport)
	for lines.Scan() && limited.N > 0 {
		var e event
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			return nil // the runner was stopped in the middle of it, and so has no last word
		}
		test := r.byID[e.ID]
		switch {
		case e.Kind == "planned" && len(r.tests) == MaxTests:
			return run.Fail(run.Invalid, "the file has more than %d tests: split it", MaxTests)
		case e.Kind == "planned":
			test = &run.TestResult{Title: e.Title, Line: e.Line, Outcome: run.TestStopped}
			r.tests, r.byID[e.ID] = append(r.tests, test), test
		case e.Kind == "step" && test != nil && test.Outcome == run.TestStopped:
			if test.Step, test.Line = e.Step, e.Line; e.Named {
				tell(e.Step)
			}
		case e.Kind == "ended" && test != nil:
			conclude(test, e)
			tell(test.Outcome + ": " + test.Title)
			if e.Retry > 0 {
				return run.Fail(run.Invalid, "the file asks for retries, and a test is run once")
			}
		case e.Kind == "output":
			_, _ = io.WriteString(&r.output, e.Text)
		case e.Kind == "error" && len(r.errors) < MaxTests:
			r.errors = append(r.errors, e.Errors...)
		case e.Kind == "done":
			r.status = e.Status
		}
	}
	if limited.N <= 0 {
		return run.Fail(run.Invalid, "the tests printed and reported more than %d MiB", maxReport>>20)
	}
	return nil
}

func conclude(test *run.TestResult, e event) {
	if test.Outcome != run.TestStopped {
		return // only its first try counts
	}
	test.DurationMS, test.Assertions, test.Outcome, test.Step = e.Duration, e.Assertions, run.TestFailed, ""
	switch {
	case e.Status == "skipped":
		test.Outcome = run.TestSkipped
	case e.Status == "passed" && e.Expected != "passed":
		test.Error = "It is marked as expected to fail, which proves nothing."
	case e.Status == "passed" && e.Assertions == 0:
		test.Error = "It ended without an assertion having run."
	case e.Status == "passed":
		test.Outcome, test.Line = run.TestPassed, 0
	default:
		var (
			messages []string
			line     int
		)
		for _, problem := range e.Errors {
			messages, line = append(messages, problem.Message), cmp.Or(line, problem.Line)
		}
		// A step whose error was caught is not the one that failed.
		if line == 0 || e.Line == 0 || e.Line == line || e.Status == "timedOut" {
			test.Step = e.Step
		}
		test.Line, test.Error = cmp.Or(line, e.Line, test.Line), cmp.Or(strings.Join(messages, "\n\n"), "It ended as "+e.Status+".")
	}
}

// A clipped keeps the beginning of what is written to it. It keeps more than is shown, so that secrets are taken out before a cut can split one.
type clipped struct {
	mu   sync.Mutex
	text []byte
}

func (c *clipped) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.text = append(c.text, data[:min(len(data), 64*maxOutput-len(c.text))]...)
	return len(data), nil
}

func (c *clipped) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.text)
}

func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return fmt.Sprintf("%s… (%d bytes are left out)", strings.ToValidUTF8(text[:size], ""), len(text)-size)
}
