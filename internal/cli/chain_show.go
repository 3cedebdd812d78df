package cli

import (
	"fmt"
	"strings"

	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/chain"
)

// chainWord spells a status or a state for people.
func chainWord[T ~string](word T) styled {
	text := strings.ReplaceAll(string(word), "_", " ")
	switch string(word) {
	case string(chain.Passed), string(chain.Approved):
		return styled{good, text}
	case string(chain.Failed), string(chain.OutOfDate), string(chain.SentBack):
		return styled{bad, text}
	case string(chain.Retired), string(chain.Discarded):
		return styled{faint, text}
	}
	return styled{wary, text}
}

func keyAt(key string, version int) string {
	if version == 0 {
		return key
	}
	return string(chain.RefTo(key, version))
}

func itemRows(items []chain.Summary) (rows [][]any) {
	for _, item := range items {
		var stale styled
		if len(item.OutOfDate) > 0 {
			stale = chainWord(chain.OutOfDate)
		}
		rows = append(rows, []any{keyAt(item.Key, item.Version), chainWord(item.Status), stale, roles.List(item.Parents, " "), item.Title})
	}
	return rows
}

func (k kindCommands) showItems(items []chain.Summary) {
	if len(items) == 0 {
		k.err.linef("There are none: draft one with `clickwright %v add`.", k.kind)
		return
	}
	above := map[chain.Kind]string{chain.Case: "VERIFIES", chain.Automation: "CASE"}[k.kind]
	k.out.table("", append([][]any{header("KEY", "STATUS", "", above, "TITLE")}, itemRows(items)...))
}

// showChanged says where items stand now and, of a single one, what comes next.
func (c *cli) showChanged(items []chain.Summary) {
	for _, item := range items {
		name := item.Key
		if item.Status == chain.Approved {
			name = keyAt(item.Key, item.Version)
		}
		c.out.linef("%v  %v  %v", styled{strong, name}, chainWord(item.Status), item.Title)
	}
	if len(items) != 1 {
		return
	}
	switch item := items[0]; item.Status {
	case chain.Drafted:
		c.err.linef("Hand it in for review with `clickwright %v submit %v`.", item.Kind, item.Key)
	case chain.Submitted:
		c.err.linef("Another person reads it with `clickwright %v show %v`, and approves it or sends it back.", item.Kind, item.Key)
	}
}

func (p *printer) item(d chain.Detail) {
	p.linef("%v  %v  %v", styled{strong, d.Key}, chainWord(d.Status), d.Latest().Title)
	if len(d.OutOfDate) > 0 {
		p.linef("%v %v", styled{bad, "Out of date:"}, strings.TrimSuffix(strings.Join(d.OutOfDate, ", and ")+": "+d.Remedy, ": ")+".")
	}
	if d.Retired != nil {
		p.linef("Retired by %v: %v", d.Retired.By, d.Retired.Note)
	}
	if d.Approved != nil {
		p.linef("")
		p.itemVersion(*d.Approved)
	}
	if draft := d.Draft; draft != nil {
		p.heading(fmt.Sprintf("Draft of version %d, by %s", d.Version()+1, strings.Join(draft.Authors, ", ")))
		p.content(draft.Content)
		p.field("Sent back", draft.Reason)
		p.field("Weaker", d.Weaker...)
		if d.Proof != nil {
			p.field("Passed", d.Proof.RunID+", "+moment(d.Proof.At))
		}
		p.field("Digest", draft.Digest)
	}
	if len(d.Below) > 0 {
		p.heading("What hangs on it")
		p.table("  ", itemRows(d.Below))
	}
	p.heading("History")
	var rows [][]any
	for _, change := range d.History {
		rows = append(rows, []any{moment(change.At), change.By, strings.TrimSuffix(fmt.Sprint(chainWord(change.Action).text, " ", change.Version), " 0"), change.Note})
	}
	p.table("  ", rows)
	switch {
	case d.Actions.Approve.Allowed:
		p.linef("\nApprove exactly this with `clickwright %v approve %v --digest %v`.", d.Kind, d.Key, d.Draft.Digest)
	case d.Status == chain.Submitted:
		p.linef("\nYou cannot approve it: %v.", d.Actions.Approve.Why)
	}
}

func (p *printer) itemVersion(v chain.Version) {
	p.linef("%v by %v, approved by %v at %v", styled{strong, string(v.Ref)}, strings.Join(v.Authors, ", "), v.ApprovedBy, moment(v.ApprovedAt))
	p.content(v.Content)
	p.field("Note", v.Note)
	if v.Proof != nil {
		p.field("Passed", v.Proof.RunID+", "+moment(v.Proof.At))
	}
	p.field("Marker", v.Ref.Marker())
}

// content leaves nothing out, since it is what a person approves.
func (p *printer) content(c chain.Content) {
	p.field("Title", c.Title)
	p.field("Text", c.Text)
	p.field("Criteria", numbered(c.Criteria)...)
	p.field("Source", c.Source)
	p.field("Verifies", roles.List(c.Verifies, ", "))
	p.field("Objective", c.Objective)
	p.field("Before", numbered(c.Preconditions)...)
	var steps []string
	for _, step := range c.Steps {
		if steps = append(steps, step.Action); step.Expected != "" {
			steps[len(steps)-1] += "\nExpect: " + step.Expected
		}
	}
	p.field("Steps", numbered(steps)...)
	if c.Case == "" {
		return
	}
	p.field("Case", string(c.Case))
	p.field("URL", c.URL)
	p.field("Hosts", strings.Join(c.Hosts, ", "))
	p.field("Account", c.Account)
	p.field("Writes", fmt.Sprint("at most ", c.Writes()))
	p.field("Code", c.Code)
}

func numbered(texts []string) (lines []string) {
	for i, text := range texts {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, strings.ReplaceAll(text, "\n", "\n   ")))
	}
	return lines
}

// field prints texts beside a name, with each line indented, so that none can pass for another field.
func (p *printer) field(name string, texts ...string) {
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		p.linef("  %v%v", styled{faint, fmt.Sprintf("%-12s", name)}, strings.TrimRight(line, "\r\n"))
		name = ""
	}
}
