package agent

import (
	"context"
	"errors"

	"github.com/clickwright/clickwright/internal/agent/model"
	"github.com/clickwright/clickwright/internal/agent/plan"
	"github.com/clickwright/clickwright/internal/agent/tool"
	"github.com/clickwright/clickwright/internal/run"
)

// Propose is the second pass: one request, whose proposal the plan takes as far as it holds. The plan stands without it.
func (a *Agent) Propose(ctx context.Context, goal string, p *plan.Plan) error {
	propose := tool.New("propose", "Name and describe the operation.", func(_ context.Context, proposal plan.Proposal) (tool.Result, error) {
		p.Adopt(proposal)
		return tool.Result{}, nil
	})
	return a.Consult(ctx, Proposing, tool.Result{Text: "The goal was: " + goal, Data: plan.Summary(p.Recording)}, propose)
}

// Consult makes one request, apart from the conversation, and gives the reply to the one tool that it offers.
func (a *Agent) Consult(ctx context.Context, system string, matter tool.Result, t tool.Tool) error {
	reply, err := a.Complete(ctx, model.Request{
		System: system, Messages: []model.Message{{Role: model.User, Text: Admit(matter, a.Clean).String()}},
		Tools: []model.Tool{{Name: t.Name, Description: t.Description, Schema: t.Schema}},
	})
	if err != nil {
		return err
	}
	if len(reply.Calls) == 0 || reply.Stop != model.Finished {
		return errors.New("the model proposed nothing")
	}
	a.note(Entry{Kind: run.Called, Tool: t.Name, Text: reply.Calls[0].Arguments})
	_, err = Call(ctx, []tool.Tool{t}, reply.Calls[0].Name, reply.Calls[0].Arguments)
	return err
}
