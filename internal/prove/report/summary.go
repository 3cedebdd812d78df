package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/redact"
)

// The limits of a summary.
const (
	// MaxListed is how many tests it lists.
	MaxListed = 2000
	maxErrors = 20
	maxSent   = 16 << 20
	// maxNamed is how many versions its tests may name.
	maxNamed = 10_000
	// maxCounted is how many tests it may count.
	maxCounted = 5 * maxTests
)

// A Summary is all that leaves CI of one or more reports.
type Summary struct {
	Heading
	Tests   []Test  `json:"tests" doc:"The worst first."`
	LeftOut LeftOut `json:"left_out,omitzero"`
}

// A Heading is what a summary says of its run.
type Heading struct {
	Source
	Formats []Format  `json:"formats" enum:"playwright-json,playwright-junit,junit"`
	Started time.Time `json:"started" doc:"When the tests began. It orders the runs."`
	Undated bool      `json:"undated,omitempty" doc:"The report has no time, so started is when its file was written."`
	Shards  []Shard   `json:"shards,omitempty"`
	Errors  []string  `json:"errors,omitempty" doc:"Those that belong to no test."`
}

// LeftOut is what a summary had no room to list.
type LeftOut struct {
	Tests  Tally `json:"tests,omitempty"`
	Errors int   `json:"errors,omitempty"`
	// So no cut can hide a failure behind a pass.
	Markers map[string]Tally `json:"markers,omitempty" doc:"The outcomes of those tests, by each version that they name."`
}

// Tally counts the tests, listed or not.
func (s *Summary) Tally() Tally {
	all := Tally{}
	maps.Copy(all, s.LeftOut.Tests)
	for _, t := range s.Tests {
		all[t.Outcome]++
	}
	return all
}

// Summarise joins the reports of one run. Written is when they were, for those that do not say.
// It gives the same for any order of them, and counts once what several repeat.
func Summarise(reports []*Report, source Source, written time.Time, secrets redact.Redactor) (Summary, error) {
	s, whole, most := Summary{Heading: Heading{Source: source}}, Report{}, map[string]int{}
	for _, r := range reports {
		s.Formats, s.Errors = append(s.Formats, r.Format), append(s.Errors, r.Errors...)
		if whole.began(r.Started); r.Shard.Total > 0 {
			s.Shards = append(s.Shards, r.Shard)
		}
		here := map[string]int{}
		for _, t := range r.Tests {
			key := spell(t)
			if here[key]++; here[key] > most[key] {
				most[key], s.Tests = here[key], append(s.Tests, t)
			}
		}
	}
	if s.Started = whole.Started; s.Started.IsZero() {
		s.Started, s.Undated = written, true
	}
	s.Errors = slices.Compact(slices.Sorted(slices.Values(s.Errors)))
	if len(s.Errors) > maxErrors {
		s.Errors, s.LeftOut.Errors = s.Errors[:maxErrors], len(s.Errors)-maxErrors
	}
	s.cut()
	return s.Clean(secrets)
}

func spell(t Test) string {
	data, _ := json.Marshal(t) // texts and numbers always can be
	return string(data)
}

// cut keeps the failures, then the other tests that have a marker, and then the rest.
func (s *Summary) cut() {
	if len(s.Tests) <= MaxListed {
		return
	}
	rank := func(t Test) (rank int) {
		if t.Outcome != Failed {
			rank += 2
		}
		if len(t.Markers)+len(t.Malformed) == 0 {
			rank++
		}
		return rank
	}
	slices.SortFunc(s.Tests, func(a, b Test) int {
		if order := rank(a) - rank(b); order != 0 {
			return order
		}
		return Compare(a, b)
	})
	s.LeftOut.Tests, s.LeftOut.Markers = Tally{}, map[string]Tally{}
	for _, t := range s.Tests[MaxListed:] {
		s.LeftOut.Tests[t.Outcome]++
		for _, ref := range t.Markers {
			if s.LeftOut.Markers[ref] == nil {
				s.LeftOut.Markers[ref] = Tally{}
			}
			s.LeftOut.Markers[ref][t.Outcome]++
		}
	}
	s.Tests = s.Tests[:MaxListed]
}

// Compare orders tests by their outcome, the worst first, and then by name.
func Compare(a, b Test) int {
	return cmp.Or(a.Outcome.Compare(b.Outcome), strings.Compare(a.File, b.File), strings.Compare(a.Title, b.Title), strings.Compare(a.Project, b.Project),
		cmp.Compare(a.Millis, b.Millis), strings.Compare(a.Message, b.Message), slices.Compare(a.Markers, b.Markers), slices.Compare(a.Malformed, b.Malformed))
}

