package mcp

import (
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

const writeTestTool = "test_write"

// A TestOrder asks the built-in agent for a Playwright test.
type TestOrder struct {
	URL, Goal, Account string
	Hosts              []string
	MaxWrites          int
	Watch              func(run.Event)
}

var writeTestArguments = closed(map[string]*connector.Schema{
	"url":        {Type: "string", Description: "The page where the test starts."},
	"goal":       {Type: "string", Description: "What to test, in a sentence that has the expected values."},
	"account":    runTestArguments.Properties["account"],
	"hosts":      runTestArguments.Properties["hosts"],
	"max_writes": {Type: "integer", Description: "How many changes to the site's data all tries together may make. The default is 0. Give more only if the user has agreed."},
}, "url", "goal")

func writeTestSpec() *sdk.Tool {
	return &sdk.Tool{
		Name: writeTestTool, InputSchema: writeTestArguments,
		Description: "Have Clickwright's own model write a Playwright test from a sentence, and prove it with the real runner. The result has the code. " +
			"authoring.verdict is passed, application_wrong (see expected and seen) or unfinished. It takes minutes, so expect to call " + waitTool + ".",
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)},
	}
}

func (s *Server) writeTest(ctx context.Context, arguments []byte) *sdk.CallToolResult {
	return s.flyTest(ctx, writeTestTool, writeTestArguments, arguments, func(ctx context.Context, values connector.Values, writes int, watch func(run.Event)) run.Answer {
		return s.backend.WriteTest(ctx, TestOrder{
			URL: values["url"], Goal: values["goal"], Account: values["account"], Hosts: strings.Fields(values["hosts"]), MaxWrites: writes, Watch: watch,
		})
	})
}

// resultOf is that of an answer, with the code if a model wrote a test.
func (s *Server) resultOf(ctx context.Context, answer run.Answer) *sdk.CallToolResult {
	r := replyOf(answer)
	if answer.Authoring == nil {
		return r.result()
	}
	if answer.Status != run.Unknown {
		r.Next = nextAfter[answer.Authoring.Verdict]
	}
	if answer.Test != nil {
		code, err := s.backend.TestCode(ctx, answer.RunID)
		if r.Code = string(code); err != nil {
			r.Next = "The code could not be read (" + err.Error() + "). Call " + waitTool + " with run_id to get it."
		}
	}
	return r.result()
}

var nextAfter = map[run.Verdict]string{
	run.Proven:     "Save code exactly as it is: the run's receipt is for those bytes.",
	run.Faulted:    "Tell the user what was expected and what was seen. Do not reword the goal to get a pass.",
	run.Unfinished: "No test has passed. Tell the user why. Asking again makes its writes again.",
}
