package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
)

// A junitReader fills a report.
type junitReader struct {
	*Report
	// The suites of these two are no groups of tests.
	pytest, jest bool
}

func readJUnit(text []byte, decoded bool) (*Report, error) {
	root, err := readXML(text, decoded)
	if err != nil {
		return nil, err
	}
	r := &junitReader{&Report{Format: JUnit}, root.attrs["name"] == "pytest tests", root.attrs["name"] == "jest tests"}
	if _, err := r.suite(root, group{}); err != nil {
		return nil, err
	}
	return r.Report, nil
}

// A group is what the suites around a test give to it.
type group struct {
	title, project string
	marks          marks
	uncounted      bool
}

// A count is of the tests beneath a suite.
type count struct{ tests, failures int }

func (r *junitReader) suite(s *element, g group) (found count, err error) {
	name, first := s.attrs["name"], len(r.Tests)
	r.began(parseTime(s.attrs["timestamp"]))
	cases := slices.DeleteFunc(slices.Clone(s.children), func(e *element) bool { return e.name != "testcase" })
	if s.name == "testsuites" {
		if _, has := s.attrs["id"]; has && s.attrs["timestamp"] == "" && slices.ContainsFunc(s.children, isPlaywrights) {
			r.Format = PlaywrightJUnit
		}
	} else if r.Format == PlaywrightJUnit {
		g.project = s.attrs["hostname"]
	} else if r.pytest = r.pytest || name == "pytest"; !r.pytest && !r.jest {
		g.marks = g.marks.and(suiteMarks(name, cases))
		if !slices.ContainsFunc(cases, func(c *element) bool { return strings.Contains(c.attrs["classname"], name) }) {
			g.title = within(g.title, name)
		}
	}
	g.uncounted = hasUncounted(s, cases)
	// A suite's other properties tell of the machine, and of the command that chose its tests.
	for _, p := range s.properties() {
		if isPrefix(p.attrs["name"]) {
			g.marks = g.marks.property(p.attrs["name"], p.value())
		}
	}
	for _, e := range s.children {
		var inner count
		switch e.name {
		case "testsuite", "testsuites":
			inner, err = r.suite(e, g)
		case "testcase":
			inner, err = r.testcase(e, g)
		case "error", "failure":
			r.Errors, inner.failures = append(r.Errors, excerpt(name+": "+e.message())), 1
		default:
			if e.holdsTests() {
				err = invalid("it has tests within %s, which is no part of JUnit XML", connector.Quote(e.name))
			}
		}
		if err != nil {
			return found, err
		}
		found.tests, found.failures = found.tests+inner.tests, found.failures+inner.failures
	}
	if r.pytest && len(cases) > 0 {
		r.Tests = append(r.Tests[:first], foldTries(r.Tests[first:])...)
	}
	// What a suite counts and does not list must not pass unseen. Found then counts it, so that it is told once.
	if declared := number(s.attrs["failures"]) + number(s.attrs["errors"]); declared > found.failures {
		r.Errors = append(r.Errors, excerpt(fmt.Sprintf("the report counts %d failures and errors, and lists %d, in the suite %s", declared, found.failures, name)))
		found.failures = declared
	}
	if declared := number(s.attrs["tests"]); declared > found.tests && !r.pytest {
		r.Errors = append(r.Errors, excerpt(fmt.Sprintf("the report counts %d tests, and lists %d, in the suite %s", declared, found.tests, name)))
		found.tests = declared
	}
	return found, nil
}

// isPlaywrights reports whether a suite is named for its tests' file, and has their project for its host.
func isPlaywrights(s *element) bool {
	_, has := s.attrs["hostname"]
	return has && len(s.children) > 0 && s.children[0].attrs["classname"] == s.attrs["name"] && strings.HasSuffix(s.attrs["timestamp"], "Z")
}

// hasUncounted reports whether a suite lists tests that it did not run, and that look like passes.
// Surefire also counts fewer than it lists, after a rerun.
func hasUncounted(s *element, cases []*element) bool {
	return s.attrs["tests"] != "" && number(s.attrs["tests"]) < len(cases) &&
		!slices.ContainsFunc(cases, func(c *element) bool { return c.child(retries...).name != "" })
}

// retries are the elements for the further tries of a test.
var retries = []string{"rerunfailure", "rerunerror", "flakyfailure", "flakyerror"}

// suiteMarks returns the markers in a suite's name that are meant for all of its tests. Where a test repeats one,
// the runner spells each test's groups out, and the suite may only be named for the first.
func suiteMarks(name string, cases []*element) (m marks) {
	m = m.title(name)
	for _, c := range cases {
		if len(m.refs) > 0 {
			own := marks{}.title(c.attrs["classname"]).name(c.attrs["name"])
			m.refs = slices.DeleteFunc(m.refs, func(ref string) bool { return slices.Contains(own.refs, ref) })
		}
	}
	return m
}

