// Package chain ties a requirement to its test cases, and a case to its automation.
//
// Each is an [Item], with at most one draft and any number of approved versions. A [Graph] holds
// a project's items, and says what is out of date and what has been proven. The package is pure.
package chain

import (
	"strconv"
	"strings"
	"time"
)

// A Kind is what an item is.
type Kind string

// The kinds.
const (
	Requirement Kind = "requirement"
	Case        Kind = "case"
	Automation  Kind = "automation"
)

// Kinds lists the kinds, each of which hangs on the one before.
var Kinds = []Kind{Requirement, Case, Automation}

// Prefix begins the keys of the kind.
func (k Kind) Prefix() string {
	switch k {
	case Requirement:
		return "REQ-"
	case Case:
		return "TC-"
	case Automation:
		return "AUT-"
	}
	return ""
}

// ParseKey returns the kind and the number of a key such as TC-12. The kind is empty for any other text.
func ParseKey(key string) (Kind, int) {
	for _, kind := range Kinds {
		if digits, ok := strings.CutPrefix(key, kind.Prefix()); ok && counting(digits) > 0 {
			return kind, counting(digits)
		}
	}
	return "", 0
}

// counting reads a number from 1 in its one spelling, and gives 0 for anything else.
func counting(digits string) int {
	if n, err := strconv.Atoi(digits); err == nil && n > 0 && n < 1e9 && strconv.Itoa(n) == digits {
		return n
	}
	return 0
}

// A Ref names an approved version, as REQ-3@2 does. In a proposal, a key alone stands for the newest.
type Ref string

// RefTo returns the name of a version.
func RefTo(key string, version int) Ref { return Ref(key + "@" + strconv.Itoa(version)) }

// Key returns the item's key.
func (r Ref) Key() string {
	key, _, _ := strings.Cut(string(r), "@")
	return key
}

// Version returns 0 where the ref names none.
func (r Ref) Version() int {
	_, digits, _ := strings.Cut(string(r), "@")
	return counting(digits)
}

// Marker is what ties a test's result to the version, in that test's title.
func (r Ref) Marker() string { return "[cw:" + string(r) + "]" }

// A Status is where an item stands.
type Status string

// The statuses. The first three are those of a draft.
const (
	Drafted   Status = "draft"
	Submitted Status = "submitted"
	SentBack  Status = "sent_back"
	Approved  Status = "approved"
	Retired   Status = "retired"
	// Discarded is for an item whose draft was dropped before any was approved.
	Discarded Status = "discarded"
)

// An Item is a requirement, a case or an automation.
type Item struct {
	Key      string   `json:"key" example:"REQ-3"`
	Kind     Kind     `json:"kind" enum:"requirement,case,automation"`
	Approved *Version `json:"approved,omitempty" doc:"The newest approved version."`
	Draft    *Draft   `json:"draft,omitempty" doc:"What would be the next version."`
	Retired  *Change  `json:"retired,omitempty" doc:"A retired item counts for nothing until another version is approved."`
	// Revision counts the changes that have been stored.
	Revision int `json:"-"`
}

// A Draft is content that nobody has approved yet.
type Draft struct {
	Content
	Status  Status    `json:"status" enum:"draft,submitted,sent_back"`
	Digest  string    `json:"digest" doc:"Names this exact content. A decision gives it back."`
	Authors []string  `json:"authors" doc:"Who drafted, edited or submitted it, with the owners of those that are agents. None of them can approve it."`
	By      string    `json:"by" doc:"Who edited it last."`
	Agent   bool      `json:"agent,omitempty" doc:"An agent wrote some of it."`
	Edited  time.Time `json:"edited"`
	Reason  string    `json:"reason,omitempty" doc:"Why it was last sent back."`
}

// A Version is content that was approved. It never changes.
type Version struct {
	Ref Ref `json:"ref" example:"REQ-3@2"`
	Content
	Digest     string    `json:"digest"`
	Authors    []string  `json:"authors"`
	Agent      bool      `json:"agent,omitempty" doc:"An agent wrote some of it."`
	ApprovedBy string    `json:"approved_by"`
	ApprovedAt time.Time `json:"approved_at"`
	Note       string    `json:"note,omitempty"`
	Proof      *Proof    `json:"proof,omitempty" doc:"The receipt with which automation was approved."`
}

// A Proof is a passing receipt for an automation's exact code.
type Proof struct {
	RunID   string    `json:"run_id"`
	At      time.Time `json:"at" doc:"When the run began."`
	Receipt string    `json:"receipt_sha256,omitempty" doc:"The digest of the signed receipt, once it has been approved with."`
	Brought bool      `json:"brought_in,omitempty" doc:"The run was not this project's own."`
}

// A Change is one entry of an item's history.
type Change struct {
	Action  string    `json:"action" enum:"drafted,submitted,sent_back,approved,discarded,retired"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	Version int       `json:"version,omitempty" doc:"The one that was approved or retired."`
	Digest  string    `json:"digest,omitempty"`
	Note    string    `json:"note,omitempty"`
}

// Status is the draft's, where there is one.
func (i *Item) Status() Status {
	switch {
	case i.Draft != nil:
		return i.Draft.Status
	case i.Retired != nil:
		return Retired
	case i.Approved != nil:
		return Approved
	}
	return Discarded
}

// Version is the number of the newest approved version, or 0.
func (i *Item) Version() int {
	if i.Approved == nil {
		return 0
	}
	return i.Approved.Ref.Version()
}

// InForce reports whether the item has an approved version that counts.
func (i *Item) InForce() bool { return i != nil && i.Approved != nil && i.Retired == nil }

// Latest is the draft's content, or else the approved one.
func (i *Item) Latest() Content {
	if i.Draft != nil {
		return i.Draft.Content
	}
	return i.Agreed()
}

// Agreed is the approved content, or else the draft's.
func (i *Item) Agreed() Content {
	switch {
	case i.Approved != nil:
		return i.Approved.Content
	case i.Draft != nil:
		return i.Draft.Content
	}
	return Content{}
}
