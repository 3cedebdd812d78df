package chain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clickwright/clickwright/internal/connector"
)

// The limits of one item. Those of text are in characters.
const (
	maxTitle = 200
	maxText  = 20_000
	maxEntry = 2000
	maxList  = 100
	// maxProse bounds all of it but the code, in bytes.
	maxProse = 96 << 10
)

// Content is what is approved. Each kind has its own fields, and leaves the others out.
type Content struct {
	Title string `json:"title,omitempty" doc:"One line. That of automation is its case's, unless given."`

	Text     string   `json:"text,omitempty" doc:"Requirement: what the application must do."`
	Criteria []string `json:"criteria,omitzero" doc:"Requirement: its acceptance criteria."`
	Source   string   `json:"source,omitempty" doc:"Requirement: where it came from, such as a ticket."`

	Verifies      []Ref    `json:"verifies,omitzero" doc:"Case: the requirements, each as REQ-3@2, or as REQ-3 for the newest approved version."`
	Objective     string   `json:"objective,omitempty" doc:"Case: what it shows."`
	Preconditions []string `json:"preconditions,omitzero" doc:"Case: what must hold before its first step."`
	Steps         []Step   `json:"steps,omitzero" doc:"Case: at least one has an expected result."`

	Case      Ref      `json:"case,omitempty" doc:"Automation: its case, as TC-12@1, or as TC-12 for the newest approved version."`
	URL       string   `json:"url,omitempty" doc:"Automation: the application under test. Only runs against its origin count."`
	Account   string   `json:"account,omitempty" doc:"Automation: the account whose secrets it reads."`
	Hosts     []string `json:"hosts,omitzero" doc:"Automation: other hosts of the application."`
	MaxWrites *int     `json:"max_writes,omitempty" doc:"Automation: how many writes one run may make. The default is 0."`
	Code      string   `json:"code,omitempty" doc:"Automation: the Playwright test file. Lists leave it out."`
	SHA256    string   `json:"sha256,omitempty" readOnly:"true" doc:"Automation: the digest of the code."`
}

// A Step is one thing that a tester does.
type Step struct {
	Action   string `json:"action"`
	Expected string `json:"expected,omitempty"`
}

// A Proposal is a draft of a new item, or an edit. An edit keeps the fields that it leaves out, and an empty list clears one.
type Proposal struct {
	Key  string `json:"key,omitempty" doc:"The item to edit. With none, a new one is made."`
	Kind Kind   `json:"kind,omitempty" enum:"requirement,case,automation" doc:"The default follows from the key, or else from the fields."`
	Content
	Run    string `json:"run,omitempty" doc:"Automation: a test run to take the code from, with its url and account unless they are given."`
	Digest string `json:"digest,omitempty" doc:"That of the draft which is being edited. The edit is refused if that has changed since."`
	Submit bool   `json:"submit,omitempty" doc:"Also submit it for review."`
}

// fields are the names of each kind's own fields that the content has.
func (c Content) fields() map[Kind][]string {
	given := map[Kind][]string{}
	note := func(kind Kind, name string, has bool) {
		if has {
			given[kind] = append(given[kind], name)
		}
	}
	note(Requirement, "text", c.Text != "")
	note(Requirement, "criteria", len(c.Criteria) > 0)
	note(Requirement, "source", c.Source != "")
	note(Case, "verifies", len(c.Verifies) > 0)
	note(Case, "objective", c.Objective != "")
	note(Case, "preconditions", len(c.Preconditions) > 0)
	note(Case, "steps", len(c.Steps) > 0)
	note(Automation, "case", c.Case != "")
	note(Automation, "url", c.URL != "")
	note(Automation, "account", c.Account != "")
	note(Automation, "hosts", len(c.Hosts) > 0)
	note(Automation, "max_writes", c.MaxWrites != nil)
	note(Automation, "code", c.Code != "")
	return given
}

// over returns the content with what it leaves out taken from base, and its prose as it is kept.
func (c Content) over(base Content) Content {
	c.Title, c.Text, c.Source = cmp.Or(tidy(c.Title), base.Title), cmp.Or(tidy(c.Text), base.Text), cmp.Or(tidy(c.Source), base.Source)
	c.Objective, c.Case = cmp.Or(tidy(c.Objective), base.Objective), cmp.Or(c.Case, base.Case)
	c.URL, c.Account = cmp.Or(tidy(c.URL), base.URL), cmp.Or(tidy(c.Account), base.Account)
	c.Criteria, c.Preconditions = listOver(c.Criteria, base.Criteria, tidy), listOver(c.Preconditions, base.Preconditions, tidy)
	c.Hosts, c.Verifies = listOver(c.Hosts, base.Hosts, tidy), listOver(c.Verifies, base.Verifies, func(r Ref) Ref { return r })
	c.Steps = listOver(c.Steps, base.Steps, func(s Step) Step { return Step{tidy(s.Action), tidy(s.Expected)} })
	if c.MaxWrites = cmp.Or(c.MaxWrites, base.MaxWrites); c.Writes() == 0 {
		c.MaxWrites = nil
	}
	if c.SHA256 = connector.Digest([]byte(c.Code)); c.Code == "" {
		c.Code, c.SHA256 = base.Code, base.SHA256
	}
	return c
}

func listOver[T any](given, base []T, clean func(T) T) (list []T) {
	if given == nil {
		given = base
	}
	for _, item := range given {
		list = append(list, clean(item))
	}
	return list
}

