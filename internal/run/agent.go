package run

import "slices"

// The kinds of run that an agent or a script steers.
const (
	Explore Kind = "explore"
	Task    Kind = "task"
	Script  Kind = "script"
	// Session is a browser that an outside agent uses.
	Session Kind = "session"
)

// SteeredKinds are those whose steps are chosen as the run goes.
var SteeredKinds = []Kind{Explore, Task, Script, Session, Test}

// Steered reports whether the kind is one of [SteeredKinds].
func (k Kind) Steered() bool { return slices.Contains(SteeredKinds, k) }

// The kinds of event in an agent's run.
const (
	Thought  EventKind = "thought" // what the model said beside its calls
	Called   EventKind = "action"
	Resulted EventKind = "result"
	Saw      EventKind = "page"
)

// Usage is what a run has asked of models.
type Usage struct {
	Models       []string `json:"models"`
	Turns        int      `json:"turns" doc:"The number of replies."`
	InputTokens  int      `json:"input_tokens"`
	OutputTokens int      `json:"output_tokens"`
	Cost         *float64 `json:"cost_usd,omitempty" doc:"Absent where a model's price is not known."`
}

// Add counts one reply. A reply without a cost leaves the whole unknown.
func (u *Usage) Add(model string, input, output int, cost *float64) {
	switch {
	case cost != nil && u.Turns == 0:
		u.Cost = new(*cost)
	case cost != nil && u.Cost != nil:
		*u.Cost += *cost
	default:
		u.Cost = nil
	}
	if !slices.Contains(u.Models, model) {
		u.Models = append(u.Models, model)
	}
	u.Turns, u.InputTokens, u.OutputTokens = u.Turns+1, u.InputTokens+input, u.OutputTokens+output
}

// A Report is the account of a steered run. It is built from what was recorded, and not from what a model says.
type Report struct {
	Task      string   `json:"task,omitempty" doc:"The id by which a task takes more messages, and gives its files."`
	Connector string   `json:"connector,omitempty" doc:"The id of the one that was published."`
	Path      string   `json:"path,omitempty"`
	Did       []string `json:"did,omitempty" doc:"The recorded actions, in order."`
	Writes    []Write  `json:"writes,omitempty"`
	Files     []string `json:"files,omitempty" doc:"What it left in the workspace, beside the record."`
	Workspace string   `json:"workspace,omitempty" doc:"The folder, within the data folder."`
	Notes     []string `json:"notes,omitempty"`
	Pruned    int      `json:"pruned,omitempty" doc:"The steps that were left out of the connector."`
	Proposed  int      `json:"proposed,omitempty" doc:"The names, descriptions, inputs, outputs and checks that were proposed for the connector."`
	Accepted  int      `json:"accepted,omitempty" doc:"Those of them that the recording bore out."`
}

// A Write is a request that may have changed a site, and what became of it.
type Write struct {
	Request
	Fate string `json:"fate"`
}
