package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/mcp"
	"github.com/clickwright/clickwright/internal/run"
)

func (s *server) testWriteRoutes() {
	route(s, steered[app.WriteTestRequest](s, "write-test", "POST /api/tests/write", "Have a model write a Playwright test from a sentence, and prove it with the runner"),
		func(_ context.Context, who caller, in *steerInput) (*huma.StreamResponse, error) {
			var request app.WriteTestRequest
			return s.steer(who, func(ctx context.Context, watch func(run.Event)) (app.Steered, error) {
				return s.app.WriteTest(ctx, who.Principal, request, watch)
			}), in.decode(&request)
		})
}

// WriteTestRequestOf translates what an agent asks for.
func WriteTestRequestOf(order mcp.TestOrder) app.WriteTestRequest {
	return app.WriteTestRequest{URL: order.URL, Goal: order.Goal, Account: order.Account, Hosts: order.Hosts, MaxWrites: order.MaxWrites}
}

func (b agentBackend) WriteTest(ctx context.Context, order mcp.TestOrder) run.Answer {
	return b.await(ctx, order.MaxWrites == 0, order.Watch, func(ctx context.Context, p run.Principal, watch func(run.Event)) (app.Steered, error) {
		return b.s.app.WriteTest(ctx, p, WriteTestRequestOf(order), watch)
	})
}

func (b agentBackend) TestCode(ctx context.Context, runID string) ([]byte, error) {
	return asHolder(ctx, b, func(p run.Principal) ([]byte, error) { return b.s.app.Artifact(ctx, p, runID, run.TestFile) })
}
