package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/clickwright/clickwright/internal/run"
)

func TestAFindingIsAtTheLineOfTheFile(t *testing.T) {
	filler := rapid.SampledFrom([]string{
		"", "// process.exit()", "/* 😀\n eval */", "type A = {\n  a: string;\n};", "void `é😀\n${1}\nprocess`;", "void { page, eval: 1 };",
		"await page\n  .getByText('😀 process')\n  .click();", "{ enum E {\n A } }", "void (<T,>(a: T): T =>\n a);",
	})
	rapid.Check(t, func(t *rapid.T) {
		before := strings.Join(rapid.SliceOfN(filler, 1, 8).Draw(t, "before"), "\n")
		bad := rapid.SampledFrom([]string{"eval('1');", "process.exit();", "await page.waitForTimeout(1);", "test.skip();"}).Draw(t, "bad")
		source := strings.ReplaceAll(within(before+"\n"+bad+"\n"+filler.Draw(t, "after")), "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end"))
		findings, err := Check([]byte(source), shop)
		if want := 4 + strings.Count(before, "\n"); err != nil || len(findings) != 1 || findings[0].Line != want {
			t.Fatalf("Check = %v, %v; want one finding on line %d of\n%s", findings, err, want, source)
		}
	})
}

func TestAWeakeningIsFoundAmongHonestRepairs(t *testing.T) {
	names := slices.Sorted(maps.Keys(honestRepairs))
	rapid.Check(t, func(pt *rapid.T) {
		weak := rapid.SampledFrom(weakenings).Draw(pt, "weakening")
		source := string(repaired(t, weak.changes))
		honest := honestRepairs[rapid.SampledFrom(names).Draw(pt, "honest")]
		// Only a change to a step, as the others may undo the weakening.
		if len(honest) == 2 && !strings.Contains(honest[0], "expect") && !strings.Contains(honest[0], "to") {
			source = strings.Replace(source, honest[0], honest[1], 1)
		}
		if findings, err := Weakened([]byte(original), []byte(source)); err != nil || len(findings) == 0 {
			pt.Fatalf("Weakened = %v, %v; want a finding for\n%s", findings, err, source)
		}
	})
}

func TestAFileIsReadAsItWasSaved(t *testing.T) {
	source := within("await page.getByText('Größe').waitForTimeout(1);")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source)
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{"\uFEFF" + source, wide, strings.ReplaceAll(source, "\n", "\r")} {
		if findings, err := Check([]byte(saved), shop); err != nil || len(findings) != 1 || findings[0].Line != 3 {
			t.Errorf("Check(%q) = %v, %v; want the sleep on line 3", saved, findings, err)
		}
	}
}

func TestWhatCannotBeReadIsAnError(t *testing.T) {
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "const f%d = () => { f%d(); f%[2]d(); };", i, i+1)
	}
	for _, tc := range []struct{ source, want string }{
		{within("await page.fill('a' 'hunter22');"), "line 3: the test is not valid TypeScript"},
		{within("await page.getByText('Gr\xf6\xdfe').click();"), "not text in UTF-8"},
		{within(strings.Repeat("//\n", MaxSize/3)), "larger than 128 KiB"},
		{within(strings.Repeat("(", 100_000)), "nests"},
		{within(strings.Repeat("a=", 60_000) + "1"), "nests"},
		{within(strings.Repeat("a?(b):c=>", 40) + "1"), "nests"},
		{within(strings.Repeat("!", 2000) + "a"), "too many nested"},
		{within(doubling.String() + "f0();"), "repeats too much"},
	} {
		_, err := Check([]byte(tc.source), shop)
		if run.StatusOf(err) != run.Invalid || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("Check(%.200q) = %v; want an invalid failure with %q", tc.source, err, tc.want)
		}
	}
	if findings, err := Check(nil, shop); err != nil || len(findings) != 1 {
		t.Errorf("Check of an empty file = %v, %v; want that it has no test", findings, err)
	}
}

// Any file gets findings or an error, and none is weaker than itself.
func FuzzCheck(f *testing.F) {
	f.Add(original)
	for _, bad := range badTests {
		f.Add(bad.source)
	}
	for _, name := range slices.Sorted(maps.Keys(goodTests)) {
		f.Add(goodTests[name])
	}
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := Check([]byte(source), shop); err != nil {
			if run.StatusOf(err) != run.Invalid {
				t.Fatalf("Check = %v; want an invalid failure", err)
			}
			return
		}
		if findings, _ := Weakened([]byte(source), []byte(source)); len(findings) > 0 {
			t.Errorf("it is weaker than itself: %v", findings)
		}
	})
}
