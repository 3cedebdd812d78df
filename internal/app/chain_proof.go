package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// testOfRun returns what a test run of the project ran, or one whose receipt was brought in.
func (a *App) testOfRun(ctx context.Context, p run.Principal, id string) (chain.Content, error) {
	r, err := a.Run(ctx, p, id)
	if errors.Is(err, ErrNotFound) {
		if brought, err := a.importedReceipt(ctx, p.Scope, id); err == nil {
			return chain.Content{Code: brought.Code, URL: brought.Statement.Test.URL, MaxWrites: &brought.Statement.Test.Writes}, nil
		}
	}
	if err != nil {
		return chain.Content{}, err
	}
	if r.Answer == nil || r.Answer.Test == nil {
		return chain.Content{}, run.Fail(run.Invalid, "the run %s has not run a test", r.ID)
	}
	code, err := a.Artifact(ctx, p, r.ID, run.TestFile)
	return chain.Content{Code: string(code), URL: r.Answer.Test.URL, Account: a.ifStored(ctx, p.Scope, r.Account), MaxWrites: &r.Answer.Test.Writes}, err
}

// ifStored returns the name of a run's account, or nothing for a run that had none and went by its host.
func (a *App) ifStored(ctx context.Context, scope run.Scope, account string) string {
	if _, err := a.store.Account(ctx, scope, account); errors.Is(err, ErrNotFound) {
		return ""
	}
	return account
}

// proofOf returns the run that proves a draft of automation, or why there is none. Other drafts need none.
func (a *App) proofOf(ctx context.Context, scope run.Scope, g *chain.Graph, item *chain.Item) (*chain.Proof, error) {
	if item.Kind != chain.Automation {
		return nil, nil
	}
	subject, since := subjectOf(item.Draft.Content), g.Since(item.Draft.Content)
	own, err := a.store.LastPass(ctx, scope, subject)
	if err == nil && !own.Started.Before(since) {
		return &chain.Proof{RunID: own.RunID, At: own.Started}, nil
	} else if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	const remedy = "run `clickwright automation run %[1]s --draft`"
	switch brought, err := a.broughtPass(ctx, scope, subject); {
	case err != nil:
		return nil, err
	case brought != nil && !brought.At.Before(since):
		return brought, nil
	case brought != nil || own.Passed:
		return nil, run.Fail(run.Invalid, "the code of %[1]s last passed before its case or a requirement changed: "+remedy, item.Key)
	}
	return nil, run.Fail(run.Invalid, "there is no passing receipt for the exact code of %[1]s against its url: "+remedy, item.Key)
}

// broughtPass returns the newest receipt of a subject that was brought into the project, or nil.
func (a *App) broughtPass(ctx context.Context, scope run.Scope, subject string) (*chain.Proof, error) {
	for page := (RunFilter{}); ; {
		rows, err := a.store.ImportedReceipts(ctx, scope, page)
		if err != nil || len(rows) == 0 {
			return nil, err
		}
		for _, row := range rows {
			brought, err := showImport(row)
			if err != nil {
				return nil, err
			}
			s := brought.Statement
			if page.Before = s.RunID; s.Test != nil && store.TrialSubject(s.Test.SHA256, s.Test.URL) == subject {
				return &chain.Proof{RunID: s.RunID, At: s.Started, Brought: true}, nil
			}
		}
	}
}

// checkProof goes by the signed receipt itself, and not by the index that found it. It notes that receipt's digest in the proof.
func (a *App) checkProof(ctx context.Context, p run.Principal, automation chain.Content, proof *chain.Proof) (err error) {
	var envelope []byte
	if proof.Brought {
		var brought store.ImportedReceipt
		brought, err = a.store.ImportedReceipt(ctx, p.Scope, proof.RunID)
		envelope = brought.Envelope
	} else {
		envelope, err = a.Receipt(ctx, p, proof.RunID)
	}
	if err != nil {
		return err
	}
	s, err := a.CheckReceipt(ctx, envelope)
	if err == nil {
		err = s.Proves([]byte(automation.Code))
	}
	if err == nil && store.TrialSubject(s.Test.SHA256, s.Test.URL) != subjectOf(automation) {
		err = errors.New("it is of another application")
	}
	if err == nil && s.Test.Writes > automation.Writes() {
		err = fmt.Errorf("the test made more writes than max_writes allows, so it could not pass again: set that to %d", s.Test.Writes)
	}
	if err != nil {
		return run.Fail(run.Invalid, "the receipt of %s proves nothing here: %v", proof.RunID, err)
	}
	proof.Receipt = connector.Digest(envelope)
	return nil
}
