package chain

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A State is how far something has been proven. Only [Passed] is proof.
type State string

// The states.
const (
	Failed    State = "failed"
	OutOfDate State = "out_of_date"
	Flaky     State = "flaky"
	// Incomplete is for a run of CI that is not whole, so that a failure may be what is missing.
	Incomplete   State = "incomplete"
	NotApproved  State = "not_approved"
	NoCase       State = "no_case"
	NoAutomation State = "no_automation"
	NeverRun     State = "never_run"
	Skipped      State = "skipped"
	Passed       State = "passed"
	// Withdrawn is for a retired case, which is shown and does not count.
	Withdrawn State = "retired"
)

// States lists those of a requirement, the worst first. A whole has the worst state of its parts.
var States = []State{Failed, OutOfDate, Flaky, Incomplete, NotApproved, NoCase, NoAutomation, NeverRun, Skipped, Passed}

// The sources of results.
const (
	// OwnRun is that of a result that Clickwright's own runner gave.
	OwnRun = "run"
	// FromCI is that of one that a team's CI reported, and that Clickwright did not see for itself.
	FromCI = "ci"
)

// A Result is what one test last showed.
type Result struct {
	State   State     `json:"state" enum:"passed,failed,flaky,incomplete,skipped"`
	At      time.Time `json:"at"`
	Source  string    `json:"source" enum:"run,ci" doc:"run for a test run of Clickwright's own, and ci for what a team's CI reported."`
	ID      string    `json:"id" doc:"The run's or the push's."`
	Test    string    `json:"test,omitempty" doc:"The title of a reported test."`
	Message string    `json:"message,omitempty"`
	CI      *Reported `json:"ci,omitempty"`
}

// Reported is where in CI a result comes from.
type Reported struct {
	Outcome string `json:"outcome" doc:"The test's own, as a push lists it."`
	File    string `json:"file,omitempty"`
	Project string `json:"project,omitempty"`
	Suite   string `json:"suite"`
	Commit  string `json:"commit,omitempty"`
	Branch  string `json:"branch,omitempty"`
	OffMain bool   `json:"off_main,omitempty" doc:"That is not the main branch."`
	Link    string `json:"link,omitempty"`
	By      string `json:"by" doc:"The member whose token pushed it."`
}

// Results are the last results of each version that has any. Each one counts, so a source gives only what it has not superseded.
type Results map[Ref][]Result

// A Covered is a requirement with all that proves it.
type Covered struct {
	Key     string        `json:"key"`
	Version int           `json:"version,omitempty"`
	Title   string        `json:"title"`
	State   State         `json:"state" enum:"failed,out_of_date,flaky,incomplete,not_approved,no_case,no_automation,never_run,skipped,passed"`
	Why     string        `json:"why,omitempty" doc:"What keeps it from having passed."`
	Cases   []CoveredCase `json:"cases"`
	Results []Result      `json:"results,omitempty" doc:"Those of tests that name the requirement itself."`
}

// A CoveredCase is a case with its automation and their last results.
type CoveredCase struct {
	Key        string   `json:"key"`
	Version    int      `json:"version,omitempty"`
	Title      string   `json:"title"`
	State      State    `json:"state" enum:"failed,out_of_date,flaky,incomplete,not_approved,no_automation,never_run,skipped,passed,retired" doc:"One that is not approved or is retired does not count for its requirement."`
	Why        string   `json:"why,omitempty"`
	Automation Ref      `json:"automation,omitempty" doc:"The approved version that is in force."`
	Results    []Result `json:"results,omitempty" doc:"Only those that count."`
}

// A verdict is the worst of the states that it was told of.
type verdict struct {
	state State
	why   string
}

func (v *verdict) add(state State, why string) {
	if !slices.Contains(States, state) {
		state = Failed // a word that is not known is no proof
	}
	if v.state == "" || slices.Index(States, state) < slices.Index(States, v.state) {
		v.state, v.why = state, why
	}
}

func (v *verdict) addResults(results []Result) {
	for _, r := range results {
		why := fmt.Sprintf("its last result, of %s, is %s", r.ID, r.State)
		if r.CI != nil {
			why = fmt.Sprintf("CI reported it as %s in %s", strings.ReplaceAll(r.CI.Outcome, "_", " "), r.ID)
		}
		if r.State == Incomplete {
			why = r.Message
		}
		if r.State == Passed {
			why = ""
		}
		v.add(r.State, why)
	}
}

