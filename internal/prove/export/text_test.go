package export

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/connector/locale"
	totp "github.com/clickwright/clickwright/internal/govern/secrets"
	"github.com/clickwright/clickwright/internal/lane"
)

// agree holds what each form makes of the values against what is wanted.
func agree(t *testing.T, values []expr, want []any, comments ...string) {
	t.Helper()
	for _, form := range allForms {
		for i, got := range evaluate(t, form, values, comments...) {
			if !reflect.DeepEqual(got, want[i]) {
				t.Errorf("%s: %s is %#v; want %#v", form, newPrinter(form).flat(values[i]), got, want[i])
			}
		}
	}
}

func TestAnyTextSurvivesQuoting(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	var (
		values   []expr
		want     []any
		comments []string
	)
	for range 1500 {
		a, b, c := pick(random, awkward, 6), pick(random, awkward, 3), pick(random, awkward, 40)
		values = append(values, list{c, join(a, member{data{{b, a}}, b}, b), data{{a, b}}})
		want, comments = append(want, []any{c, a + a + b, map[string]any{a: b}}), append(comments, c)
	}
	agree(t, values, want, comments...)
}

func TestTemplatesAreReadAsACallReadsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	values := connector.Values{"a": "{{b}}", "b": "2031-03-04"}
	for range 5000 {
		template, got := pick(random, []string{"{{a}}", "{{ b | D.M.YYYY }}", connector.Braces, "{", "}", "{{", "}}", "a", "\x00", "\x01"}, 8), ""
		for _, p := range pieces(template) {
			if got += p.text; p.name != "" {
				got += values.Render(connector.LaidOut(p.name, p.layout))
			}
		}
		if got != values.Render(template) {
			t.Fatalf("%q gives %q; want %q", template, got, values.Render(template))
		}
	}
}

func TestPatternsKeepWhatTheyKeepInACall(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 3))
	atoms := []string{
		"a", "b", "k", "é", "😀", "7", " ", "/", `"`, "'", "`", `\\`, `\$`, "-", "&&", ".", `\d`, `\D`, `\w`, `\W`, `\s`, `\S`, `\b`, `\B`, "^", "$", `\z`, `\A`, `\n`, `\Q.*\E`,
		"[a-c]", "[^a]", `[\]\-^]`, "[[:alpha:]]", `\p{Greek}`, "(a)", `(\d+)`, "(?P<n>b|ab)", "(.*)", "(?:a|b)", "(?i)", "(?s)", "(?m)", "(?U)", "(", ")", "|", "*", "+", "?", "*?", "{2}", "{1,2}",
	}
	letters := []string{"a", "b", "A", "K", "\u212a", "é", "É", "λ", "😀", "7", "٣", " ", "\u00a0", "\v", "\n", "\r", "/", `"`, `\`, "$", "-", "]"}
	var (
		values []expr
		want   []any
	)
	for len(values) < 3000 {
		pattern, text := pick(random, atoms, 5), pick(random, letters, 7)
		re, err := portable(pattern, false)
		if _, invalid := regexp.Compile(pattern); invalid != nil || pattern == "" || err != nil {
			continue
		}
		kept, failure := lane.Kept(pattern, text)
		if failure != nil {
			kept = "failed"
		}
		values, want = append(values, helper("kept", text, re)), append(want, kept)
	}
	agree(t, values, want)
	if re := must(portable(`Saved as (R-\d+)\s*#?\w*`, true)); re != `Saved as (R-\d+)\s*#?\w*` {
		t.Errorf("a plain pattern became %s", re)
	}
}

var layouts = []string{
	"DD/MM/YYYY", "M/D/YY", "YYYYMMDD", "DD-MMM-YY @upper", "dddd, MMMM Do, YYYY", "MMM D, YYYY @en-AP", "ddd D [de] MMMM [de] YYYY @es", "D. MMM YYYY @de", "D MMMM YYYY @ru",
	"1,234.56", "1.234,56", "1234,5", "1 234", "1'234.567890", "12,34,567.89",
}

