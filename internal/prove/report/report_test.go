package report

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/clickwright/clickwright/internal/govern/redact"
	"github.com/clickwright/clickwright/internal/run"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fixture(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }

func summarise(reports ...*Report) Summary {
	return must(Summarise(reports, Source{Run: "1"}, time.Unix(1e9, 0), redact.Redactor{}))
}

// lines gives each test as "outcome title (project) markers !malformed", in order.
func lines(tests []Test) (all []string) {
	for _, t := range tests {
		words := []string{string(t.Outcome), t.Title}
		if t.Project != "" {
			words = append(words, "("+t.Project+")")
		}
		words = append(words, t.Markers...)
		for _, written := range t.Malformed {
			words = append(words, "!"+written)
		}
		all = append(all, strings.Join(words, " "))
	}
	slices.Sort(all)
	return all
}

func wantTests(t *testing.T, got []Test, want ...string) {
	t.Helper()
	if want = slices.Sorted(slices.Values(want)); !slices.Equal(lines(got), want) {
		t.Errorf("the tests are\n\t%s\nwant\n\t%s", strings.Join(lines(got), "\n\t"), strings.Join(want, "\n\t"))
	}
}

// playwrightSuite is what testdata/suites/playwright does.
var playwrightSuite = []string{
	"passed an order is placed [cw:TC-1@1] (desktop) TC-1@1",
	"passed an order is placed [cw:TC-1@1] (phone) TC-1@1",
	"passed the total fits the screen [cw:TC-2@1] (desktop) TC-2@1",
	"failed the total fits the screen [cw:TC-2@1] (phone) TC-2@1",
	"flaky stock [pwg:TC-3@2] › is counted on the second try (desktop) TC-3@2",
	"flaky stock [pwg:TC-3@2] › is counted on the second try (phone) TC-3@2",
	"skipped a return is skipped [cw:TC-4@1] (desktop) TC-4@1",
	"expected_failure a refund is known to fail [cw:TC-5@1] (desktop) TC-5@1",
	"failed a mended refund is still expected to fail (desktop)",
	`passed größe <&> "quoted" 😀 [cw:TC-7] (desktop) ![cw:TC-7]`,
	"failed in series › the first runs out of time (desktop)",
	"not_run in series › the second never runs [cw:TC-8@1] (desktop) TC-8@1",
}

var (
	playwrightInJSON = append(slices.Clone(playwrightSuite),
		"passed a label is tagged (desktop) AUT-1@3 REQ-1@1 TC-6@1", "failed a failure is skipped on its retry (desktop)")
	// JUnit XML has no tags, and cannot tell a retry that was skipped from one that passed.
	playwrightInXML = append(slices.Clone(playwrightSuite),
		"passed a label is tagged (desktop) AUT-1@3", "flaky a failure is skipped on its retry (desktop)")
)

