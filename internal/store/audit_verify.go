package store

import (
	"context"
	"fmt"

	"github.com/clickwright/clickwright/internal/run"
)

// auditPage bounds the memory that a check takes, since payloads may be large.
const auditPage = 100

// An AuditHead names an entry, and with it all of those before it.
type AuditHead struct {
	Seq  int64
	Hash string
}

// An AuditCheck is what [Store.VerifyAudit] found.
type AuditCheck struct {
	// Head is the last entry that is sound.
	Head AuditHead
	// FirstBad is the first entry that was changed or is missing, or 0. Problem says which.
	FirstBad int64
	Problem  string
}

func (c AuditCheck) fail(format string, args ...any) AuditCheck {
	c.FirstBad, c.Problem = c.Head.Seq+1, fmt.Sprintf(format, args...)
	return c
}

// VerifyAudit checks the scope's chain from its first entry, while others may
// append. Unless kept is zero, the chain must also pass through that head.
func (s *Store) VerifyAudit(ctx context.Context, scope run.Scope, kept AuditHead) (AuditCheck, error) {
	var c AuditCheck
	// Asked before the chain's row is, so that a first append in between is not taken for a lost row.
	var begun bool
	err := s.db.reader.row(ctx, `SELECT EXISTS (SELECT 1 FROM audit WHERE org = $1 AND project = $2)`, scope.Org, scope.Project).Scan(&begun)
	if err != nil {
		return c, err
	}
	var end chainEnd
	var sealed []byte
	err = s.db.reader.row(ctx, `SELECT seq, link, secret FROM audit_chains WHERE org = $1 AND project = $2`,
		scope.Org, scope.Project).Scan(&end.seq, &end.link, &sealed)
	switch {
	case noRows(err) && begun:
		return c.fail("the chain's key is missing, so entry 1 cannot be checked"), nil
	case noRows(err) && kept.Seq > 0:
		return c.fail("the log is empty, and the head that was kept is entry %d", kept.Seq), nil
	case noRows(err):
		return c, nil
	case err != nil:
		return c, err
	}
	key, err := s.box.Open(sealed, chainPlace(scope))
	if err != nil {
		return c.fail("the chain's key does not open, so entry 1 cannot be checked: %v", err), nil
	}
	return s.walkChain(ctx, scope, key, end, kept)
}

// A chainEnd is where the chain's own row says that it ends.
type chainEnd struct {
	seq  int64
	link string
}

func (s *Store) walkChain(ctx context.Context, scope run.Scope, key chainKey, end chainEnd, kept AuditHead) (c AuditCheck, err error) {
	// The walk starts below 1, to meet an entry that was put before the first.
	for after, more := int64(-1<<63), true; more; after = c.Head.Seq {
		rows, err := collect(ctx, s.db.reader, scanAudit, selectAudit+` AND seq >= $3 ORDER BY seq LIMIT $4`, scope.Org, scope.Project, after+1, auditPage)
		if err != nil {
			return c, err
		}
		for _, r := range rows {
			if problem := s.checkEntry(scope, key, c.Head, r, kept); problem != "" {
				return c.fail("entry %d %s", c.Head.Seq+1, problem), nil
			}
			if c.Head = (AuditHead{r.seq, r.hash}); r.seq == end.seq && key.link(r.hash) != end.link {
				return c.fail("the chain went on after entry %d: its end was cut off", r.seq), nil
			}
		}
		more = len(rows) == auditPage
	}
	if want := max(end.seq, kept.Seq, 1); c.Head.Seq < want {
		return c.fail("entry %d is missing: the log reached at least entry %d, and its end was cut off", c.Head.Seq+1, want), nil
	}
	return c, nil
}

func (s *Store) checkEntry(scope run.Scope, key chainKey, last AuditHead, r auditRow, kept AuditHead) (problem string) {
	payload, err := s.openOptional(r.payload, payloadPlace(scope, r.seq))
	switch {
	case r.seq <= last.Seq:
		return fmt.Sprintf("has an entry %d put before it", r.seq)
	case r.seq > last.Seq+1:
		return "is missing"
	case err != nil:
		return "has a payload that was changed"
	case key.hash(key.link(last.Hash), r, payload) != r.hash:
		return "was changed, or does not follow the one before it"
	case r.seq == kept.Seq && r.hash != kept.Hash:
		return "is not the head that was kept: the log was replaced at or before it"
	}
	return ""
}
