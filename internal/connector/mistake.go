package connector

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxMistakes bounds a report, so that the wrong file does not fill a screen or a reply.
const maxMistakes = 100

// A Mistake is one thing wrong with a document. Line is 0 where there is no file.
type Mistake struct {
	Field   string `json:"field,omitempty"` // a path such as steps[2].target
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

// Mistakes is the error of [Parse] and [Connector.Validate].
type Mistakes []Mistake

// Add notes a mistake, unless the list is full.
func (m *Mistakes) Add(line int, field, format string, args ...any) {
	switch {
	case len(*m) < maxMistakes:
		*m = append(*m, Mistake{Field: field, Line: line, Message: fmt.Sprintf(format, args...)})
	case len(*m) == maxMistakes:
		last := slices.MaxFunc(*m, byLine)
		*m = append(*m, Mistake{Line: last.Line, Message: "there are more mistakes: mend these first"})
	}
}

// Full reports whether [Mistakes.Add] would drop another, so that looking for more is wasted.
func (m Mistakes) Full() bool { return len(m) > maxMistakes }

// Sorted returns the mistakes in the order of the file.
func (m Mistakes) Sorted() Mistakes { return slices.SortedStableFunc(slices.Values(m), byLine) }

func byLine(a, b Mistake) int { return cmp.Compare(a.Line, b.Line) }

// Error lists the mistakes, one on a line.
func (m Mistakes) Error() string {
	lines := make([]string, len(m))
	for i, mistake := range m {
		switch {
		case mistake.Line > 0:
			lines[i] = fmt.Sprintf("line %d: %s", mistake.Line, mistake.Message)
		case mistake.Field != "":
			lines[i] = mistake.Field + ": " + mistake.Message
		default:
			lines[i] = mistake.Message
		}
	}
	return strings.Join(lines, "\n")
}

// orNil keeps an empty list from becoming an error that is not nil.
func (m Mistakes) orNil() error {
	if len(m) == 0 {
		return nil
	}
	return m.Sorted()
}
