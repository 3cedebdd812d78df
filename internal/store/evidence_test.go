package store

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

func newPush(digest, ciRun string, started int64, onMain bool) NewPush {
	return NewPush{
		Push: Push{Suite: "e2e", Run: ciRun, Head: []byte("head")}, Digest: digest, Branch: ciRun, Listing: []byte(`"listing"`),
		OnMain: onMain, Started: time.Unix(started, 0), Audit: AuditEntry{Actor: "ci", Action: "evidence.pushed"},
	}
}

func addPush(t *testing.T, s *Store, p NewPush) string {
	t.Helper()
	id, _, err := s.AddPush(t.Context(), home, p)
	check(t, err)
	return id
}

func TestAPushIsStoredOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, stores := t.Context(), []*Store{at.open(t), at.open(t)}
		var added atomic.Int64
		ids := make([]string, 12)
		together(len(ids), func(i int) {
			id, fresh, err := stores[i%2].AddPush(ctx, home, newPush([]string{"a", "b", "c"}[i%3], "run", 1, true))
			if ids[i] = id; err != nil {
				t.Error(err)
			} else if fresh {
				added.Add(1)
			}
		})
		s := stores[0]
		equal(t, "added", added.Load(), 3)
		equal(t, "ids", ids[3:], ids[:9])
		equal(t, "pushes", len(must(s.PushesOf(ctx, home, "run"))), 3)
		equal(t, "audited", len(must(s.AuditEntries(ctx, home, AuditFilter{Action: "evidence", Limit: 9}))), 3)
		page := must(s.Pushes(ctx, home, "e2e", "", 2))
		equal(t, "the next page", len(must(s.Pushes(ctx, home, "", page[1].ID, 2))), 1)
		var listing string
		check(t, s.PushListing(ctx, home, ids[0], &listing))
		equal(t, "listing", listing, "listing")

		other := run.Scope{Org: home.Org, Project: "other"}
		wantErr(t, errOf(s.Push(ctx, other, ids[0])), ErrNotFound)
		wantErr(t, s.PushListing(ctx, other, ids[0], &listing), ErrNotFound)
		wantErr(t, s.RetireSuite(ctx, other, "e2e", AuditEntry{}), ErrNotFound)
		equal(t, "another project's", len(must(s.Pushes(ctx, other, "", "", 9)))+len(must(s.Suites(ctx, other)))+len(must(s.CIRuns(ctx, other, "e2e", "", 9))), 0)

		must(s.db.exec(ctx, `UPDATE ci_runs SET pushes = $1`, MaxPushesOfRun))
		_, _, err := s.AddPush(ctx, home, newPush("d", "run", 1, true))
		wantErr(t, err, ErrRunFull)
		equal(t, "pushes after a refusal", len(must(s.PushesOf(ctx, home, "run"))), 3)
	})
}

func TestTheOrderOfCIRuns(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, s := t.Context(), at.open(t)
		worse := newPush("e", "worse", 20, true)
		worse.Unproven = 1
		for _, p := range []NewPush{newPush("a", "new", 20, true), newPush("b", "old", 30, true), newPush("c", "old", 10, true), newPush("d", "branch", 40, false), worse} {
			addPush(t, s, p)
		}
		equal(t, "runs", must(s.CIRuns(ctx, home, "e2e", "", 9)), []CIRun{{"worse", true, false}, {"new", true, false}, {"old", true, false}, {ID: "branch"}})
		equal(t, "a branch's runs", must(s.CIRuns(ctx, home, "e2e", "branch", 9)), []CIRun{{ID: "branch"}})
		check(t, s.RetireSuite(ctx, home, "e2e", AuditEntry{Actor: "ann", Action: "evidence.retired"}))
		equal(t, "suites", must(s.Suites(ctx, home)), []string{})
		addPush(t, s, newPush("f", "next", 50, false))
		equal(t, "runs", must(s.CIRuns(ctx, home, "e2e", "", 2)), []CIRun{{ID: "next"}, {"worse", true, true}})
	})
}
