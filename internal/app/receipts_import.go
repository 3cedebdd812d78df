package app

import (
	"context"
	"errors"
	"time"

	"github.com/clickwright/clickwright/internal/prove/receipt"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// A ReceiptImport is what a visitor was handed.
type ReceiptImport struct {
	Receipt string `json:"receipt" doc:"The text of the receipt's file."`
	Code    string `json:"code" doc:"The test, byte for byte."`
}

// An ImportedReceipt is a passing run of a test that took place outside the project.
type ImportedReceipt struct {
	Statement receipt.Statement `json:"statement"`
	By        string            `json:"imported_by"`
	At        time.Time         `json:"imported"`
	Code      string            `json:"code,omitempty" doc:"A list leaves it out."`
	Again     bool              `json:"again,omitempty" doc:"It had been brought in before, and counts once."`
}

// ImportReceipt brings a passing test's receipt into the project, where [App.Receipt] then gives it by its run's id.
func (a *App) ImportReceipt(ctx context.Context, p run.Principal, given ReceiptImport) (ImportedReceipt, error) {
	if err := a.AuthoriseProject(p, run.MayTeach); err != nil {
		return ImportedReceipt{}, err
	}
	opened, s, err := a.openReceipt(ctx, []byte(given.Receipt))
	if err != nil {
		return ImportedReceipt{}, err
	}
	if err := s.Proves([]byte(given.Code)); err != nil {
		return ImportedReceipt{}, run.Fail(run.Invalid, "%v. Only a passing test can be brought in, with the code that ran", err)
	}
	if (run.Scope{Org: s.Org, Project: s.Project}) == p.Scope {
		return ImportedReceipt{}, run.Fail(run.Invalid, "run %s is this project's own, so there is nothing to bring in: use its id", s.RunID)
	}
	err = a.store.ImportReceipt(ctx, p.Scope, s.RunID, store.ImportedReceipt{
		Envelope: opened.Envelope, Code: []byte(given.Code), By: p.Name, At: time.Now().UTC(),
	})
	again := errors.Is(err, store.ErrExists)
	if err == nil {
		err = a.Audit(ctx, p, "receipt.imported", s.RunID, map[string]string{"from": s.Org + "/" + s.Project, "code": s.Test.SHA256}, nil)
	}
	if err != nil && !again {
		return ImportedReceipt{}, err
	}
	imported, err := a.importedReceipt(ctx, p.Scope, s.RunID)
	imported.Again = again
	return imported, err
}

// ImportedReceipt returns one that was brought in, with its code.
func (a *App) ImportedReceipt(ctx context.Context, p run.Principal, id string) (ImportedReceipt, error) {
	if err := a.AuthoriseProject(p, run.MayView); err != nil {
		return ImportedReceipt{}, err
	}
	return a.importedReceipt(ctx, p.Scope, id)
}

func (a *App) importedReceipt(ctx context.Context, scope run.Scope, id string) (ImportedReceipt, error) {
	stored, err := a.store.ImportedReceipt(ctx, scope, id)
	if err != nil {
		return ImportedReceipt{}, err
	}
	imported, err := showImport(stored)
	imported.Code = string(stored.Code)
	return imported, err
}

// ImportedReceipts lists those that were brought in, the newest run first. Of the filter it reads Limit and Before.
func (a *App) ImportedReceipts(ctx context.Context, p run.Principal, page RunFilter) ([]ImportedReceipt, error) {
	if err := a.AuthoriseProject(p, run.MayView); err != nil {
		return nil, err
	}
	stored, err := a.store.ImportedReceipts(ctx, p.Scope, page)
	list := make([]ImportedReceipt, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		list[i], err = showImport(stored[i])
	}
	return list, err
}

func showImport(stored store.ImportedReceipt) (ImportedReceipt, error) {
	statement, err := receipt.Unchecked[receipt.Statement](stored.Envelope)
	return ImportedReceipt{Statement: statement, By: stored.By, At: stored.At}, err
}
