package decide

import (
	"context"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/prove/proof"
	"github.com/clickwright/clickwright/internal/run"
)

// ShareProof makes a link, beginning with base, that anybody who has it can open. It takes a person who may approve in the whole project.
func ShareProof(ctx context.Context, a *app.App, p run.Principal, request app.ProofRequest, base string) (app.ProofLink, error) {
	return a.ShareProof(ctx, p, request, base)
}

// RevokeProof ends a link, whoever made it. Files that its readers have kept still verify.
func RevokeProof(ctx context.Context, a *app.App, p run.Principal, id string) (app.ProofLink, error) {
	return a.RevokeProof(ctx, p, id)
}

// AcceptProof records the word of whoever has a link, and returns the number of that acceptance.
func AcceptProof(ctx context.Context, a *app.App, code string, acceptance proof.Acceptance) (app.OpenedProof, int, error) {
	return a.AcceptProof(ctx, code, acceptance)
}
