package decide

import (
	"context"
	"strings"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
)

// A Ruling is a person's word on a requirement, a case or an automation.
type Ruling struct {
	Digest string `json:"digest,omitempty" doc:"That of the draft which was read, or for retiring that of the version. Approving needs it."`
	Note   string `json:"note,omitempty" doc:"Kept in the history. Sending back and retiring need one, as the reason."`
}

// ApproveDraft makes the draft that the person read the item's next version. None of its authors can, and no agent.
func ApproveDraft(ctx context.Context, a *app.App, p run.Principal, key string, r Ruling) (chain.Summary, error) {
	if err := r.check(a, p, ""); err != nil {
		return chain.Summary{}, err
	}
	return a.ApproveDraft(ctx, p, key, r.Digest, strings.TrimSpace(r.Note))
}

// SendBack returns a submitted draft to its authors, with the reason. An approver may send back their own.
func SendBack(ctx context.Context, a *app.App, p run.Principal, key string, r Ruling) (chain.Summary, error) {
	if err := r.check(a, p, "say what its authors should change"); err != nil {
		return chain.Summary{}, err
	}
	return a.SendDraftBack(ctx, p, key, r.Digest, strings.TrimSpace(r.Note))
}

// Retire takes an item out of force, and keeps its history.
func Retire(ctx context.Context, a *app.App, p run.Principal, key string, r Ruling) (chain.Summary, error) {
	if err := r.check(a, p, "say why it no longer holds"); err != nil {
		return chain.Summary{}, err
	}
	return a.RetireItem(ctx, p, key, r.Digest, strings.TrimSpace(r.Note))
}

// DiscardDraft drops an item's draft. Any person who may draft can.
func DiscardDraft(ctx context.Context, a *app.App, p run.Principal, key string, r Ruling) (chain.Summary, error) {
	return a.DiscardDraft(ctx, p, key, r.Digest)
}

// check refuses an empty note where it is told what one should say.
func (r Ruling) check(a *app.App, p run.Principal, reason string) error {
	switch err := a.AuthoriseProject(p, run.MayApprove); {
	case err != nil:
		return err
	case len(r.Note) > maxNote:
		return run.Fail(run.Invalid, "a note has at most %d bytes", maxNote)
	case reason != "" && strings.TrimSpace(r.Note) == "":
		return run.Fail(run.Invalid, "the note is missing: %s", reason)
	}
	return nil
}
