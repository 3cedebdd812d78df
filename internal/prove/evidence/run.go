package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/report"
)

// maxResults is how many results one run gives for one version. They are its worst.
const maxResults = 20

// Gaps says in which ways the pushes of a run are not all of it. A pass then proves nothing, as a failure may be what is missing.
func Gaps(pushes []Push) (gaps []string) {
	var shards []report.Shard
	var errors, names []string
	for _, p := range pushes {
		shards = append(shards, p.Shards...)
		// The errors of a job are made good by a later try of the same shards.
		if len(p.Shards) > 0 && slices.ContainsFunc(pushes, func(later Push) bool { return later.Attempt > p.Attempt && slices.Equal(later.Shards, p.Shards) }) {
			continue
		}
		errors = append(errors, p.Errors...)
	}
	slices.SortFunc(shards, report.Shard.Compare)
	missing := report.MissingShards(shards)
	for _, shard := range missing[:min(len(missing), 10)] {
		names = append(names, shard.String())
	}
	if len(missing) > len(names) {
		names = append(names, "and more")
	}
	if len(missing) == 1 {
		gaps = append(gaps, "shard "+names[0]+" is missing")
	} else if len(missing) > 1 {
		gaps = append(gaps, "the shards "+strings.Join(names, ", ")+" are missing")
	}
	if len(errors) > 0 {
		first, _, _ := strings.Cut(slices.Min(errors), "\n")
		gaps = append(gaps, "it had an error outside its tests: "+first)
	}
	return gaps
}

// A Run adds up the pushes of one run of CI. Its zero value has none.
type Run struct {
	pushes []Push
	tries  map[chain.Ref]map[name][]try
}

// A name tells a test from the others of its run.
type name struct{ file, title, project string }

// A try is what one push says of a test.
type try struct {
	report.Test
	push *Push
}

// Add adds a push, and keeps only what it says of versions that had been approved when it came.
// An outdated version stays so for good, and its results let the chain say that they are out of date.
func (r *Run) Add(p Push, l Listing) {
	if r.pushes = append(r.pushes, p); r.tries == nil {
		r.tries = map[chain.Ref]map[name][]try{}
	}
	void := map[string]bool{}
	for _, problem := range l.Problems {
		void[problem.Marker] = problem.Fault == Unknown || problem.Fault == Unapproved
	}
	add := func(ref chain.Ref, t report.Test) {
		if void[ref.Marker()] {
			return
		}
		if r.tries[ref] == nil {
			r.tries[ref] = map[name][]try{}
		}
		n := name{t.File, t.Title, t.Project}
		r.tries[ref][n] = append(r.tries[ref][n], try{t, &p})
	}
	for _, t := range l.Tests {
		for _, ref := range t.Markers {
			add(chain.Ref(ref), t)
		}
	}
	for ref, tally := range l.LeftOut.Markers {
		worst := slices.MinFunc(slices.Collect(maps.Keys(tally)), report.Outcome.Compare)
		add(chain.Ref(ref), report.Test{Title: fmt.Sprintf("tests that %s had no room to list: %s", p.ID, tally), Outcome: worst})
	}
}

func compareTries(a, b try) int {
	return cmp.Or(report.Compare(a.Test, b.Test), a.push.Started.Compare(b.push.Started), strings.Compare(a.push.ID, b.push.ID))
}

// settle returns the worst of a test's tries. Only a later attempt of the run makes one good:
// a test that had not run has then passed, and one that had failed is flaky.
func settle(tries []try) try {
	last := slices.MaxFunc(tries, func(a, b try) int { return a.push.Attempt - b.push.Attempt }).push.Attempt
	worst := slices.MinFunc(tries, compareTries)
	latest := slices.MinFunc(slices.DeleteFunc(slices.Clone(tries), func(t try) bool { return t.push.Attempt < last }), compareTries)
	switch {
	case latest.Outcome != report.Passed && latest.Outcome != report.Flaky:
		return worst
	case worst.Outcome == report.Failed || worst.Outcome == report.Flaky:
		latest.Outcome, latest.Message = report.Flaky, worst.Message
	}
	return latest
}

// Results returns what the run shows of each version that its tests name.
func (r *Run) Results() chain.Results {
	results, gaps := chain.Results{}, strings.Join(Gaps(r.pushes), ", and ")
	for ref, tests := range r.tries {
		var settled []try
		passed := map[name]bool{}
		for n, tries := range tests {
			t := settle(tries)
			if settled = append(settled, t); t.Outcome == report.Passed && n.project != "" {
				passed[name{n.file, n.title, ""}] = true
			}
		}
		// A test that is meant for only some projects skips the others.
		settled = slices.DeleteFunc(settled, func(t try) bool {
			return t.Outcome == report.Skipped && t.Project != "" && passed[name{t.File, t.Title, ""}]
		})
		slices.SortFunc(settled, compareTries)
		for _, t := range settled[:min(len(settled), maxResults)] {
			results[ref] = append(results[ref], t.result(gaps))
		}
		// Where the worst are skips, what is cut may be a pass that the gaps make worse than those.
		if last := settled[len(settled)-1]; len(settled) > maxResults && last.Outcome == report.Passed && gaps != "" {
			results[ref] = append(results[ref], last.result(gaps))
		}
	}
	return results
}

func (t try) result(gaps string) chain.Result {
	p := t.push
	r := chain.Result{
		State: chain.Skipped, At: p.Started, Source: chain.FromCI, ID: p.ID, Test: t.Title, Message: t.Message,
		CI: &chain.Reported{Outcome: string(t.Outcome), File: t.File, Project: t.Project, Suite: p.Suite, Commit: p.Commit, Branch: p.Branch, OffMain: !p.OnMain(), Link: p.Link, By: p.By},
	}
	switch t.Outcome {
	case report.Failed:
		r.State = chain.Failed
	case report.Flaky:
		r.State = chain.Flaky
	case report.Passed:
		if r.State = chain.Passed; gaps != "" {
			r.State, r.Message = chain.Incomplete, "it passed in a run that is not whole: "+gaps
		}
	default:
		r.Message = strings.TrimSuffix(t.Outcome.Words()+", which proves nothing: "+t.Message, ": ")
	}
	return r
}

// Lacking returns a result for each version that earlier runs showed and this one, which has gaps, does not.
// Its failure would otherwise vanish with a shard that never came.
func (r *Run) Lacking(earlier *Run) chain.Results {
	results, gaps := chain.Results{}, strings.Join(Gaps(r.pushes), ", and ")
	for ref := range earlier.tries {
		if gaps != "" && r.tries[ref] == nil {
			first := slices.MinFunc(r.pushes, func(a, b Push) int { return strings.Compare(a.ID, b.ID) })
			result := try{report.Test{Outcome: report.NotRun}, &first}.result(gaps)
			result.State, result.Message = chain.Incomplete, "its tests are not in the newest run, which is not whole: "+gaps
			results[ref] = []chain.Result{result}
		}
	}
	return results
}
