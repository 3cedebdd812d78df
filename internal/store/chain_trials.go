package store

import (
	"context"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

// A Trial is one run of a Playwright test.
type Trial struct {
	Subject, RunID string
	Passed         bool
	Started        time.Time
}

// TrialSubject names one exact code, run against the origin of an address.
func TrialSubject(sha256, address string) string {
	if u, err := connector.ParseURL(address); err == nil {
		address = u.Scheme + "://" + u.Host
	}
	return hash(sha256 + " " + address)
}

const putTrial = `INSERT INTO trials (org, project, subject, run_id, passed, started)
	SELECT org, project, CAST($4 AS TEXT), id, CAST($5 AS BIGINT), started FROM runs WHERE org = $1 AND project = $2 AND id = $3
	ON CONFLICT (org, project, subject, run_id) DO UPDATE SET passed = excluded.passed`

// BeginTrial notes what a run is to test. Unless it ends with a pass it then counts as a failure of that, also after a crash.
func (s *Store) BeginTrial(ctx context.Context, scope run.Scope, id, subject string) error {
	_, err := s.db.exec(ctx, putTrial, scope.Org, scope.Project, id, subject, 0)
	return about("run", id, err)
}

// keepTrial makes a run findable by its code, in the transaction that ends it.
// One that found no room says nothing of the code, and neither does a pass that may rest on an earlier try.
func keepTrial(ctx context.Context, q querier, scope run.Scope, id string, answer run.Answer) (err error) {
	if answer.Test == nil || answer.Test.SHA256 == "" {
		return nil
	}
	subject, passed := TrialSubject(answer.Test.SHA256, answer.Test.URL), 0
	if answer.Test.Passed && answer.Status == run.OK {
		passed = 1
	}
	if answer.Status == run.Busy || passed == 1 && answer.EarlierWrites() > 0 {
		_, err = q.exec(ctx, `DELETE FROM trials WHERE org = $1 AND project = $2 AND run_id = $3 AND subject = $4`, scope.Org, scope.Project, id, subject)
	} else {
		_, err = q.exec(ctx, putTrial, scope.Org, scope.Project, id, subject, passed)
	}
	return err
}

const (
	selectTrials = `SELECT subject, run_id, passed, started FROM trials t WHERE org = $1 AND project = $2`
	ofAutomation = ` AND subject IN (SELECT subject FROM chain_items WHERE org = $1 AND project = $2)`
	hasEnded     = ` AND EXISTS (SELECT 1 FROM runs r WHERE r.org = $1 AND r.project = $2 AND r.id = run_id AND r.status <> 'running')`
)

func scanTrial(row scanner) (t Trial, err error) {
	var passed, started int64
	err = row.Scan(&t.Subject, &t.RunID, &passed, &started)
	t.Passed, t.Started = passed == 1, timeOf(started)
	return t, err
}

// LastPass returns the last run of a subject that passed, or [ErrNotFound].
func (s *Store) LastPass(ctx context.Context, scope run.Scope, subject string) (Trial, error) {
	t, err := scanTrial(s.db.reader.row(ctx, selectTrials+` AND subject = $3 AND passed = 1 ORDER BY run_id DESC LIMIT 1`, scope.Org, scope.Project, subject))
	return t, about("trial", subject, err)
}

// LastTrials returns the last run of each approved automation that has one.
func (s *Store) LastTrials(ctx context.Context, scope run.Scope) ([]Trial, error) {
	return collect(ctx, s.db.reader, scanTrial, `SELECT t.subject, t.run_id, t.passed, t.started FROM chain_items i
		JOIN trials t ON t.org = i.org AND t.project = i.project AND t.subject = i.subject
		AND t.run_id = (SELECT run_id FROM trials WHERE org = $1 AND project = $2 AND subject = i.subject`+hasEnded+` ORDER BY run_id DESC LIMIT 1)
		WHERE i.org = $1 AND i.project = $2`, scope.Org, scope.Project)
}

// FailedTrials returns the last runs of approved automation that did not pass, the newest first.
func (s *Store) FailedTrials(ctx context.Context, scope run.Scope, limit int) ([]Trial, error) {
	return collect(ctx, s.db.reader, scanTrial, selectTrials+ofAutomation+hasEnded+` AND passed = 0 ORDER BY run_id DESC LIMIT $3`, scope.Org, scope.Project, limit)
}
