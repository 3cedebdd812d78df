package export

import (
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/rules"
	"github.com/clickwright/clickwright/internal/run"
)

func order() *connector.Connector {
	return must(connector.Parse(must(os.ReadFile("../../connector/testdata/order.yaml"))))
}

func TestAFileHasWhatItNeedsAndNoMore(t *testing.T) {
	c := order()
	values, _ := c.Bind(map[string]any{"customer": "Cobalt Labs", "lines": []any{map[string]any{"sku": "A-1", "quantity": 2}}})
	for _, form := range allForms {
		file := must(Export(c, form, Options{Inputs: values}))
		for _, part := range []string{"without Clickwright's guard", "CLICKWRIGHT_SECRET_PASSWORD", "Sign in", "POST /admin/orders/add/"} {
			if !strings.Contains(file.Code, part) {
				t.Errorf("%s lacks %q", form, part)
			}
		}
		if extra := regexp.MustCompile(`(?i)one_?TimeCode|one_time_code|read_?List|attach\(element|wait_?For_?Timeout|sleep|setTimeout\(\(|networkidle`).FindString(file.Code); extra != "" {
			t.Errorf("%s has %s", form, extra)
		}
		if strings.Contains(file.Code, "Cobalt Labs") != (form == Test) || !file.Writes || len(file.Notes) > 0 {
			t.Errorf("%s: only a test holds its inputs: %+v", form, file)
		}
	}
	if file := must(Export(c, Test, Options{})); len(file.Notes) != 1 || !strings.Contains(file.Notes[0], "customer, lines") || !strings.Contains(file.Code, "needed('lines')") {
		t.Errorf("a test with no examples has the notes %q", file.Notes)
	}
}

func TestAFrameIsNamedOnceInEachBlockAndWindow(t *testing.T) {
	c := order()
	inCard := func(target *connector.Target) {
		target.Frame = &connector.Target{By: []connector.Evidence{connector.ByCSS}, CSS: "#card"}
	}
	inCard(c.Step("password").Target)
	inCard(c.Step("customer").Target)
	c.Steps = slices.Insert(c.Steps, 2, connector.Step{ID: "holder", Do: connector.Type, Value: "{{customer}}", Target: &connector.Target{By: []connector.Evidence{connector.ByID}, ID: "holder"}})
	inCard(c.Step("holder").Target)
	code, _, _ := strings.Cut(must(Export(c, JavaScript, Options{})).Code, helpersFollow)
	// Signing in ends on a new page, which may be in another window.
	const want = "const frame = page, frame.getBy, const frame2 = page, frame2.getBy, const frame = page, frame.getBy, frame.locator('#"
	if got := strings.Join(regexp.MustCompile(`const frame\d* = page|frame\d*\.(getBy|locator\('#)`).FindAllString(code, -1), ", "); got != want {
		t.Errorf("got %s, in:\n%s", got, code)
	}
}

func TestTitles(t *testing.T) {
	for want, s := range map[string]connector.Step{
		"Click the link <page>": {Do: connector.Click, Target: &connector.Target{Role: "link", Name: "{{page}}"}},
		`Click the link "New"`:  {Do: connector.Click, Target: &connector.Target{Role: "link", Name: "\uea13 New"}},
		"Fill in Due":           {Do: connector.Type, Value: "{{day}}", Target: &connector.Target{Role: "textbox", Name: "Due: *"}},
		"Fill in search":        {Do: connector.Type, Value: "{{search}}", Target: &connector.Target{Role: "textbox", Name: "[F]"}},
	} {
		if got := title([]connector.Step{s}); got != want {
			t.Errorf("got %q; want %q", got, want)
		}
	}
}