func TestNumbersAndDatesAreWrittenAndReadAsInACall(t *testing.T) {
	t.Parallel()
	random, tr := rand.New(rand.NewPCG(4, 4)), new(translator)
	var (
		values []expr
		want   []any
	)
	read := func(text string, typed connector.Typed) {
		value, failure := lane.Convert("it", typed, text)
		if failure != nil {
			value = "failed"
		}
		if err := json.Unmarshal(must(json.Marshal(value)), &value); err != nil {
			t.Fatal(err)
		}
		values, want = append(values, tr.converted(text, typed)), append(want, value)
	}
	for range 60 {
		for _, layout := range layouts {
			value, as := fmt.Sprintf("%s%d%s", pick(random, []string{"-"}, 1), 1+random.IntN(1<<random.IntN(28)), pick(random, []string{".5", ".250", ".07"}, 1)), connector.AsNumber
			if locale.IsDate(layout) {
				value, as = time.Date(1950+random.IntN(130), 1, random.IntN(365), 0, 0, 0, 0, time.UTC).Format(time.DateOnly), connector.AsDate
			}
			written := connector.Values{"it": value}.Render(connector.LaidOut("it", layout))
			values, want = append(values, tr.laidOut(value, layout)), append(want, written)
			if _, fits := locale.Write(value, layout); fits {
				read(written, connector.Typed{As: as, Layout: layout})
			}
		}
	}
	for _, text := range []string{"", "–", "7", "007", "1,234", "1.234", "1,5", "12,-", "(4,50)", "4,50-", "$1,204.10", "1.204,10 €", "USD 5", "Fr.12", "1.2K", "5.00 CR", "3 to 5", "none", "1,23,4"} {
		for _, as := range []string{connector.AsNumber, connector.AsInteger, connector.AsMoney} {
			read(text, connector.Typed{As: as})
			read(text, connector.Typed{As: as, Layout: "1.234,56"})
		}
	}
	for _, text := range []string{"", "31/02/2030", "3/4/2030 14:05", "3/4/2030, 2 p.m.", "03/04", "1/2/2030 to 5/2/2030", "soon"} {
		read(text, connector.Typed{As: connector.AsDate, Layout: "DD/MM/YYYY"})
	}
	agree(t, values, want)
}

func TestAFieldMayChangeOnlyTheFormat(t *testing.T) {
	t.Parallel()
	var (
		values []expr
		want   []any
	)
	for _, c := range []struct {
		typed, shown string
		same         bool
	}{
		{"abc", "ABC", true}, {"1250.5", "$1,250.50", true}, {"02079460011", "020 7946 0011", true}, {"", "__/__", true}, {"1234,50", "1.234,50", true}, {"a\r\nb", "a\nb", true},
		{"abcdef", "abcde", false}, {"250.7", "25.07", false}, {"100", "1", false}, {"1/11/2030", "11/1/2030", false}, {"-1234567", "1234567", false}, {"", "0", false},
	} {
		values, want = append(values, helper("sameText", c.typed, c.shown)), append(want, c.same)
	}
	agree(t, values, want)
}

func TestOneTimeCodesAreThoseOfACall(t *testing.T) {
	t.Parallel()
	seeds := []string{"jbsw y3dp-ehpk 3pxp", "MZXW6YTBOI234567AB", "otpauth://totp/Shop:ann?secret=JBSWY3DPEHPK3PXP&digits=8&algorithm=sha256&period=60"}
	for _, form := range allForms {
		began := time.Now()
		codes := evaluate(t, form, []expr{helper("oneTimeCode", seeds[0]), helper("oneTimeCode", seeds[1]), helper("oneTimeCode", seeds[2]), helper("oneTimeCode", "123456")})
		for i, seed := range seeds {
			valid := []string{must(totp.TOTP(seed, time.Now()))}
			for at := began; at.Before(time.Now()); at = at.Add(time.Second) {
				valid = append(valid, must(totp.TOTP(seed, at)))
			}
			if !strings.Contains(" "+strings.Join(valid, " ")+" ", fmt.Sprintf(" %s ", codes[i])) {
				t.Errorf("%s: the code of %s is %v; want one of %v", form, seed, codes[i], valid)
			}
		}
		if codes[3] != "failed" {
			t.Errorf("%s: a code in a seed's place gives %v", form, codes[3])
		}
	}
}

func TestTheHelpersInJavaScriptAreThoseInTypeScript(t *testing.T) {
	typed := readTypeScript(filesWith("script")...)
	for _, p := range helpers(JavaScript).parts {
		original, _ := typed.part(p.name)
		if got, want := compiled(t, p.code, api.LoaderJS), compiled(t, original.code, api.LoaderTS); got != want {
			t.Errorf("%s is\n%s\nwant\n%s", p.name, got, want)
		}
		if _, has := helpers(Python).part(newPrinter(Python).name(p.name)); !has {
			if _, inPage := helpers(Python).part(strings.ToUpper(snake(p.name))); !inPage {
				t.Errorf("%s has no twin in Python", p.name)
			}
		}
	}
}
