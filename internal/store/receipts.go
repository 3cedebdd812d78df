package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

// A Receipt is a signed envelope, with the salts and values behind its digests. The store reads neither.
type Receipt struct {
	Envelope, Hidden []byte
}

// Receipt returns the receipt that a run gave while it had that status.
func (s *Store) Receipt(ctx context.Context, scope run.Scope, runID string, status run.Status) (r Receipt, err error) {
	var sealed []byte
	err = s.db.reader.row(ctx, `SELECT receipt FROM receipts WHERE org = $1 AND project = $2 AND run_id = $3 AND status = $4`,
		scope.Org, scope.Project, runID, string(status)).Scan(&sealed)
	if err == nil {
		err = s.openJSON(sealed, place(scope, "receipt", runID, string(status)), &r)
	}
	return r, about("the receipt of run", runID, err)
}

// KeepReceipt durably stores a receipt, unless there is one or the run no longer has that status.
// It returns the one that is stored, so all who ask at once get the same bytes, or else [ErrNotFound].
func (s *Store) KeepReceipt(ctx context.Context, scope run.Scope, runID string, status run.Status, r Receipt) (Receipt, error) {
	plain, err := json.Marshal(r)
	if err != nil {
		return Receipt{}, err
	}
	err = s.db.durably(ctx, func(ctx context.Context, q querier) error {
		// The row is locked, so that a settlement comes wholly before this or wholly after.
		still, err := q.exec(ctx, `UPDATE runs SET wrote = wrote WHERE org = $1 AND project = $2 AND id = $3 AND status = $4`,
			scope.Org, scope.Project, runID, string(status))
		if err := mustChange(still, err, ErrNotFound); err != nil {
			return err
		}
		_, err = q.exec(ctx, `INSERT INTO receipts (org, project, run_id, status, receipt) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			scope.Org, scope.Project, runID, string(status), s.box.Seal(plain, place(scope, "receipt", runID, string(status))))
		return err
	})
	if err != nil {
		return Receipt{}, about("the receipt of run", runID, err)
	}
	return s.Receipt(ctx, scope, runID, status)
}

// KeepBrief stores what a run was asked to do.
func (s *Store) KeepBrief(ctx context.Context, scope run.Scope, runID string, brief any) error {
	plain, err := json.Marshal(brief)
	if err == nil {
		_, err = s.db.exec(ctx, `INSERT INTO briefs (org, project, run_id, brief) VALUES ($1, $2, $3, $4)`,
			scope.Org, scope.Project, runID, s.box.Seal(plain, place(scope, "brief", runID)))
	}
	return about("the brief of run", runID, err)
}

// Brief returns what [Store.KeepBrief] stored, or [ErrNotFound].
func (s *Store) Brief(ctx context.Context, scope run.Scope, runID string) (brief json.RawMessage, err error) {
	var sealed []byte
	err = s.db.reader.row(ctx, `SELECT brief FROM briefs WHERE org = $1 AND project = $2 AND run_id = $3`, scope.Org, scope.Project, runID).Scan(&sealed)
	if err == nil {
		err = s.openJSON(sealed, place(scope, "brief", runID), &brief)
	}
	return brief, about("the brief of run", runID, err)
}

// A Mark is what [Store.MarkWriting] left.
type Mark struct {
	Step string
	At   time.Time
}

// Marks returns the writes that a run released, in order.
func (s *Store) Marks(ctx context.Context, scope run.Scope, runID string) ([]Mark, error) {
	marks, err := collect(ctx, s.db.reader, func(row scanner) (m Mark, err error) {
		var at int64
		err = row.Scan(&m.Step, &at)
		m.At = timeOf(at)
		return m, err
	}, `SELECT step, marked FROM writes WHERE org = $1 AND project = $2 AND run_id = $3 ORDER BY marked, step`, scope.Org, scope.Project, runID)
	return marks, about("the writes of run", runID, err)
}

// InputsDigest returns the one that a run was started with, which may be empty.
func (s *Store) InputsDigest(ctx context.Context, scope run.Scope, runID string) (string, error) {
	digest, err := scanText(s.db.reader.row(ctx, `SELECT inputs_digest FROM runs WHERE org = $1 AND project = $2 AND id = $3`, scope.Org, scope.Project, runID))
	return digest, about("run", runID, err)
}

// An ImportedReceipt is a receipt of another project's test, with its code.
type ImportedReceipt struct {
	Envelope, Code []byte
	By             string
	At             time.Time
}

// ImportReceipt durably stores one under its run's id, and fails with [ErrExists] the second time.
func (s *Store) ImportReceipt(ctx context.Context, scope run.Scope, runID string, r ImportedReceipt) error {
	plain, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return about("the receipt of run", runID, s.db.durably(ctx, func(ctx context.Context, q querier) error {
		added, err := q.exec(ctx, `INSERT INTO imported_receipts (org, project, run_id, imported) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			scope.Org, scope.Project, runID, s.box.Seal(plain, place(scope, "imported-receipt", runID)))
		return mustChange(added, err, ErrExists)
	}))
}

const selectImports = `SELECT run_id, imported FROM imported_receipts WHERE org = $1 AND project = $2`

// ImportedReceipt returns what [Store.ImportReceipt] was given.
func (s *Store) ImportedReceipt(ctx context.Context, scope run.Scope, runID string) (ImportedReceipt, error) {
	r, err := s.scanImport(scope, s.db.reader.row(ctx, selectImports+` AND run_id = $3`, scope.Org, scope.Project, storable(runID)))
	return r, about("the receipt of run", runID, err)
}

// ImportedReceipts returns a page of them, the newest run first. Of the filter it reads Limit and Before.
func (s *Store) ImportedReceipts(ctx context.Context, scope run.Scope, page RunFilter) ([]ImportedReceipt, error) {
	terms, args := RunFilter{Limit: page.Limit, Before: storable(page.Before)}.terms("", "run_id", where(scope).args)
	return collect(ctx, s.db.reader, func(row scanner) (ImportedReceipt, error) { return s.scanImport(scope, row) }, selectImports+terms, args...)
}

func (s *Store) scanImport(scope run.Scope, row scanner) (r ImportedReceipt, err error) {
	var runID string
	var sealed []byte
	if err = row.Scan(&runID, &sealed); err == nil {
		err = s.openJSON(sealed, place(scope, "imported-receipt", runID), &r)
	}
	return r, err
}
