package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

func (s *server) metricsRoutes() {
	op := operation("metrics", "GET /metrics", "Get this process's metrics")
	op.Responses = answers("Prometheus's text format.", map[string]*huma.MediaType{"text/plain": {}})
	route(s, op, func(_ context.Context, who caller, _ *struct{}) (*huma.StreamResponse, error) {
		metrics, err := s.app.Metrics(who.Principal)
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			r, w := humago.Unwrap(ctx)
			metrics.ServeHTTP(w, r)
		}}, err
	})
}
