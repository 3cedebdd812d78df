package app

import (
	"context"
	"encoding/json"

	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// Audit appends to the project's audit log. detail is shown; payload, which may be nil, is kept encrypted.
func (a *App) Audit(ctx context.Context, p run.Principal, action, subject string, detail map[string]string, payload any) (err error) {
	var plain []byte
	if payload != nil {
		if plain, err = json.Marshal(payload); err != nil {
			return err
		}
	}
	entry := store.AuditEntry{Actor: p.Name, Token: p.Token, Action: action, Subject: subject, Detail: detail}
	return a.store.AppendAudit(context.WithoutCancel(ctx), p.Scope, entry, plain)
}
