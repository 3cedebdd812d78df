package store

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

func appendEntry(t *testing.T, s *Store, scope run.Scope, action string) {
	t.Helper()
	entry := AuditEntry{Actor: "ann", Token: "tok_1", Action: action, Subject: "shop\x00", Detail: map[string]string{"a": "b\x00\xff"}}
	if err := s.AppendAudit(t.Context(), scope, entry, []byte(`{"amount":12}`)); err != nil {
		t.Error(err)
	}
}

func TestOwnersAppendToOneAuditChain(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, owners := t.Context(), []*Store{at.open(t), at.open(t), at.open(t)}
		s := owners[0]
		equal(t, "an empty log", must(s.VerifyAudit(ctx, home, AuditHead{})), AuditCheck{})
		together(6, func(i int) {
			for n := range 20 {
				appendEntry(t, owners[i%3], home, []string{"token.issued", "tokens", Refusal}[i%3])
				if n%10 == 0 {
					equal(t, "the problem meanwhile", must(s.VerifyAudit(ctx, home, AuditHead{})).Problem, "")
				}
			}
		})
		last, payload, err := s.AuditEntry(ctx, home, 120)
		check(t, err)
		equal(t, "payload", string(payload), `{"amount":12}`)
		equal(t, "check", must(s.VerifyAudit(ctx, home, AuditHead{120, last.Hash})), AuditCheck{Head: AuditHead{120, last.Hash}})
		equal(t, "refusals", must(s.Refusals(ctx, home, "tok_1", time.Unix(0, 0))), 40)
		for filter, want := range map[AuditFilter]int{
			{}: 120, {Action: "token"}: 40, {Action: "token.issued", Actor: "ann"}: 40, {Actor: "bob"}: 0, {Before: 4}: 3, {Subject: "other"}: 0,
		} {
			filter.Limit = 1000
			equal(t, fmt.Sprintf("%+v", filter), len(must(s.AuditEntries(ctx, home, filter))), want)
		}
	})
}

func TestAuditNamesTheFirstBadEntry(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, s := t.Context(), at.open(t)
		const (
			cut     = `DELETE FROM audit WHERE project = $1 AND seq > 3;`
			wipe    = `DELETE FROM audit WHERE project = $1;`
			dropKey = `DELETE FROM audit_chains WHERE project = $1;`
			rewind  = `UPDATE audit_chains SET seq = 3, link = (SELECT hash FROM audit WHERE project = $1 AND seq = 3) WHERE project = $1`
		)
		for i, tc := range []struct {
			edits    string
			appends  int
			withHead bool
			firstBad int64
		}{
			{edits: `UPDATE audit SET actor = 'bob' WHERE project = $1 AND seq IN (2, 4)`, firstBad: 2},
			{edits: `UPDATE audit SET at = at + 1 WHERE project = $1 AND seq = 5`, firstBad: 5},
			{edits: `UPDATE audit SET detail = 'x' WHERE project = $1 AND seq = 1`, firstBad: 1},
			{edits: `UPDATE audit SET subject = '' WHERE project = $1 AND seq = 3`, firstBad: 3},
			{edits: `UPDATE audit SET action = 'a.c' WHERE project = $1 AND seq = 3`, firstBad: 3},
			{edits: `UPDATE audit SET actor = 'annt', token = 'ok_1' WHERE project = $1 AND seq = 3`, firstBad: 3},
			{edits: `UPDATE audit SET payload = NULL WHERE project = $1 AND seq = 3`, firstBad: 3},
			{edits: `UPDATE audit SET payload = (SELECT payload FROM audit WHERE project = $1 AND seq = 1) WHERE project = $1 AND seq = 4`, firstBad: 4},
			{edits: `UPDATE audit SET seq = -1 WHERE project = $1 AND seq = 5`, firstBad: 1},
			{edits: `DELETE FROM audit WHERE project = $1 AND seq = 2`, firstBad: 2},
			{edits: cut, firstBad: 4},
			{edits: cut + rewind, firstBad: 4},
			{edits: cut + rewind, appends: 3, firstBad: 4},
			{edits: dropKey, firstBad: 1},
			{edits: wipe + `UPDATE audit_chains SET seq = 0 WHERE project = $1`, firstBad: 1},
			{edits: wipe + dropKey, withHead: true, firstBad: 1},
			{edits: wipe + dropKey, appends: 2, withHead: true, firstBad: 3},
			{edits: wipe + dropKey, appends: 6, withHead: true, firstBad: 5},
			{appends: 1, withHead: true},
		} {
			scope := run.Scope{Org: "default", Project: fmt.Sprint("p", i)}
			check(t, s.AddProject(ctx, scope))
			for range 5 {
				appendEntry(t, s, scope, "a.b")
			}
			var kept AuditHead
			if tc.withHead {
				kept = must(s.VerifyAudit(ctx, scope, kept)).Head
			}
			for _, edit := range strings.FieldsFunc(tc.edits, func(r rune) bool { return r == ';' }) {
				must(s.db.exec(ctx, edit, scope.Project))
			}
			for range tc.appends {
				appendEntry(t, s, scope, "a.b")
			}
			if got := must(s.VerifyAudit(ctx, scope, kept)); got.FirstBad != tc.firstBad || (got.Problem == "") != (tc.firstBad == 0) {
				t.Errorf("after %s and %d more entries: %+v; want entry %d", tc.edits, tc.appends, got, tc.firstBad)
			}
		}
	})
}
