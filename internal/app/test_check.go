package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/rules"
	"github.com/clickwright/clickwright/internal/run"
)

// A TestCheck asks whether a Playwright test keeps the rules.
type TestCheck struct {
	Code   string   `json:"code" doc:"The test file, in TypeScript or JavaScript."`
	Hosts  []string `json:"hosts,omitempty" doc:"The application under test, each a host or host:port. With none, it is the first that the test opens."`
	Before string   `json:"before,omitempty" doc:"The same file before a repair. Whatever proves less than it did is then a finding too."`
}

// A CheckedTest is the verdict on one file.
type CheckedTest struct {
	Accepted bool            `json:"accepted"`
	Findings []rules.Finding `json:"findings" doc:"In the order of their lines."`
}

// CheckTest holds a test to the rules. It runs nothing and keeps nothing. It
// knows no account's secrets, or its findings would confirm a guess at one.
func (a *App) CheckTest(_ context.Context, p run.Principal, check TestCheck) (CheckedTest, error) {
	if err := a.Authorise(p, run.MayTeach, ""); err != nil {
		return CheckedTest{}, err
	}
	return check.Run()
}

// Options returns what the test is checked against.
func (c TestCheck) Options() (o rules.Options, err error) {
	for _, given := range c.Hosts {
		host, err := connector.ParseHost(given)
		if err != nil {
			return o, run.Fail(run.Invalid, "the host %s %v", connector.Quote(given), err)
		}
		o.Hosts = append(o.Hosts, host)
	}
	return o, nil
}

// Run is [App.CheckTest] for a file of one's own, which takes no data folder and no rights.
func (c TestCheck) Run() (CheckedTest, error) { return c.RunIn(nil) }

// RunIn also reads what the test imports from a project on this machine.
func (c TestCheck) RunIn(project *rules.Project) (CheckedTest, error) {
	checked := CheckedTest{Findings: []rules.Finding{}}
	options, err := c.Options()
	if err != nil {
		return checked, err
	}
	options.Project = project
	found, err := rules.Check([]byte(c.Code), options)
	if err == nil && c.Before != "" {
		var weaker []rules.Finding
		weaker, err = rules.WeakenedIn(project, []byte(c.Before), []byte(c.Code))
		found = append(found, weaker...)
	}
	if err != nil {
		return checked, err
	}
	slices.SortStableFunc(found, func(a, b rules.Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return CheckedTest{Accepted: len(found) == 0, Findings: append(checked.Findings, found...)}, nil
}
