package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

func TestRunFromStartToFinish(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, a, b := t.Context(), at.open(t), at.open(t)
		r := call()
		must(a.StartRun(ctx, home, r, "", ""))
		equal(t, "run", must(b.Run(ctx, home, r.ID)), r)

		wantErr(t, b.MarkWriting(ctx, home, r.ID, "save"), ErrNotHeld)
		wantErr(t, b.FinishRun(ctx, home, r.ID, done), ErrNotHeld)
		check(t, a.MarkWriting(ctx, home, r.ID, "save"))
		wantErr(t, a.MarkWriting(ctx, home, r.ID, "save"), ErrExists)
		check(t, a.MarkWriting(ctx, home, r.ID, "confirm"))
		equal(t, "wrote", must(b.Run(ctx, home, r.ID)).Wrote, run.Maybe)

		hungUp, cancel := context.WithCancel(ctx)
		cancel()
		wantErr(t, a.MarkWriting(hungUp, home, r.ID, "pay"), context.Canceled)
		answer := run.Answer{
			Status: run.OK, Wrote: run.Yes, Lane: run.Wire, RunID: r.ID,
			Outputs: map[string]any{"order": json.Number("9007199254740993")},
		}
		check(t, a.FinishRun(hungUp, home, r.ID, answer))
		got := must(b.AwaitRun(ctx, home, r.ID))
		equal(t, "answer", *got.Answer, answer)
		equal(t, "columns", []any{got.Status, got.Wrote, got.Lane, got.Version}, []any{run.OK, run.Yes, run.Wire, "1.0.0"})

		wantErr(t, a.FinishRun(ctx, home, r.ID, done), ErrNotHeld)
		wantErr(t, a.MarkWriting(ctx, home, r.ID, "pay"), ErrNotHeld)
		wantErr(t, a.MarkWriting(ctx, home, "run_none", "pay"), ErrNotFound)
	})
}

func TestWhichAnswersKeepTheirKey(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, s := t.Context(), at.open(t)
		for i, tc := range []struct {
			kind   run.Kind
			marked bool
			status run.Status
			wrote  run.Wrote
			keeps  bool
		}{
			{run.Call, true, run.OK, run.Yes, true},
			{run.Call, false, run.OK, run.No, true},
			{run.Call, false, run.Held, run.No, true},
			{run.Call, true, run.Unknown, run.Maybe, true},
			{run.Call, true, run.Drift, "", true},
			{run.Call, true, run.Refused, run.No, false},
			{run.Call, false, run.Drift, run.No, false},
			{run.Call, false, run.Rehearsed, run.No, false},
			{run.Rehearsal, false, run.OK, run.No, false},
		} {
			r, key := call(), fmt.Sprint(i)
			r.Kind = tc.kind
			must(s.StartRun(ctx, home, r, key, ""))
			if tc.marked {
				check(t, s.MarkWriting(ctx, home, r.ID, "save"))
			}
			check(t, s.FinishRun(ctx, home, r.ID, run.Answer{Status: tc.status, Wrote: tc.wrote}))
			equal(t, fmt.Sprintf("key kept by %+v", tc), must(s.StartRun(ctx, home, call(), key, "")) != nil, tc.keeps)
		}
	})
}

func TestOneKeyStartsOneRun(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, stores := t.Context(), []*Store{at.open(t), at.open(t)}
		ids := make([]string, 24)
		together(len(ids), func(i int) {
			r := call()
			if first := must(stores[i%2].StartRun(ctx, home, r, "key", "digest")); first != nil {
				ids[i] = first.RunID
			} else {
				ids[i] = r.ID
			}
		})
		equal(t, "runs that callers were given", len(slices.Compact(ids)), 1)
		equal(t, "runs stored", len(must(stores[0].Runs(ctx, home, RunFilter{}))), 1)
		equal(t, "holder for another connector", must(stores[0].StartRun(ctx, home, &run.Run{Connector: "bank"}, "key", "")), nil)
	})
}

func TestRuns(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, s := t.Context(), at.open(t)
		first, second, other := start(t, s, ""), start(t, s, ""), &run.Run{Connector: "bank"}
		must(s.StartRun(ctx, home, other, "", ""))
		check(t, s.FinishRun(ctx, home, first, run.Answer{Status: run.OK, Outputs: map[string]any{"a": 1}, Reference: "7"}))
		for filter, want := range map[*RunFilter][]string{
			{}:                                     {other.ID, second, first},
			{Limit: 1}:                             {other.ID},
			{Before: other.ID}:                     {second, first},
			{Connector: "shop"}:                    {second, first},
			{Connector: "none"}:                    nil,
			{Status: run.Running}:                  {other.ID, second},
			{Caller: "admin"}:                      {second, first},
			{Connectors: []string{"bank", "none"}}: {other.ID},
			{Connectors: []string{"bank", "shop"}, Accounts: []string{"ann"}}: {second, first},
			{Connector: "shop", Status: run.OK, Before: second}:               {first},
		} {
			var got []string
			for _, r := range must(s.Runs(ctx, home, *filter)) {
				got = append(got, r.ID)
				if r.Answer != nil && (r.Answer.Outputs != nil || r.Answer.Reference != "") {
					t.Errorf("the list has outputs: %+v", r.Answer)
				}
			}
			equal(t, fmt.Sprintf("Runs(%+v)", filter), got, want)
		}
	})
}
