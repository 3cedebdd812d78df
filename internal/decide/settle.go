package decide

import (
	"context"
	"strings"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

// The verdicts of a [Testimony].
const (
	Landed    = "landed"
	NotLanded = "not-landed"
)

const maxTestimonyNote = 2000

// A Testimony is what a person saw on the site of a call whose result is unknown.
type Testimony struct {
	Verdict string `json:"verdict" enum:"landed,not-landed" doc:"Whether the site has all that the call was to write, or none of it."`
	Note    string `json:"note,omitempty" doc:"How that was found out. It is needed where the connector makes several writes."`
}

// Settle ends an unknown call on a person's word, once. It may be their own call:
// the write was allowed when it left, and one that did not land meets the policy again.
func Settle(ctx context.Context, a *app.App, p run.Principal, id string, t Testimony) (run.Answer, error) {
	if err := a.Authorise(p, run.MayApprove, ""); err != nil {
		return run.Answer{}, err
	}
	if t.Verdict != Landed && t.Verdict != NotLanded {
		return run.Answer{}, run.Fail(run.Invalid, "verdict must be %q or %q", Landed, NotLanded)
	}
	if len(t.Note) > maxTestimonyNote {
		return run.Answer{}, run.Fail(run.Invalid, "a note has at most %d bytes", maxTestimonyNote)
	}
	return a.Settle(ctx, p, id, t.Verdict == Landed, strings.TrimSpace(t.Note))
}
