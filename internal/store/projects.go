package store

import (
	"context"
	"fmt"
	"regexp"

	"github.com/clickwright/clickwright/internal/run"
)

// A scope's names become folders, on file systems that may ignore case.
var scopeName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)

// AddProject makes the scope's organisation and project, where they do not exist.
// Nothing can be stored in a scope before that; [run.DefaultScope] always exists.
func (s *Store) AddProject(ctx context.Context, scope run.Scope) error {
	for _, name := range []string{scope.Org, scope.Project} {
		if !scopeName.MatchString(name) {
			return fmt.Errorf("%q cannot name an organisation or a project: use up to 63 lower-case letters, digits, - and _", name)
		}
	}
	return s.db.transact(ctx, func(ctx context.Context, q querier) error {
		if _, err := q.exec(ctx, `INSERT INTO orgs (id) VALUES ($1) ON CONFLICT DO NOTHING`, scope.Org); err != nil {
			return err
		}
		_, err := q.exec(ctx, `INSERT INTO projects (org, id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, scope.Org, scope.Project)
		return err
	})
}