// CheckSent refuses JSON that is far past the limits of a summary, before decoding it takes the memory.
func CheckSent(data []byte) error {
	// The braces within texts count too, and there is room for those.
	const maxObjects = 250_000
	if len(data) > maxSent || bytes.Count(data, []byte("{")) > maxObjects || bytes.Count(data, []byte(",")) > 2*maxObjects {
		return invalid("this is larger than a summary, which has at most %d MiB and lists at most %d tests: `clickwright evidence push` makes one of a report", maxSent>>20, MaxListed)
	}
	return nil
}

// Clean returns the summary scrubbed and in its one order, or says which limit it is past.
// A server calls it too, since anything may have made what it is sent.
func (s Summary) Clean(secrets redact.Redactor) (_ Summary, err error) {
	if s.Source, err = s.clean(); err == nil {
		err = s.check()
	}
	if err != nil {
		return Summary{}, err
	}
	s.Started, s.Formats = s.Started.UTC().Truncate(time.Millisecond), slices.Compact(slices.Sorted(slices.Values(s.Formats)))
	s.Shards, s.Errors, s.Tests = slices.Clone(s.Shards), slices.Clone(s.Errors), append([]Test{}, s.Tests...)
	for i, shard := range s.Shards {
		s.Shards[i].Of = scrubLine(shard.Of, maxName, secrets)
	}
	slices.SortFunc(s.Shards, Shard.Compare)
	s.Shards = slices.Compact(s.Shards)
	for i, text := range s.Errors {
		s.Errors[i] = cmp.Or(scrubMessage(text, secrets), "an error with no message")
	}
	for i, t := range s.Tests {
		s.Tests[i] = t.scrubbed(secrets)
	}
	slices.SortFunc(s.Tests, Compare)
	if len(s.Tests)+len(s.Errors)+len(s.Shards) == 0 {
		s.Errors = []string{"the report has no test"}
	}
	if missing := MissingShards(s.Shards); len(missing) > 0 && s.Run == "" && s.Commit == "" {
		return Summary{}, invalid("shard %s is not among these reports, and nothing would join it to them: name their run with --run, or push all at once", missing[0])
	}
	return s, nil
}

func (s *Summary) check() error {
	switch {
	case len(s.Formats) == 0 || slices.ContainsFunc(s.Formats, func(f Format) bool { return f != PlaywrightJSON && f != PlaywrightJUnit && f != JUnit }):
		return invalid("formats must list %s, %s or %s", PlaywrightJSON, PlaywrightJUnit, JUnit)
	case s.Started.Year() < 1970:
		return invalid("started must say when the tests began")
	case len(s.Tests) > MaxListed || len(s.Errors) > maxErrors || len(s.Shards) > maxShards:
		return invalid("a summary lists at most %d tests, %d errors and %d shards", MaxListed, maxErrors, maxShards)
	case slices.ContainsFunc(s.Shards, func(shard Shard) bool { return !shard.valid() }):
		return invalid("a shard's index must be from 1 to its total, which is at most %d", maxShards)
	case !s.LeftOut.Tests.valid() || s.LeftOut.Errors < 0 || s.LeftOut.Errors > maxCounted:
		return invalid("left_out must count tests by their outcome, and at most %d", maxCounted)
	}
	named := map[string]bool{}
	for ref, tally := range s.LeftOut.Markers {
		if named[ref] = true; !tally.valid() || len(tally) == 0 {
			return invalid("left_out must count tests by their outcome, and at most %d", maxCounted)
		}
	}
	for i, t := range s.Tests {
		if !slices.Contains(Outcomes, t.Outcome) {
			return invalid("test number %d has the outcome %s, which is none", i+1, connector.Quote(string(t.Outcome)))
		}
		if len(t.Markers)+len(t.Malformed) > maxMarkers {
			return invalid("test number %d has more than %d markers", i+1, maxMarkers)
		}
		for _, ref := range t.Markers {
			named[ref] = true
		}
	}
	if len(named) > maxNamed {
		return invalid("the tests name more than %d versions: push each shard's report", maxNamed)
	}
	for ref := range named {
		if !refForm().MatchString(ref) {
			return invalid("each of markers must be KEY@N, as TC-12@3 is")
		}
	}
	return nil
}

func (t Tally) valid() bool {
	for outcome, n := range t {
		if !slices.Contains(Outcomes, outcome) || n < 1 || n > maxCounted {
			return false
		}
	}
	return true
}

// MissingShards returns the first of the shards that belong with those and are not among them.
func MissingShards(have []Shard) (missing []Shard) {
	seen := map[Shard]bool{}
	for _, shard := range have {
		seen[shard] = true
	}
	for _, shard := range have {
		// Index 0 marks a split that has been gone through.
		if shard.Index = 0; seen[shard] {
			continue
		}
		for seen[shard] = true; shard.Index < shard.Total && len(missing) < maxShards; {
			if shard.Index++; !seen[shard] {
				missing = append(missing, shard)
			}
		}
	}
	return missing
}
