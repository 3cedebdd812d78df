package store

import (
	"encoding/json"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

func holdCall(t *testing.T, s *Store, key string, life time.Duration) *Approval {
	t.Helper()
	a := &Approval{
		ID: NewApprovalID(), Scope: home, RunID: start(t, s, key), Reason: "large", Expires: time.Now().Add(life),
		Call: HeldCall{Inputs: map[string]any{"amount": json.Number("12345678901234567890.10")}},
	}
	check(t, s.Hold(t.Context(), a, run.Answer{Status: run.Held, Wrote: run.No, ApprovalID: a.ID}))
	return a
}

func TestOneDecisionWins(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, holder := t.Context(), at.open(t)
		a := holdCall(t, holder, "key", time.Hour)
		check(t, holder.Close())

		stores := []*Store{at.open(t), at.open(t)}
		equal(t, "call after a restart", must(stores[0].Approval(ctx, home, a.ID)).Call, a.Call)
		equal(t, "waiting", must(stores[0].Waiting(ctx, home, "admin")), 1)
		equal(t, "unannounced", len(must(stores[0].Unannounced(ctx))), 1)
		check(t, stores[0].Announced(ctx, home, a.ID))
		equal(t, "unannounced", len(must(stores[0].Unannounced(ctx))), 0)
		var winners atomic.Int32
		together(12, func(i int) {
			s := stores[i%2]
			if i%3 == 0 && must(s.Deny(ctx, a, Denied, "bo", "no", run.Answer{Status: run.Denied, Wrote: run.No})) || i%3 > 0 && must(s.Approve(ctx, a, "bo", "")) {
				winners.Add(1)
			}
		})
		equal(t, "winners", winners.Load(), 1)
		equal(t, "run of the key", must(stores[0].KeyHolder(ctx, home, "shop", "key")).RunID, a.RunID)
		equal(t, "pending", len(must(stores[0].Approvals(ctx, home, Pending, RunFilter{}))), 0)
		equal(t, "all", len(must(stores[0].Approvals(ctx, home, "", RunFilter{Caller: "admin", Connectors: []string{"shop"}}))), 1)
	})
}

func TestAnApprovedRunIsNeverStartedAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, survivor := t.Context(), at.open(t)
		for key, want := range map[string]run.Status{"before the write": run.Unavailable, "after the write": run.Unknown} {
			a, dying := holdCall(t, survivor, key, time.Hour), at.open(t)
			equal(t, "approved", must(dying.Approve(ctx, a, "bo", "")), true)
			if want == run.Unknown {
				check(t, dying.MarkWriting(ctx, home, a.RunID, "save"))
			}
			check(t, dying.Close())
			equal(t, "approved again", must(survivor.Approve(ctx, a, "cy", "")), false)
			equal(t, key, must(survivor.AwaitRun(ctx, home, a.RunID)).Status, want)
			equal(t, "key kept", must(survivor.KeyHolder(ctx, home, "shop", key)) != nil, want == run.Unknown)
			var last run.Event
			for event, err := range survivor.Follow(ctx, home, a.RunID, 0) {
				last = must(event, err)
			}
			equal(t, "last event", last.Message, string(want))
		}
	})
}

func TestExpiryNeedsNoSweep(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, s := t.Context(), at.open(t)
		late, early := holdCall(t, s, "late", -time.Second), holdCall(t, s, "early", time.Hour)
		denied := run.Answer{Status: run.Denied, Wrote: run.No}
		equal(t, "approved late", must(s.Approve(ctx, late, "bo", "")), false)
		equal(t, "expired early", must(s.Deny(ctx, early, Expired, "", "", denied)), false)
		equal(t, "overdue", len(must(s.Overdue(ctx))), 1)
		equal(t, "expired", must(s.Deny(ctx, late, Expired, "", "", denied)), true)
		equal(t, "answer", *must(s.Run(ctx, home, late.RunID)).Answer, denied)
	})
}

func TestOneVersionIsAllowed(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, s := t.Context(), at.open(t)
		must(s.Publish(ctx, home, publication("shop", "1.0.0", true)))
		for _, allowed := range []bool{true, true, false} {
			check(t, s.SetAllowed(ctx, home, "shop", "1.0.0", allowed))
			equal(t, "1.0.0", must(s.Allowed(ctx, home, "shop", "1.0.0")), allowed)
			equal(t, "1.0.1", must(s.Allowed(ctx, home, "shop", "1.0.1")), false)
		}
	})
}
