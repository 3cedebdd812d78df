package runner

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/browser/browsertest"
	"github.com/clickwright/clickwright/internal/govern/redact/mask"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/record"
)

var notesWrites = []string{"/colour", "/twice", "/published", "/notes attached", "/notes/7", "/api/notes", "/published"}

func TestEachWriteIsCountedAndSentOnce(t *testing.T) {
	s := serve(t)
	_, nearby, _ := strings.Cut(spec("nearby"), "\n")
	result, err := s.try(t, spec("notes")+nearby, 9)
	passed(t, result, err)
	s.took(t, append(notesWrites[:7:7], "/notes a,b", "hello everybody")...)
	if result.Trial.Writes != 9 || len(result.Trial.Tests) != 3 {
		t.Errorf("got %+v", result.Trial)
	}
	has(t, fmt.Sprint(result.Trial.Notes), "POST /twice twice")
}

func TestInARemoteBrowser(t *testing.T) {
	t.Setenv(browser.RemoteVariable, browsertest.Remote(t))
	s := serve(t)
	result, err := s.try(t, spec("notes"), 7)
	passed(t, result, err)
	s.took(t, notesWrites...)
}

func TestOnlyAPassIsAPass(t *testing.T) {
	result, err := serve(t).try(t, spec("failing"), 0)
	trial := result.Trial
	if err != nil || trial.Passed || len(trial.Tests) != 3 {
		t.Fatalf("got %v, %+v", err, trial)
	}
	has(t, fmt.Sprint(trial.Tests[0]), run.TestFailed, "without an assertion")
	has(t, trial.Tests[1].Outcome, run.TestSkipped)
	failed := trial.Tests[2]
	if failed.Title != "notes › has the wrong heading" || failed.Outcome != run.TestFailed || failed.Line != 17 || failed.Assertions != 1 {
		t.Errorf("got %+v", failed)
	}
	has(t, failed.Step, "Read the heading › ", "toHaveText")
	has(t, failed.Error, "Orders", "!\x1b")
	has(t, failed.Page+failed.Snapshot, "/home", `heading "Notes"`, "[secret]")
	has(t, fmt.Sprint(trial), "!"+password)
	has(t, trial.Output, `"passed"} [secret]`)

	picture, masked := sure(png.Decode(bytes.NewReader(result.Pictures[2]))), false
	for i := range picture.Bounds().Dx() * 200 {
		masked = masked || color.RGBAModel.Convert(picture.At(i/200, i%200)) == mask.Paint
	}
	if !masked {
		t.Error("the picture has no mask")
	}
}

func TestWhatHaltsARun(t *testing.T) {
	for _, tc := range []struct {
		name, body string
		status     run.Status
		said       string
		took       []string
		last       record.Fate
	}{
		{"a write past the allowance", "await request.post('/api/notes');\nawait page.getByRole('button', { name: 'Save' }).click();",
			run.Blocked, "POST /notes was not sent: it is write 2", []string{"/api/notes"}, record.Unsent},
		{"a lost reply", "await request.post('/lost', { maxRetries: 3 });", run.Unknown, "reply was lost", []string{"/lost"}, record.Unknown},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := serve(t)
			result, err := s.try(t, oneTest("await page.goto('/home');\n"+tc.body+"\nawait expect(page).toHaveTitle('never');"), 1)
			if run.StatusOf(err) != tc.status || result.Trial.Passed || result.Trial.Writes != 1 {
				t.Fatalf("got %v, %+v", err, result.Trial)
			}
			has(t, err.Error(), tc.said)
			s.took(t, tc.took...)
			if fate := result.Writes[len(result.Writes)-1].Fate; fate != tc.last || result.Trial.Tests[0].Line < 4 {
				t.Errorf("the write was %s, in %+v", fate, result.Trial.Tests)
			}
		})
	}
}

func TestTheCodeIsConfined(t *testing.T) {
	t.Setenv("RUNNER_TEST_PRIVATE", "1")
	outside := filepath.Join(t.TempDir(), "private.txt")
	if err := os.WriteFile(outside, []byte("private"), 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := serve(t).try(t, strings.Replace(spec("confined"), "OUTSIDE", filepath.ToSlash(outside), 1), 0)
	passed(t, result, err)
	has(t, result.Trial.Output, map[bool]string{true: "cut off", false: "connected"}[result.Trial.Isolated])
	if result.Trial.Isolated != Isolates(sure(Find(t.Context(), ""))) {
		t.Errorf("the run says isolated is %t, and the probe says otherwise", result.Trial.Isolated)
	}
}
