package proof

import (
	"maps"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

// The kinds of proof.
const (
	OfRun         = "run"
	OfRequirement = "requirement"
	OfCoverage    = "coverage"
)

// The parts that a snapshot has only if they are asked for.
const (
	People   = "people"
	Site     = "site"
	Inputs   = "inputs"
	Outputs  = "outputs"
	Steps    = "steps"
	Details  = "details"
	TestCode = "code"
	Pictures = "pictures"
	Files    = "files"
	Cases    = "cases"
)

// A Part is something that the sharer may choose to show.
type Part struct {
	Name  string `json:"name"`
	Shows string `json:"shows"`
}

// Parts are those of each kind.
var Parts = map[string][]Part{
	OfRun: {
		{People, "Who shared, called, approved and settled it."},
		{Site, "The account, the hosts that it wrote to, and the address under test."},
		{Inputs, "A call's inputs, with personal data masked."},
		{Outputs, "Its outputs, with personal data masked. They often repeat inputs."},
		{Steps, "Each step, or each test of the file. A teach's or an agent's may hold what was typed."},
		{Details, "The run's message, which may quote the site and the inputs."},
		{TestCode, "The test's code."},
		{Pictures, "Its masked screenshots, which show whatever else was on the page."},
		{Files, "The names, sizes and digests of its artifacts."},
	},
	OfRequirement: {
		{People, "Who shared it, and who wrote and approved each version, with their notes."},
		{Site, "The requirement's source, and the address under test."},
		{Steps, "Each case's objective, preconditions and steps."},
		{Details, "The titles of reported tests, and the messages of failures."},
		{TestCode, "The approved automation's code."},
	},
	OfCoverage: {
		{People, "Who shared it, and who approved each requirement."},
		{Cases, "The approved cases of each requirement."},
	},
}

// Choose returns the parts of a kind that are named, in their own order.
func Choose(kind string, names []string) ([]string, error) {
	if Parts[kind] == nil {
		return nil, run.Fail(run.Invalid, "kind must be one of %s", strings.Join(slices.Sorted(maps.Keys(Parts)), ", "))
	}
	var all []string
	for _, part := range Parts[kind] {
		all = append(all, part.Name)
	}
	for _, name := range names {
		if !slices.Contains(all, name) {
			return nil, run.Fail(run.Invalid, "the proof of a %s has no part %s%s: it has %s",
				kind, connector.Quote(name), connector.Suggest(name, all), strings.Join(all, ", "))
		}
	}
	return slices.DeleteFunc(all, func(name string) bool { return !slices.Contains(names, name) }), nil
}

// chosen is the names of the parts that are shown.
type chosen []string

func (c chosen) has(part string) bool { return slices.Contains(c, part) }

// only returns the text if its part is shown.
func (c chosen) only(part, text string) string {
	if c.has(part) {
		return text
	}
	return ""
}

// by names a person, if people are shown.
func (c chosen) by(name string) string {
	if name == "" {
		return ""
	}
	return c.only(People, " by "+name)
}
