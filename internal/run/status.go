// Package run holds the nouns of one teach or call: its status, its answer,
// its events and who asked for it. It imports nothing else of Clickwright's.
package run

// A Status is how a run ended, or that it has not.
type Status string

// The statuses. [Outcomes] says what each means.
const (
	Running     Status = "running"
	OK          Status = "ok"
	Rehearsed   Status = "rehearsed"
	Held        Status = "held"
	Queued      Status = "queued"
	Invalid     Status = "invalid"
	Blocked     Status = "blocked"
	Denied      Status = "denied"
	Unknown     Status = "unknown"
	Refused     Status = "refused"
	SignIn      Status = "signin"
	Busy        Status = "busy"
	Drift       Status = "drift"
	Unavailable Status = "unavailable"
)

// Wrote says whether a run changed the site's data.
type Wrote string

// The values of [Wrote].
const (
	No    Wrote = "no"
	Yes   Wrote = "yes"
	Maybe Wrote = "maybe"
)

// A Lane is how a call reaches the site.
type Lane string

// The lanes.
const (
	Browser Lane = "browser"
	Wire    Lane = "wire"
)

// An Outcome is how every door reports one status.
type Outcome struct {
	Status  Status
	HTTP    int
	Exit    int
	Meaning string
}

// Outcomes is the one table from a status to its HTTP code and exit code.
// Exit code 1 is left for an error that is no status.
var Outcomes = []Outcome{
	{OK, 200, 0, "Done, and the site confirmed it."},
	{Rehearsed, 200, 0, "The write was checked and not sent."},
	{Held, 202, 10, "A person must decide."},
	{Queued, 202, 11, "The caller asked not to wait."},
	{Invalid, 400, 2, "The request or its inputs do not fit."},
	{Blocked, 403, 3, "A rule or the host fence said no."},
	{Denied, 403, 12, "A person said no, or the run was cancelled before its write."},
	// No 5xx, because clients retry those.
	{Unknown, 409, 4, "A write left and its result is not known. Check the site before calling again."},
	{Refused, 422, 5, "The site said no, or offers no such option or row."},
	{SignIn, 424, 6, "The account cannot sign in without a person."},
	{Busy, 429, 7, "Try again after the time in Retry-After."},
	{Drift, 502, 8, "The site changed."},
	{Unavailable, 503, 9, "The site or the browser is down."},
}

// Outcome returns the row of [Outcomes] for s.
func (s Status) Outcome() Outcome {
	for _, outcome := range Outcomes {
		if outcome.Status == s {
			return outcome
		}
	}
	return Outcome{Status: s, HTTP: 500, Exit: 1}
}
