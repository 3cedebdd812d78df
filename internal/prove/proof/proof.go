// Package proof makes what a proof link shows, and the page that shows it.
//
// A [Snapshot] is the words, tables and pictures themselves, and not a pointer to
// a run or a requirement. The page and the kept file have nothing else to draw on.
package proof

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/receipt"
	"github.com/clickwright/clickwright/internal/run"
)

// Type is the payload type of a proof's file.
const Type = "application/vnd.clickwright.proof.v1+json"

const (
	// MaxSnapshot is in bytes of JSON.
	MaxSnapshot = 4 << 20
	// MaxAcceptances is how many one link takes.
	MaxAcceptances = 20
	// The lengths of what people type, in characters.
	maxLine, maxRemark = 120, 1000
)

// A Proof is what is signed: a snapshot, and who has accepted it so far.
type Proof struct {
	ID          string       `json:"id"`
	Shared      time.Time    `json:"shared"`
	Expires     time.Time    `json:"expires" doc:"When the link stops opening. The file does not expire."`
	Snapshot    Snapshot     `json:"snapshot"`
	Digest      string       `json:"digest" doc:"The SHA-256 of the snapshot in canonical JSON."`
	Acceptable  bool         `json:"acceptable,omitempty" doc:"The page asks its reader to accept it."`
	Acceptances []Acceptance `json:"acceptances,omitempty"`
}

// A Snapshot is all that was shared.
type Snapshot struct {
	Kind     string    `json:"kind" enum:"run,requirement,coverage"`
	Title    string    `json:"title"`
	Note     string    `json:"note,omitempty" doc:"The sharer's own words."`
	SharedBy string    `json:"shared_by,omitempty"`
	Verdict  Value     `json:"verdict"`
	Meaning  string    `json:"meaning" doc:"The verdict in a sentence."`
	Sections []Section `json:"sections"`
}

// A Section is one part of the page. It shows what it has, in the order of its fields.
type Section struct {
	Title    string    `json:"title"`
	Verdict  Value     `json:"verdict,omitzero"`
	Text     string    `json:"text,omitempty"`
	Items    []string  `json:"items,omitempty"`
	Facts    []Fact    `json:"facts,omitempty"`
	Tables   []Table   `json:"tables,omitempty"`
	Code     string    `json:"code,omitempty"`
	Pictures []Picture `json:"pictures,omitempty"`
}

// A Value is a text, and how it is set.
type Value struct {
	Text string `json:"text"`
	Tone string `json:"tone,omitempty" enum:"good,bad,wary,neutral,code,key"`
}

// The tones. The first four are those of a verdict. A key is a short code that stays on one line.
const (
	Good    = "good"
	Bad     = "bad"
	Wary    = "wary"
	Neutral = "neutral"
	Code    = "code"
	Key     = "key"
)

// A Fact is a value with a name.
type Fact struct {
	Name string `json:"name"`
	Value
}

// A Table has a value for each column in each row.
type Table struct {
	Caption string    `json:"caption,omitempty"`
	Columns []string  `json:"columns"`
	Rows    [][]Value `json:"rows"`
}

// A Picture is a masked screenshot.
type Picture struct {
	Caption string `json:"caption"`
	PNG     []byte `json:"png"`
}

// An Acceptance is what somebody who had the link typed on its page.
type Acceptance struct {
	Name   string    `json:"name"`
	Role   string    `json:"role,omitempty"`
	Remark string    `json:"remark,omitempty"`
	At     time.Time `json:"at"`
	Digest string    `json:"digest" doc:"That of the snapshot which the page showed."`
}

// Digest returns the snapshot's SHA-256, and refuses one that is too large.
func (s Snapshot) Digest() (string, error) {
	encoded, err := receipt.Canonical(s)
	if len(encoded) > MaxSnapshot {
		return "", run.Fail(run.Invalid, "the page would hold more than %d MiB: show fewer parts", MaxSnapshot>>20)
	}
	return connector.Digest(encoded), err
}

