package app

import (
	"context"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/agent/author"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/record"
)

func TestATestThatHasWrittenIsNeverOneToRetry(t *testing.T) {
	blocked, down := run.Fail(run.Blocked, "no"), run.Fail(run.Unavailable, "the browser closed")
	for _, tc := range []struct {
		fate   record.Fate
		passed bool
		err    error
		status run.Status
		wrote  run.Wrote
	}{
		{record.Taken, true, nil, run.OK, run.Yes},
		{record.Taken, false, nil, run.Refused, run.Yes},
		{record.Taken, true, down, run.Refused, run.Yes},
		{record.Taken, false, context.Canceled, run.Refused, run.Yes},
		{record.Unsent, false, blocked, run.Blocked, run.No},
		{record.Unsent, false, down, run.Unavailable, run.No},
		{record.Unknown, true, nil, run.Unknown, run.Maybe},
	} {
		o := &outing{j: new(journal), called: []attempt{{Write: run.Write{Fate: string(tc.fate)}}}}
		got := o.trialAnswer(&run.Trial{Passed: tc.passed, Tests: []run.TestResult{{Outcome: run.TestFailed}}}, tc.err)
		if got.Status != tc.status || got.Wrote != tc.wrote || got.Test.Passed != (tc.status == run.OK) {
			t.Errorf("%+v gives %+v", tc, got)
		}
	}
}

func TestAWrongApplicationIsAnsweredWithBothSides(t *testing.T) {
	written := author.Result{Authoring: run.Authoring{Verdict: run.Faulted, Tries: 1}, Expected: "a total of 42", Seen: `"Total 41"`}
	got := (&outing{j: new(journal)}).writtenAnswer(written, &run.Trial{Tests: []run.TestResult{{Outcome: run.TestFailed, Error: "Error: no match"}}}, nil)
	if got.Status != run.Refused || got.Wrote != run.No || got.Authoring.Verdict != run.Faulted || got.Test.Passed ||
		got.Expected != written.Expected || got.Seen != written.Seen || !strings.Contains(got.Message, "no match") {
		t.Errorf("got %+v", got)
	}
}