func (r *junitReader) testcase(c *element, g group) (count, error) {
	seconds, _ := strconv.ParseFloat(c.attrs["time"], 64)
	t := Test{File: c.attrs["classname"], Title: within(g.title, c.attrs["name"]), Project: g.project, Millis: millis(1000 * seconds)}
	t.Outcome, t.Message = r.outcome(c)
	if g.uncounted && t.Outcome == Passed && c.attrs["time"] == "0" {
		t.Outcome, t.Message = NotRun, "it took no time in a suite that lists more tests than it ran, as Jest's test.todo does"
	}
	found := count{tests: 1}
	for _, e := range c.children {
		if e.name == "failure" || e.name == "error" || slices.Contains(retries, e.name) {
			found.failures++
		}
	}
	if t.Outcome == Failed {
		found.failures = max(found.failures, 1)
	}
	switch message := c.child("error").attrs["message"]; {
	case c.holdsTests():
		return found, invalid("its test number %d has tests within it, which is no part of JUnit XML", len(r.Tests)+1)
	case strings.TrimSpace(c.attrs["name"]) == "" && t.Outcome == Passed:
		r.Errors = append(r.Errors, "a test has no name and no result, as pytest leaves the one at which it was interrupted")
		return found, nil
	case r.pytest && (message == "collection failure" || message == "internal error"):
		// The rest of the traceback is source.
		_, cause, _ := strings.Cut("\n"+c.child("error").text, "\nE   ")
		r.Errors = append(r.Errors, excerpt(strings.TrimSuffix(message+" in "+c.attrs["name"]+": "+cause, ": ")))
		return found, nil
	}
	m := g.marks.title(c.attrs["classname"]).name(c.attrs["name"])
	for _, p := range c.properties() {
		m = m.property(p.attrs["name"], p.value())
	}
	return found, r.add(m.on(t))
}

func (r *junitReader) outcome(c *element) (Outcome, string) {
	annotated := func(name string) bool {
		return slices.ContainsFunc(c.properties(), func(p *element) bool { return p.attrs["name"] == name })
	}
	// GoogleTest and CTest tell by an attribute.
	said := func(words ...string) bool {
		return slices.Contains(words, strings.ToLower(c.attrs["status"])) || slices.Contains(words, strings.ToLower(c.attrs["result"]))
	}
	understood := func(word string) bool {
		return slices.Contains([]string{"", "run", "completed", "pass", "passed", "success", "ok"}, strings.ToLower(word))
	}
	failure, flake, skip := c.child("failure", "error", "rerunfailure", "rerunerror"), c.child("flakyfailure", "flakyerror"), c.child("skipped")
	switch {
	case failure.name != "" || c.attrs["failure"] != "" || said("fail", "failed", "failure", "error"):
		return Failed, cmp.Or(failure.message(), c.attrs["failure"])
	case skip.attrs["type"] == "pytest.xfail":
		return ExpectedFailure, skip.message()
	case skip.name != "" && r.Format == PlaywrightJUnit && !annotated("skip") && !annotated("fixme"):
		return NotRun, ""
	case skip.name != "" || said("skipped", "disabled", "suppressed", "ignored"):
		return Skipped, skip.message()
	case !understood(c.attrs["status"]) || !understood(c.attrs["result"]):
		return NotRun, "its status is " + connector.Quote(strings.TrimSpace(c.attrs["status"]+" "+c.attrs["result"]))
	case c.child("pending", "ignored", "disabled", "todo").name != "":
		return NotRun, ""
	case r.Format == PlaywrightJUnit && annotated("fail"):
		return ExpectedFailure, ""
	case flake.name != "" || (r.Format == PlaywrightJUnit && c.child("system-out").retried):
		return Flaky, flake.message()
	}
	return Passed, ""
}

// foldTries gives one result for each of pytest's tests. It lists a test again for an error in its teardown,
// and pytest-rerunfailures 16.7 for each try, where one that failed looks just like a pass.
func foldTries(tests []Test) (folded []Test) {
	places := map[[2]string]int{}
	for _, t := range tests {
		name := [2]string{t.File, t.Title}
		at, again := places[name]
		if !again || len(t.Title) > maxExcerpt-8 { // a title that was cut may be another's too
			places[name], folded = len(folded), append(folded, t)
			continue
		}
		earlier := folded[at]
		if earlier.Outcome == Passed && t.Outcome == Passed {
			t.Outcome = Flaky
		} else if earlier.Outcome.Compare(t.Outcome) <= 0 {
			t.Outcome, t.Message = earlier.Outcome, earlier.Message
		}
		t.Millis += earlier.Millis
		folded[at] = marks{earlier.Markers, earlier.Malformed}.and(marks{t.Markers, t.Malformed}).on(t)
	}
	return folded
}

func (e *element) holdsTests() bool {
	return slices.ContainsFunc(e.children, func(c *element) bool { return c.name == "testcase" || c.holdsTests() })
}

func (e *element) properties() []*element { return e.child("properties").children }

func (e *element) value() string { return cmp.Or(e.attrs["value"], e.text) }

// message prefers the attribute, as the text is often a traceback with the source and its variables.
func (e *element) message() string {
	return cmp.Or(e.attrs["message"], e.text, e.child("stacktrace").text)
}

func number(text string) int {
	n, _ := strconv.ParseUint(strings.TrimSpace(text), 10, 30)
	return int(n)
}

// parseTime takes a time with no zone for UTC, and gives zero for any other text.
func parseTime(text string) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if at, err := time.Parse(layout, text); err == nil && at.Year() > 1970 {
			return at
		}
	}
	return time.Time{}
}
