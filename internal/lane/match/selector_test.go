package match

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/clickwright/clickwright/internal/connector"
)

func TestSelector(t *testing.T) {
	for _, tc := range []struct {
		template, value string
		want            []string
	}{
		{`tr:has-text("{{v}}") >> text=Delete`, `a") >> b\`, []string{`tr:has-text("a\") >> b\\")`, `internal:text="Delete"i`}},
		{`[title='{{v}}']`, "O'Neil\n& co", []string{`[title='O\'Neil & co']`}},
		{`text={{v}}`, `/.*/`, []string{`internal:text="/.*/"i`}},
		{`text=/^Sa.e$/`, "", []string{`internal:text=/^Sa.e$/`}},
		{`label=Driver's name >> nth=0`, "", []string{`internal:label="Driver's name"i`, "nth=0"}},
		{`text="a >> b"`, "", []string{`text="a >> b"`}},
		{`#row-{{v}}`, "a,b", []string{`#row-a\00002c b`}},
		{`xpath=//td[.="{{v}}"]`, `" or "`, []string{"xpath=//td[.=\"\uFFFD or \uFFFD\"]"}},
		{`//tr[{{v}}]`, "1]|", []string{"//tr[1\uFFFD\uFFFD]"}},
	} {
		if got := Selector(tc.template, connector.Values{"v": tc.value}); !slices.Equal(got, tc.want) {
			t.Errorf("Selector(%q) with %q = %q; want %q", tc.template, tc.value, got, tc.want)
		}
	}
}

var awkwardValue = rapid.Map(
	rapid.SliceOf(rapid.SampledFrom([]string{`"`, `'`, `\`, " >> ", ")", "]", "/", "..", ".", "?", "#", "&", "=", "%2F", "@", ":", "\n", "{{v}}", "é", "a"})),
	func(pieces []string) string { return strings.Join(pieces, "") },
)

func TestValueAddsNoPartToASelector(t *testing.T) {
	templates := []string{`tr:has-text("{{v}}")`, `[title='{{v}}']`, `text={{v}}`, `label=For {{v}}`, `text="{{v}}"`, `role=link[name="{{v}}"]`, `#a-{{v}}`}
	rapid.Check(t, func(t *rapid.T) {
		template := rapid.SampledFrom(templates).Draw(t, "template") + " >> button"
		parts := Selector(template, connector.Values{"v": awkwardValue.Draw(t, "value")})
		if again := Split(strings.Join(parts, " >> ")); len(parts) != 2 || len(again) != 2 || again[1] != "button" {
			t.Fatalf("the parts %q are read as %q", parts, again)
		}
	})
}

func FuzzSelector(f *testing.F) {
	f.Add(`tr:has-text("{{v}}") >> text=Delete`, `") >> a`)
	f.Add(`text= >> label >>>> nth={{v}} >> xpath={{_}}'`, "\\")
	f.Fuzz(func(t *testing.T, template, value string) {
		if got, plain := Selector(template, connector.Values{"v": value}), Selector(template, nil); len(got) != len(plain) || len(got) == 0 {
			t.Errorf("%q with the value, and %q without", got, plain)
		}
	})
}

func TestURL(t *testing.T) {
	for _, tc := range []struct{ template, value, want string }{
		{"orders/{{v}}/edit", "a/b?c", "https://shop.example/admin/orders/a%2Fb%3Fc/edit"},
		{"/find?q={{v}}&page=1", "a&b #c", "https://shop.example/find?q=a%26b+%23c&page=1"},
		{"{{v}}/edit", "mailto:a", "https://shop.example/admin/mailto%3Aa/edit"},
		{"{{v}}", "https://docs.example/a?b", "https://docs.example/a?b"},
		{"/orders/{{v}}/delete", "..", ""},
		// With no value, the next segment would be read as a host.
		{"/{{v}}/orders", "", ""},
	} {
		got := ""
		if address, err := URL("https://shop.example/admin/", tc.template, connector.Values{"v": tc.value}); err == nil {
			got = address.String()
		}
		if got != tc.want {
			t.Errorf("URL(%q) with %q = %q; want %q", tc.template, tc.value, got, tc.want)
		}
	}
}

func TestValueStaysInItsPlaceInAURL(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := awkwardValue.Filter(func(v string) bool { return strings.Trim(v, ".") != "" }).Draw(t, "value")
		got, err := URL("https://shop.example/", "/a/{{v}}/b?q={{v}}", connector.Values{"v": value})
		if err != nil || got.Host != "shop.example" || strings.Count(got.EscapedPath(), "/") != 3 || got.Path != "/a/"+value+"/b" ||
			len(got.Query()) != 1 || got.Query().Get("q") != value || got.Fragment != "" {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}
