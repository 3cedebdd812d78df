package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/proof"
	"github.com/clickwright/clickwright/internal/prove/receipt"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// ProofPath begins the path of a proof link. The link's code follows.
const ProofPath = "/proof/"

const (
	usualProofLife   = "14d"
	maxProofLifeDays = 365
)

// A ProofRequest says what a proof link is to show.
type ProofRequest struct {
	Kind      string   `json:"kind" enum:"run,requirement,coverage"`
	Subject   string   `json:"subject,omitempty" doc:"A run's id or a requirement's key. The coverage has none."`
	Show      []string `json:"show,omitempty" doc:"The optional parts to show. The default is none of them."`
	Title     string   `json:"title,omitempty" doc:"In place of the usual one."`
	Note      string   `json:"note,omitempty" doc:"Words for the reader."`
	ExpiresIn string   `json:"expires_in,omitempty" doc:"Such as 12h or 30d, and at most 365d. The default is 14d."`
	ReadOnly  bool     `json:"read_only,omitempty" doc:"The page asks for no acceptance."`
	Digest    string   `json:"digest,omitempty" doc:"That of a preview. Nothing is shared if the page would now show anything else."`
}

// A ProofPreview is what a link would show.
type ProofPreview struct {
	Snapshot proof.Snapshot `json:"snapshot"`
	Digest   string         `json:"digest"`
	Parts    []proof.Part   `json:"parts" doc:"All that can be chosen for this kind."`
	HTML     string         `json:"html" doc:"The page as a whole document, which needs no other file."`
}

// A ProofLink is a link as the project sees it.
type ProofLink struct {
	store.ProofLink
	State    string             `json:"state" enum:"open,expired,revoked"`
	URL      string             `json:"url,omitempty" doc:"Only the reply that makes the link has it, as only a hash of it is kept."`
	Snapshot *proof.Snapshot    `json:"snapshot,omitempty" doc:"A list leaves it out."`
	Accepted []proof.Acceptance `json:"accepted,omitempty" doc:"A list leaves them out."`
}

func showLink(l store.ProofLink) ProofLink {
	switch {
	case l.Live():
		return ProofLink{ProofLink: l, State: "open"}
	case l.Revoked.IsZero():
		return ProofLink{ProofLink: l, State: "expired"}
	}
	return ProofLink{ProofLink: l, State: "revoked"}
}

// draftProof returns a proof that is not signed yet, and the parts that it shows.
func (a *App) draftProof(ctx context.Context, p run.Principal, request ProofRequest) (made proof.Proof, parts []string, err error) {
	if err := a.AuthoriseProject(p, run.MayApprove); err != nil {
		return made, nil, err
	}
	if parts, err = proof.Choose(request.Kind, request.Show); err != nil {
		return made, nil, err
	}
	life, ok := parseLife(cmp.Or(request.ExpiresIn, usualProofLife))
	switch {
	case !ok || life == 0 || life > maxProofLifeDays*24*time.Hour:
		return made, nil, run.Fail(run.Invalid, "expires_in must be a time such as 12h or 30d, of at most %dd", maxProofLifeDays)
	case (request.Subject == "") != (request.Kind == proof.OfCoverage):
		return made, nil, run.Fail(run.Invalid, "subject is a run's id or a requirement's key, and the coverage has none")
	}
	made.Shared, made.Acceptable = time.Now().UTC().Truncate(time.Microsecond), !request.ReadOnly
	made.Expires = made.Shared.Add(life).Truncate(time.Microsecond)
	if request.Kind == proof.OfRun {
		made.Snapshot, err = a.runSnapshot(ctx, p, request.Subject, parts)
	} else {
		made.Snapshot, err = a.chainSnapshot(ctx, p, request.Subject, parts)
	}
	if slices.Contains(parts, proof.People) {
		made.Snapshot.SharedBy = p.Name
	}
	if err == nil {
		err = made.Snapshot.Label(request.Title, request.Note)
	}
	if err == nil {
		made.Digest, err = made.Snapshot.Digest()
	}
	return made, parts, err
}

