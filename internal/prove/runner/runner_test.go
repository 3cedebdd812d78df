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

func TestARemoteBrowserWithNoNamespacesHaltsAtAWriteTooMany(t *testing.T) {
	t.Setenv(browser.RemoteVariable, browsertest.Remote(t))
	defer func(usual []bool) { isolations = usual }(isolations)
	isolations = []bool{false}
	s, code := serve(t), joined(spec("greedy"))
	result, err := s.try(t, code, len(notesWrites))
	trial := result.Trial
	if run.StatusOf(err) != run.Blocked || trial.Passed || trial.Isolated || trial.Writes != len(notesWrites) || trial.Failure() != &trial.Tests[2] {
		t.Fatalf("got %v, %+v", err, trial)
	}
	has(t, err.Error(), "POST /notes was not sent: it is write 9")
	s.took(t, notesWrites...)
	clicked := 1 + strings.Count(code[:strings.LastIndex(code, ".click()")], "\n")
	if fate := result.Writes[len(notesWrites)].Fate; fate != record.Unsent || trial.Tests[2].Line < clicked {
		t.Errorf("the write was %s, in %+v", fate, trial.Tests[2])
	}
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
