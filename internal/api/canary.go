package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/clickwright/clickwright/internal/app"
)

func (s *server) canaryRoutes() {
	op := operation("canary", "POST /api/heal/{id}", "Rehearse a connector now, to see whether it still fits the site")
	op.RequestBody = &huma.RequestBody{
		Description: "Inputs to use in place of the lesson's examples.",
		Content:     map[string]*huma.MediaType{jsonType: {Schema: &huma.Schema{Type: huma.TypeObject}}},
	}
	type input struct {
		ID string `path:"id"`
		Payload
	}
	route(s, op, func(ctx context.Context, who caller, in *input) (*reply[app.Checkup], error) {
		var inputs map[string]any
		if err := in.decode(&inputs); err != nil {
			return nil, err
		}
		return replyWith(s.app.Canary(ctx, who.Principal, in.ID, inputs))
	})
}