// hostile has the text wherever a connector can have one.
func hostile(text string) *connector.Connector {
	c, template := order(), connector.Literal(text)
	c.Goal, c.Inputs.Properties["customer"].Description = text, text
	for _, name := range []string{"help", "due-date", "_x", "class", "constructor", "größe", "input-help"} {
		c.Inputs.Properties[name] = &connector.Schema{Type: "string", Default: strings.ReplaceAll(text, "\x00", "")}
	}
	all := []connector.Evidence{"role", "name", "label", "id", "field", "placeholder", "test_id", "href", "section", "column", "row", "css", "below"}
	target := connector.Target{
		By: all, Role: "textbox", Name: template + "{{größe}}", Label: text, ID: text, Field: text, Placeholder: text, TestID: text, Href: text, Below: text,
		Section: template, Column: text, Row: &connector.Row{Column: text, Is: "{{class}}" + template}, CSS: text,
	}
	c.Steps = append(c.Steps,
		connector.Step{ID: "a", Do: connector.Type, Target: &target, Value: template + "{{due-date}}", Dialog: "accept", Answer: template},
		connector.Step{ID: "b", Do: connector.Click, Target: &connector.Target{Selector: `p:has-text("{{help}}") >> text=x` + strings.ReplaceAll(template, ">>", "")}},
		connector.Step{ID: "c", Do: connector.Expect, Value: "x" + template})
	c.Step("reference").Pattern = regexp.QuoteMeta(text)
	return c
}

// withoutPlaywright lets a script start where its package is not installed.
var withoutPlaywright = strings.NewReplacer(
	"import { chromium } from 'playwright';", "", "import { expect } from 'playwright/test';", "",
	"# Exported by Clickwright.\n", "from __future__ import annotations\n", "from playwright.sync_api import ", "# ")

func TestNoTextOfAConnectorBecomesCode(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 5))
	for i := range 30 {
		text := pick(random, awkward, 12)
		if i == 0 {
			text = strings.Join(awkward, "")
		}
		c := hostile(text)
		compiled(t, must(Export(c, Test, Options{})).Code, api.LoaderTS)
		script, python := must(Export(c, JavaScript, Options{})), must(Export(c, Python, Options{}))
		if compiled(t, script.Code, api.LoaderJS); i > 3 {
			continue
		}
		help := string(interpret(t, JavaScript, withoutPlaywright.Replace(script.Code), "--help"))
		other := string(interpret(t, Python, withoutPlaywright.Replace(python.Code), "--help"))
		if strings.Replace(other, "python "+python.Name, "node "+script.Name, 1) != help || strings.Contains(help, "\x1b") {
			t.Errorf("the scripts' help:\n%s\n%s", help, other)
		}
		for _, flag := range []string{"--due-date TEXT", "--input-due-date YYYY-MM-DD", "--input-help TEXT", "--input-input-help", "--input-x", "--größe", "--lines JSON"} {
			if !strings.Contains(help, flag) {
				t.Errorf("no %s in:\n%s", flag, help)
			}
		}
	}
}

func TestFlagsAreChecked(t *testing.T) {
	t.Parallel()
	wanted, _ := (&program{Connector: order()}).flags(&File{}, "")
	line := `[{"sku": "A", "quantity": 2}]`
	cases := [][]string{
		{"--customer", "--x=1", "--lines=" + line, "--gift-wrap", "Yes", "--due-date", "2030-02-28"},
		{"--customer=", "--lines", "[]"},
		{"--customer", "A"}, {"--customer", "A", "--lines"}, {"--customer", "A", "--lines", "{"}, {"--customer", "A", "--lines", "{}"},
		{"--customer", "A", "--customer", "B", "--lines", line}, {"--customer", "A", "--lines", line, "--color", "red"},
		{"--customer", strings.Repeat("😀", 11), "--lines", line}, {"--customer", "A", "--lines", line, "--due-date", "2030-02-30"},
		{"--customer", "A", "--lines", line, "--gift-wrap", "maybe"}, {"--customer", "A", "--lines", `[{"sku": "A", "quantity": 1.5}]`},
		{"--customer", "A", "--lines", `[{"sku": "A"}]`}, {"--customer", "A", "--lines", `[{"sku": "A", "quantity": 1, "qty": 1}]`},
	}
	var calls []expr
	for _, args := range cases {
		calls = append(calls, helper("readFlags", wanted, listOf(args)))
	}
	for _, form := range []Form{JavaScript, Python} {
		got := evaluate(t, form, calls)
		want := map[string]any{"customer": "--x=1", "gift_wrap": true, "due_date": "2030-02-28", "lines": []any{map[string]any{"sku": "A", "quantity": "2"}}}
		if second, _ := got[1].(map[string]any); !reflect.DeepEqual(got[0], want) || second["customer"] != "" || second["gift_wrap"] != false || second["due_date"] != nil {
			t.Errorf("%s read %v", form, got[:2])
		}
		for i := 2; i < len(got); i++ {
			if got[i] != "failed" {
				t.Errorf("%s takes %q as %v", form, cases[i], got[i])
			}
		}
	}
}

