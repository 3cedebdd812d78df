package store

import (
	"context"
	"fmt"

	"github.com/clickwright/clickwright/internal/run"
)

// Activate makes a published version the one that calls use, and records who did so.
func (s *Store) Activate(ctx context.Context, scope run.Scope, id, version, by string) error {
	return aboutVersion(id, version, s.db.transact(ctx, func(ctx context.Context, q querier) error {
		_, err := scanText(q.row(ctx, `SELECT version FROM versions WHERE org = $1 AND project = $2 AND connector = $3 AND version = $4`,
			scope.Org, scope.Project, id, version))
		if err != nil {
			return err
		}
		return activate(ctx, q, scope, id, version, by)
	}))
}

func activate(ctx context.Context, q querier, scope run.Scope, id, version, by string) error {
	// This locks the connector's row, so that the history is numbered by one writer at a time.
	changed, err := q.exec(ctx, `UPDATE connectors SET active_version = $4
		WHERE org = $1 AND project = $2 AND id = $3 AND active_version <> $4`, scope.Org, scope.Project, id, version)
	if err != nil || !changed {
		return err
	}
	_, err = q.exec(ctx, `INSERT INTO activations (org, project, connector, seq, version, activated, activated_by)
		VALUES ($1, $2, $3, (SELECT COALESCE(MAX(seq), 0) + 1 FROM activations WHERE org = $1 AND project = $2 AND connector = $3), $4, $5, $6)`,
		scope.Org, scope.Project, id, version, now(), by)
	return err
}

// Previous returns the version that a rollback goes to, or [ErrNotFound] if there
// is none. Activating that version undoes the last activation, so that repeated
// rollbacks walk back and do not toggle between two versions.
func (s *Store) Previous(ctx context.Context, scope run.Scope, id string) (string, error) {
	history, err := collect(ctx, s.db.reader, scanText, `SELECT version FROM activations
		WHERE org = $1 AND project = $2 AND connector = $3 ORDER BY seq`, scope.Org, scope.Project, id)
	if err != nil {
		return "", about("connector", id, err)
	}
	var trail []string
	for _, version := range history {
		if n := len(trail); n >= 2 && trail[n-2] == version {
			trail = trail[:n-1]
		} else {
			trail = append(trail, version)
		}
	}
	switch len(trail) {
	case 0:
		return "", about("connector", id, ErrNotFound)
	case 1:
		return "", fmt.Errorf("connector %q: a version that was active before %s: %w", id, trail[0], ErrNotFound)
	}
	return trail[len(trail)-2], nil
}
