package store

import (
	"context"

	"github.com/clickwright/clickwright/internal/run"
)

// SetAllowed records whether a stored version may delete or pay without being held.
func (s *Store) SetAllowed(ctx context.Context, scope run.Scope, id, version string, allowed bool) error {
	query := `DELETE FROM allowed_versions WHERE org = $1 AND project = $2 AND connector = $3 AND version = $4`
	if allowed {
		query = `INSERT INTO allowed_versions (org, project, connector, version) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`
	}
	_, err := s.db.exec(ctx, query, scope.Org, scope.Project, id, version)
	return about("connector", id, err)
}

// Allowed returns what [Store.SetAllowed] recorded for that very version.
func (s *Store) Allowed(ctx context.Context, scope run.Scope, id, version string) (allowed bool, err error) {
	err = s.db.reader.row(ctx, `SELECT EXISTS (SELECT 1 FROM allowed_versions WHERE org = $1 AND project = $2 AND connector = $3 AND version = $4)`,
		scope.Org, scope.Project, id, version).Scan(&allowed)
	return allowed, about("connector", id, err)
}