func TestReportsOfRealRunners(t *testing.T) {
	for _, tc := range []struct {
		files  string
		format Format
		tests  []string
		error  string
	}{
		{"playwright-whole.json", PlaywrightJSON, playwrightInJSON, ""},
		{"playwright-merged.json", PlaywrightJSON, playwrightInJSON, ""},
		{"playwright-shard-1.json playwright-shard-2.json", PlaywrightJSON, playwrightInJSON, ""},
		{"playwright-shard-2.json playwright-merged.json playwright-shard-1.json playwright-merged.json", PlaywrightJSON, playwrightInJSON, ""},
		{"playwright-whole.xml", PlaywrightJUnit, playwrightInXML, ""},
		{"playwright-retries.xml", PlaywrightJUnit, playwrightInXML, ""},
		{"playwright-broken.json", PlaywrightJSON, nil, "this file cannot be loaded"},
		{"playwright-stopped.json", PlaywrightJSON, []string{
			"passed ends before the signal [cw:TC-1@1] (desktop) TC-1@1",
			"interrupted is under way at the signal [cw:TC-2@1] (desktop) TC-2@1",
			"not_run comes after the signal [cw:TC-3@1] (desktop) TC-3@1",
		}, ""},
		{"pytest-orders.xml", JUnit, []string{
			"passed test_placed[cw:TC-1@1] TC-1@1",
			"failed test_total[wide-cw:TC-2@1] TC-2@1",
			"passed test_total[wide-[pwg:TC-3@2]] TC-3@2",
			"passed test_printed REQ-1@1 TC-6@1",
			"skipped test_returned", "expected_failure test_refunded", "flaky test_counted", "failed test_never_counted",
			"failed test_passes_and_cannot_tidy", "failed test_fails_and_cannot_tidy",
		}, ""},
		{"pytest-broken.xml", JUnit, nil, "collection failure in broken: ImportError: this file cannot be loaded"},
		{"pytest-stopped.xml", JUnit, []string{"passed test_before"}, "interrupted"},
		{"jest.xml", JUnit, []string{
			"passed orders [cw:TC-1@1] are placed TC-1@1", "passed returns are listed", "failed returns are refunded [cw:TC-2@1] TC-2@1",
			"skipped returns are labelled [cw:TC-4@1] TC-4@1", "not_run returns are collected [cw:TC-5@1] TC-5@1",
		}, ""},
		{"node.xml", JUnit, []string{
			"passed orders [cw:REQ-1@1] › by phone [cw:TC-1@1] › are placed REQ-1@1 TC-1@1",
			"failed orders [cw:REQ-1@1] › by phone [cw:TC-1@1] › are totalled REQ-1@1 TC-1@1",
			"skipped orders [cw:REQ-1@1] › are returned REQ-1@1", "skipped orders [cw:REQ-1@1] › are refunded REQ-1@1", "passed stands alone",
		}, ""},
		{"surefire.xml", JUnit, []string{
			"passed placed [cw:TC-1@1] TC-1@1", "failed totalled [cw:TC-2@1] TC-2@1", "flaky counted [cw:TC-3@2] TC-3@2",
			"flaky connected", "failed refunded", "skipped returned",
		}, ""},
	} {
		t.Run(tc.files, func(t *testing.T) {
			var reports []*Report
			for name := range strings.FieldsSeq(tc.files) {
				reports = append(reports, must(Read(fixture(name))))
			}
			s := summarise(reports...)
			wantTests(t, s.Tests, tc.tests...)
			if errors := strings.Join(s.Errors, "\n"); !strings.Contains(errors, tc.error) || (tc.error == "") != (errors == "") {
				t.Errorf("the errors are %q, want %q", errors, tc.error)
			}
			if !slices.Equal(s.Formats, []Format{tc.format}) || len(MissingShards(s.Shards)) > 0 {
				t.Errorf("the heading is %+v", s.Heading)
			}
			for _, test := range s.Tests {
				if test.Outcome == Failed && test.Message == "" {
					t.Errorf("%s failed with no message", test.Title)
				}
			}
			for _, kept := range []string{"stays in CI", "Correct-Horse-9", "ann@example.com", "/ci/", "\x1b", `\u001b`} {
				if sent := fmt.Sprint(s); strings.Contains(sent, kept) {
					t.Errorf("%q would leave CI in %s", kept, sent)
				}
			}
		})
	}
}

// The fixtures are of one release of Playwright, and this is the one that is installed.
func TestTheRealRunner(t *testing.T) {
	dir, modules := t.TempDir(), must(filepath.Abs("../../../web/console/node_modules"))
	must(0, os.CopyFS(dir, os.DirFS("testdata/suites/playwright")))
	must(0, os.Symlink(modules, filepath.Join(dir, "node_modules")))
	command := exec.CommandContext(t.Context(), "node", filepath.Join(modules, "@playwright/test/cli.js"),
		"test", "--reporter=json,junit", "--project", "desktop", "--shard=1/1", "--grep=TC-[13457]@")
	command.Dir, command.Env = dir, append(os.Environ(), "PLAYWRIGHT_JSON_OUTPUT_FILE=r.json", "PLAYWRIGHT_JUNIT_OUTPUT_FILE=r.xml")
	before := time.Now().Truncate(time.Second)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: run `npm ci` in web/console\n%s", err, output)
	}
	for name, shard := range map[string]Shard{"r.json": {1, 1, "desktop"}, "r.xml": {}} {
		r := must(Read(must(os.ReadFile(filepath.Join(dir, name)))))
		wantTests(t, r.Tests, playwrightSuite[0], playwrightSuite[4], playwrightSuite[6], playwrightSuite[7])
		if r.Shard != shard || r.Started.Before(before) || len(r.Errors) > 0 {
			t.Errorf("%s is shard %v, began at %v and has the errors %q", name, r.Shard, r.Started, r.Errors)
		}
	}
}

func suite(cases string) string { return `<testsuite name="">` + cases + `</testsuite>` }

