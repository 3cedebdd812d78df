package cli

import (
	"strings"

	"github.com/clickwright/clickwright/internal/prove/proof"
)

func toned(v proof.Value) any {
	switch v.Tone {
	case proof.Good:
		return styled{good, v.Text}
	case proof.Wary:
		return styled{wary, v.Text}
	case proof.Bad:
		return styled{bad, v.Text}
	}
	return v.Text
}

// showSnapshot prints all that the page shows, but for the pictures themselves.
func (c *cli) showSnapshot(s proof.Snapshot) {
	c.out.heading(s.Title)
	c.out.linef("%v. %v", toned(s.Verdict), s.Meaning)
	if s.SharedBy != "" {
		c.out.linef("Shared by %v.", s.SharedBy)
	}
	if s.Note != "" {
		c.out.linef("The sharer's own note: %v", s.Note)
	}
	for _, section := range s.Sections {
		if c.out.heading(section.Title); section.Verdict.Text != "" {
			c.out.linef("  %v", toned(section.Verdict))
		}
		c.quote(section.Text)
		for _, item := range section.Items {
			c.out.linef("  - %v", item)
		}
		var facts [][]any
		for _, fact := range section.Facts {
			name := fact.Name
			for line := range strings.SplitSeq(fact.Text, "\n") {
				facts, name = append(facts, []any{styled{faint, name}, line}), ""
			}
		}
		c.out.table("  ", facts)
		for _, table := range section.Tables {
			rows := [][]any{header(table.Columns...)}
			for _, values := range table.Rows {
				row := make([]any, len(values))
				for i, value := range values {
					row[i] = toned(value)
				}
				rows = append(rows, row)
			}
			c.quote(table.Caption)
			c.out.table("  ", rows)
		}
		c.quote(section.Code)
		for _, picture := range section.Pictures {
			c.out.linef("  %v (a picture, which --page shows)", picture.Caption)
		}
	}
}

// quote indents each line, so that none can pass for a heading.
func (c *cli) quote(text string) {
	for line := range strings.Lines(text) {
		c.out.linef("  %v", strings.TrimSuffix(line, "\n"))
	}
}

func (c *cli) showAcceptances(all []proof.Acceptance) {
	if c.out.heading("Acceptance"); len(all) == 0 {
		c.out.linef("  Nobody had accepted it.")
		return
	}
	for _, a := range all {
		c.out.linef("  %v  %v", proof.When(a.At), styled{strong, strings.TrimSuffix(a.Name+", "+a.Role, ", ")})
		for line := range strings.Lines(a.Remark) {
			c.out.linef("    > %v", strings.TrimSuffix(line, "\n"))
		}
	}
	c.out.linef("  Each name was typed by somebody who had the link. Nothing checked who they were.")
}
