package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/decide"
	"github.com/clickwright/clickwright/internal/govern/policy"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// A DecisionNote is the body of an approval or a denial.
type DecisionNote struct {
	Note string `json:"note,omitempty" doc:"Kept in the audit log. The caller is told that of a denial."`
}

func (s *server) approvalRoutes() {
	route(s, operation("list-approvals", "GET /api/approvals", "List held calls, the newest first"), s.approvals)
	route(s, operation("get-approval", "GET /api/approvals/{id}", "Get a held call"),
		func(ctx context.Context, who caller, in *idInput) (*reply[app.Approval], error) {
			return replyWith(s.app.Approval(ctx, who.Principal, in.ID))
		})

	playing := func(id, pattern, summary string) huma.Operation {
		op := operation(id, pattern, summary)
		op.Responses = outcomes(media[run.Answer](s))
		op.Responses["200"].Content[streamType] = &huma.MediaType{}
		return op
	}
	note := &huma.RequestBody{Content: map[string]*huma.MediaType{jsonType: media[DecisionNote](s)}}
	route(s, playing("rehearse-approval", "POST /api/approvals/{id}/rehearse", "Show the request that a held call would send"), s.preview)

	op := playing("approve", "POST /api/approvals/{id}/approve", "Run a held call, once, and answer with its result")
	op.RequestBody = note
	route(s, op, s.approve)

	op = operation("deny", "POST /api/approvals/{id}/deny", "End a held call as denied")
	op.RequestBody = note
	route(s, op, s.deny)

	op = operation("test-policy", "POST /api/policy/test/{id}", "Explain what the policy would make of a call, without making it")
	op.RequestBody = &huma.RequestBody{Description: "The inputs.", Content: map[string]*huma.MediaType{jsonType: {Schema: &huma.Schema{Type: huma.TypeObject}}}}
	route(s, op, s.testPolicy)

	for _, op := range []huma.Operation{
		operation("allow-connector", "POST /api/connectors/{id}/allow", "Let a version delete or pay without each call being held"),
		operation("disallow-connector", "DELETE /api/connectors/{id}/allow", "Hold the calls of a version that deletes or pays again"),
	} {
		route(s, op, func(ctx context.Context, who caller, in *allowInput) (*reply[app.Allowed], error) {
			return replyWith(s.app.SetAllowed(ctx, who.Principal, in.ID, in.Version, op.Method == http.MethodPost))
		})
	}
}

type allowInput struct {
	ID      string `path:"id"`
	Version string `query:"version" doc:"The default is the active one."`
}

type approvalsInput struct {
	State     string `query:"state" enum:"pending,approved,denied,expired,all" default:"pending"`
	Connector string `query:"connector"`
	Limit     int    `query:"limit" minimum:"1" maximum:"200" default:"50"`
	Before    string `query:"before" doc:"The id of the last approval of the previous page."`
}

func (s *server) approvals(ctx context.Context, who caller, in *approvalsInput) (*reply[[]app.Approval], error) {
	filter := app.ApprovalFilter{Connector: in.Connector, Limit: in.Limit, Before: in.Before}
	if in.State != "all" {
		filter.State = store.ApprovalState(in.State)
	}
	return replyWith(s.app.Approvals(ctx, who.Principal, filter))
}

// answering makes a play of a use case that ends in a call's answer.
func (s *server) answering(who caller, harmless bool, use func(context.Context, func(run.Event)) (run.Answer, error)) *huma.StreamResponse {
	return s.respond(who, play{harmless: harmless, run: func(ctx context.Context, watch func(run.Event)) (result, error) {
		answer, err := use(ctx, watch)
		s.link(&answer)
		return result{answer: answer, body: answer}, err
	}})
}

func (s *server) preview(_ context.Context, who caller, in *idInput) (*huma.StreamResponse, error) {
	return s.answering(who, true, func(ctx context.Context, watch func(run.Event)) (run.Answer, error) {
		return decide.Preview(ctx, s.app, who.Principal, in.ID, watch)
	}), nil
}

type approveInput struct {
	ID    string `path:"id"`
	Alone bool   `query:"alone" doc:"Only for the command line on the data folder itself."`
	Payload
}

func (s *server) approve(_ context.Context, who caller, in *approveInput) (*huma.StreamResponse, error) {
	var body DecisionNote
	if err := in.decode(&body); err != nil {
		return nil, err
	}
	return s.answering(who, false, func(ctx context.Context, watch func(run.Event)) (run.Answer, error) {
		return decide.Approve(ctx, s.app, who.Principal, decide.Decision{ID: in.ID, Note: body.Note, Alone: in.Alone, Watch: watch})
	}), nil
}

type denyInput struct {
	ID string `path:"id"`
	Payload
}

// deny answers 200, as the request did what it asked. It is the call that is denied.
func (s *server) deny(ctx context.Context, who caller, in *denyInput) (*reply[run.Answer], error) {
	var body DecisionNote
	if err := in.decode(&body); err != nil {
		return nil, err
	}
	return replyWith(decide.Deny(ctx, s.app, who.Principal, decide.Decision{ID: in.ID, Note: body.Note}))
}

type policyTestInput struct {
	ID      string    `path:"id"`
	Version string    `query:"version" doc:"The default is the active one."`
	Account string    `query:"account" doc:"The default is the connector's."`
	Caller  string    `query:"caller" doc:"Another member's name, which only an administrator may give."`
	At      time.Time `query:"at" doc:"The default is now."`
	Payload
}

func (s *server) testPolicy(ctx context.Context, who caller, in *policyTestInput) (*reply[policy.Decision], error) {
	test := app.PolicyTest{Connector: in.ID, Version: in.Version, Account: in.Account, Caller: in.Caller, Time: in.At}
	if err := in.decode(&test.Inputs); err != nil {
		return nil, err
	}
	return replyWith(s.app.TestPolicy(ctx, who.Principal, test))
}