func TestDialects(t *testing.T) {
	for text, want := range map[string]string{
		suite(`<testcase name="a" status="notrun" result="suppressed"/>`):                                                                                "skipped a",
		suite(`<testcase name="a" status="run" result="completed"/>`):                                                                                    "passed a",
		`<testsuites name="jest tests"><testsuite name="[cw:TC-1@1]"><testcase name="a"/></testsuite></testsuites>`:                                      "passed a",
		suite(`<testcase name="a" status="fail"/>`):                                                                                                      "failed a",
		suite(`<testcase name="a" status="timeout"/>`):                                                                                                   "not_run a",
		suite(`<testcase name="a"><skipped/><failure/></testcase>`):                                                                                      "failed a",
		suite(`<testcase name="a"><rerunFailure/></testcase>`):                                                                                           "failed a",
		suite(`<testcase name="a"><Failure/></testcase>`):                                                                                                "failed a",
		suite(`<testcase name="a"><pending/></testcase>`):                                                                                                "not_run a",
		suite(`<testcase name="a"><system-out>&lt;failure/></system-out></testcase>`):                                                                    "passed a",
		suite(`<testcase name="a" classname="b [cw:TC-1@1]"/>`):                                                                                          "passed a TC-1@1",
		`<j:testsuite xmlns:j="x"><j:testcase name="a"><j:error/></j:testcase></j:testsuite>`:                                                            "failed a",
		suite(`<properties><property name="cw" value="TC-1@1, TC-2@1"/><property name="command" value="[cw:TC-3@1]"/></properties><testcase name="a"/>`): "passed a TC-1@1 TC-2@1",
	} {
		wantTests(t, must(Read([]byte(text))).Tests, want)
	}
	for text, want := range map[string]string{
		`<testsuite tests="3"><testcase name="a"/></testsuite>`:                              "counts 3 tests, and lists 1",
		`<testsuites errors="1"><testsuite><testcase name="a"/></testsuite></testsuites>`:    "counts 1 failures and errors, and lists 0",
		`<testsuite name="s"><error message="no database"/><testcase name="a"/></testsuite>`: "s: no database",
		`<testsuites/>`: "has no test",
	} {
		if got := summarise(must(Read([]byte(text)))).Errors; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s has the errors %q, want %q", text, got, want)
		}
	}
}

