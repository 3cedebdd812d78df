package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

// chainRunRoutes are those of the chain that make a run.
func (s *server) chainRunRoutes() {
	analysing := func(id, pattern, summary string) huma.Operation {
		op := operation(id, pattern, summary)
		op.RequestBody = &huma.RequestBody{Content: map[string]*huma.MediaType{jsonType: media[app.AnalysisRequest](s)}}
		op.Responses = outcomes(media[run.Answer](s))
		op.Responses["200"].Content[streamType] = &huma.MediaType{}
		return op
	}
	route(s, analysing("review-requirement", "POST /api/chain/{key}/review", "Have a model look for flaws in a requirement"),
		func(_ context.Context, who caller, in *itemBodyInput) (*huma.StreamResponse, error) {
			return s.analysis(who, in.Key, &in.Payload, s.app.ReviewRequirement)
		})
	route(s, analysing("draft-cases", "POST /api/chain/{key}/cases", "Have a model draft the cases of an approved requirement"),
		func(_ context.Context, who caller, in *itemBodyInput) (*huma.StreamResponse, error) {
			return s.analysis(who, in.Key, &in.Payload, s.app.DraftCases)
		})
	route(s, analysing("explain-failure", "POST /api/runs/{id}/explain", "Have a model say why a test run failed"),
		func(_ context.Context, who caller, in *taskInput) (*huma.StreamResponse, error) {
			return s.analysis(who, in.ID, &in.Payload, s.app.ExplainFailure)
		})

	route(s, steered[app.AutomateRequest](s, "automate-case", "POST /api/chain/{key}/automate", "Have a model write and prove the test of an approved case, as a draft"),
		func(_ context.Context, who caller, in *itemBodyInput) (*huma.StreamResponse, error) {
			var request app.AutomateRequest
			return s.steer(who, func(ctx context.Context, watch func(run.Event)) (app.Steered, error) {
				return s.app.Automate(ctx, who.Principal, in.Key, request, watch)
			}), in.decode(&request)
		})
	route(s, steered[app.AutomationRun](s, "run-automation", "POST /api/chain/{key}/run", "Run an automation's approved code, or its draft"),
		func(_ context.Context, who caller, in *itemBodyInput) (*huma.StreamResponse, error) {
			var request app.AutomationRun
			return s.steer(who, func(ctx context.Context, watch func(run.Event)) (app.Steered, error) {
				return s.app.RunAutomation(ctx, who.Principal, in.Key, request, watch)
			}), in.decode(&request)
		})
}

func (s *server) analysis(who caller, of string, body *Payload, use func(context.Context, run.Principal, string, app.AnalysisRequest) (run.Answer, error)) (*huma.StreamResponse, error) {
	var request app.AnalysisRequest
	return s.answering(who, true, func(ctx context.Context, watch func(run.Event)) (run.Answer, error) {
		request.Watch = watch
		return use(ctx, who.Principal, of, request)
	}), body.decode(&request)
}
