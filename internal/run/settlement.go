package run

import "time"

// A Settlement says who or what found out whether an unknown write had landed.
type Settlement struct {
	// By is a person's name, or else the id of the connector that looked the record up, in the run Lookup.
	By     string    `json:"by"`
	Lookup string    `json:"lookup,omitempty" doc:"The run that looked the record up, unless a person decided."`
	At     time.Time `json:"at"`
	Note   string    `json:"note,omitempty"`
}

// Settle returns what an unknown answer becomes once it is known whether its write landed.
func (a Answer) Settle(landed bool, how Settlement) Answer {
	settled := Answer{Settled: &how, ApprovalID: a.ApprovalID, RunID: a.RunID, Version: a.Version, Lane: a.Lane, DurationMS: a.DurationMS}
	if landed {
		settled.Status, settled.Wrote = OK, Yes
		settled.Message = "The site's confirmation was not seen, so outputs may be missing. The write was found on the site afterwards."
		return settled
	}
	settled.Status, settled.Wrote = Unavailable, No
	settled.Request, settled.FailedStep, settled.Screenshot = a.Request, a.FailedStep, a.Screenshot
	settled.Message = "The write left, and was found not to have landed. It is safe to call again, with the same key."
	return settled
}
