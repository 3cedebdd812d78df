package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

// trialAnswer is that of a run whose last try ended so. A test that failed is refused, and wrote is what the writes add up to even then.
func (o *outing) trialAnswer(trial *run.Trial, err error) run.Answer {
	if err == nil && !trial.Passed {
		err = &run.Failure{Status: run.Refused, Message: whyFailed(trial), Complete: true}
	}
	answer := o.answer(err)
	// An agent's failure leaves open what its writes came to. A test's does not, where each has had its reply.
	if wrote, doubtful := o.wrote(); err != nil && wrote == run.Yes && doubtful == nil {
		answer = run.Failed(err)
		answer.Wrote, answer.RetryAfter = run.Yes, 0
		if errors.Is(err, context.Canceled) {
			answer.Status, answer.Message = run.Refused, "The run was cancelled."
		} else if answer.Status.Outcome().HTTP >= http.StatusTooManyRequests { // clients retry those
			answer.Status, answer.Message = run.Refused, err.Error()
		}
		answer.Message = strings.TrimSuffix(answer.Message, ".") + ". It had written by then, and would write again in another run."
	}
	if answer.Test = trial; trial != nil {
		trial.Passed = trial.Passed && answer.Status == run.OK
		if failed := trial.Failure(); failed != nil {
			if answer.FailedStep = failed.Step; failed.Screenshot != "" {
				answer.Screenshot = "/api/runs/" + o.j.run.ID + "/artifacts/" + failed.Screenshot
			}
		}
	}
	return answer
}

func whyFailed(trial *run.Trial) string {
	first := func(text string) string { return strings.TrimPrefix(strings.SplitN(text, "\n", 2)[0], "Error: ") }
	switch failed := trial.Failure(); {
	case len(trial.Errors) > 0:
		return "The test did not pass: " + first(trial.Errors[0].Message)
	case failed.Outcome == run.TestFailed:
		return fmt.Sprintf("The test %s failed at line %d: %s", connector.Quote(failed.Title), failed.Line, first(failed.Error))
	default:
		return fmt.Sprintf("The test %s was %s, and so proved nothing.", connector.Quote(failed.Title), failed.Outcome)
	}
}

// redactTrial returns a copy whose texts from the test and the site are edited.
func redactTrial(trial *run.Trial, data edit) *run.Trial {
	if trial == nil {
		return nil
	}
	shown := *trial
	shown.Output, shown.Tests, shown.Errors = data("", trial.Output), slices.Clone(trial.Tests), slices.Clone(trial.Errors)
	for i := range shown.Tests {
		test := &shown.Tests[i]
		test.Step, test.Error, test.Page, test.Snapshot = data("", test.Step), data("", test.Error), data("", test.Page), data("", test.Snapshot)
	}
	for i := range shown.Errors {
		shown.Errors[i].Message = data("", shown.Errors[i].Message)
	}
	return &shown
}
