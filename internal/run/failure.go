package run

import (
	"fmt"
	"time"
)

// A Failure is an error that has a [Status].
type Failure struct {
	Status     Status
	Step       string // the id of the step that met it, if any
	Expected   string // `one enabled button "Pay"`
	Seen       string // `it covered by dialog "Cookies"`
	Message    string // used where there is no Expected and Seen
	Problems   []Problem
	RetryAfter time.Duration
}

// A Problem is one bad field of a request, or one mistake in a file.
type Problem struct {
	Field   string `json:"field,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

// Fail returns a Failure with a formatted message.
func Fail(status Status, format string, args ...any) *Failure {
	return &Failure{Status: status, Message: fmt.Sprintf(format, args...)}
}

// Mismatch returns a Failure that says what was expected and what was seen.
func Mismatch(status Status, expected, seen string) *Failure {
	return &Failure{Status: status, Expected: expected, Seen: seen}
}

func (f *Failure) Error() string {
	text := f.Message
	if f.Expected != "" {
		text = fmt.Sprintf("expected %s, saw %s", f.Expected, f.Seen)
	}
	if f.Step != "" {
		return fmt.Sprintf("step %s: %s", f.Step, text)
	}
	return text
}
