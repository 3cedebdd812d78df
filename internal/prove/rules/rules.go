// Package rules says what is wrong with a Playwright test, and whether a repair has weakened one.
//
// [Check] and [Weakened] read the syntax tree and run nothing. They are not a
// sandbox: they find mistakes and the usual tricks, and the runner confines what passes them.
package rules

import (
	"cmp"
	"fmt"
	"slices"
)

// Options say what a test is checked against.
type Options struct {
	// Hosts are the application under test, each a host or host:port. With
	// none, it is the site of the first address that the test opens.
	Hosts []string
	// Secrets are values, such as an account's password, that the code must not contain.
	Secrets []string
	// Project is nil for a test that must stand alone, as every one that Clickwright runs or keeps does.
	Project *Project
}

// A Finding is one breach of a rule. Its message never repeats a credential.
type Finding struct {
	Rule    string `json:"rule"`
	Line    int    `json:"line" doc:"The line in the file, from 1."`
	Message string `json:"message"`
	// File is set where the line is in a file that the test imports, which only a [Project] has.
	File string `json:"file,omitempty" hidden:"true"`
}

func finding(rule string, line int, message string) Finding {
	return Finding{Rule: rule, Line: line, Message: message}
}

func (f Finding) String() string { return fmt.Sprintf("line %d: %s (%s)", f.Line, f.Message, f.Rule) }

// The rules of [Check].
const (
	Focused    = "focused"
	Skipped    = "skipped"
	Sleep      = "sleep"
	Credential = "credential"
	Address    = "address"
	Capability = "capability"
	Import     = "import"
	Assertion  = "assertion"
)

// The rules of [Weakened].
const (
	Dropped  = "dropped"
	Loosened = "loosened"
	Guarded  = "guarded"
	Tampered = "tampered"
)

// Check returns the breaches in a test file, by line. The error is a
// [*run.Failure] for a file that does not parse or is past a limit.
func Check(source []byte, o Options) ([]Finding, error) {
	r, err := read(source, o)
	if err != nil {
		return nil, err
	}
	return r.placed(r.findings), nil
}

// Weakened returns the ways in which after proves less than before. Their lines are those of after.
func Weakened(before, after []byte) ([]Finding, error) { return WeakenedIn(nil, before, after) }

// WeakenedIn is [Weakened] for a test of a project. Both versions import the files as they are now.
func WeakenedIn(p *Project, before, after []byte) ([]Finding, error) {
	was, err := read(before, Options{Project: p})
	if err != nil {
		return nil, fmt.Errorf("the test before the repair: %w", err)
	}
	now, err := read(after, Options{Project: p})
	if err != nil {
		return nil, err
	}
	var findings []Finding
	now.spent = 0
	err = now.withinLimits(func() { findings = compare(was, now) })
	return now.placed(findings), err
}

func ordered(findings []Finding) []Finding {
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(findings)
}
