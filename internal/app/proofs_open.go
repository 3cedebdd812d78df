package app

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/clickwright/clickwright/internal/prove/proof"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// proofsAMinute is how often one link is served by one process. All codes that open nothing share as many.
// It goes by the link and not by the reader's address, which behind a proxy is everybody's.
const proofsAMinute = 60

// errNoProof is the same for a link that never was, has expired or was revoked, so that it tells nothing of one.
const errNoProof = missingError("This link has expired, was withdrawn, or was not copied whole. Ask whoever sent it for a new one.")

// proofReader stands in the audit log for whoever has a link. No member can have its name.
const proofReader = "link:reader"

type proofState struct {
	// limiters has a *rate.Limiter for each link that has been opened, and one under "" for the rest.
	limiters sync.Map
}

// An OpenedProof is all that the holder of a link is given.
type OpenedProof struct {
	proof.Proof
	File  []byte
	KeyID string
}

// OpenProof returns the proof of a link that has not ended. The code is its only credential.
func (a *App) OpenProof(ctx context.Context, code string) (OpenedProof, error) {
	_, opened, err := a.openProof(ctx, code)
	return opened, err
}

func (a *App) openProof(ctx context.Context, code string) (store.ProofLink, OpenedProof, error) {
	l, err := a.store.ProofLinkOf(ctx, code)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return l, OpenedProof{}, err
	}
	if err != nil || !l.Live() {
		l = store.ProofLink{}
	}
	kept, _ := a.proofs.limiters.LoadOrStore(l.ID, rate.NewLimiter(rate.Every(time.Minute/proofsAMinute), proofsAMinute))
	if limiter, _ := kept.(*rate.Limiter); !limiter.Allow() {
		return l, OpenedProof{}, &run.Failure{Status: run.Busy, Message: "There have been too many requests. Try again in a minute.", RetryAfter: time.Minute}
	}
	if l.ID == "" {
		return l, OpenedProof{}, errNoProof
	}
	file, err := a.store.ProofFile(ctx, l)
	if err != nil {
		return l, OpenedProof{}, err
	}
	// The page is made from the file, and only once that has verified.
	signed, err := a.openSigned(ctx, file)
	if err != nil {
		return l, OpenedProof{}, errors.New("the file of proof link " + l.ID + " does not verify: " + err.Error())
	}
	opened := OpenedProof{File: file, KeyID: signed.KeyID}
	if opened.Proof, err = proof.Read(signed); err == nil && !time.Now().Before(opened.Expires) {
		return l, OpenedProof{}, errNoProof // the signed time holds, whatever the row says
	}
	return l, opened, err
}

// AcceptProof signs an acceptance into a link's file, and returns its number. Where it refuses
// what was typed, it also returns the proof. Doors reach it through package decide.
func (a *App) AcceptProof(ctx context.Context, code string, acceptance proof.Acceptance) (OpenedProof, int, error) {
	for {
		l, opened, err := a.openProof(ctx, code)
		if err != nil {
			return OpenedProof{}, 0, err
		}
		acceptance.At = time.Now().UTC().Truncate(time.Microsecond)
		next := opened.Proof
		number, added, err := next.Accept(acceptance)
		if !added {
			return opened, number, err
		}
		file, err := a.sign(ctx, proof.Type, next)
		if err == nil {
			added, err = a.store.AcceptProof(ctx, l, number-1, file)
		}
		if err != nil {
			return OpenedProof{}, 0, err
		}
		if !added { // another came first, or the link has just ended
			continue
		}
		// It is accepted, and an error would say that it is not.
		reader, detail := run.Principal{Scope: l.Scope, Name: proofReader}, map[string]string{"number": strconv.Itoa(number), "digest": next.Digest}
		if err := a.Audit(ctx, reader, "proof.accepted", l.ID, detail, next.Acceptances[number-1]); err != nil {
			a.log.Error("an acceptance is not in the audit log", "proof", l.ID, "error", err)
		}
		return opened, number, nil
	}
}
