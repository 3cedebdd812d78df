// Package runner runs one Playwright test file with the real runner, behind the guard.
//
// The browser is Clickwright's own, and Playwright is its guest. So each request
// of a page, and each that the test sends itself, passes one gate, which fences
// it, counts the writes and sends each once. The test's code runs only in
// confined processes, and the report comes from one that never loads it.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/redact"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/record"
)

const (
	// MaxTests is how many one file may have.
	MaxTests = 100
	// MaxWrites is how many a run may be allowed.
	MaxWrites = 1000
	// AtOnce is how many runs one process has at a time. Another waits for maxWait.
	AtOnce  = 2
	maxWait = time.Minute

	// These are in bytes.
	maxReport   = 16 << 20
	maxOutput   = 16 << 10
	maxError    = 4 << 10
	maxSnapshot = 32 << 10
	maxTitle    = 1 << 10

	// maxShown is how many failures have a snapshot and a picture.
	maxShown = 5
	heapMB   = 512
)

var room = make(chan struct{}, AtOnce)

// Limits are those of time. One that is zero has its usual value.
type Limits struct{ Run, Test, Action, Expect time.Duration }

func (l Limits) orUsual() Limits {
	return Limits{cmp.Or(l.Run, 10*time.Minute), cmp.Or(l.Test, 2*time.Minute), cmp.Or(l.Action, 15*time.Second), cmp.Or(l.Expect, 10*time.Second)}
}

// A Setting is all that one run is given.
type Setting struct {
	Tools Tools
	// Code has passed the rules.
	Code, URL string
	Limits    Limits

	Fence  guard.Fence
	Dial   browser.Dial
	Sender guard.Sender
	// Secrets go in the test's environment, and SecretHosts are the only ones that they are sent to. Login may be nil.
	Secrets     map[string]string
	SecretHosts guard.Fence
	Login       browser.Login
	Redactor    redact.Redactor

	// Writes is how many may leave. Approve is asked about each within that number, and Mark then stores durably that it is about to leave.
	Writes  int
	Approve func(context.Context, *Write) error
	Mark    func(ctx context.Context, step string, shown *run.Request) error
	// Tell hears of named steps and of outcomes.
	Tell func(message string)
}

// A Write is a request that may change the site.
type Write struct {
	Request *run.Request
	Content guard.Content
	// Controls are the names of what was pressed since the last write or page, the last of which sent it.
	Controls []string
	At       time.Time
	Fate     record.Fate
}

// A Result is what a run showed, with no secret in its Trial or its Pictures.
type Result struct {
	Trial  run.Trial
	Writes []*Write
	// Pictures are those of failures, by the index of the test.
	Pictures map[int][]byte
}

