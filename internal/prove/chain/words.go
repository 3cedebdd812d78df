package chain

import (
	"fmt"
	"strings"
)

// Words returns a requirement or a case as plain text, for a model.
func (c Content) Words() string {
	var text strings.Builder
	list := func(heading string, entries []string) {
		if len(entries) > 0 {
			text.WriteString("\n" + heading + ":")
		}
		for i, entry := range entries {
			fmt.Fprintf(&text, "\n%d. %s", i+1, entry)
		}
	}
	text.WriteString(c.Title + "\n" + c.Text + c.Objective)
	list("Acceptance criteria", c.Criteria)
	list("Before it begins", c.Preconditions)
	var steps []string
	for _, step := range c.Steps {
		if steps = append(steps, step.Action); step.Expected != "" {
			steps[len(steps)-1] += "\n   Expected: " + step.Expected
		}
	}
	list("Steps", steps)
	return text.String()
}

// Check returns what keeps the content from being an item of that kind, whatever the graph holds, or nil.
func (c Content) Check(kind Kind) error {
	if mistakes := c.over(Content{}).mistakes(kind); len(mistakes) > 0 {
		return Refusal(mistakes)
	}
	return nil
}
