package connector_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/clickwright/clickwright/internal/connector"
)

func TestSlug(t *testing.T) {
	for text, want := range map[string]string{
		"127.0.0.1:9101": "127-0-0-1-9101", "(Crème  brûlée!)": "creme-brulee", "due_date": "due-date", "請求": "",
	} {
		if got := connector.Slug(text); got != want {
			t.Errorf("Slug(%q) = %q, want %q", text, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		slug := connector.Slug(rapid.StringN(0, 400, -1).Draw(t, "text"))
		if slug != "" && (!connector.IsSlug(slug) || connector.Slug(slug) != slug) {
			t.Fatalf("%q is no slug", slug)
		}
	})
}

func TestNearest(t *testing.T) {
	among := []string{"click", "check", "due_date", "x"}
	for word, want := range map[string]string{
		"clik": "click", "chekc": "check", "CLICK": "click", "dueDate": "due_date", "scroll": "", "y": "", "": "",
	} {
		if got, ok := connector.Nearest(word, among); got != want || ok != (want != "") {
			t.Errorf("Nearest(%q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}

func TestStepString(t *testing.T) {
	box := &connector.Target{Role: "textbox", Name: "Reference:"}
	for want, step := range map[string]connector.Step{
		`type {{reference}} into textbox "Reference:"`: {Do: connector.Type, Target: box, Value: "{{reference}}"},
		`type "a\nb" into textbox "Reference:"`:        {Do: connector.Type, Target: box, Value: "a\nb"},
		`double-click textbox "Reference:" (optional)`: {Do: connector.Click, Target: box, Count: 2, Optional: true},
		`uncheck textbox "Reference:"`:                 {Do: connector.Check, Target: box, Value: "false"},
		`press Enter, and accept its dialog`:           {Do: connector.Press, Value: "Enter", Dialog: "accept"},
		`expect "Saved"`:                               {Do: connector.Expect, Value: "Saved"},
		`read the list orders from tr`:                 {Do: connector.Extract, Name: "orders", List: &connector.List{Rows: "tr"}},
	} {
		if got := step.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