// SecretVariable is where a test finds the account's secret of that name.
func SecretVariable(name string) string {
	return "CLICKWRIGHT_SECRET_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

var secretVariable = regexp.MustCompile(`\bCLICKWRIGHT_SECRET_\w+`)

// Reads returns the variables of secrets that the code names.
func Reads(code string) []string {
	return slices.Compact(slices.Sorted(slices.Values(secretVariable.FindAllString(code, -1))))
}

// Run runs the tests once. A test that fails is no error: the error is why the run was stopped, and the result beside it has all that came before.
// It returns only when each write that has left has its reply.
func Run(ctx context.Context, setting Setting) (result Result, err error) {
	result.Trial = run.Trial{SHA256: connector.Digest([]byte(setting.Code)), URL: setting.URL, Playwright: Version}
	compiled, err := compile(setting.Code)
	if err != nil {
		return result, err
	}
	select {
	case room <- struct{}{}:
		defer func() { <-room }()
	case <-time.After(maxWait):
		return result, &run.Failure{Status: run.Busy, Message: fmt.Sprintf("this server runs at most %d tests at a time", AtOnce), RetryAfter: 30 * time.Second}
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
	setting.Limits = setting.Limits.orUsual()
	ctx, cancel := context.WithTimeoutCause(ctx, setting.Limits.Run, &run.Failure{
		Status: run.Refused, Message: fmt.Sprintf("the tests took longer than %s: split the file", setting.Limits.Run), Complete: true,
	})
	defer cancel()
	err = play(ctx, &setting, compiled, &result)
	return result, err
}

func play(ctx context.Context, setting *Setting, compiled []byte, result *Result) error {
	s, err := newScratch()
	if err != nil {
		return err
	}
	defer s.remove()
	// A browser of its own holds no other run's cookies.
	b, err := browser.Launch(ctx, setting.Dial)
	if err != nil {
		return cmp.Or(context.Cause(ctx), lacking("%v", err))
	}
	defer b.Close()
	// The pages outlast a halt, for their picture.
	open, shut := context.WithCancel(context.WithoutCancel(ctx))
	defer shut()
	g := newGate(ctx, setting)
	defer g.stop(nil)
	d, err := openDoor(open, s, b, g)
	if err != nil {
		return err
	}
	defer func() { _ = d.server.Close() }()
	if err := s.furnish(setting, compiled, d); err != nil {
		return err
	}
	p, err := start(setting, s)
	if err != nil {
		return err
	}
	defer context.AfterFunc(g.ctx, func() {
		g.picture(halted, nil)
		p.stop()
	})()

	var r report
	if err := r.read(p.report, setting.Tell); err != nil {
		g.stop(err)
	}
	_, _ = io.Copy(io.Discard, p.report) // a runner that could not write would never stop its workers
	ended := p.wait()
	err = g.finish()
	switch {
	case err != nil:
	case !b.Alive():
		err = run.Fail(run.Unavailable, "the browser closed during the test")
	case r.status == "":
		err = run.Fail(run.Unavailable, "Playwright's runner ended early (%v): %s", ended, cut(setting.Redactor.Secrets(p.said.String()), maxError))
	}
	result.Trial.Browser, result.Trial.Isolated = b.Version, p.isolated
	_, _ = io.WriteString(&r.output, p.said.String())
	result.fill(&r, g, err == nil)
	_, outage := g.contact()
	return cmp.Or(err, outage)
}

// fill gives the verdict. whole says that nothing stopped the run.
func (result *Result) fill(r *report, g *gate, whole bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	show := func(text string, size int) string { return cut(g.redactor.Secrets(text), size) }
	trial := &result.Trial
	result.Writes, result.Pictures, trial.Writes = g.writes, map[int][]byte{}, g.left()
	for id, test := range r.byID {
		if test.Outcome == run.TestStopped && test.Step != "" {
			g.failures[id] = g.failures[halted]
		}
	}
	for i, test := range r.tests {
		for id, seen := range g.failures {
			if r.byID[id] == test && test.Outcome != run.TestPassed {
				if test.Page, test.Snapshot = show(seen.page, maxTitle), show(seen.snapshot, maxSnapshot); seen.picture != nil {
					result.Pictures[i] = seen.picture
				}
			}
		}
		test.Title, test.Step, test.Error = show(test.Title, maxTitle), show(test.Step, maxTitle), show(test.Error, maxError)
		trial.Tests = append(trial.Tests, *test)
	}
	switch reached, _ := g.contact(); {
	case !whole || len(r.errors) > 0 || trial.Failure() != nil:
	case len(r.tests) == 0:
		r.errors = append(r.errors, run.Problem{Message: "The file has no test."})
	case r.status != "passed":
		r.errors = append(r.errors, run.Problem{Message: "The runner ended as " + r.status + "."})
	case !reached:
		r.errors = append(r.errors, run.Problem{Message: "No test had a reply from the host of " + g.URL + ", so nothing was shown of that application."})
	default:
		trial.Passed = true
	}
	for _, problem := range r.errors {
		trial.Errors = append(trial.Errors, run.Problem{Line: problem.Line, Message: show(problem.Message, maxError)})
	}
	for _, note := range g.notes {
		trial.Notes = append(trial.Notes, show(note, maxTitle))
	}
	trial.Output = show(r.output.String(), maxOutput)
}
