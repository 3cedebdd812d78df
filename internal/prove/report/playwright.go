package report

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/clickwright/clickwright/internal/connector"
)

// maxTokens bounds the memory that a file of tiny values would take. A real one of [MaxSize] has fewer.
const maxTokens = 12_000_000

// The parts of Playwright's JSON report that are read. Output, attachments and stacks are not among them.
type (
	pwReport struct {
		Config *struct {
			RootDir string   `json:"rootDir"`
			Argv    []string `json:"argv"`
			Shard   *struct {
				Current int `json:"current"`
				Total   int `json:"total"`
			} `json:"shard"`
		} `json:"config"`
		Suites []pwSuite `json:"suites"`
		Errors []pwError `json:"errors"`
		Stats  *struct {
			StartTime  time.Time `json:"startTime"`
			Expected   int       `json:"expected"`
			Unexpected int       `json:"unexpected"`
			Flaky      int       `json:"flaky"`
			Skipped    int       `json:"skipped"`
		} `json:"stats"`
	}
	pwSuite struct {
		Title  string    `json:"title"`
		Suites []pwSuite `json:"suites"`
		Specs  []struct {
			Title string   `json:"title"`
			Tags  []string `json:"tags"`
			Tests []pwTest `json:"tests"`
		} `json:"specs"`
	}
	pwTest struct {
		Project     string `json:"projectName"`
		Expected    string `json:"expectedStatus"`
		Status      string `json:"status"`
		Annotations []struct {
			Type        string `json:"type"`
			Description any    `json:"description"`
		} `json:"annotations"`
		Results []struct {
			Status    string    `json:"status"`
			Duration  float64   `json:"duration"`
			StartTime time.Time `json:"startTime"`
			Error     pwError   `json:"error"`
		} `json:"results"`
	}
	pwError struct {
		Message string `json:"message"`
		Value   string `json:"value"`
	}
)

// A pwReader fills a report.
type pwReader struct {
	*Report
	root     string
	statuses map[string]int
}

func readPlaywright(text []byte) (*Report, error) {
	// JavaScript writes half of a surrogate pair where a text was cut through one.
	lenient := jsontext.AllowInvalidUTF8(true)
	if err := checkJSON(text, lenient); err != nil {
		return nil, err
	}
	var file pwReport
	if err := json.Unmarshal(text, &file, lenient); err != nil {
		var place jsontext.Pointer
		if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
			place = mismatch.JSONPointer
		}
		return nil, invalid("it is not Playwright's JSON report, which has another kind of value at %s", connector.Quote(string(place)))
	}
	if file.Config == nil || file.Suites == nil {
		return nil, invalid(`it is JSON, but not Playwright's report, which has "config" and "suites": other runners' are read as JUnit XML`)
	}
	r := pwReader{&Report{Format: PlaywrightJSON}, file.Config.RootDir, map[string]int{}}
	if shard := file.Config.Shard; shard != nil {
		if r.Shard = (Shard{shard.Current, shard.Total, chosenProjects(file.Config.Argv)}); !r.Shard.valid() {
			return nil, invalid("it calls itself shard %d of %d, and a run has from 1 to %d", shard.Current, shard.Total, maxShards)
		}
	}
	for _, e := range file.Errors[:min(len(file.Errors), maxTests)] {
		r.Errors = append(r.Errors, cmp.Or(r.message(e), "an error with no message"))
	}
	for _, suite := range file.Suites {
		if err := r.suite(suite, suite.Title, "", marks{}); err != nil {
			return nil, err
		}
	}
	if s := file.Stats; s != nil {
		r.began(s.StartTime)
		for _, count := range []struct {
			status string
			n      int
		}{{"unexpected", s.Unexpected}, {"flaky", s.Flaky}, {"skipped", s.Skipped}, {"expected", s.Expected}} {
			if count.n != r.statuses[count.status] {
				return nil, invalid("it is not whole: its stats count %d %s, and it lists %d", count.n, count.status, r.statuses[count.status])
			}
		}
	}
	return r.Report, nil
}

