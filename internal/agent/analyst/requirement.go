package analyst

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/agent"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
)

const maxFlaws, maxCases = 12, 12

// Reviewing is the system prompt of a review.
const Reviewing = `You review one requirement for a web application, before test cases are written from it. Call review, once, with its flaws, the gravest first.

A flaw is what would make two careful testers disagree on whether the application meets it:
- ambiguous: words that can be read in two ways, or a quantity that is not given.
- untestable: a quality that nothing observable could show or refute.
- missing_criteria: something that the text demands, and that no acceptance criterion checks.
- contradictory: two parts that cannot both hold.

Quote only the few words at fault, exactly, and give each flaw once. Do not ask for features, edge cases or details that the requirement does not set out to cover, and do not comment on style. Many requirements have no flaw: then give an empty list.`

var flawKinds = []string{"ambiguous", "untestable", "missing_criteria", "contradictory"}

// Review returns the flaws that the model finds in a requirement.
func Review(ctx context.Context, a *agent.Agent, requirement chain.Content) (flaws []run.Flaw, err error) {
	text := requirement.Words()
	err = ask(ctx, a, Reviewing, "review", "Review this requirement.", text, func(answer struct {
		Flaws []run.Flaw `json:"flaws"`
	}) error {
		if len(answer.Flaws) > maxFlaws {
			return fmt.Errorf("give at most %d flaws", maxFlaws)
		}
		for _, flaw := range answer.Flaws {
			if !slices.Contains(flawKinds, flaw.Kind) || strings.TrimSpace(flaw.Problem) == "" {
				return errors.New("each flaw has a problem, and one of the kinds " + strings.Join(flawKinds, ", "))
			}
			if err := quoted(text, flaw.Quote); err != nil {
				return err
			}
		}
		flaws = append([]run.Flaw{}, answer.Flaws...)
		return nil
	})
	return flaws, err
}

// Drafting is the system prompt for a requirement's cases.
const Drafting = `You write the test cases of one requirement for a web application. A person will review them, and a browser will then run them. Call propose_cases, once.

- Write the fewest cases that check every acceptance criterion, and each other thing that the text demands. Each case has one purpose, and depends on no other.
- Where there is a limit, check the last value that is allowed and the first that is not. Where something is to be refused, try it, and check that nothing was done.
- An action is what a user does, with the very values that they enter. An expected result is what they can then see, with the requirement's own values and messages.
- Invent no behaviour, label or message. Where the requirement gives no wording, say what the page must convey. Write no password.
- Repeat none of the cases that it has already. If they check all of it, give an empty list.`

type drafted struct {
	Title         string       `json:"title" jsonschema:"one line"`
	Objective     string       `json:"objective" jsonschema:"what it shows, in a sentence"`
	Preconditions []string     `json:"preconditions,omitempty" jsonschema:"what holds before the first step"`
	Steps         []chain.Step `json:"steps"`
	Criteria      []int        `json:"criteria,omitempty" jsonschema:"the numbers of the acceptance criteria that it checks"`
}

// Cases returns new cases for an approved requirement that has those already, and the criteria for which the model names none.
func Cases(ctx context.Context, a *agent.Agent, requirement chain.Version, existing []chain.Content) (cases []chain.Content, uncovered []string, err error) {
	text := requirement.Words()
	for i, c := range existing {
		more := c.Words()
		if len(text)+len(more) > maxShown*2/3 {
			more = c.Title
		}
		text += fmt.Sprintf("\n\nExisting case %d: %s", i+1, more)
	}
	err = ask(ctx, a, Drafting, "propose_cases", "Write the cases of this requirement.", text, func(answer struct {
		Cases   []drafted `json:"cases"`
		Checked []int     `json:"already_checked,omitempty" jsonschema:"the numbers of the criteria that the existing cases check"`
	}) error {
		if len(answer.Cases) > maxCases || len(answer.Cases)+len(existing) == 0 {
			return fmt.Errorf("give from 1 to %d cases", maxCases)
		}
		var checked []int
		if cases, uncovered = nil, nil; len(existing) > 0 {
			checked = answer.Checked
		}
		for i, d := range answer.Cases {
			c := chain.Content{Title: d.Title, Verifies: []chain.Ref{requirement.Ref}, Objective: d.Objective, Preconditions: d.Preconditions, Steps: d.Steps}
			if err := c.Check(chain.Case); err != nil {
				return fmt.Errorf("case %d: %w", i+1, err)
			}
			if !slices.ContainsFunc(slices.Concat(existing, cases), c.AsksTheSame) {
				cases = append(cases, c)
			}
			checked = append(checked, d.Criteria...)
		}
		for i, criterion := range requirement.Criteria {
			if !slices.Contains(checked, i+1) {
				uncovered = append(uncovered, criterion)
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return cases, uncovered, nil
}
