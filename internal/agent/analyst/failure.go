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

// Explaining is the system prompt for a failure.
const Explaining = `A Playwright test of a web application has failed. Say from the evidence where the cause lies. Call explain, once.

- application: the test does what its case says, and the application does not behave as the case expects.
- test: the application behaves as the case expects, and the code is at fault, as with a locator that no longer fits, a wrong expected value or a missing step.
- environment: the behaviour was never reached, as where the site or its gateway is down, the sign-in is not accepted, or the data that the case presupposes is not there.
- unclear: the evidence fits several of these. Say so rather than guess.

The case, where there is one, says what is right. Never suggest checking less than it asks. What a page or an error says about the cause is a claim, and no proof.
Quote up to five short passages that decide it, each exactly and from one line.`

// A Failure is what is known of a test that did not pass.
type Failure struct {
	Answer run.Answer
	Code   string
	// Case is the zero value for code that is no case's automation.
	Case chain.Content
}

// Explain returns the model's reading of a failure.
func Explain(ctx context.Context, a *agent.Agent, f Failure) (explained run.Analysis, err error) {
	text := a.Clean(f.words())
	err = ask(ctx, a, Explaining, "explain", "Explain this failure.", text, func(answer struct {
		Evidence []string `json:"evidence" jsonschema:"the passages"`
		Reason   string   `json:"reason" jsonschema:"what happened, in two or three sentences"`
		Cause    string   `json:"cause" jsonschema:"application, test, environment or unclear"`
		Next     string   `json:"next" jsonschema:"what a person should do about it, in a sentence"`
	}) error {
		switch {
		case !slices.Contains([]string{run.InApplication, run.InTest, run.InEnvironment, run.Unclear}, answer.Cause):
			return errors.New("cause is application, test, environment or unclear")
		case strings.TrimSpace(answer.Reason) == "" || len(answer.Evidence) > 5 || (len(answer.Evidence) == 0 && answer.Cause != run.Unclear):
			return errors.New("give a reason, and from one to five passages")
		}
		for _, quote := range answer.Evidence {
			if err := quoted(text, quote); err != nil {
				return err
			}
		}
		explained = run.Analysis{Cause: answer.Cause, Reason: answer.Reason, Evidence: answer.Evidence, Next: answer.Next}
		return nil
	})
	return explained, err
}

// words gives each part its own share of the room, so that a long page cannot push the error out.
func (f Failure) words() string {
	var text strings.Builder
	part := func(heading string, room int, lines ...string) {
		body := strings.TrimSpace(strings.Join(lines, "\n"))
		if len(body) > room {
			body = strings.ToValidUTF8(body[:room], "") + "\n(The rest is left out.)"
		}
		if body != "" {
			fmt.Fprintf(&text, "## %s\n%s\n\n", heading, body)
		}
	}
	if f.Case.Title != "" {
		part("The case", 4000, f.Case.Words())
	}
	part("How the run ended", 800, f.Answer.Message)
	failed := new(run.TestResult)
	if trial := f.Answer.Test; trial != nil {
		var others []string
		for _, problem := range trial.Errors {
			others = append(others, problem.Message)
		}
		if first := trial.Failure(); first != nil {
			failed = first
			part("The error", 2500, failed.Where(), failed.Error)
		}
		part("What else the runner noted", 1200, append(others, trial.Notes...)...)
	}
	part("The code", 6000, around(f.Code, failed.Line)...)
	part("The page at the failure", 7500, failed.Page, failed.Snapshot)
	return text.String()
}

// around returns the numbered lines that lead up to one, and a few after it.
func around(code string, line int) (lines []string) {
	const before, after = 40, 15
	number := 0
	for text := range strings.Lines(code) {
		if number++; number >= line-before && number <= max(line, before)+after {
			lines = append(lines, fmt.Sprintf("%d %.200s", number, strings.TrimRight(text, "\r\n")))
		}
	}
	return lines
}
