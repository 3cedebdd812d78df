package store

import (
	"context"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

// A ProofLink is a snapshot that was shared. Of the code that opens it, only a hash is kept.
type ProofLink struct {
	ID          string    `json:"id"`
	Kind        string    `json:"kind"`
	Subject     string    `json:"subject,omitempty"`
	Show        []string  `json:"show" nullable:"false" doc:"The optional parts that it shows."`
	Created     time.Time `json:"created"`
	CreatedBy   string    `json:"created_by"`
	Expires     time.Time `json:"expires"`
	Revoked     time.Time `json:"revoked,omitzero"`
	RevokedBy   string    `json:"revoked_by,omitempty"`
	Acceptances int       `json:"acceptances"`

	Scope run.Scope `json:"-"`
}

// Live reports whether the link opens now.
func (l ProofLink) Live() bool { return l.Revoked.IsZero() && time.Now().Before(l.Expires) }

// NewProofLinkID returns the id for a link that is about to be made.
func NewProofLinkID() string { return newID("prf_") }

// AddProofLink durably stores a link with its signed file.
func (s *Store) AddProofLink(ctx context.Context, l ProofLink, code string, file []byte) error {
	return about("proof link", l.ID, s.db.durably(ctx, func(ctx context.Context, q querier) error {
		_, err := q.exec(ctx, `INSERT INTO proof_links (org, project, id, hash, kind, subject, parts, created, created_by, expires, file)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`, l.Scope.Org, l.Scope.Project, l.ID, hash(code), l.Kind, l.Subject,
			strings.Join(l.Show, " "), l.Created.UnixMicro(), l.CreatedBy, l.Expires.UnixMicro(), s.box.Seal(file, place(l.Scope, "proof", l.ID)))
		return err
	}))
}

const selectProofLinks = `SELECT org, project, id, kind, subject, parts, created, created_by, expires, revoked, revoked_by, acceptances FROM proof_links `

func scanProofLink(row scanner) (l ProofLink, err error) {
	var parts string
	var created, expires, revoked int64
	err = row.Scan(&l.Scope.Org, &l.Scope.Project, &l.ID, &l.Kind, &l.Subject, &parts, &created, &l.CreatedBy, &expires, &revoked, &l.RevokedBy, &l.Acceptances)
	if l.Show, l.Created, l.Expires = strings.Fields(parts), timeOf(created), timeOf(expires); revoked != 0 {
		l.Revoked = timeOf(revoked)
	}
	return l, err
}

// ProofLink returns a link by its id.
func (s *Store) ProofLink(ctx context.Context, scope run.Scope, id string) (ProofLink, error) {
	l, err := scanProofLink(s.db.reader.row(ctx, selectProofLinks+`WHERE org = $1 AND project = $2 AND id = $3`, scope.Org, scope.Project, storable(id)))
	return l, about("proof link", id, err)
}

// ProofLinkOf returns the link, of any project, that has that code. It may have ended.
func (s *Store) ProofLinkOf(ctx context.Context, code string) (ProofLink, error) {
	l, err := scanProofLink(s.db.reader.row(ctx, selectProofLinks+`WHERE hash = $1`, hash(code)))
	return l, about("proof link", "", err)
}

// ProofLinks returns a page of links, the newest first, of one subject or of all. Of the filter it reads Limit and Before.
func (s *Store) ProofLinks(ctx context.Context, scope run.Scope, subject string, page RunFilter) ([]ProofLink, error) {
	w := where(scope)
	w.is("subject", subject)
	terms, args := RunFilter{Limit: page.Limit, Before: storable(page.Before)}.terms("", "id", w.args)
	return collect(ctx, s.db.reader, scanProofLink, selectProofLinks+`WHERE org = $1 AND project = $2`+w.text+terms, args...)
}

// ProofFile returns a link's signed file as it is now.
func (s *Store) ProofFile(ctx context.Context, l ProofLink) (file []byte, err error) {
	err = s.db.reader.row(ctx, `SELECT file FROM proof_links WHERE org = $1 AND project = $2 AND id = $3`, l.Scope.Org, l.Scope.Project, l.ID).Scan(&file)
	if err == nil {
		file, err = s.box.Open(file, place(l.Scope, "proof", l.ID))
	}
	return file, about("proof link", l.ID, err)
}

// AcceptProof durably replaces a file that has that many acceptances by one with one more.
// It is not ok where another came first, or the link has ended.
func (s *Store) AcceptProof(ctx context.Context, l ProofLink, had int, file []byte) (ok bool, err error) {
	err = s.db.durably(ctx, func(ctx context.Context, q querier) (err error) {
		ok, err = q.exec(ctx, `UPDATE proof_links SET acceptances = acceptances + 1, file = $6
			WHERE org = $1 AND project = $2 AND id = $3 AND acceptances = $4 AND revoked = 0 AND expires > $5`,
			l.Scope.Org, l.Scope.Project, l.ID, had, now(), s.box.Seal(file, place(l.Scope, "proof", l.ID)))
		return err
	})
	return ok && err == nil, about("proof link", l.ID, err)
}

// RevokeProofLink durably ends a link, and reports whether it had not been revoked before.
func (s *Store) RevokeProofLink(ctx context.Context, l ProofLink, by string) (first bool, err error) {
	err = s.db.durably(ctx, func(ctx context.Context, q querier) (err error) {
		first, err = q.exec(ctx, `UPDATE proof_links SET revoked = $4, revoked_by = $5 WHERE org = $1 AND project = $2 AND id = $3 AND revoked = 0`,
			l.Scope.Org, l.Scope.Project, l.ID, now(), by)
		return err
	})
	return first && err == nil, about("proof link", l.ID, err)
}
