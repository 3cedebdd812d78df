package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/decide"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
)

// ChainPaging is the part of a query that picks a page. Huma fills only what is exported.
type ChainPaging struct {
	Search string `query:"q" doc:"A key, which also finds what hangs on it, or words of the title or the text."`
	Offset int    `query:"offset" minimum:"0" doc:"The next_offset of the previous page."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

type itemsInput struct {
	Kind   string `query:"kind" enum:"requirement,case,automation"`
	Status string `query:"status" enum:"draft,submitted,sent_back,approved,out_of_date,retired,discarded" doc:"The default is all but the retired and the discarded."`
	ChainPaging
}

type coverageInput struct {
	State string `query:"state" enum:"failed,out_of_date,flaky,incomplete,not_approved,no_case,no_automation,never_run,skipped,passed"`
	ChainPaging
}

type itemInput struct {
	Key string `path:"key"`
}

type itemBodyInput struct {
	Key string `path:"key"`
	Payload
}

// A Submission is the body of a request to submit a draft.
type Submission struct {
	Digest string `json:"digest,omitempty" doc:"With one, only that draft is submitted."`
}

func (s *server) chainRoutes() {
	route(s, operation("list-items", "GET /api/chain", "List requirements, cases and automation"),
		func(ctx context.Context, who caller, in *itemsInput) (*reply[chain.Page], error) {
			return replyWith(s.app.Items(ctx, who.Principal, chain.Filter{Kind: chain.Kind(in.Kind), Status: in.Status, Search: in.Search, Offset: in.Offset, Limit: in.Limit}))
		})

	op := operation("propose", "POST /api/chain", "Draft or edit requirements, cases and automation: all of them, or none")
	one := media[chain.Proposal](s).Schema
	proposals := &huma.MediaType{Schema: &huma.Schema{OneOf: []*huma.Schema{one, {Type: huma.TypeArray, Items: one}}}}
	op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{jsonType: proposals, yamlType: proposals}}
	route(s, op, func(ctx context.Context, who caller, in *Payload) (*reply[[]chain.Summary], error) {
		return replyWith(s.app.ProposeFile(ctx, who.Principal, in.data))
	})

	route(s, operation("get-item", "GET /api/chain/{key}", "Get one with its draft, its history and what you can do with it"),
		func(ctx context.Context, who caller, in *itemInput) (*reply[chain.Detail], error) {
			return replyWith(s.app.Item(ctx, who.Principal, in.Key))
		})

	route(s, operation("get-item-version", "GET /api/chain/{key}/versions/{version}", "Get an approved version"),
		func(ctx context.Context, who caller, in *struct {
			Key     string `path:"key"`
			Version string `path:"version"`
		}) (*reply[chain.Version], error) {
			return replyWith(s.app.ItemVersion(ctx, who.Principal, chain.Ref(in.Key+"@"+in.Version)))
		})

	op = operation("submit-draft", "POST /api/chain/{key}/submit", "Hand in a draft for review")
	op.RequestBody = &huma.RequestBody{Content: map[string]*huma.MediaType{jsonType: media[Submission](s)}}
	route(s, op, func(ctx context.Context, who caller, in *itemBodyInput) (*reply[chain.Summary], error) {
		var body Submission
		if err := in.decode(&body); err != nil {
			return nil, err
		}
		return replyWith(s.app.Submit(ctx, who.Principal, in.Key, body.Digest))
	})

	s.rulingRoute("approve-draft", "approve", "Make the draft that you have read the next version", decide.ApproveDraft)
	s.rulingRoute("send-draft-back", "send-back", "Return a submitted draft to its authors, with the reason", decide.SendBack)
	s.rulingRoute("discard-draft", "discard", "Drop a draft", decide.DiscardDraft)
	s.rulingRoute("retire-item", "retire", "Take one out of force, and keep its history", decide.Retire)

	s.chainRunRoutes()

	route(s, operation("get-coverage", "GET /api/coverage", "Follow each requirement to its last results"),
		func(ctx context.Context, who caller, in *coverageInput) (*reply[chain.Coverage], error) {
			return replyWith(s.app.Coverage(ctx, who.Principal, chain.Filter{Status: in.State, Search: in.Search, Offset: in.Offset, Limit: in.Limit}))
		})

	route(s, operation("list-failures", "GET /api/failures", "List the last failures of approved tests, the newest first"),
		func(ctx context.Context, who caller, in *struct {
			Limit int `query:"limit" minimum:"1" maximum:"200" default:"20"`
		}) (*reply[[]chain.Failing], error) {
			return replyWith(s.app.Failures(ctx, who.Principal, in.Limit))
		})
}

func (s *server) rulingRoute(id, verb, summary string, rule func(context.Context, *app.App, run.Principal, string, decide.Ruling) (chain.Summary, error)) {
	op := operation(id, "POST /api/chain/{key}/"+verb, summary)
	op.RequestBody = &huma.RequestBody{Content: map[string]*huma.MediaType{jsonType: media[decide.Ruling](s)}}
	route(s, op, func(ctx context.Context, who caller, in *itemBodyInput) (*reply[chain.Summary], error) {
		var ruling decide.Ruling
		if err := in.decode(&ruling); err != nil {
			return nil, err
		}
		return replyWith(rule(ctx, s.app, who.Principal, in.Key, ruling))
	})
}