// Label gives the snapshot the sharer's own title, unless that is empty, and their note.
func (s *Snapshot) Label(title, note string) error {
	title, errTitle := typed("title", title, false)
	note, errNote := typed("note", note, true)
	if s.Note = note; title != "" {
		s.Title = title
	}
	return cmp.Or(errTitle, errNote)
}

// Read returns the proof in an opened file.
func Read(o receipt.Opened) (p Proof, err error) {
	if o.Type != Type {
		return p, fmt.Errorf("the file is no proof: its type is %s", connector.Quote(o.Type))
	}
	err = json.Unmarshal(o.Payload, &p)
	return p, err
}

// Open reports whether the proof takes another acceptance.
func (p Proof) Open() bool { return p.Acceptable && len(p.Acceptances) < MaxAcceptances }

// Accept adds an acceptance, and returns its number from 1. One that is there already, as after a second click, is not added.
func (p *Proof) Accept(a Acceptance) (number int, added bool, err error) {
	var errName, errRole, errRemark error
	a.Name, errName = typed("name", a.Name, false)
	a.Role, errRole = typed("role", a.Role, false)
	a.Remark, errRemark = typed("remark", a.Remark, true)
	if err := cmp.Or(errName, errRole, errRemark); err != nil {
		return 0, false, err
	}
	// The file is signed anew, so a release that read the snapshot in another way must not go on.
	if digest, err := p.Snapshot.Digest(); err != nil || digest != p.Digest {
		return 0, false, errors.New("the snapshot no longer has its digest")
	}
	same := slices.IndexFunc(p.Acceptances, func(b Acceptance) bool { return b.Name == a.Name && b.Role == a.Role && b.Remark == a.Remark })
	switch {
	case !strings.ContainsFunc(a.Name, unicode.IsLetter):
		return 0, false, run.Fail(run.Invalid, "type your name to accept")
	case a.Digest != p.Digest:
		return 0, false, run.Fail(run.Invalid, "the form was for another page: read this one, and accept it again")
	case same >= 0:
		return same + 1, false, nil
	case !p.Acceptable:
		return 0, false, run.Fail(run.Invalid, "this page was shared to be read, and takes no acceptance")
	case !p.Open():
		return 0, false, run.Fail(run.Invalid, "this page has had its %d acceptances: ask for a new link", MaxAcceptances)
	}
	p.Acceptances = append(p.Acceptances, a)
	return len(p.Acceptances), true, nil
}

// typed tidies what a person typed. It refuses what could make a signed text read as another.
func typed(field, text string, lines bool) (string, error) {
	most := maxLine
	if text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")); lines {
		most = maxRemark
	}
	hidden := func(r rune) bool {
		if r == '\n' || r == '\t' {
			return !lines
		}
		return unicode.IsControl(r) || overrides(r)
	}
	switch {
	case utf8.RuneCountInString(text) > most:
		return "", run.Fail(run.Invalid, "the %s is longer than %d characters", field, most)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, hidden):
		return "", run.Fail(run.Invalid, "the %s has a control character or a line break: type it as plain text", field)
	}
	return text, nil
}

// When spells a time for a reader in any zone.
func When(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04:05 UTC") }

func plain(text string) Value { return Value{Text: text} }

// fact adds none for an empty text.
func (s *Section) fact(name, text, tone string) {
	if text != "" {
		s.Facts = append(s.Facts, Fact{name, Value{text, tone}})
	}
}

// table adds none without rows.
func (s *Section) table(t Table) {
	if len(t.Rows) > 0 {
		s.Tables = append(s.Tables, t)
	}
}

// add leaves out a section that has only a title.
func (s *Snapshot) add(part Section) {
	if len(part.Verdict.Text)+len(part.Text)+len(part.Items)+len(part.Facts)+len(part.Tables)+len(part.Code)+len(part.Pictures) > 0 {
		s.Sections = append(s.Sections, part)
	}
}
