package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

// keepDeliveries is longer than GitHub offers to send one again.
const keepDeliveries = 7 * 24 * time.Hour

// AddGitHubSetup keeps a member's set-up under its state, in place of their last.
func (s *Store) AddGitHubSetup(ctx context.Context, p run.Principal, state string, expires time.Time, setup any) error {
	plain, err := json.Marshal(setup)
	if err != nil {
		return err
	}
	return about("set-up of", p.Name, s.db.transact(ctx, func(ctx context.Context, q querier) error {
		_, err := q.exec(ctx, `DELETE FROM github_setups WHERE expires < $4 OR (org = $1 AND project = $2 AND member = $3)`, p.Org, p.Project, p.Name, now())
		if err == nil {
			_, err = q.exec(ctx, `INSERT INTO github_setups (org, project, hash, member, expires, setup) VALUES ($1, $2, $3, $4, $5, $6)`,
				p.Org, p.Project, hash(state), p.Name, expires.UnixMicro(), s.box.Seal(plain, place(p.Scope, "github-setup", hash(state))))
		}
		return err
	}))
}

// TakeGitHubSetup reads a set-up once, for the member who began it and until it expires. It fails with [ErrNotFound] otherwise.
func (s *Store) TakeGitHubSetup(ctx context.Context, p run.Principal, state string, into any) error {
	var sealed []byte
	err := s.db.durably(ctx, func(ctx context.Context, q querier) error {
		return q.row(ctx, `DELETE FROM github_setups WHERE org = $1 AND project = $2 AND hash = $3 AND member = $4 AND expires > $5 RETURNING setup`,
			p.Org, p.Project, hash(state), p.Name, now()).Scan(&sealed)
	})
	if err == nil {
		err = s.openJSON(sealed, place(p.Scope, "github-setup", hash(state)), into)
	}
	return about("set-up of", p.Name, err)
}

// A GitHubLink is a project's repository. Link is its JSON.
type GitHubLink struct {
	run.Scope
	Installation, Repository int64
	Link, Problem            string
}

const selectGitHubLinks = `SELECT org, project, installation, repository, link, problem FROM github_links`

func scanGitHubLink(row scanner) (l GitHubLink, err error) {
	err = row.Scan(&l.Org, &l.Project, &l.Installation, &l.Repository, &l.Link, &l.Problem)
	return l, err
}

// PutGitHubLink sets a project's repository, or removes it if there is no Link. The pull requests of another repository are forgotten.
func (s *Store) PutGitHubLink(ctx context.Context, l GitHubLink) error {
	return about("repository of", l.Project, s.db.durably(ctx, func(ctx context.Context, q querier) error {
		_, err := q.exec(ctx, `DELETE FROM github_pulls WHERE org = $1 AND project = $2 AND NOT EXISTS
			(SELECT 1 FROM github_links WHERE org = $1 AND project = $2 AND repository = $3)`, l.Org, l.Project, l.Repository)
		if err == nil && l.Link == "" {
			_, err = q.exec(ctx, `DELETE FROM github_links WHERE org = $1 AND project = $2`, l.Org, l.Project)
		} else if err == nil {
			_, err = q.exec(ctx, `INSERT INTO github_links (org, project, installation, repository, link, problem) VALUES ($1, $2, $3, $4, $5, $6)
				ON CONFLICT (org, project) DO UPDATE SET installation = excluded.installation, repository = excluded.repository,
				link = excluded.link, problem = excluded.problem`, l.Org, l.Project, l.Installation, l.Repository, l.Link, l.Problem)
		}
		return err
	}))
}

// GitHubLink returns a project's repository.
func (s *Store) GitHubLink(ctx context.Context, scope run.Scope) (GitHubLink, error) {
	l, err := scanGitHubLink(s.db.reader.row(ctx, selectGitHubLinks+` WHERE org = $1 AND project = $2`, scope.Org, scope.Project))
	return l, about("repository of", scope.Project, err)
}

// GitHubLinks returns those of every project.
func (s *Store) GitHubLinks(ctx context.Context) ([]GitHubLink, error) {
	return collect(ctx, s.db.reader, scanGitHubLink, selectGitHubLinks+` ORDER BY org, project`)
}

// A GitHubPull is the pull request of an approved version. Pull is its JSON, and Note the digest of its note.
type GitHubPull struct {
	Ref               string
	Number            int
	State, Pull, Note string
}

// PutGitHubPull keeps a pull request as it was last seen.
func (s *Store) PutGitHubPull(ctx context.Context, scope run.Scope, p GitHubPull) error {
	_, err := s.db.exec(ctx, `INSERT INTO github_pulls (org, project, ref, number, state, pull, note) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (org, project, ref) DO UPDATE SET number = excluded.number, state = excluded.state, pull = excluded.pull, note = excluded.note`,
		scope.Org, scope.Project, p.Ref, p.Number, p.State, p.Pull, p.Note)
	return about("pull request of", p.Ref, err)
}

// GitHubPulls returns a project's pull requests, the newest first.
func (s *Store) GitHubPulls(ctx context.Context, scope run.Scope) ([]GitHubPull, error) {
	return collect(ctx, s.db.reader, func(row scanner) (p GitHubPull, err error) {
		err = row.Scan(&p.Ref, &p.Number, &p.State, &p.Pull, &p.Note)
		return p, err
	}, `SELECT ref, number, state, pull, note FROM github_pulls WHERE org = $1 AND project = $2 ORDER BY number DESC`, scope.Org, scope.Project)
}

// GitHubDelivered reports whether a webhook has been dealt with.
func (s *Store) GitHubDelivered(ctx context.Context, scope run.Scope, digest string) (bool, error) {
	_, err := scanText(s.db.reader.row(ctx, `SELECT digest FROM github_deliveries WHERE org = $1 AND project = $2 AND digest = $3`, scope.Org, scope.Project, digest))
	if noRows(err) {
		return false, nil
	}
	return err == nil, about("delivery", digest, err)
}

// AddGitHubDelivery notes that one has been, and forgets the old ones.
func (s *Store) AddGitHubDelivery(ctx context.Context, scope run.Scope, digest string) error {
	return about("delivery", digest, s.db.transact(ctx, func(ctx context.Context, q querier) error {
		_, err := q.exec(ctx, `DELETE FROM github_deliveries WHERE received < $1`, now()-keepDeliveries.Microseconds())
		if err == nil {
			_, err = q.exec(ctx, `INSERT INTO github_deliveries (org, project, digest, received) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
				scope.Org, scope.Project, digest, now())
		}
		return err
	}))
}