// checkJSON refuses a text that is not one value, or that would be costly to decode. It repeats none of it.
func checkJSON(text []byte, options jsontext.Options) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), options)
	line := func(offset int64) int { return bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) + 1 }
	for tokens := 0; tokens == 0 || decoder.StackDepth() > 0; tokens++ {
		_, err := decoder.ReadToken()
		switch syntax, _ := errors.AsType[*jsontext.SyntacticError](err); {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return invalid("it breaks off at line %d: the runner may have been stopped while it wrote", line(int64(len(text))))
		case errors.Is(err, jsontext.ErrDuplicateName):
			return invalid("line %d gives a name twice", line(syntax.ByteOffset))
		case syntax != nil:
			return invalid("line %d is not valid JSON", line(syntax.ByteOffset))
		case err != nil:
			return invalid("it is not valid JSON")
		case decoder.StackDepth() > maxDepth:
			return invalid("line %d is nested more than %d deep", line(decoder.InputOffset()), maxDepth)
		case tokens == maxTokens:
			return invalid("it has more than %d values: push each shard's report", maxTokens)
		}
	}
	if end := decoder.InputOffset(); len(bytes.TrimSpace(text[end:])) > 0 {
		return invalid("it goes on after the report that ends at line %d: give each report as a file of its own", line(end))
	}
	return nil
}

// chosenProjects returns what the command line named with --project, which takes any number.
func chosenProjects(argv []string) string {
	var names []string
	listing := false
	for _, arg := range argv {
		if name, ok := strings.CutPrefix(arg, "--project="); ok {
			names, listing = append(names, name), false
		} else if strings.HasPrefix(arg, "-") {
			listing = arg == "--project"
		} else if listing {
			names = append(names, arg)
		}
	}
	slices.Sort(names)
	return excerpt(strings.Join(names, ", "))
}

func (r pwReader) message(e pwError) string {
	text := excerpt(cmp.Or(e.Message, e.Value))
	if len(r.root) > 1 {
		return strings.ReplaceAll(text, r.root+"/", "")
	}
	return text
}

func (r pwReader) suite(s pwSuite, file, group string, inherited marks) error {
	for _, spec := range s.Specs {
		m, title := inherited.title(spec.Title), within(group, spec.Title)
		for _, tag := range spec.Tags {
			// Playwright takes what follows the @ of a marker in a title for a tag.
			if !strings.Contains(title, "@"+tag) {
				m = m.label(tag)
			}
		}
		for _, test := range spec.Tests {
			if err := r.test(test, Test{File: file, Title: title, Project: test.Project}, m); err != nil {
				return err
			}
		}
	}
	for _, inner := range s.Suites {
		if err := r.suite(inner, file, within(group, inner.Title), inherited.title(inner.Title)); err != nil {
			return err
		}
	}
	return nil
}

func (r pwReader) test(test pwTest, t Test, m marks) error {
	var tried []string
	for _, result := range test.Results {
		tried, t.Millis = append(tried, result.Status), t.Millis+millis(result.Duration)
		t.Message = cmp.Or(t.Message, r.message(result.Error))
		r.began(result.StartTime)
	}
	if t.Outcome = outcomeOf(test, tried); t.Outcome == "" {
		return invalid("its test number %d has the status %s, which is none of Playwright's", len(r.Tests)+1, connector.Quote(test.Status))
	}
	if !slices.Contains([]string{"passed", "failed", "timedOut", "skipped", "interrupted"}, test.Expected) {
		return invalid("its test number %d is expected to be %s, which is no status of Playwright's", len(r.Tests)+1, connector.Quote(test.Expected))
	}
	for _, a := range test.Annotations {
		description, _ := a.Description.(string)
		if m = m.property(a.Type, description); t.Outcome == Skipped && (a.Type == "skip" || a.Type == "fixme") {
			t.Message = cmp.Or(t.Message, description)
		}
	}
	if t.Outcome == Failed && test.Expected == "failed" {
		t.Message = cmp.Or(t.Message, "it was expected to fail, and passed")
	}
	r.statuses[test.Status]++
	return r.add(m.on(t))
}

// outcomeOf goes by each try as well as by the status. To Playwright, a test that fails as it was meant to
// is expected, one that fails and is then skipped is flaky, and one that never ran is skipped.
func outcomeOf(test pwTest, tried []string) Outcome {
	passed := slices.Contains(tried, "passed")
	failed := slices.ContainsFunc(tried, func(status string) bool {
		return status != "passed" && status != "skipped" && status != "interrupted"
	})
	switch {
	case !slices.Contains([]string{"expected", "unexpected", "flaky", "skipped"}, test.Status):
		return ""
	case test.Status == "unexpected":
		return Failed
	case test.Expected == "failed" && failed:
		return ExpectedFailure
	case failed && !passed:
		return Failed
	case passed && (failed || test.Status == "flaky"):
		return Flaky
	case passed && test.Status == "expected" && test.Expected == "passed":
		return Passed
	case slices.Contains(tried, "interrupted"):
		return Interrupted
	case test.Expected == "skipped":
		return Skipped
	}
	return NotRun
}
