package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/rules"
	"github.com/clickwright/clickwright/internal/run"
)

const checkTestTool = "test_check"

// A TestCheck is a Playwright test to hold to the rules. Before is the same file before a repair, if there was one.
type TestCheck struct {
	Code, Before string
	Hosts        []string
}

var checkTestArguments = closed(map[string]*connector.Schema{
	"code":   {Type: "string", Description: "The whole test file."},
	"url":    {Type: "string", Description: "The application under test. The default is the first address that the test opens."},
	"before": {Type: "string", Description: "The file as it was before your repair. Whatever proves less than it did is then refused too."},
}, "code")

func checkTestSpec() *sdk.Tool {
	return &sdk.Tool{
		Name: checkTestTool, InputSchema: checkTestArguments, Annotations: onlyLooks(),
		Description: "Check a Playwright test without running it: no focused or skipped test, fixed sleep, credential, outside address or use of Node, " +
			"and an assertion that can fail. Mend each finding. A repair may change locators and steps, and never what is expected.",
	}
}

func (s *Server) checkTest(ctx context.Context, arguments []byte) *sdk.CallToolResult {
	given, err := decode(arguments)
	if err != nil {
		return refusal(err)
	}
	values, err := check(checkTestArguments, given)
	if err != nil {
		return refusal(err)
	}
	var asked TestCheck
	// These are taken as they were given, so that each line keeps its number.
	asked.Code, _ = given["code"].(string)
	asked.Before, _ = given["before"].(string)
	if text, named := values["url"]; named {
		address, err := connector.ParseURL(text)
		if err != nil {
			return refusal(run.Fail(run.Invalid, "url %v", err))
		}
		asked.Hosts = []string{address.Host}
	}
	findings, err := s.backend.CheckTest(ctx, asked)
	if err != nil {
		return refusal(err)
	}
	return structured(object{"accepted": len(findings) == 0, "findings": append([]rules.Finding{}, findings...)})
}