func TestMarkers(t *testing.T) {
	for name, want := range map[string]string{
		"a [cw:TC-1@1][PWG: req-2@30 ] b [cw:TC-1@1]": "REQ-2@30 TC-1@1",
		"test_a[chromium-cw:TC-1@1-2]":                "TC-1@1",
		"test_a[cw:TC-1@1-cw:TC-2@1]":                 "TC-1@1 TC-2@1",
		"test_a[cw:TC-1-chromium]":                    "!cw:TC-1-chromium",
		"test_a[cw:TC-1@1.5]":                         "!cw:TC-1@1.5",
		"a [cw:TC-1@0]":                               "![cw:TC-1@0]",
		"a [cw:TC-1@01]":                              "![cw:TC-1@01]",
		"a [cw:TC-1@1":                                "![cw:TC-1@1",
		"a [cw:]":                                     "![cw:]",
		"a [cw:TC-1@1,TC-2@1]":                        "![cw:TC-1@1,TC-2@1]",
		"a @cw:TC-1@1 @slow":                          "TC-1@1",
		"a cw:TC-1@1":                                 "!cw:TC-1@1",
		"a [cw:TC-1@99999999999]":                     "![cw:TC-1@99999999999]",
		"turns cw: then ccw:x@1 [acw:TC-1@1]":         "",
	} {
		if got := lines([]Test{marks{}.name(name).on(Test{})})[0]; strings.TrimSpace(got) != want {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
	// A marker at the end of a title that is too long to keep still counts.
	long := must(Read([]byte(suite(`<testcase name="` + strings.Repeat("word ", 1000) + `[cw:TC-1@1]"><failure/></testcase>`))))
	if got := summarise(long).Tests[0]; len(got.Title) > maxTitle || !slices.Equal(got.Markers, []string{"TC-1@1"}) {
		t.Errorf("got %+v", got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, name := range []string{"playwright-whole.json", "playwright-whole.xml", "pytest-orders.xml"} {
		clean := fixture(name)
		for way, data := range map[string][]byte{
			"BOM":    append([]byte("\uFEFF"), clean...),
			"CRLF":   bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n")),
			"UTF-16": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(bytes.Replace(clean, []byte(`"utf-8"`), []byte(`"utf-16"`), 1))),
		} {
			if got, want := summarise(must(Read(data))), summarise(must(Read(clean))); !reflect.DeepEqual(got, want) {
				t.Errorf("%s with %s gives %v", name, way, got)
			}
		}
	}
	latin := must(charmap.ISO8859_1.NewEncoder().String(`<?xml version="1.0" encoding="ISO-8859-1"?>` + suite(`<testcase name="größe"/>`)))
	wantTests(t, must(Read([]byte(latin))).Tests, "passed größe")
}

func TestBrokenReports(t *testing.T) {
	whole, xml := string(fixture("playwright-whole.json")), string(fixture("pytest-orders.xml"))
	for _, tc := range [][2]string{
		{" \n", "is empty"},
		{"PK\x03\x04", "merge-reports"},
		{"> test\n" + whole, "PLAYWRIGHT_JSON_OUTPUT_FILE"},
		{whole[:len(whole)/2], "breaks off at line"},
		{whole + whole, "goes on after"},
		{"{\n\"a\": hunter2}", "line 2 is not valid JSON"},
		{`{"numTotalTests": 1}`, "not Playwright's report"},
		{`{"config": {}, "suites": [{"specs": 1}]}`, `"/suites/0/specs"`},
		{`{"config": {}, "suites": [], "suites": []}`, "gives a name twice"},
		{`{"config": {"shard": {"current": 3, "total": 2}}, "suites": []}`, "shard 3 of 2"},
		{`{"config": {}, "suites": [{"specs": [{"tests": [{"status": "fine"}]}]}]}`, "none of Playwright's"},
		{strings.Replace(whole, `"expectedStatus": "passed"`, `"expectedStatus": "Passed"`, 1), "no status of Playwright's"},
		{strings.Replace(whole, `"status": "unexpected"`, `"status": "expected"`, 1), "is not whole"},
		{`{"a":` + strings.Repeat("[", 1e6), "nested more than"},
		{xml[:len(xml)/2], "breaks off at line"},
		{xml + "\n" + suite(""), "goes on at line"},
		{"<html><body>Sign in</body></html>", "not JUnit's"},
		{"<!-- -->", "no element"},
		{suite("\n<testcase name=hunter2/>"), "line 2 is not valid XML"},
		{suite("<testcase name=\"\xe9\"/>"), "not UTF-8"},
		{suite(`<testcase name="a" status="fail" status="pass"/>`), "gives status twice"},
		{suite(`<results><testcase name="a"><failure/></testcase></results>`), "no part of JUnit XML"},
		{`<?xml version="1.0" encoding="none"?>` + suite(""), "encoding"},
		{`<!DOCTYPE a [<!ENTITY b "hunter2">]>` + suite(`<testcase name="&b;"/>`), "not valid XML"},
		{strings.Repeat("<testsuite>", 1e5), "nested more than"},
		{"<testsuite " + strings.Repeat(`a="" `, 1e6) + "/>", "a tag of more than"},
		{suite(`<testcase name="` + many(maxMarkers+1, " [cw:TC-%d@1]") + `"/>`), "more than 50 markers"},
	} {
		_, err := Read([]byte(tc[0]))
		if run.StatusOf(err) != run.Invalid || !strings.Contains(err.Error(), tc[1]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q gives %v, want %q", tc[0], err, tc[1])
		}
	}
	if _, err := Read(make([]byte, MaxSize+1)); err == nil || !strings.Contains(err.Error(), "larger than 128 MiB") {
		t.Errorf("a huge file gives %v", err)
	}
}

func many(n int, format string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format, i+1)
	}
	return all.String()
}

// FuzzRead holds that what is read can be sent, and that a server then takes it.
func FuzzRead(f *testing.F) {
	for _, name := range []string{"playwright-stopped.json", "pytest-orders.xml", "pytest-broken.xml", "jest.xml", "node.xml"} {
		f.Add(fixture(name))
	}
	f.Add([]byte(`{"config":{"shard":{"current":1,"total":2},"argv":["--project","a"]},"errors":[{"value":"a"}],"suites":[{"suites":[{"title":"[cw:A@1]",` +
		`"specs":[{"tags":["cw:B@2"],"tests":[{"status":"flaky","expectedStatus":"passed","annotations":[{"type":"cw"}],"results":[{"status":"passed","error":{"message":"\u001b[1m"}}]}]}]}]}]}`))
	f.Add([]byte(`<testsuites id=""><testsuite name="a" hostname="b" timestamp="2030-01-01T00:00:00Z"><testcase classname="a" name="c[cw:A@1-d]">` +
		`<properties><property name="fail"/></properties><flakyError/></testcase></testsuite></testsuites>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Read(data)
		if err != nil {
			if run.StatusOf(err) != run.Invalid {
				t.Fatal(err)
			}
			return
		}
		s, err := Summarise([]*Report{r}, Source{Run: "1"}, time.Unix(1e9, 0), redact.Redactor{})
		if err == nil {
			s, err = s.Clean(redact.Redactor{})
		}
		if err != nil || s.Tally().Total() != len(r.Tests) {
			t.Fatalf("%d tests became %v: %v", len(r.Tests), s.Tally(), err)
		}
		for _, test := range s.Tests {
			if len(test.Title) > maxTitle || len(test.Message) > maxMessage || strings.ContainsAny(test.Title+test.Message, "\x00\x1b\r") {
				t.Fatalf("%+v is not fit to send", test)
			}
		}
	})
}