func tidy(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

// Writes is how many writes one run of automation may make.
func (c Content) Writes() int {
	if c.MaxWrites == nil {
		return 0
	}
	return *c.MaxWrites
}

// Parents are the versions that the content hangs on.
func (c Content) Parents() []Ref {
	if c.Case != "" {
		return []Ref{c.Case}
	}
	return c.Verifies
}

// AsksTheSame reports whether two versions of a case have the same done and expected, whatever they are called and verify.
func (c Content) AsksTheSame(other Content) bool {
	return slices.Equal(c.Steps, other.Steps) && slices.Equal(c.Preconditions, other.Preconditions)
}

// prose is all of the content but the code, which its digest stands for.
func (c Content) prose() string {
	c.Code = ""
	data, _ := json.Marshal(c) // texts and numbers always can be
	return string(data)
}

// digestAs names the content as that version, so that a decision on one item or version fits no other.
func (c Content) digestAs(ref Ref) string {
	return connector.Digest([]byte(string(ref) + "\n" + c.prose()))[:32]
}

// mistakes returns what keeps the content from being an item of that kind.
func (c Content) mistakes(kind Kind) (m connector.Mistakes) {
	for _, other := range Kinds {
		if names := c.fields()[other]; other != kind && len(names) > 0 {
			m.Add(0, names[0], "%s has no %s", kind.one(), strings.Join(names, " or "))
		}
	}
	text := func(field, value string, most int, needed bool) {
		switch {
		case needed && value == "":
			m.Add(0, field, "%s is missing or empty", field)
		case utf8.RuneCountInString(value) > most:
			m.Add(0, field, "%s has more than %d characters", field, most)
		case !utf8.ValidString(value):
			m.Add(0, field, "%s is not UTF-8", field)
		case strings.ContainsFunc(value, misleads):
			r, _ := utf8.DecodeRuneInString(value[strings.IndexFunc(value, misleads):])
			m.Add(0, field, "%s has the control character %U, which a reviewer would not see", field, r)
		}
	}
	list := func(field string, values []string) {
		for i, value := range values {
			text(fmt.Sprintf("%s[%d]", field, i), value, maxEntry, true)
		}
	}
	if text("title", c.Title, maxTitle, kind != Automation); strings.Contains(c.Title, "\n") {
		m.Add(0, "title", "title is more than one line")
	}
	if max(len(c.Criteria), len(c.Verifies), len(c.Preconditions), len(c.Steps), len(c.Hosts)) > maxList || len(c.prose()) > maxProse {
		m.Add(0, "", "%s has at most %d entries in a list, and %d KiB of text: split it", kind.one(), maxList, maxProse>>10)
		return m
	}
	switch kind {
	case Requirement:
		text("text", c.Text, maxText, true)
		text("source", c.Source, maxEntry, false)
		list("criteria", c.Criteria)
	case Case:
		text("objective", c.Objective, maxEntry, true)
		list("preconditions", c.Preconditions)
		for i, step := range c.Steps {
			text(fmt.Sprintf("steps[%d].action", i), step.Action, maxEntry, true)
			text(fmt.Sprintf("steps[%d].expected", i), step.Expected, maxEntry, false)
		}
		if !slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Expected != "" }) {
			m.Add(0, "steps", "steps has none with an expected result, so the case could not fail")
		}
		if len(c.Verifies) == 0 {
			m.Add(0, "verifies", "verifies is missing: name a requirement, such as REQ-1")
		}
	case Automation:
		c.automationMistakes(&m)
	}
	return m
}

func (c Content) automationMistakes(m *connector.Mistakes) {
	if c.Case == "" {
		m.Add(0, "case", "case is missing: name one, such as TC-1")
	}
	if c.URL == "" {
		m.Add(0, "url", "url is missing: give the address of the application under test")
	} else if _, err := connector.ParseURL(c.URL); err != nil {
		m.Add(0, "url", "url %v", err)
	}
	for i, host := range c.Hosts {
		if _, err := connector.ParseHost(host); err != nil {
			m.Add(0, fmt.Sprintf("hosts[%d]", i), "the host %s %v", connector.Quote(host), err)
		}
	}
	if c.Account != "" && !connector.IsAccount(c.Account) {
		m.Add(0, "account", "%s cannot be an account's name", connector.Quote(c.Account))
	}
	if c.Writes() < 0 {
		m.Add(0, "max_writes", "max_writes is less than 0")
	}
	if c.SHA256 == "" {
		m.Add(0, "code", "code is missing: give the test file, or a run to take it from")
	}
	// Some of these end a comment, so code could stand where a reviewer sees none.
	for i, line := range strings.Split(strings.ReplaceAll(c.Code, "\r\n", "\n"), "\n") {
		if strings.ContainsFunc(line, func(r rune) bool { return unseen(r) || r == '\u2028' || r == '\u2029' || reorders(r) }) {
			m.Add(0, "code", "line %d of the code has a control character, which a reviewer would not see: write it as an escape", i+1)
		}
	}
}

func unseen(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// misleads lets prose have the other marks of direction. These two can make 19 read as 91.
func misleads(r rune) bool { return unseen(r) || r == '\u202d' || r == '\u202e' }

func reorders(r rune) bool { return '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069' }

func (k Kind) one() string {
	if k == Automation {
		return string(k)
	}
	return "a " + string(k)
}
