package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

func TestSiteTextCannotSteerTheTerminal(t *testing.T) {
	const text = "paid\x1b]0;title\a\x1b[2J\r\u009b31m\u202e\x7f"
	answer := run.Answer{
		Status: run.Refused, Wrote: run.No, Message: text, Problems: []run.Problem{{Field: text, Message: text}}, Landed: []string{text},
		Outputs: map[string]any{text: text, "rows": []any{map[string]any{text: text}}},
		Request: &run.Request{URL: text, Fields: []run.RequestField{{Name: text, Value: text}}},
	}
	var words, encoded strings.Builder
	p := &printer{to: &words, terminal: true}
	p.answer(answer)
	p.progress()(run.Event{Kind: run.Noted, Message: text})
	p.file([]byte(text))
	(&printer{to: &encoded}).json(answer)

	if all := words.String() + encoded.String(); strings.ContainsFunc(all, func(r rune) bool { return r != '\n' && steers(r) }) {
		t.Errorf("printed %q", all)
	}
	var decoded run.Answer
	if err := json.Unmarshal([]byte(encoded.String()), &decoded); err != nil || decoded.Message != text {
		t.Errorf("the JSON holds %q, %v", decoded.Message, err)
	}
}

func TestTheManualHasEachOutcome(t *testing.T) {
	manual, err := os.ReadFile("../../docs/api.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, outcome := range run.Outcomes {
		if row := fmt.Sprintf("| `%s` | %d | %d |", outcome.Status, outcome.HTTP, outcome.Exit); !strings.Contains(string(manual), row) {
			t.Errorf("docs/api.md lacks the row %s", row)
		}
	}
}
