package store

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

func chainUpdate(key string, revision int, text string) ChainUpdate {
	return ChainUpdate{
		ChainItem: ChainItem{Key: key, Revision: revision, Head: []byte(text), Code: []byte("code " + text)},
		Changes:   [][]byte{[]byte(text)}, Audit: []AuditEntry{{Action: "case.drafted", Subject: key}},
	}
}

func fillChainColumns(t *testing.T, s *Store) {
	u := chainUpdate("AUT-1", 0, "head")
	u.Version, u.Approved = 1, []byte("version")
	check(t, s.UpdateChain(t.Context(), home, u))
}

func TestOneOfSeveralChangesToAnItemIsStored(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		s, ctx, scope := at.open(t), t.Context(), run.DefaultScope
		for revision := range 2 {
			var won atomic.Int32
			together(6, func(int) {
				u := chainUpdate("TC-1", revision, "head")
				u.Version, u.Approved = revision+1, []byte(`"approved"`)
				if err := s.UpdateChain(ctx, scope, u); err == nil {
					won.Add(1)
				} else if !errors.Is(err, ErrChanged) {
					t.Error(err)
				}
			})
			equal(t, "the changes that were stored", won.Load(), 1)
		}
		wantErr(t, s.UpdateChain(ctx, scope, chainUpdate("REQ-1", 0, "new"), chainUpdate("TC-1", 1, "late")), ErrChanged)
		equal(t, "the items", must(s.ChainItems(ctx, scope)), []ChainItem{{Key: "TC-1", Revision: 2, Head: []byte("head")}})
		equal(t, "the audit entries", len(must(s.AuditEntries(ctx, scope, AuditFilter{Action: "case", Limit: 9}))), 2)
		equal(t, "the history", len(must(s.ChainChanges(ctx, scope, "TC-1", 2, 9))), 2)
		equal(t, "the code", string(must(s.ChainCode(ctx, scope, "TC-1", 2))), "code head")
		wantErr(t, errOf(s.ChainCode(ctx, scope, "TC-1", 1)), ErrChanged)

		again := chainUpdate("TC-1", 2, "head")
		again.Version, again.Approved = 1, []byte(`"other"`)
		var version string
		if s.UpdateChain(ctx, scope, again) == nil || s.ChainVersion(ctx, scope, "TC-1", 1, &version) != nil || version != "approved" {
			t.Errorf("the version is %q", version)
		}

		other := run.Scope{Org: "default", Project: "other"}
		check(t, s.AddProject(ctx, other))
		equal(t, "another project's items", len(must(s.ChainItems(ctx, other))), 0)
		wantErr(t, s.ChainVersion(ctx, other, "TC-1", 1, &version), ErrNotFound)
	})
}

func TestTrialsAreFoundByCodeAndOrigin(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		s, ctx, scope := at.open(t), t.Context(), run.DefaultScope
		try := func(sha256, url string, status run.Status) string {
			r := &run.Run{Kind: run.Test, Caller: "ann"}
			must(s.StartRun(ctx, scope, r, "", ""))
			check(t, s.FinishRun(ctx, scope, r.ID, run.Answer{Status: status, Wrote: run.No, Test: &run.Trial{SHA256: sha256, URL: url, Passed: true}}))
			return r.ID
		}
		u := chainUpdate("AUT-1", 0, "head")
		u.Subject = TrialSubject("abc", "https://shop.example")
		check(t, s.UpdateChain(ctx, scope, u))
		pass, failure := try("abc", "https://SHOP.example:443/orders", run.OK), try("abc", "https://shop.example", run.Unknown)
		try("abc", "https://mock.example", run.OK)
		try("abd", "https://shop.example", run.OK)
		try("abd", "https://shop.example", run.Refused)
		equal(t, "the last pass", must(s.LastPass(ctx, scope, u.Subject)).RunID, pass)
		for _, trials := range [][]Trial{must(s.LastTrials(ctx, scope)), must(s.FailedTrials(ctx, scope, 9))} {
			if len(trials) != 1 || trials[0].RunID != failure || trials[0].Passed || trials[0].Started.IsZero() {
				t.Errorf("got %+v", trials)
			}
		}
		wantErr(t, errOf(s.LastPass(ctx, run.Scope{Org: "default", Project: "other"}, u.Subject)), ErrNotFound)

		passed := &run.Trial{SHA256: "abc", URL: "https://shop.example", Passed: true, Writes: 1}
		for name, tc := range map[string]struct {
			answer run.Answer
			counts bool
		}{
			"one that never came to its test": {run.Answer{Status: run.SignIn}, true},
			"one that found no room":          {run.Answer{Status: run.Busy, Test: passed}, false},
			"a pass after an earlier write":   {run.Answer{Status: run.OK, Test: passed, Authoring: &run.Authoring{Writes: 2}}, false},
		} {
			before, r := must(s.LastTrials(ctx, scope))[0], &run.Run{Kind: run.Test, Caller: "ann"}
			must(s.StartRun(ctx, scope, r, "", ""))
			check(t, s.BeginTrial(ctx, scope, r.ID, u.Subject))
			equal(t, name+", while it runs", must(s.FailedTrials(ctx, scope, 1)), []Trial{before})
			check(t, s.MarkWriting(ctx, scope, r.ID, "1"))
			equal(t, "cancelled after a write", must(s.Cancel(ctx, scope, r.ID, "bob")), true)
			tc.answer.Wrote = run.Yes
			check(t, s.FinishRun(ctx, scope, r.ID, tc.answer))
			last := must(s.LastTrials(ctx, scope))[0]
			equal(t, name, []bool{last.RunID == r.ID, last.Passed}, []bool{tc.counts, false})
		}
	})
}
