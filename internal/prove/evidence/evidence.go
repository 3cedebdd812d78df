// Package evidence says what the reports of a team's own CI show of the approved versions.
//
// [Receive] ties a summary's markers to the chain, and a [Run] adds up the pushes of one CI run.
// Nothing here depends on the order of pushes. The package is pure.
package evidence

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/report"
)

// maxMalformed is how many different malformed markers are reported back.
const maxMalformed = 200

// A Push is a summary that has been received, in short.
type Push struct {
	ID string    `json:"id"`
	By string    `json:"by" doc:"The member whose token sent it."`
	At time.Time `json:"at"`
	report.Heading
	Counts   report.Tally `json:"counts" doc:"Its tests by their outcome, listed or not."`
	Unlisted int          `json:"unlisted,omitempty" doc:"How many of them it had no room to list."`
	Tied     int          `json:"tied" doc:"How many versions in force they named when it came."`
	Untied   int          `json:"untied,omitempty" doc:"How many of their markers prove nothing."`
}

// Listing is the rest of a push.
type Listing struct {
	Problems []MarkerProblem `json:"problems,omitempty"`
	Tests    []report.Test   `json:"tests,omitempty" doc:"The worst first."`
	LeftOut  report.LeftOut  `json:"left_out,omitzero"`
}

// A Fault is why a marker proves nothing.
type Fault string

// The faults.
const (
	Malformed  Fault = "malformed"
	Unknown    Fault = "unknown"
	Unapproved Fault = "unapproved"
	Outdated   Fault = "outdated"
)

// A MarkerProblem is a marker that proved nothing when it was pushed, and so never will.
type MarkerProblem struct {
	Marker  string `json:"marker"`
	Fault   Fault  `json:"fault" enum:"malformed,unknown,unapproved,outdated"`
	Message string `json:"message"`
	Test    string `json:"test,omitempty" doc:"The title of one test that has it."`
}

// Receive judges the markers of a summary that has been cleaned.
func Receive(g *chain.Graph, s report.Summary) (Push, Listing) {
	p := Push{Heading: s.Heading, Counts: s.Tally(), Unlisted: s.LeftOut.Tests.Total()}
	l := Listing{Tests: s.Tests, LeftOut: s.LeftOut}
	named, malformed := map[string]string{}, map[string]string{}
	for ref := range s.LeftOut.Markers {
		named[ref] = ""
	}
	for _, t := range s.Tests {
		for _, ref := range t.Markers {
			named[ref] = cmp.Or(named[ref], t.Title)
		}
		for _, written := range t.Malformed {
			malformed[written] = cmp.Or(malformed[written], t.Title)
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(named)) {
		if fault, message := judge(g, chain.Ref(ref)); fault != "" {
			l.Problems = append(l.Problems, MarkerProblem{chain.Ref(ref).Marker(), fault, message, named[ref]})
		}
	}
	p.Tied, p.Untied = len(named)-len(l.Problems), len(l.Problems)+len(malformed)
	for _, written := range slices.Sorted(maps.Keys(malformed))[:min(len(malformed), maxMalformed)] {
		l.Problems = append(l.Problems, MarkerProblem{written, Malformed, "a marker is a key and a version in brackets, as [cw:TC-12@3] is", malformed[written]})
	}
	return p, l
}

// judge tells nothing but keys and numbers, since its words go to a token that may read nothing.
func judge(g *chain.Graph, ref chain.Ref) (Fault, string) {
	switch item := g.Item(ref.Key()); {
	case item == nil:
		return Unknown, "there is no requirement, case or automation " + ref.Key()
	case item.Approved == nil:
		return Unapproved, item.Key + " has no approved version"
	case ref.Version() > item.Version():
		return Unapproved, fmt.Sprintf("the newest approved version of %s is %d", item.Key, item.Version())
	case !item.InForce():
		return Outdated, item.Key + " is retired"
	case ref.Version() < item.Version():
		return Outdated, fmt.Sprintf("%s has changed: check the test against version %d, and then name that", item.Key, item.Version())
	default:
		if reasons := g.OutOfDate(item.Approved.Content); len(reasons) > 0 {
			return Outdated, strings.Join(reasons, ", and ")
		}
	}
	return "", ""
}

// Digest is the same for a summary that is sent again, also by a later attempt of its run.
func Digest(s report.Summary) string {
	if s.Attempt, s.Link = 0, ""; s.Undated && s.Run != "" {
		s.Started = time.Time{} // a file gets a new time wherever it is downloaded
	}
	return digest(s)
}

// RunKey is the same for the pushes that add up. One that names neither a run nor a commit stands alone.
func RunKey(s report.Summary) string {
	if s.Run == "" && s.Commit == "" {
		return Digest(s)
	}
	return digest([]string{s.Suite, s.Run, s.Commit, s.Branch})
}

func digest(value any) string {
	data, _ := json.Marshal(value) // texts, numbers and times of today always can be
	return connector.Digest(data)
}
