package store

import (
	"context"
	"errors"
	"strings"

	"github.com/clickwright/clickwright/internal/run"
)

// ErrCancelled is wrapped by the error for marking the write of a run that was cancelled.
var ErrCancelled = errors.New("it was cancelled")

// Cancel makes sure that a queued or running run never marks a write. It is not ok for one that has
// marked a write, is held or has ended. A queued run ends at once, and a running one when its owner notices.
//
// A steered run may write many times, and so can be cancelled after a write too.
//
// It updates the row that [Store.MarkWriting] does, so that only one of the two succeeds.
func (s *Store) Cancel(ctx context.Context, scope run.Scope, id, by string) (ok bool, err error) {
	var wasQueued bool
	var steered []string
	for _, kind := range run.SteeredKinds {
		steered = append(steered, "'"+string(kind)+"'")
	}
	err = s.db.durably(ctx, func(ctx context.Context, q querier) (err error) {
		ok, err = q.exec(ctx, `UPDATE runs SET cancelled_by = CASE WHEN cancelled_by = '' THEN $4 ELSE cancelled_by END
			WHERE org = $1 AND project = $2 AND id = $3 AND status IN ('queued', 'running') AND (wrote = 'no' OR kind IN (`+strings.Join(steered, ", ")+`))`, scope.Org, scope.Project, id, by)
		if err == nil && ok {
			wasQueued, err = q.exec(ctx, `UPDATE runs SET status = 'running', owner = $4
				WHERE org = $1 AND project = $2 AND id = $3 AND status = 'queued'`, scope.Org, scope.Project, id, s.owner)
		}
		return err
	})
	if err != nil {
		return false, about("run", id, err)
	}
	if wasQueued {
		err = s.FinishRun(ctx, scope, id, run.Cancelled(by))
	}
	return ok, err
}

// CancelledBy returns who cancelled a run, or nothing.
func (s *Store) CancelledBy(ctx context.Context, scope run.Scope, id string) (string, error) {
	by, err := cancelledBy(ctx, s.db.reader, scope, id)
	return by, about("run", id, err)
}

func cancelledBy(ctx context.Context, q querier, scope run.Scope, id string) (string, error) {
	return scanText(q.row(ctx, `SELECT cancelled_by FROM runs WHERE org = $1 AND project = $2 AND id = $3`, scope.Org, scope.Project, id))
}
