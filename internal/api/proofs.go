package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/decide"
	"github.com/clickwright/clickwright/internal/run"
)

type proofsInput struct {
	Subject string `query:"subject" doc:"A run's id or a requirement's key."`
	PageInput
}

func (s *server) proofRoutes() {
	request := jsonBodyOf[app.ProofRequest](s)
	op := operation("preview-proof", "POST /api/proofs/preview", "See what a proof link would show, and share nothing")
	op.RequestBody = request
	route(s, op, decoding(s.app.PreviewProof))

	op = operation("share-proof", "POST /api/proofs", "Make a proof link, whose address is shown only in this reply")
	op.RequestBody, op.DefaultStatus = request, http.StatusCreated
	route(s, op, func(ctx context.Context, who caller, body *Payload) (*reply[app.ProofLink], error) {
		return decoding(func(ctx context.Context, p run.Principal, in app.ProofRequest) (app.ProofLink, error) {
			return decide.ShareProof(ctx, s.app, p, in, who.base)
		})(ctx, who, body)
	})

	route(s, operation("list-proofs", "GET /api/proofs", "List the proof links, the newest first"),
		func(ctx context.Context, who caller, in *proofsInput) (*reply[[]app.ProofLink], error) {
			return replyWith(s.app.ProofLinks(ctx, who.Principal, in.Subject, in.filter()))
		})
	route(s, operation("get-proof", "GET /api/proofs/{id}", "Get a proof link with its snapshot and its acceptances"),
		func(ctx context.Context, who caller, in *idInput) (*reply[app.ProofLink], error) {
			return replyWith(s.app.ProofLink(ctx, who.Principal, in.ID))
		})

	op = operation("get-proof-file", "GET /api/proofs/{id}/file", "Get a proof's signed file, also after its link has ended")
	op.Responses = answers("A DSSE envelope. Keep it as it is.", map[string]*huma.MediaType{jsonType: {}})
	route(s, op, func(ctx context.Context, who caller, in *idInput) (*file, error) {
		envelope, err := s.app.ProofFile(ctx, who.Principal, in.ID)
		return &file{jsonType, envelope}, err
	})

	route(s, operation("revoke-proof", "DELETE /api/proofs/{id}", "Revoke a proof link"),
		func(ctx context.Context, who caller, in *idInput) (*reply[app.ProofLink], error) {
			return replyWith(decide.RevokeProof(ctx, s.app, who.Principal, in.ID))
		})
	s.proofPageRoutes()
}
