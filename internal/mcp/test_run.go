package mcp

import (
	"context"
	"math"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

const runTestTool = "test_run"

// A TestRun asks for one run of a Playwright test.
type TestRun struct {
	Code, URL, Account string
	Hosts              []string
	MaxWrites          int
	Watch              func(run.Event)
}

var runTestArguments = closed(map[string]*connector.Schema{
	"code":       {Type: "string", Description: "The whole file. It reads secrets as process.env.CLICKWRIGHT_SECRET_PASSWORD and the like."},
	"url":        {Type: "string", Description: "The application under test, which is the baseURL."},
	"account":    {Type: "string", Description: "The default is the one whose hosts match."},
	"hosts":      {Type: "string", Description: "Other hosts of the application, with spaces between them."},
	"max_writes": {Type: "integer", Description: "How many changes to the site's data it may make. The default is 0. Give more only if the user has agreed."},
}, "code", "url")

func runTestSpec() *sdk.Tool {
	return &sdk.Tool{
		Name: runTestTool, InputSchema: runTestArguments,
		Description: "Run a Playwright test that you wrote, once, with the real runner. test.tests has each outcome, and the line, error and page of a failure.",
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)},
	}
}

func (s *Server) runTest(ctx context.Context, arguments []byte) *sdk.CallToolResult {
	return s.flyTest(ctx, runTestTool, runTestArguments, arguments, func(ctx context.Context, values connector.Values, writes int, watch func(run.Event)) run.Answer {
		return s.backend.RunTest(ctx, TestRun{
			Code: values["code"], URL: values["url"], Account: values["account"], Hosts: strings.Fields(values["hosts"]), MaxWrites: writes, Watch: watch,
		})
	})
}

// flyTest follows the run of a tool that takes max_writes.
func (s *Server) flyTest(ctx context.Context, tool string, schema *connector.Schema, arguments []byte,
	do func(ctx context.Context, values connector.Values, writes int, watch func(run.Event)) run.Answer,
) *sdk.CallToolResult {
	values, err := read(schema, arguments)
	if err != nil {
		return refusal(err)
	}
	writes, err := count(values, "max_writes", 0, math.MaxInt32)
	if err != nil {
		return refusal(err)
	}
	f, _, err := s.flights.start(ctx, flightPlan{same: fingerprint(tool, values), writes: writes > 0}, func(ctx context.Context, f *flight) outcome {
		return outcome{answer: do(ctx, values, writes, func(e run.Event) { f.runID.CompareAndSwap(nil, &e.RunID) })}
	})
	if err != nil {
		return refusal(err)
	}
	return s.follow(ctx, f, patience)
}

// afterTest is the advice for a test that ran and did not pass.
func afterTest(answer run.Answer) string {
	if answer.Test == nil || (answer.Status != run.Refused && answer.Status != run.Blocked) {
		return ""
	}
	return "Read why in message and test.tests. If the application is wrong, tell the user, and do not weaken a check. Another run makes its writes again."
}
