package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/mcp"
	"github.com/clickwright/clickwright/internal/run"
)

func (s *server) testRunRoutes() {
	route(s, steered[app.TestRun](s, "run-test", "POST /api/tests/run", "Check a Playwright test, and run it once behind the guard"),
		func(_ context.Context, who caller, in *steerInput) (*huma.StreamResponse, error) {
			var request app.TestRun
			if err := in.decode(&request); err != nil {
				return nil, err
			}
			return s.steer(who, func(ctx context.Context, watch func(run.Event)) (app.Steered, error) {
				return s.app.BeginTest(ctx, who.Principal, request, watch)
			}), nil
		})

	route(s, operation("get-test-runner", "GET /api/tests/runner", "Say whether this server can run Playwright tests, and within which limits"),
		func(ctx context.Context, who caller, _ *struct{}) (*reply[app.TestRunner], error) {
			return replyWith(s.app.TestRunner(ctx, who.Principal))
		})
}

// TestRunOf is the request that an agent's stands for.
func TestRunOf(t mcp.TestRun) app.TestRun {
	return app.TestRun{Code: t.Code, URL: t.URL, Account: t.Account, Hosts: t.Hosts, MaxWrites: t.MaxWrites}
}

func (b agentBackend) RunTest(ctx context.Context, t mcp.TestRun) run.Answer {
	return b.await(ctx, t.MaxWrites == 0, t.Watch, func(ctx context.Context, p run.Principal, watch func(run.Event)) (app.Steered, error) {
		return b.s.app.BeginTest(ctx, p, TestRunOf(t), watch)
	})
}

// await begins a steered run with the rights that the token has now, and returns its answer.
func (b agentBackend) await(ctx context.Context, harmless bool, watch func(run.Event), begin func(context.Context, run.Principal, func(run.Event)) (app.Steered, error)) run.Answer {
	return b.s.finish(ctx, play{harmless: harmless, run: func(ctx context.Context, watch func(run.Event)) (result, error) {
		p, err := b.s.app.Current(ctx, b.holder)
		if err != nil {
			return result{}, err
		}
		begun, err := begin(ctx, p, watch)
		if err != nil {
			return result{}, err
		}
		answer := begun.Wait(ctx).Answer
		b.s.link(&answer)
		return result{answer: answer}, nil
	}}, watch).answer
}