// earlier returns the newest of the item's former versions that has a result.
func (r Results) earlier(item *Item) Ref {
	for version := item.Version() - 1; version > 0; version-- {
		if ref := RefTo(item.Key, version); len(r[ref]) > 0 {
			return ref
		}
	}
	return ""
}

// Cover returns each requirement that is in force or has yet to be approved, by number.
func (g *Graph) Cover(results Results) []Covered {
	rows := []Covered{}
	for _, item := range g.All(Requirement) {
		if item.InForce() || (item.Approved == nil && item.Draft != nil) {
			rows = append(rows, g.coverRequirement(item, results))
		}
	}
	return rows
}

func (g *Graph) coverRequirement(item *Item, results Results) Covered {
	row := Covered{Key: item.Key, Version: item.Version(), Title: item.Agreed().Title, Cases: []CoveredCase{}}
	if item.Approved == nil {
		row.State, row.Why = NotApproved, "it has no approved version"
		return row
	}
	var v verdict
	for _, below := range g.Below(item.Key) {
		c := CoveredCase{Key: below.Key, Title: below.Latest().Title, State: NotApproved}
		switch approved := below.Approved != nil && hangsOn(below.Approved.Content, item.Key); {
		case approved && below.Retired != nil:
			c.Version, c.State, c.Why = below.Version(), Withdrawn, below.Retired.Note
		case approved:
			c = g.coverCase(below, results)
			v.add(c.State, c.Key+": "+c.Why)
		}
		row.Cases = append(row.Cases, c)
	}
	row.Results = results[item.Approved.Ref]
	v.addResults(row.Results)
	if old := results.earlier(item); v.state == "" && old != "" {
		v.add(OutOfDate, "its last results are of "+string(old))
	} else if v.state == "" {
		v.add(NoCase, "no approved case verifies it")
	}
	if row.State = v.state; v.state != Passed {
		row.Why = v.why
	}
	return row
}

// CoverOnBranch returns a case that is in force as it stands for one branch. What CI reported of
// that branch can take a pass away, and cannot give one, as it may be of another commit.
func (g *Graph) CoverOnBranch(item *Item, results, ofBranch Results) CoveredCase {
	c := g.coverCase(item, results)
	more := slices.DeleteFunc(g.coverCase(item, ofBranch).Results, func(r Result) bool {
		return slices.ContainsFunc(c.Results, func(counted Result) bool { return counted.ID == r.ID })
	})
	v := verdict{c.State, c.Why}
	v.addResults(more)
	c.State, c.Why, c.Results = v.state, v.why, append(more, c.Results...)
	return c
}

func (g *Graph) coverCase(item *Item, results Results) CoveredCase {
	c := CoveredCase{Key: item.Key, Version: item.Version(), Title: item.Approved.Title}
	automation := g.AutomationOf(item.Key)
	if automation.InForce() {
		c.Automation = automation.Approved.Ref
	}
	if reasons := g.OutOfDate(item.Approved.Content); len(reasons) > 0 {
		c.State, c.Why = OutOfDate, strings.Join(reasons, ", and ")
		return c
	}
	var v verdict
	c.Results = slices.Clone(results[item.Approved.Ref])
	switch {
	case c.Automation == "":
	case automation.Approved.Case != item.Approved.Ref:
		v.add(OutOfDate, fmt.Sprintf("%s is for %s", c.Automation, automation.Approved.Case))
	default:
		since := g.Since(automation.Approved.Content)
		for _, r := range results[c.Automation] {
			if r.Source != OwnRun || !r.At.Before(since) {
				c.Results = append(c.Results, r)
			}
		}
	}
	v.addResults(c.Results)
	switch old := results.earlier(item); {
	case v.state != "":
	case c.Automation != "":
		v.add(NeverRun, string(c.Automation)+" has not been run in this project")
	case old != "":
		v.add(OutOfDate, "its last results are of "+string(old))
	default:
		v.add(NoAutomation, "it has no approved automation")
	}
	c.State, c.Why = v.state, v.why
	return c
}
