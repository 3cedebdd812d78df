// Package receipt signs what a run did, and checks such a file with nothing but public keys.
//
// A receipt is a DSSE envelope around a [Statement], with one Ed25519 signature.
// It carries no key, and [Keys.Open] passes nothing that differs in a byte from what was issued.
package receipt

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

// Type is the payload type of a receipt.
const Type = "application/vnd.clickwright.receipt.v1+json"

// A Statement is what a receipt says. It holds no input, no output and no word of a site's.
// Every digest in it is hexadecimal.
type Statement struct {
	RunID   string    `json:"run_id"`
	Kind    run.Kind  `json:"kind"`
	Org     string    `json:"org"`
	Project string    `json:"project"`
	Caller  string    `json:"caller"`
	Account string    `json:"account,omitempty"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended"`
	Issued  time.Time `json:"issued"`

	Connector *UsedConnector `json:"connector,omitempty"`
	Test      *UsedTest      `json:"test,omitempty"`

	Status     run.Status `json:"status"`
	Wrote      run.Wrote  `json:"wrote"`
	Lane       run.Lane   `json:"lane,omitempty"`
	FailedStep string     `json:"failed_step,omitempty"`
	Approval   *Decided   `json:"approval,omitempty" doc:"The decision on a call that was held."`
	Settled    *Decided   `json:"settled,omitempty" doc:"How a run that was unknown came to be known."`
	Supersedes string     `json:"supersedes,omitempty" doc:"The SHA-256 of the receipt that the run gave while it was unknown."`

	Writes    []ReleasedWrite   `json:"writes,omitempty"`
	Salted    map[string]string `json:"salted,omitempty" doc:"The salted digests of inputs, brief, outputs and writes, where the run has them."`
	Artifacts []DigestedFile    `json:"artifacts,omitempty"`
}

// The ways in which a run may have used a version.
const (
	Ran   = "ran"
	Made  = "made"
	Tried = "tried-changes"
)

// A UsedConnector is the connector of a run. One that failed to be taught has only an id.
type UsedConnector struct {
	ID      string `json:"id"`
	Version string `json:"version,omitempty"`
	SHA256  string `json:"sha256,omitempty" doc:"Of its document in canonical JSON."`
	Use     string `json:"use,omitempty" enum:"ran,made,tried-changes" doc:"Whether the run played this version, produced it, or played changes to it."`
}

// A UsedTest is the code that a run gave to the Playwright runner.
type UsedTest struct {
	SHA256        string `json:"sha256"`
	URL           string `json:"url" doc:"Without its query."`
	Passed        bool   `json:"passed"`
	Writes        int    `json:"writes"`
	EarlierWrites int    `json:"earlier_writes,omitempty" doc:"Those of the run's earlier tries, on which a pass may rest."`
}

// Decided says who made a decision on a run.
type Decided struct {
	Verdict string    `json:"verdict"`
	By      string    `json:"by,omitempty"`
	Lookup  string    `json:"lookup,omitempty" doc:"The run that looked the record up, where no person decided."`
	At      time.Time `json:"at"`
}

// A ReleasedWrite is one that the guard let go. Its path and its fields may hold inputs, and so are only in the salted digest.
type ReleasedWrite struct {
	Step   string    `json:"step"`
	At     time.Time `json:"at"`
	Method string    `json:"method,omitempty"`
	Host   string    `json:"host,omitempty"`
}

// A DigestedFile is an artifact of a run.
type DigestedFile struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256,omitempty" doc:"Absent where the file was lost or damaged before the receipt was issued."`
	Size   int    `json:"size,omitempty"`
}

// Statement returns what an opened receipt says.
func (o Opened) Statement() (s Statement, err error) {
	if o.Type != Type {
		return s, fmt.Errorf("the file is no receipt: its type is %s", connector.Quote(o.Type))
	}
	err = json.Unmarshal(o.Payload, &s)
	return s, err
}

// Proves returns an error unless the statement is that of a passing run of exactly that code.
func (s Statement) Proves(code []byte) error {
	switch {
	case s.Test == nil:
		return fmt.Errorf("run %s is a %s that ran no test code", s.RunID, s.Kind)
	case s.Test.SHA256 != connector.Digest(code):
		return fmt.Errorf("run %s ran other code: every byte counts, line endings too", s.RunID)
	case !s.Test.Passed || s.Status != run.OK:
		return fmt.Errorf("the test did not pass in run %s, which ended as %s", s.RunID, s.Status)
	case s.Test.EarlierWrites > 0:
		return fmt.Errorf("the pass in run %s may rest on what an earlier try wrote: run the test again", s.RunID)
	}
	return nil
}

// DocumentDigest returns the SHA-256 of a connector, which is the same for its YAML and its JSON.
func DocumentDigest(c *connector.Connector) (string, error) {
	document, err := Canonical(c)
	return connector.Digest(document), err
}

// Match says what a file is to the run: its test code, its connector or one of its artifacts.
func (s Statement) Match(file []byte) (string, error) {
	digest := connector.Digest(file)
	if s.Test != nil && s.Test.SHA256 == digest {
		return "the test code", nil
	}
	for _, artifact := range s.Artifacts {
		if artifact.SHA256 == digest {
			return "the artifact " + artifact.Name, nil
		}
	}
	if c, err := connector.Parse(file); err == nil && s.Connector != nil {
		if digest, err := DocumentDigest(c); err == nil && digest == s.Connector.SHA256 {
			return "the connector " + s.Connector.ID + " " + s.Connector.Version, nil
		}
	}
	if disclosure, ok := readDisclosure(file); ok {
		return s.matchDisclosure(disclosure)
	}
	return "", errors.New("it is not the run's test code, connector, artifact or disclosure. In code and artifacts every byte counts, line endings too")
}