// PreviewProof returns what a link would show, and shares nothing.
func (a *App) PreviewProof(ctx context.Context, p run.Principal, request ProofRequest) (ProofPreview, error) {
	made, _, err := a.draftProof(ctx, p, request)
	if err != nil {
		return ProofPreview{}, err
	}
	html, err := proof.Page{Proof: &made, Preview: true}.HTML()
	return ProofPreview{Snapshot: made.Snapshot, Digest: made.Digest, Parts: proof.Parts[request.Kind], HTML: string(html)}, err
}

// ShareProof signs a snapshot and makes its link, which begins with base. Doors reach it through package decide.
func (a *App) ShareProof(ctx context.Context, p run.Principal, request ProofRequest, base string) (ProofLink, error) {
	made, parts, err := a.draftProof(ctx, p, request)
	if err != nil {
		return ProofLink{}, err
	}
	if request.Digest != "" && request.Digest != made.Digest {
		return ProofLink{}, run.Fail(run.Invalid, "the page would not be the one that was previewed, so nothing was shared: preview it again")
	}
	made.ID = store.NewProofLinkID()
	file, err := a.sign(ctx, proof.Type, made)
	if err != nil {
		return ProofLink{}, err
	}
	code, link := rand.Text(), store.ProofLink{
		ID: made.ID, Scope: p.Scope, Kind: request.Kind, Subject: request.Subject, Show: parts, Created: made.Shared, CreatedBy: p.Name, Expires: made.Expires,
	}
	// The entry comes first, so that no link opens which the log lacks.
	err = a.Audit(ctx, p, "proof.shared", link.ID, map[string]string{
		"kind": link.Kind, "of": link.Subject, "show": strings.Join(parts, ", "), "expires": link.Expires.Format(time.RFC3339), "digest": made.Digest,
	}, nil)
	if err == nil {
		err = a.store.AddProofLink(ctx, link, code, file)
	}
	shown := showLink(link)
	shown.URL = base + ProofPath + code
	return shown, err
}

// ProofLinks lists the links of one run or requirement, or all, the newest first. Of the filter it reads Limit and Before.
func (a *App) ProofLinks(ctx context.Context, p run.Principal, subject string, page RunFilter) ([]ProofLink, error) {
	if err := a.AuthoriseProject(p, run.MayApprove); err != nil {
		return nil, err
	}
	stored, err := a.store.ProofLinks(ctx, p.Scope, subject, page)
	links := make([]ProofLink, len(stored))
	for i, l := range stored {
		links[i] = showLink(l)
	}
	return links, err
}

func (a *App) proofLink(ctx context.Context, p run.Principal, id string) (store.ProofLink, error) {
	if err := a.AuthoriseProject(p, run.MayApprove); err != nil {
		return store.ProofLink{}, err
	}
	l, err := a.store.ProofLink(ctx, p.Scope, id)
	if errors.Is(err, ErrNotFound) {
		err = missing("there is no proof link %s: see `clickwright proof list`", connector.Quote(id))
	}
	return l, err
}

// ProofFile returns a link's signed file, also after the link has ended.
func (a *App) ProofFile(ctx context.Context, p run.Principal, id string) ([]byte, error) {
	l, err := a.proofLink(ctx, p, id)
	if err != nil {
		return nil, err
	}
	return a.store.ProofFile(ctx, l)
}

// ProofLink returns a link with what it shows, and who has accepted it.
func (a *App) ProofLink(ctx context.Context, p run.Principal, id string) (ProofLink, error) {
	l, err := a.proofLink(ctx, p, id)
	if err != nil {
		return ProofLink{}, err
	}
	file, err := a.store.ProofFile(ctx, l)
	if err != nil {
		return ProofLink{}, err
	}
	shared, err := receipt.Unchecked[proof.Proof](file)
	shown := showLink(l)
	shown.Snapshot, shown.Accepted = &shared.Snapshot, shared.Acceptances
	return shown, err
}

// RevokeProof ends a link at once. Doors reach it through package decide.
func (a *App) RevokeProof(ctx context.Context, p run.Principal, id string) (ProofLink, error) {
	l, err := a.proofLink(ctx, p, id)
	if err != nil {
		return ProofLink{}, err
	}
	first, err := a.store.RevokeProofLink(ctx, l, p.Name)
	if first {
		err = a.Audit(ctx, p, "proof.revoked", id, nil, nil)
	}
	if err == nil {
		l, err = a.store.ProofLink(ctx, p.Scope, id)
	}
	return showLink(l), err
}