func TestAnAddressStaysOnItsPage(t *testing.T) {
	t.Parallel()
	tr := &translator{program: program{Connector: order(), origin: "https://shop.example"}}
	var (
		values []expr
		want   []any
	)
	for template, cases := range map[string][][2]string{
		"orders/{{customer}}?q={{customer}}": {{"a/b?&#é", "/admin/orders/a%2Fb%3F%26%23%C3%A9?q=a%2Fb%3F%26%23%C3%A9"}, {"..", "failed"}, {"", "failed"}},
		"{{customer}}":                       {{"/a", "https://shop.example/a"}, {"//else.example/", "failed"}, {`/\else.example`, "failed"}, {"file:///a", "failed"}},
	} {
		for _, c := range cases {
			values = append(values, idiom{js: "((inputs, BASE_URL) => %s)(%s, %s)", python: "(lambda inputs, BASE_URL: %s)(%s, %s)",
				args: []expr{tr.address(template), data{{"customer", c[0]}}, tr.origin}})
			want = append(want, c[1])
		}
	}
	agree(t, values, want)
}

func TestWhatCannotBeExportedIsRefused(t *testing.T) {
	for why, change := range map[string]func(*connector.Connector){
		"asked of a person":    func(c *connector.Connector) { c.Step("password").Value = "{{code}}" },
		"variable of its own":  func(c *connector.Connector) { c.Step("password").Value = "{{a-b}}{{a_b}}" },
		"__proto__":            func(c *connector.Connector) { c.Inputs.Properties["__proto__"] = &connector.Schema{Type: "string"} },
		"in its own way":       func(c *connector.Connector) { c.Step("reference").Pattern = `(?:(a)|b)+` },
		"layout is not known":  func(c *connector.Connector) { c.Step("reference").As = connector.AsDate },
		"optional and acts in": func(c *connector.Connector) { c.Step("quantity").Optional = true },
		"connector's hosts":    func(c *connector.Connector) { c.Start.URL = "https://else.example/" },
		"nothing confirms":     func(c *connector.Connector) { c.Step("reference").Optional = true },
	} {
		c := order()
		change(c)
		for _, form := range allForms {
			if file, err := Export(c, form, Options{}); run.StatusOf(err) != run.Invalid || !strings.Contains(err.Error(), why) || file.Code != "" {
				t.Errorf("%s: got %v; want a refusal with %q", form, err, why)
			}
		}
	}
}

func TestEveryHelperOfATestKeepsTheRules(t *testing.T) {
	code := must(Export(order(), Test, Options{})).Code
	for _, p := range helpers(Test).parts {
		if !strings.Contains(code, p.code) {
			code += "\n" + p.code + "\n"
		}
	}
	for _, finding := range must(rules.Check([]byte(code), rules.Options{Hosts: order().Hosts})) {
		t.Errorf("%s\n%s", finding, strings.Split(code, "\n")[finding.Line-1])
	}
}

func FuzzPortable(f *testing.F) {
	f.Add(`(?i)Saved as (R-\d+|[^"/]\pL)$`)
	f.Fuzz(func(t *testing.T, pattern string) {
		if re, err := portable(pattern, false); err == nil && (strings.ContainsAny(string(re), "\"'`\n\r\u2028") || regexp.MustCompile(`(^|[^\\])(\\\\)*(/|\\$)`).MatchString(string(re))) {
			t.Errorf("%q gives %s, which would end its literal", pattern, re)
		}
	})
}
