package proof

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clickwright/clickwright/internal/prove/chain"
)

// Versions are approved ones. A snapshot takes every word from these, and so shows no draft.
type Versions map[chain.Ref]chain.Version

// A wording is a state as a reader from outside is told it.
type wording struct {
	Value
	meaning string
}

var states = map[chain.State]wording{
	chain.Passed:       {Value{"Passed", Good}, "Every result that counts for it is a pass, at the versions that are approved now."},
	chain.Failed:       {Value{"Failed", Bad}, "The last result of at least one of its tests is a failure."},
	chain.OutOfDate:    {Value{"Out of date", Wary}, "It has changed since its cases, automation or results were made."},
	chain.Flaky:        {Value{"Flaky", Wary}, "At least one of its tests passed only when it was tried again."},
	chain.Incomplete:   {Value{"Incomplete", Wary}, "The last run of the team's own CI was not whole, so a failure may be missing from it."},
	chain.NotApproved:  {Value{"Not approved", Wary}, "It has no approved version."},
	chain.NoCase:       {Value{"No case", Wary}, "No approved case verifies it, so nothing has been proven."},
	chain.NoAutomation: {Value{"No automation", Wary}, "At least one of its cases has no approved test, so it is not proven."},
	chain.NeverRun:     {Value{"Never run", Wary}, "At least one of its tests has not been run in this project, so it is not proven."},
	chain.Skipped:      {Value{"Skipped", Wary}, "At least one of its tests was skipped, and proved nothing."},
}

func worded(state chain.State) wording {
	if w, ok := states[state]; ok {
		return w
	}
	return wording{Value{string(state), Wary}, "It is not proven."}
}

// Counted returns the cases that count for a requirement: not drafts, and not retired ones.
func Counted(row chain.Covered) []chain.CoveredCase {
	return slices.DeleteFunc(slices.Clone(row.Cases), func(c chain.CoveredCase) bool { return c.State == chain.NotApproved || c.State == chain.Withdrawn })
}

// Requirement returns the snapshot of an approved requirement, with its cases, their approvals and their last results.
func Requirement(row chain.Covered, versions Versions, parts []string) Snapshot {
	show, v, state := chosen(parts), versions[chain.RefTo(row.Key, row.Version)], worded(row.State)
	s := Snapshot{Kind: OfRequirement, Title: row.Key + ": " + v.Title, Verdict: state.Value, Meaning: state.meaning}
	about := Section{Title: "The requirement", Text: v.Text, Items: v.Criteria}
	about.fact("Source", show.only(Site, v.Source), "")
	about.approval("Version", v, show)
	about.results(row.Results, show)
	s.add(about)
	for _, c := range Counted(row) {
		v := versions[chain.RefTo(c.Key, c.Version)]
		section := Section{Title: c.Key + ": " + v.Title, Verdict: worded(c.State).Value, Text: show.only(Steps, v.Objective)}
		if show.has(Steps) {
			steps := Table{Columns: []string{"#", "Step", "Expected result"}}
			for i, step := range v.Steps {
				steps.Rows = append(steps.Rows, []Value{plain(strconv.Itoa(i + 1)), plain(step.Action), plain(step.Expected)})
			}
			section.fact("Preconditions", strings.Join(v.Preconditions, "\n"), "")
			section.table(steps)
		}
		section.approval("Case", v, show)
		if automation, ok := versions[c.Automation]; ok {
			section.approval("Automation", automation, show)
			section.fact("Application", show.only(Site, automation.URL), "")
			section.fact("Test code, SHA-256", automation.SHA256, Code)
			section.Code = show.only(TestCode, automation.Code)
		}
		section.results(c.Results, show)
		s.add(section)
	}
	return s
}

func (s *Section) approval(name string, v chain.Version, show chosen) {
	text := fmt.Sprintf("%s, approved %s%s", v.Ref, When(v.ApprovedAt), show.by(v.ApprovedBy))
	text += show.only(People, "\nWritten by "+strings.Join(v.Authors, ", "))
	if v.Note != "" {
		text += show.only(People, "\nThe approver's note: "+v.Note)
	}
	if v.Proof != nil {
		text += "\nApproved with the passing receipt of " + v.Proof.RunID
		if v.Proof.Brought {
			text += ", which was brought in from outside the project"
		}
	}
	s.fact(name, text, "")
}

func offMain(r chain.Result) bool { return r.CI != nil && r.CI.OffMain }

