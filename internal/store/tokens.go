package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/clickwright/clickwright/internal/run"
)

// AddToken lets a token act as the principal of that name, in place of any that
// it had. Only the token's SHA-256 is kept. It fails with [ErrExists] if another
// principal has the same token.
func (s *Store) AddToken(ctx context.Context, scope run.Scope, name, token string) error {
	if name == "" || token == "" {
		return errors.New("a token needs a name and a value")
	}
	if holder, err := s.TokenPrincipal(ctx, token); err == nil && holder != (run.Principal{Scope: scope, Name: name}) {
		return fmt.Errorf("token %q: its value %w under another name", name, ErrExists)
	}
	_, err := s.db.exec(ctx, `INSERT INTO tokens (org, project, name, hash, created) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (org, project, name) DO UPDATE SET hash = excluded.hash, created = excluded.created
		WHERE tokens.hash <> excluded.hash`, scope.Org, scope.Project, name, hash(token), now())
	return about("token", name, err)
}

// TokenPrincipal returns who a token stands for, or [ErrNotFound].
func (s *Store) TokenPrincipal(ctx context.Context, token string) (run.Principal, error) {
	var p run.Principal
	err := s.db.reader.row(ctx, `SELECT org, project, name FROM tokens WHERE hash = $1`, hash(token)).Scan(&p.Org, &p.Project, &p.Name)
	if noRows(err) {
		err = ErrNotFound
	}
	if err != nil {
		return run.Principal{}, fmt.Errorf("token: %w", err)
	}
	return p, nil
}

// HasTokens reports whether any token was added to the scope.
func (s *Store) HasTokens(ctx context.Context, scope run.Scope) (bool, error) {
	var found bool
	err := s.db.reader.row(ctx, `SELECT EXISTS (SELECT 1 FROM tokens WHERE org = $1 AND project = $2)`, scope.Org, scope.Project).Scan(&found)
	return found, err
}
