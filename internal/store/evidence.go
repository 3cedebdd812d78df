package store

import (
	"context"
	"errors"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

// The limits of pushes.
const (
	MaxPushesOfRun   = 500
	MaxPushesAMinute = 600
	MaxSuites        = 200
)

// The errors of a push that is past one of those.
var (
	ErrRunFull       = errors.New("the run has all the pushes that it may")
	ErrPushedTooFast = errors.New("too much has been pushed in the last minute")
	ErrTooManySuites = errors.New("the project has all the suites that it may")
)

// A Push is a summary of CI's reports. The store does not look into its documents.
type Push struct {
	ID, Suite, Run string
	Created        time.Time
	Head           []byte
}

// A NewPush is a push with all that is stored of it.
type NewPush struct {
	Push
	Digest, Branch string
	Listing        []byte
	// OnMain, Started and Unproven, the number of its tests that did not pass, order its run among those of its suite.
	OnMain   bool
	Started  time.Time
	Unproven int
	// Audit gets the push's id for its subject.
	Audit AuditEntry
}

// AddPush stores a push, unless one has its digest. It returns the id of whichever is stored, and is durable.
func (s *Store) AddPush(ctx context.Context, scope run.Scope, p NewPush) (id string, added bool, err error) {
	p.ID = newID("push_")
	err = s.db.durably(ctx, func(ctx context.Context, q querier) error {
		added, err = q.exec(ctx, `INSERT INTO pushes (org, project, id, digest, suite, ci_run, created, head, listing) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
			ON CONFLICT (org, project, digest) DO NOTHING`, scope.Org, scope.Project, p.ID, p.Digest, p.Suite, p.Run, now(),
			s.box.Seal(p.Head, place(scope, "push", p.ID)), s.box.Seal(p.Listing, place(scope, "push-listing", p.ID)))
		switch {
		case err != nil:
			return err
		case !added:
			return q.row(ctx, `SELECT id FROM pushes WHERE org = $1 AND project = $2 AND digest = $3`, scope.Org, scope.Project, p.Digest).Scan(&p.ID)
		}
		if err := joinRun(ctx, q, scope, p); err != nil {
			return err
		}
		p.Audit.Subject = p.ID
		return s.appendAudit(scope, p.Audit, nil)(ctx, q)
	})
	return p.ID, added, err
}

func joinRun(ctx context.Context, q querier, scope run.Scope, p NewPush) error {
	var onMain, recent, others int
	if p.OnMain {
		onMain = 1
	}
	err := q.row(ctx, `SELECT (SELECT COUNT(*) FROM pushes WHERE org = $1 AND project = $2 AND created > $3),
		(SELECT COUNT(DISTINCT suite) FROM ci_runs WHERE org = $1 AND project = $2 AND suite <> $4 AND retired = 0)`,
		scope.Org, scope.Project, now()-time.Minute.Microseconds(), p.Suite).Scan(&recent, &others)
	switch {
	case err != nil:
		return err
	case recent > MaxPushesAMinute:
		return ErrPushedTooFast
	case others >= MaxSuites:
		return ErrTooManySuites
	}
	// A run is as old as its first report, so trying an old one again does not put it before a newer.
	changed, err := q.exec(ctx, `INSERT INTO ci_runs (org, project, id, suite, on_main, started, unproven, pushes, retired, branch) VALUES ($1, $2, $3, $4, $5, $6, $7, 1, 0, $9)
		ON CONFLICT (org, project, id) DO UPDATE SET pushes = ci_runs.pushes + 1, unproven = ci_runs.unproven + excluded.unproven, retired = 0,
			on_main = CASE WHEN excluded.on_main > ci_runs.on_main THEN excluded.on_main ELSE ci_runs.on_main END,
			started = CASE WHEN excluded.started < ci_runs.started THEN excluded.started ELSE ci_runs.started END
		WHERE ci_runs.pushes < $8`, scope.Org, scope.Project, p.Run, p.Suite, onMain, p.Started.UnixMicro(), p.Unproven, MaxPushesOfRun, p.Branch)
	return mustChange(changed, err, ErrRunFull)
}

const selectPushes = `SELECT id, suite, ci_run, created, head FROM pushes WHERE org = $1 AND project = $2 AND `

func (s *Store) pushes(ctx context.Context, scope run.Scope, query string, args ...any) ([]Push, error) {
	return collect(ctx, s.db.reader, func(row scanner) (p Push, err error) {
		var created int64
		if err = row.Scan(&p.ID, &p.Suite, &p.Run, &created, &p.Head); err == nil {
			p.Created = timeOf(created)
			p.Head, err = s.box.Open(p.Head, place(scope, "push", p.ID))
		}
		return p, about("push", p.ID, err)
	}, query, append([]any{scope.Org, scope.Project}, args...)...)
}

// Push returns one push.
func (s *Store) Push(ctx context.Context, scope run.Scope, id string) (Push, error) {
	found, err := s.pushes(ctx, scope, selectPushes+`id = $3`, storable(id))
	if err != nil || len(found) == 0 {
		return Push{}, mustChange(false, err, ErrNotFound)
	}
	return found[0], nil
}

// Pushes returns those of a suite or of all, the newest first. Before, unless empty, is the id that they precede.
func (s *Store) Pushes(ctx context.Context, scope run.Scope, suite, before string, limit int) ([]Push, error) {
	return s.pushes(ctx, scope, selectPushes+`$3 IN ('', suite) AND ($4 = '' OR id < $4) ORDER BY id DESC LIMIT $5`, storable(suite), storable(before), limit)
}

// PushesOf returns those of one run, the oldest first.
func (s *Store) PushesOf(ctx context.Context, scope run.Scope, ciRun string) ([]Push, error) {
	return s.pushes(ctx, scope, selectPushes+`ci_run = $3 ORDER BY id`, ciRun)
}

// PushListing decodes the rest of a push.
func (s *Store) PushListing(ctx context.Context, scope run.Scope, id string, into any) error {
	var sealed []byte
	err := s.db.reader.row(ctx, `SELECT listing FROM pushes WHERE org = $1 AND project = $2 AND id = $3`, scope.Org, scope.Project, id).Scan(&sealed)
	if err == nil {
		err = s.openJSON(sealed, place(scope, "push-listing", id), into)
	}
	return about("push", id, err)
}

// A CIRun is the pushes of one run of CI.
type CIRun struct {
	ID              string
	OnMain, Retired bool
}

// CIRuns returns a suite's first runs: the retired last, the main branch's before any other's, and the newest first. Of two that began at once, the worse leads.
// Branch, unless empty, leaves out those of any other.
func (s *Store) CIRuns(ctx context.Context, scope run.Scope, suite, branch string, limit int) ([]CIRun, error) {
	return collect(ctx, s.db.reader, func(row scanner) (r CIRun, err error) {
		err = row.Scan(&r.ID, &r.OnMain, &r.Retired)
		return r, err
	}, `SELECT id, on_main = 1, retired = 1 FROM ci_runs WHERE org = $1 AND project = $2 AND suite = $3 AND $4 IN ('', branch)
		ORDER BY retired, on_main DESC, started DESC, unproven DESC, id LIMIT $5`, scope.Org, scope.Project, suite, branch, limit)
}

// Suites returns the names of those that have a run which is not retired.
func (s *Store) Suites(ctx context.Context, scope run.Scope) ([]string, error) {
	return collect(ctx, s.db.reader, scanText, `SELECT DISTINCT suite FROM ci_runs WHERE org = $1 AND project = $2 AND retired = 0 ORDER BY suite`, scope.Org, scope.Project)
}

// RetireSuite retires the runs that a suite has so far, or fails with [ErrNotFound] if it has none.
func (s *Store) RetireSuite(ctx context.Context, scope run.Scope, suite string, entry AuditEntry) error {
	return s.db.durably(ctx, func(ctx context.Context, q querier) error {
		changed, err := q.exec(ctx, `UPDATE ci_runs SET retired = 1 WHERE org = $1 AND project = $2 AND suite = $3 AND retired = 0`, scope.Org, scope.Project, storable(suite))
		if err := mustChange(changed, err, ErrNotFound); err != nil {
			return err
		}
		return s.appendAudit(scope, entry, nil)(ctx, q)
	})
}
