// Package report reads what a test runner wrote, and makes of it a summary that is fit to leave CI.
//
// [Read] takes Playwright's JSON report or JUnit XML, and [Summarise] joins, cuts and scrubs
// reports. A test has passed only where its report says that it ran and passed at the first
// try. The package is pure, and each of its errors is an invalid [*run.Failure].
package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

// The limits of a report.
const (
	// MaxSize is in bytes.
	MaxSize   = 128 << 20
	maxTests  = 200_000
	maxDepth  = 100
	maxShards = 500
)

// An Outcome is what became of a test.
type Outcome string

// The outcomes. Only [Passed] is proof.
const (
	Failed          Outcome = "failed"
	Flaky           Outcome = "flaky"
	Interrupted     Outcome = "interrupted"
	NotRun          Outcome = "not_run"
	ExpectedFailure Outcome = "expected_failure"
	Skipped         Outcome = "skipped"
	Passed          Outcome = "passed"
)

// Outcomes lists them, the worst first.
var Outcomes = []Outcome{Failed, Flaky, Interrupted, NotRun, ExpectedFailure, Skipped, Passed}

// Compare is negative where o is the worse of the two.
func (o Outcome) Compare(other Outcome) int {
	return slices.Index(Outcomes, o) - slices.Index(Outcomes, other)
}

// Words spells the outcome for a sentence.
func (o Outcome) Words() string {
	if o == ExpectedFailure {
		return "expected to fail"
	}
	return strings.ReplaceAll(string(o), "_", " ")
}

// A Tally counts tests by their outcome.
type Tally map[Outcome]int

// Total counts them all.
func (t Tally) Total() (total int) {
	for _, n := range t {
		total += n
	}
	return total
}

// String gives, for one, "1 failed, 12 passed".
func (t Tally) String() string {
	var parts []string
	for _, o := range Outcomes {
		if t[o] > 0 {
			parts = append(parts, fmt.Sprint(t[o], " ", o.Words()))
		}
	}
	return strings.Join(parts, ", ")
}

// A Test is one test's result in one project.
type Test struct {
	File      string   `json:"file,omitempty" doc:"Its file or class."`
	Title     string   `json:"title"`
	Project   string   `json:"project,omitempty" doc:"Playwright's project."`
	Outcome   Outcome  `json:"outcome" enum:"failed,flaky,interrupted,not_run,expected_failure,skipped,passed"`
	Millis    int64    `json:"duration_ms,omitempty"`
	Message   string   `json:"message,omitempty" doc:"Its first error, or why it was skipped."`
	Markers   []string `json:"markers,omitempty" doc:"The versions that it names, each as KEY@N."`
	Malformed []string `json:"malformed,omitempty" doc:"What was meant as a marker and is none."`
}

// A Shard is one of the parts into which a run was split.
type Shard struct {
	Index int `json:"index"`
	Total int `json:"total"`
	// A matrix splits each of its projects by itself.
	Of string `json:"of,omitempty" doc:"The projects that were split, where they were not all."`
}

// ParseShard reads a shard as Playwright's --shard takes it.
func ParseShard(text string) (s Shard, err error) {
	index, total, _ := strings.Cut(text, "/")
	s.Index, _ = strconv.Atoi(index)
	s.Total, _ = strconv.Atoi(total)
	if !s.valid() {
		return s, invalid("%s is no shard: write one such as 2/4, of at most %d", connector.Quote(text), maxShards)
	}
	return s, nil
}

func (s Shard) valid() bool { return 1 <= s.Index && s.Index <= s.Total && s.Total <= maxShards }

// Compare orders shards by their split, and then by number.
func (s Shard) Compare(other Shard) int {
	return cmp.Or(strings.Compare(s.Of, other.Of), s.Total-other.Total, s.Index-other.Index)
}

func (s Shard) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%d/%d of %s", s.Index, s.Total, s.Of), " of ")
}

// A Format is a kind of report.
type Format string

// The formats.
const (
	PlaywrightJSON  Format = "playwright-json"
	PlaywrightJUnit Format = "playwright-junit"
	JUnit           Format = "junit"
)

// A Report is one file. Its texts are not yet scrubbed.
type Report struct {
	Format Format
	// Started is zero where the file does not say.
	Started time.Time
	// Shard is zero for a whole run.
	Shard Shard
	// Errors belong to no test, and may have kept some from running.
	Errors []string
	Tests  []Test
}

// ErrTooLarge reports a file of more than [MaxSize].
var ErrTooLarge = invalid("it is larger than %d MiB: push each shard's report, or attach files by their path and not their body", MaxSize>>20)

// Read reads a report, whose format it tells by the content.
func Read(data []byte) (*Report, error) {
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, invalid("its text cannot be read: save it as UTF-8")
	}
	switch start := bytes.TrimSpace(text); {
	case len(start) == 0:
		return nil, invalid("it is empty: the runner may have been stopped before it wrote its report")
	case start[0] == '{':
		return readPlaywright(text)
	case start[0] == '<':
		return readJUnit(text, data[0] != text[0])
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return nil, invalid("it is a zip file: turn blob reports into JSON with `playwright merge-reports --reporter=json`")
	}
	return nil, invalid("it begins as neither Playwright's JSON report nor JUnit XML. If it was taken from standard output, " +
		"have the runner write the file itself, as PLAYWRIGHT_JSON_OUTPUT_FILE does")
}

func (r *Report) add(t Test) error {
	switch {
	case len(r.Tests) == maxTests:
		return invalid("it has more than %d tests: push each shard's report", maxTests)
	case len(t.Markers)+len(t.Malformed) > maxMarkers:
		return invalid("its test number %d has more than %d markers", len(r.Tests)+1, maxMarkers)
	}
	// The copies let go of the long texts that they were cut from.
	t.File, t.Title, t.Project, t.Message = excerpt(t.File), excerpt(t.Title), excerpt(t.Project), excerpt(t.Message)
	r.Tests = append(r.Tests, t)
	return nil
}

func (r *Report) began(at time.Time) {
	if r.Started.IsZero() || (!at.IsZero() && at.Before(r.Started)) {
		r.Started = at.UTC()
	}
}

// within gives the title of what stands in a group.
func within(group, title string) string {
	if group == "" {
		return excerpt(title)
	}
	return excerpt(group + " › " + title)
}

// millis gives 0 for what is no duration.
func millis(ms float64) int64 {
	if ms > 0 && ms < 1e12 {
		return int64(ms + 0.5)
	}
	return 0
}

func invalid(format string, args ...any) error { return run.Fail(run.Invalid, format, args...) }
