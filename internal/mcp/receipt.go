package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/receipt"
)

const receiptTool = "run_receipt"

var receiptArguments = closed(map[string]*connector.Schema{"run_id": {Type: "string"}}, "run_id")

func receiptSpec() *sdk.Tool {
	return &sdk.Tool{
		Name: receiptTool, InputSchema: receiptArguments, Annotations: onlyLooks(),
		Description: "Get the signed receipt of a finished run, and what it says. To keep it, save the text of `receipt` unchanged, or run `clickwright receipt RUN -o FILE`.",
	}
}

// receipt gives the envelope as text, since a client may rewrite JSON.
func (s *Server) receipt(ctx context.Context, arguments []byte) *sdk.CallToolResult {
	values, err := readRun(receiptArguments, arguments)
	if err != nil {
		return untold(err)
	}
	envelope, err := s.backend.Receipt(ctx, values["run_id"])
	if err != nil {
		return untold(err)
	}
	statement, err := receipt.Unchecked[receipt.Statement](envelope)
	if err != nil {
		return untold(err)
	}
	return structured(object{"statement": statement, "receipt": string(envelope)})
}
