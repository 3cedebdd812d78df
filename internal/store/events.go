package store

import (
	"context"
	"errors"
	"iter"

	"github.com/clickwright/clickwright/internal/run"
)

// AddEvent appends an event to the run that it names, and returns it with its
// number and time. It fails with [ErrNotHeld] once the run has ended.
func (s *Store) AddEvent(ctx context.Context, scope run.Scope, e run.Event) (run.Event, error) {
	if e.Kind == run.Finished {
		return e, errors.New("only FinishRun adds the event that ends a run")
	}
	defer s.watchers.wake(e.RunID)
	err := s.db.write(ctx, func(ctx context.Context, q querier) (err error) {
		e, err = appendEvent(ctx, q, scope, e)
		return err
	})
	return e, about("run", e.RunID, err)
}

// appendEvent needs no transaction. Whoever comes between its two statements,
// with another event or with the run's end, takes the number, and it tries again.
func appendEvent(ctx context.Context, q querier, scope run.Scope, e run.Event) (run.Event, error) {
	e.Step, e.Message = storable(e.Step), storable(e.Message)
	for {
		err := q.row(ctx, `SELECT (SELECT COALESCE(MAX(seq), 0) + 1 FROM events WHERE org = $1 AND project = $2 AND run_id = $3)
			FROM runs WHERE org = $1 AND project = $2 AND id = $3 AND status = 'running'`, scope.Org, scope.Project, e.RunID).Scan(&e.Seq)
		if noRows(err) {
			err = whyNotHeld(ctx, q, scope, e.RunID)
		}
		if err != nil {
			return e, err
		}
		e.At = timeOf(now())
		added, err := q.exec(ctx, `INSERT INTO events (org, project, run_id, seq, at, kind, step, message)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
			scope.Org, scope.Project, e.RunID, e.Seq, e.At.UnixMicro(), string(e.Kind), e.Step, e.Message)
		if err != nil || added {
			return e, err
		}
	}
}

// Follow yields a run's events that are numbered above after: those that are
// past, then each as it happens in any process. It ends after the Finished event,
// or with one error.
func (s *Store) Follow(ctx context.Context, scope run.Scope, runID string, after int) iter.Seq2[run.Event, error] {
	return func(yield func(run.Event, error) bool) {
		last := after
		err := s.watch(ctx, runID, func() (bool, error) {
			// In this order, the events that are read include the last of a run that has ended.
			ended, err := s.hasEnded(ctx, scope, runID)
			if err != nil {
				return false, err
			}
			events, err := collect(ctx, s.db.reader, scanEvent, `SELECT run_id, seq, at, kind, step, message FROM events
				WHERE org = $1 AND project = $2 AND run_id = $3 AND seq > $4 ORDER BY seq`, scope.Org, scope.Project, runID, last)
			if err != nil {
				return false, err
			}
			for _, e := range events {
				if !yield(e, nil) || e.Kind == run.Finished {
					return true, nil
				}
				last = e.Seq
			}
			return ended, nil
		})
		if err != nil {
			yield(run.Event{}, about("run", runID, err))
		}
	}
}

func scanEvent(row scanner) (e run.Event, err error) {
	var at int64
	err = row.Scan(&e.RunID, &e.Seq, &at, &e.Kind, &e.Step, &e.Message)
	e.At = timeOf(at)
	return e, err
}
