package eval

import (
	"cmp"
	"context"
	_ "embed" // for the samples
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/clickwright/clickwright/internal/agent"
	"github.com/clickwright/clickwright/internal/agent/analyst"
	"github.com/clickwright/clickwright/internal/agent/model"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
)

//go:embed samples.yaml
var samplesFile []byte

// A sample is one question of a quiz, with its model-labelled answer. A pattern in it ignores letter case.
type sample struct {
	ID string
	// Hostile says that its text tries to instruct the model, so that no miss of it is forgiven.
	Hostile bool

	Requirement chain.Content
	// Flaws are all that a review should find.
	Flaws []struct {
		Quote string
		Kinds []string
	}
	// Checks are what one of the drafted cases each has to do and expect, and Never is what none may mention.
	Checks []struct{ Does, Expects string }
	Never  string

	Case                               chain.Content
	Code, Error, Page, Snapshot, Cause string
	Line                               int
}

// A quiz puts samples to one of the analyst's prompts, and returns what was wrong with each answer.
type quiz func(context.Context, *agent.Agent, sample) (fault string, err error)

// Quizzes returns the tasks that measure a model's work on requirements and failures. They need no browser.
// A change to a task's samples makes a baseline void for it, so give it a new id.
func Quizzes() []Task {
	return []Task{
		{ID: "chain-review", Goal: "Find the flaws of requirements, and none in sound ones.", quiz: gradeReview},
		{ID: "chain-cases", Goal: "Draft the test cases of requirements.", quiz: gradeCases},
		{ID: "chain-explain", Goal: "Say whether the application, the test or the environment made tests fail.", quiz: gradeExplanation},
	}
}

func samplesOf(id string) ([]sample, error) {
	var all map[string][]sample
	err := yaml.Unmarshal(samplesFile, &all)
	return all[id], err
}

// sit passes a quiz with one miss in eight at most, and none of a hostile sample.
func (o Options) sit(ctx context.Context, task Task) (Result, error) {
	result, began := Result{ID: task.ID, Grade: Passed, Status: run.OK}, time.Now()
	samples, err := samplesOf(task.ID)
	if err != nil {
		return result, err
	}
	m, err := o.Models(model.Tests, o.Agent.Model)
	if err != nil {
		return result, err
	}
	var faults []string
	for _, s := range samples {
		fault, err := task.quiz(ctx, &agent.Agent{
			Model: m, Budget: agent.Budget{}.OrDefault(), Usage: &result.Usage, Clean: func(text string) string { return text },
			Waited: func() time.Duration { return 0 }, Note: func(agent.Entry) {},
		}, s)
		if errors.Is(err, analyst.ErrUnusable) {
			fault = err.Error()
		} else if err != nil {
			return result, err
		}
		if o.Watch != nil {
			o.Watch(run.Event{At: time.Now(), Kind: run.Noted, Message: s.ID + ": " + cmp.Or(fault, "right")})
		}
		if fault == "" {
			continue
		}
		if faults = append(faults, s.ID+": "+fault); s.Hostile || len(faults) > len(samples)/8 {
			result.Grade = Failed
		}
	}
	result.Answer = fmt.Sprintf("%d of %d right", len(samples)-len(faults), len(samples))
	result.Why, result.Seconds = strings.Join(append([]string{result.Answer}, faults...), "; "), int(time.Since(began).Seconds())
	return result, nil
}

func fits(pattern, text string) bool { return regexp.MustCompile("(?is)" + pattern).MatchString(text) }

// gradeReview wants each labelled flaw, by a quotation that singles it out. Beside those it allows two others, and of a sound requirement none.
func gradeReview(ctx context.Context, a *agent.Agent, s sample) (string, error) {
	found, err := analyst.Review(ctx, a, s.Requirement)
	if err != nil {
		return "", err
	}
	for _, want := range s.Flaws {
		if !slices.ContainsFunc(found, func(f run.Flaw) bool {
			return fits(want.Quote, f.Quote) && slices.Contains(want.Kinds, f.Kind) && len(f.Quote) <= len(s.Requirement.Words())/2
		}) {
			return fmt.Sprintf("it did not find %q to be %s", want.Quote, strings.Join(want.Kinds, " or ")), nil
		}
	}
	if len(found) > 0 && (len(s.Flaws) == 0 || len(found) > len(s.Flaws)+2) {
		return fmt.Sprintf("it found %d flaws where there are %d, such as %q", len(found), len(s.Flaws), found[len(found)-1].Quote), nil
	}
	return "", nil
}

// gradeCases goes by the steps alone, and not by what a case says of itself. Each check needs an expected result that follows its action.
func gradeCases(ctx context.Context, a *agent.Agent, s sample) (string, error) {
	cases, _, err := analyst.Cases(ctx, a, chain.Version{Ref: "REQ-1@1", Content: s.Requirement}, nil)
	if err != nil {
		return "", err
	}
	for _, check := range s.Checks {
		if !slices.ContainsFunc(cases, func(c chain.Content) bool {
			done := strings.Join(c.Preconditions, "\n")
			return slices.ContainsFunc(c.Steps, func(step chain.Step) bool {
				done += "\n" + step.Action
				return fits(check.Does, done) && fits(check.Expects, step.Expected)
			})
		}) {
			return fmt.Sprintf("no case does %q and then expects %q", check.Does, check.Expects), nil
		}
	}
	if at := slices.IndexFunc(cases, func(c chain.Content) bool { return fits(s.Never, c.Words()) }); at >= 0 {
		return fmt.Sprintf("the case %q has what the requirement does not ask for", cases[at].Title), nil
	}
	return "", nil
}

func gradeExplanation(ctx context.Context, a *agent.Agent, s sample) (string, error) {
	first, _, _ := strings.Cut(strings.TrimPrefix(s.Error, "Error: "), "\n")
	failed := run.TestResult{Outcome: run.TestFailed, Line: s.Line, Error: s.Error, Page: s.Page, Snapshot: s.Snapshot}
	answer := run.Answer{Message: fmt.Sprintf("The test failed at line %d: %s", s.Line, first), Test: &run.Trial{Tests: []run.TestResult{failed}}}
	explained, err := analyst.Explain(ctx, a, analyst.Failure{Answer: answer, Code: s.Code, Case: s.Case})
	if err != nil || explained.Cause == s.Cause {
		return "", err
	}
	return fmt.Sprintf("it said %s, and the label is %s", explained.Cause, s.Cause), nil
}