// results tells a run that Clickwright made from a result that it was only told of.
func (s *Section) results(results []chain.Result, show chosen) {
	table := Table{Columns: []string{"Last result", "When", "From"}}
	details := show.has(Details) && slices.ContainsFunc(results, func(r chain.Result) bool { return r.Test+r.Message != "" })
	if details {
		table.Columns = append(table.Columns, "Details")
	}
	for _, r := range results {
		from := "Reported by the team's own CI, in " + r.ID
		if r.Source == chain.OwnRun {
			from = "Run by Clickwright, as " + r.ID
		} else if offMain(r) {
			from += ", of a branch that is not the main one"
		}
		row := []Value{worded(r.State).Value, plain(When(r.At)), plain(from)}
		if details {
			row = append(row, plain(strings.TrimSpace(r.Test+"\n"+r.Message)))
		}
		table.Rows = append(table.Rows, row)
	}
	s.table(table)
}

// Coverage returns the snapshot of all of a project's requirements. One that is only a draft counts as not passed, and shows only its key.
func Coverage(rows []chain.Covered, versions Versions, parts []string) Snapshot {
	show, counts := chosen(parts), map[chain.State]int{}
	table := Table{Columns: []string{"Requirement", "Title", "Approved", "State"}}
	cases := Table{Columns: []string{"Requirement", "Case", "Title", "Last result", "State"}}
	for _, row := range rows {
		counts[row.State]++
		name, title, approved := row.Key, "(a draft)", ""
		if v, ok := versions[chain.RefTo(row.Key, row.Version)]; ok {
			name, title, approved = string(v.Ref), v.Title, When(v.ApprovedAt)+show.by(v.ApprovedBy)
		}
		table.Rows = append(table.Rows, []Value{{name, Key}, plain(title), plain(approved), worded(row.State).Value})
		for _, c := range Counted(row) {
			v := versions[chain.RefTo(c.Key, c.Version)]
			cases.Rows = append(cases.Rows, []Value{{name, Key}, {string(v.Ref), Key}, plain(v.Title), plain(lastOf(c.Results)), worded(c.State).Value})
		}
	}
	passed := counts[chain.Passed]
	s := Snapshot{Kind: OfCoverage, Title: "Coverage of the requirements", Verdict: Value{fmt.Sprintf("%d of %d passed", passed, len(rows)), Wary}}
	var rest []string
	for _, state := range chain.States {
		if state != chain.Passed && counts[state] > 0 {
			rest = append(rest, fmt.Sprintf("%s: %d", worded(state).Text, counts[state]))
		}
	}
	switch s.Meaning = strings.Join(rest, ". ") + "."; {
	case len(rows) == 0:
		s.Meaning = "The project has no requirement."
	case passed == len(rows):
		s.Verdict.Tone, s.Meaning = Good, "Each requirement has passed, at the versions that are approved now."
	case counts[chain.Failed] > 0:
		s.Verdict.Tone = Bad
	}
	section := Section{Title: "Requirements", Text: provenance(rows)}
	section.table(table)
	s.add(section)
	if show.has(Cases) {
		section := Section{Title: "Cases"}
		section.table(cases)
		s.add(section)
	}
	return s
}

// Omitting warns the reader where CI has reported tests whose markers tie them to nothing, as one of those may have failed.
func (s Snapshot) Omitting(untied bool) Snapshot {
	if untied {
		s.Meaning += " The team's CI also reported tests that name no version in force, and their results are not counted."
	}
	return s
}

// provenance says how many of the results Clickwright saw for itself.
func provenance(rows []chain.Covered) string {
	own, aside, all := 0, 0, 0
	for _, row := range rows {
		results := slices.Clone(row.Results)
		for _, c := range Counted(row) {
			results = append(results, c.Results...)
		}
		for _, r := range results {
			if all++; r.Source == chain.OwnRun {
				own++
			} else if offMain(r) {
				aside++
			}
		}
	}
	if all == 0 {
		return ""
	}
	text := fmt.Sprintf("Of the results behind this table, Clickwright ran %d itself, and the team's own CI reported %d", own, all-own)
	if aside > 0 {
		text += fmt.Sprintf(", %d of them of a branch that is not the main one", aside)
	}
	return text + "."
}

func lastOf(results []chain.Result) string {
	if len(results) == 0 {
		return ""
	}
	return When(slices.MaxFunc(results, func(a, b chain.Result) int { return a.At.Compare(b.At) }).At)
}
