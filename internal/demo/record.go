package demo

import "net/http"

const statusSubmitted = "Submitted"

// The outcome of a write travels in the redirect and not in the session, so
// that calls which share a sign-in never see each other's confirmation.
const (
	outcomeSubmitted = "submitted"
	outcomeRepeated  = "repeated"
)

// A fact is one line of a record, or of the wizard's review.
type fact struct{ Label, Value string }

type recordPage struct {
	Kind, Reference, Status string
	Facts                   []fact
	Submitted, Repeated     bool
}

func (v *visit) redirectToRecord(section, reference, outcome string) {
	v.redirect("/" + section + "/" + reference + "?outcome=" + outcome)
}

func (v *visit) showRecord(record recordPage) {
	outcome := v.r.URL.Query().Get("outcome")
	record.Submitted, record.Repeated = outcome == outcomeSubmitted, outcome == outcomeRepeated
	v.render(http.StatusOK, "record", record.Kind+" "+record.Reference, record)
}
