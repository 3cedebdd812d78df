package store

import (
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

func fillReceiptColumns(t *testing.T, s *Store, runID string) {
	ctx := t.Context()
	check(t, s.AddSigningKey(ctx, SigningKey{}, []byte("public"), []byte("private")))
	must(s.KeepReceipt(ctx, home, runID, run.OK, Receipt{Envelope: []byte("signed")}))
	check(t, s.KeepBrief(ctx, home, runID, "asked"))
	check(t, s.ImportReceipt(ctx, home, "run_1", ImportedReceipt{}))
	check(t, s.AddProofLink(ctx, ProofLink{ID: NewProofLinkID(), Scope: home}, "code", []byte("signed")))
}

func TestReceiptsKeysAndLinks(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, s := t.Context(), at.open(t)
		away := run.Scope{Org: "default", Project: "away"}
		check(t, s.AddProject(ctx, away))

		var added atomic.Int32
		together(4, func(i int) {
			if err := s.AddSigningKey(ctx, SigningKey{}, []byte{byte(i)}, []byte("first")); err == nil {
				added.Add(1)
			} else if !errors.Is(err, ErrExists) {
				t.Error(err)
			}
		})
		equal(t, "first keys", added.Load(), 1)
		first := must(s.SigningKeys(ctx))[0]
		check(t, s.AddSigningKey(ctx, first, []byte("public"), []byte("second")))
		keys := must(s.SigningKeys(ctx))
		first.Private = nil
		equal(t, "the retired key", keys[1], first)
		equal(t, "the key that signs", string(keys[0].Private), "second")

		id := start(t, s, "")
		check(t, s.MarkWriting(ctx, home, id, "save"))
		check(t, s.SaveArtifact(ctx, home, id, "a.png", []byte("then")))
		check(t, s.FinishRun(ctx, home, id, run.Answer{Status: run.Unknown, Wrote: run.Maybe}))
		wantErr(t, s.SaveArtifact(ctx, home, id, "a.png", []byte("now")), ErrExists)
		equal(t, "step", must(s.Marks(ctx, home, id))[0].Step, "save")
		equal(t, "digest", must(s.InputsDigest(ctx, home, id)), "digest")
		kept := make([]Receipt, 4)
		together(len(kept), func(i int) {
			kept[i] = must(s.KeepReceipt(ctx, home, id, run.Unknown, Receipt{Envelope: []byte(strconv.Itoa(i))}))
		})
		equal(t, "receipts", kept[1:], kept[:3])
		wantErr(t, errOf(s.KeepReceipt(ctx, home, id, run.OK, Receipt{})), ErrNotFound)
		wantErr(t, errOf(s.Receipt(ctx, away, id, run.Unknown)), ErrNotFound)

		for _, name := range []string{"run_1", "run_2"} {
			check(t, s.ImportReceipt(ctx, away, name, ImportedReceipt{By: name}))
		}
		wantErr(t, s.ImportReceipt(ctx, away, "run_1", ImportedReceipt{}), ErrExists)
		wantErr(t, errOf(s.ImportedReceipt(ctx, home, "run_1")), ErrNotFound)
		equal(t, "the next page", must(s.ImportedReceipts(ctx, away, RunFilter{Before: "run_2"})), []ImportedReceipt{{By: "run_1"}})

		link := ProofLink{ID: NewProofLinkID(), Scope: away, Subject: id, Show: []string{"a", "b"}, Created: timeOf(1), Expires: timeOf(now()).Add(time.Hour)}
		check(t, s.AddProofLink(ctx, link, "code", []byte("none")))
		equal(t, "link", must(s.ProofLinkOf(ctx, "code")), link)
		equal(t, "links", must(s.ProofLinks(ctx, away, id, RunFilter{})), []ProofLink{link})
		wantErr(t, errOf(s.ProofLink(ctx, home, link.ID)), ErrNotFound)
		equal(t, "accepted", must(s.AcceptProof(ctx, link, 0, []byte("one"))), true)
		equal(t, "accepted from a stale file", must(s.AcceptProof(ctx, link, 0, []byte("other"))), false)
		equal(t, "revoked", must(s.RevokeProofLink(ctx, link, "ann")), true)
		equal(t, "revoked again", must(s.RevokeProofLink(ctx, link, "bob")), false)
		equal(t, "accepted once revoked", must(s.AcceptProof(ctx, link, 1, []byte("two"))), false)
		equal(t, "file", string(must(s.ProofFile(ctx, link))), "one")
	})
}
