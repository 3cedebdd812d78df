package runner

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/browser/browsertest"
	"github.com/clickwright/clickwright/internal/govern/redact/mask"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/record"
)

var notesWrites = []string{"/colour", "/twice", "/published", "/notes attached", "/notes/7", "/renamed", "/api/notes", "/published"}

// Starting the runner is most of what a run costs, so each of these has several files' tests.
func joined(specs ...string) string {
	const usual = "import { test, expect } from '@playwright/test';\n"
	return spec("notes") + strings.ReplaceAll(strings.Join(specs, ""), usual, "")
}

func TestEachWriteIsCountedAndTheCodeIsConfined(t *testing.T) {
	t.Setenv("RUNNER_TEST_PRIVATE", "1")
	s, outside := serve(t), filepath.Join(t.TempDir(), "private.txt")
	sure(0, os.WriteFile(outside, []byte("private"), 0o600))
	want := slices.Concat(notesWrites, []string{"/notes a,b", "hello everybody"})
	result, err := s.try(t, joined(spec("nearby"), strings.Replace(spec("confined"), "OUTSIDE", filepath.ToSlash(outside), 1)), len(want))
	trial := result.Trial
	if err != nil || !trial.Passed || trial.Writes != len(want) || len(trial.Tests) != 4 {
		t.Fatalf("got %v, %+v", err, trial)
	}
	s.took(t, want...)
	has(t, fmt.Sprint(trial.Notes), "POST /twice twice")
	has(t, trial.Output, map[bool]string{true: "cut off", false: "connected"}[trial.Isolated])
	if trial.Isolated != Isolates(sure(Find(t.Context(), ""))) {
		t.Errorf("the run says isolated is %t, and the probe says otherwise", trial.Isolated)
	}
}

func TestFailuresInARemoteBrowserWithNoNamespaces(t *testing.T) {
	t.Setenv(browser.RemoteVariable, browsertest.Remote(t))
	defer func(usual []bool) { isolations = usual }(isolations)
	isolations = []bool{false}
	s, code := serve(t), joined(spec("failing"), spec("greedy"))
	lineOf := func(part string) int { return 1 + strings.Count(code[:strings.LastIndex(code, part)], "\n") }
	result, err := s.try(t, code, len(notesWrites))
	trial := result.Trial
	if run.StatusOf(err) != run.Blocked || trial.Passed || trial.Isolated || trial.Writes != len(notesWrites) || len(trial.Tests) != 6 || trial.Failure() != &trial.Tests[2] {
		t.Fatalf("got %v, %+v", err, trial)
	}
	s.took(t, notesWrites...)
	idle, skipped, failed, stopped := trial.Tests[2], trial.Tests[3], trial.Tests[4], trial.Tests[5]

	has(t, err.Error(), "POST /notes was not sent: it is write 9")
	if fate := result.Writes[len(notesWrites)].Fate; fate != record.Unsent || stopped.Line < lineOf(".click()") || result.Pictures[5] != nil {
		t.Errorf("the write was %s, in %+v, with a picture of %d bytes", fate, stopped, len(result.Pictures[5]))
	}
	has(t, fmt.Sprint(trial.Notes), "has no picture")

	has(t, fmt.Sprint(idle), run.TestFailed, "without an assertion")
	has(t, skipped.Outcome, run.TestSkipped)
	if failed.Title != "notes › has the wrong heading" || failed.Outcome != run.TestFailed || failed.Line != lineOf("'Orders'") || failed.Assertions != 1 {
		t.Errorf("got %+v", failed)
	}
	has(t, failed.Step, "Read the heading › ", "toHaveText")
	has(t, failed.Error, "Orders", "!\x1b")
	has(t, failed.Page+failed.Snapshot, "/home", `heading "Notes"`, "[secret]")
	has(t, fmt.Sprint(trial), "!"+password)
	has(t, trial.Output, `"passed"} [secret]`)

	picture, masked := sure(png.Decode(bytes.NewReader(result.Pictures[4]))), false
	for i := range picture.Bounds().Dx() * 200 {
		masked = masked || color.RGBAModel.Convert(picture.At(i/200, i%200)) == mask.Paint
	}
	if !masked {
		t.Error("the picture has no mask")
	}
}
