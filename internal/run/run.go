package run

import "time"

// A Kind is what a run was for.
type Kind string

// The kinds of run.
const (
	Teach     Kind = "teach"
	Call      Kind = "call"
	Rehearsal Kind = "rehearsal"
	Canary    Kind = "canary"
	Repair    Kind = "repair"
)

// A Run is one teach, call or rehearsal.
type Run struct {
	ID        string    `json:"id"`
	Kind      Kind      `json:"kind"`
	Connector string    `json:"connector"`
	Version   string    `json:"version,omitempty"`
	Account   string    `json:"account,omitempty"`
	Caller    string    `json:"caller"`
	Status    Status    `json:"status"`
	Wrote     Wrote     `json:"wrote"`
	Lane      Lane      `json:"lane,omitempty"`
	Started   time.Time `json:"started"`
	Ended     time.Time `json:"ended,omitzero"`
	Answer    *Answer   `json:"answer,omitempty"`
	Artifacts []string  `json:"artifacts,omitempty"`
}

// An Answer is what a caller gets back.
type Answer struct {
	Status       Status         `json:"status"`
	Wrote        Wrote          `json:"wrote"`
	Message      string         `json:"message,omitempty"`
	Outputs      map[string]any `json:"outputs,omitzero"`
	Confirmation string         `json:"confirmation,omitempty"`
	Reference    string         `json:"reference,omitempty"`
	Request      *Request       `json:"request,omitempty" doc:"The write that a rehearsal held back, or whose result is unknown."`
	Landed       []string       `json:"landed,omitempty" doc:"The steps whose writes the site took before the flow stopped."`
	FailedStep   string         `json:"failed_step,omitempty"`
	Expected     string         `json:"expected,omitempty"`
	Seen         string         `json:"seen,omitempty"`
	Screenshot   string         `json:"screenshot,omitempty" doc:"The path of the page's picture at the failure."`
	Problems     []Problem      `json:"problems,omitempty"`
	Choices      []Remedy       `json:"choices,omitempty" doc:"The ways to settle what is unclear in a batch's file."`
	RetryAfter   int            `json:"retry_after,omitempty" doc:"Seconds."`
	ApprovalID   string         `json:"approval_id,omitempty"`
	Settled      *Settlement    `json:"settled,omitempty" doc:"How a run that was unknown came to be known."`
	RunID        string         `json:"run_id,omitempty"`
	Version      string         `json:"version,omitempty"`
	Healed       bool           `json:"healed,omitempty" doc:"The connector was repaired on the way, and version is the repaired one."`
	Lane         Lane           `json:"lane,omitempty"`
	Usage        *Usage         `json:"usage,omitempty" doc:"Absent where no model was asked."`
	Analysis     *Analysis      `json:"analysis,omitempty" doc:"What a model made of a requirement, a case or a failure."`
	Report       *Report        `json:"report,omitempty" doc:"What an agent or a script did."`
	Test         *Trial         `json:"test,omitempty" doc:"What the run of a Playwright test showed."`
	Authoring    *Authoring     `json:"authoring,omitempty" doc:"How a model came to that test."`
	DurationMS   int64          `json:"duration_ms,omitempty"`
}

// SetOutputs sets the outputs, and repeats those named confirmation and reference.
func (a *Answer) SetOutputs(outputs map[string]any) {
	a.Outputs = outputs
	a.Confirmation, _ = outputs["confirmation"].(string)
	a.Reference, _ = outputs["reference"].(string)
}

// A Request shows a write to a person. Tokens that the site issued are left out of it.
type Request struct {
	Method string         `json:"method"`
	URL    string         `json:"url"`
	Fields []RequestField `json:"fields,omitempty"`
}

// A RequestField is one value of a [Request].
type RequestField struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// An EventKind is what an [Event] tells of.
type EventKind string

// The kinds of event.
const (
	Started  EventKind = "started"
	Stepped  EventKind = "step"  // a step is done
	Noted    EventKind = "note"  // a sign-in, a change of lane, a phase of teaching
	Writing  EventKind = "write" // a write is about to leave
	Finished EventKind = "finished"
)

// An Event is one numbered thing that happened in a run. It never holds a secret.
type Event struct {
	Seq     int       `json:"seq"` // from 1
	At      time.Time `json:"at"`
	RunID   string    `json:"run_id"`
	Kind    EventKind `json:"kind"`
	Step    string    `json:"step,omitempty"`
	Message string    `json:"message"`
}
