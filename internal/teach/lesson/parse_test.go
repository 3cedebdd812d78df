package lesson_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/lesson"
)

// TestMain seeds the property tests, so that a failure repeats. -rapid.seed=0 tries other cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

const (
	site    = "url: https://shop.example/\n"
	oneStep = "steps: [{do: click, target: a}]\n"
)

type failer interface{ Fatal(args ...any) }

func file(t failer, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func parse(t failer, text string) *lesson.Lesson {
	l, err := lesson.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func problems(t failer, err error) []run.Problem {
	failure, ok := errors.AsType[*run.Failure](err)
	if !ok || failure.Status != run.Invalid || len(failure.Problems) == 0 {
		t.Fatal("want an invalid failure with problems, got: ", err)
	}
	return failure.Problems
}

func TestParse(t *testing.T) {
	want := &lesson.Lesson{
		ID: "shop-add-order", Operation: "add-order", Goal: "Add an order and return its confirmation.",
		URL: "http://127.0.0.1:9101/admin/", Account: "shop", Hosts: []string{"127.0.0.1:9101", "login.example"},
		Inputs: []lesson.Input{
			{Name: "customer", Type: "string", Text: "Café Ølund", Line: 8},
			{Name: "quantity", Type: "integer", Text: "12", Line: 9},
			{Name: "due_date", Type: "string", Format: "date", Text: "2030-03-15", Line: 10},
			{Name: "gift_wrap", Type: "boolean", Text: "true", Line: 11},
		},
		Steps: []lesson.Step{
			{Line: 13, Do: connector.Type, Target: "label=Password:", Value: "{{password}}"},
			{Line: 14, Do: connector.Goto, Value: "/admin/shop/order/add/"},
			{Line: 15, Do: connector.Select, Target: "#id_customer", Value: "{{customer}}"},
			{Line: 18, Do: connector.Check, Target: "#id_terms", Value: "true"},
			{Line: 19, Do: connector.Click, Target: `role=button[name="Save"]`, Safe: new(false), Dialog: "accept"},
			{
				Line: 20, Do: connector.Extract, Name: "lines", Target: "tbody tr",
				Fields: []lesson.Field{{Name: "sku", Target: ".sku"}, {Name: "count", Target: ".count"}},
			},
		},
	}
	text := file(t, "testdata/order.yaml")
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"plain": text, "CRLF and a BOM": "\ufeff" + windows, "UTF-16": wide, "closed": text + "---\n"} {
		if got := parse(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestParseJSON(t *testing.T) {
	l := parse(t, "{\n\t\"url\":\t\"https:\\/\\/shop.example\\/\",\n\t\"id\": null,\n\t\"steps\": [\n"+
		"\t\t{\"do\": \"expect\", \"target\": null, \"value\": \"\\ud83d\\ude42\"}]}")
	if step := l.Steps[0]; l.URL != "https://shop.example/" || step.Value != "🙂" || step.Line != 5 {
		t.Errorf("got %+v", l)
	}
}

func TestDefaults(t *testing.T) {
	l := parse(t, "url: HTTPS://Bücher.example:443/a?b=c\nhosts: [XN--bcher-kva.example]\n"+oneStep)
	const host = "xn--bcher-kva.example"
	if l.ID != "" || l.Operation != "run" || l.Account != host || fmt.Sprint(l.Hosts) != "["+host+"]" || l.URL != "https://"+host+"/a?b=c" {
		t.Errorf("got %+v", l)
	}
}

func TestExamplesKeepTheirText(t *testing.T) {
	for written, want := range map[string]string{
		"007": "string 007", "1.50": "number 1.50", "-3": "integer -3", `"12"`: "string 12", "!!str 12": "string 12",
		"0x1F": "string 0x1F", "1_000": "string 1_000", "12:30": "string 12:30", "+4412": "string +4412", "no": "string no",
		"True": "boolean true", `"2030-03-15"`: "stringdate 2030-03-15", "2030-02-30": "string 2030-02-30", "12 # a dozen": "integer 12",
	} {
		input := parse(t, site+oneStep+"inputs:\n  x: "+written).Inputs[0]
		if got := input.Type + input.Format + " " + input.Text; got != want {
			t.Errorf("%s is %s, want %s", written, got, want)
		}
	}
}

func TestValues(t *testing.T) {
	for written, want := range map[string]string{"12": "12", "1.50": "1.50", `""`: "", "{{name}}": "{{name}}", "{{ name }}": "{{name}}", `"{{_}}"`: "{{_}}"} {
		if got := parse(t, site+"steps:\n- do: type\n  target: a\n  value: "+written).Steps[0].Value; got != want {
			t.Errorf("value: %s is %q, want %q", written, got, want)
		}
	}
}

func TestAnchorsShareAStep(t *testing.T) {
	steps := parse(t, site+"steps:\n- &next {do: click, target: a}\n- *next\n- {<<: *next, target: b}").Steps
	if steps[1].Target != "a" || steps[2].Target != "b" || steps[2].Do != connector.Click {
		t.Errorf("got %+v", steps)
	}
}

func TestAnyTextSurvivesJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.ReplaceAll(rapid.String().Draw(t, "text"), "\x00", "")
		quoted, err := json.Marshal(text)
		if err != nil {
			t.Fatal(err)
		}
		l := parse(t, `{"url": "http://a", "inputs": {"x": `+string(quoted)+`}, "steps": [{"do": "click", "target": "a"}]}`)
		if l.Inputs[0].Text != text {
			t.Fatalf("got %q", l.Inputs[0].Text)
		}
	})
}

func TestTheManualsExampleIsValid(t *testing.T) {
	_, rest, _ := strings.Cut(file(t, "../../../docs/lessons.md"), "```yaml\n")
	example, _, _ := strings.Cut(rest, "```")
	if err := parse(t, example).CheckPlaceholders([]string{"username", "password"}); err != nil {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(file(f, "testdata/order.yaml"))
	f.Add(`{"url": "http://a", "inputs": {"x": 1.5}, "steps": [{"do": "check", "target": "a", "value": "{{x}}"}]}`)
	f.Add("steps: &a [*a]")
	f.Fuzz(func(t *testing.T, text string) {
		l, err := lesson.Parse([]byte(text))
		if err != nil {
			problems(t, err)
			return
		}
		if len(l.Steps) == 0 || len(l.Hosts) == 0 || !connector.IsSlug(l.Operation) || !connector.IsAccount(l.Account) {
			t.Fatalf("accepted %+v", l)
		}
		if err := l.CheckPlaceholders(nil); err != nil {
			problems(t, err)
		}
	})
}
