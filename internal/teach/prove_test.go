package teach

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
)

func TestDifference(t *testing.T) {
	sample := func(request string) []guard.Sample {
		address, body, _ := strings.Cut(request, " ")
		content := guard.Content{Method: "POST", URL: address}
		for pair := range strings.FieldsSeq(body) {
			name, value, _ := strings.Cut(pair, "=")
			content.Pairs = append(content.Pairs, guard.Pair{Name: name, Value: value})
		}
		return []guard.Sample{{Step: "save", Content: content}}
	}
	for inBrowser, want := range map[string]string{
		"/notes csrf=c title=Hi":       "",
		"/notes csrf=c title=HI":       "a script changes the field title",
		"/notes csrf= title=Hi":        "a script changes the field csrf",
		"/notes csrf=c heading=Hi":     "a script changes the field title",
		"/notes csrf=c title=Hi sum=9": "a script adds or removes fields",
		"/drafts csrf=c title=Hi":      "the browser does not make the request",
	} {
		got := difference(sample(inBrowser), sample("/notes csrf=a title=Hi"), sample("/notes csrf=b title=Hi"))
		if (got == "") != (want == "") || !strings.HasPrefix(got, want) {
			t.Errorf("where the browser sends %s, got %q; want %q", inBrowser, got, want)
		}
	}
}

// A probe that says what the example does could not tell an input from a constant.
func TestShiftedTextIsAnother(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`(https://)?[a-zA-Z0-9é請][a-zA-Z0-9é請 @.-]{0,12}`).Draw(t, "text")
		if got := shifted(text, rapid.IntRange(1, 60).Draw(t, "by")); match.Same(text, got) || strings.HasPrefix(text, "https://") != strings.HasPrefix(got, "https://") {
			t.Fatalf("%q became %q", text, got)
		}
	})
}
