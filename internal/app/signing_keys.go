package app

import (
	"context"
	"crypto/ed25519"
	"errors"
	"time"

	"github.com/clickwright/clickwright/internal/prove/receipt"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// A SigningKey is the public half of a key that signs receipts and proofs, or once did.
type SigningKey struct {
	ID      string    `json:"id"`
	PEM     string    `json:"pem"`
	Created time.Time `json:"created"`
	Retired time.Time `json:"retired,omitzero" doc:"Absent for the one that signs now."`
}

// signingKeys returns the installation's keys, the newest first. It makes the first when that is first needed.
func (a *App) signingKeys(ctx context.Context) ([]store.SigningKey, error) {
	keys, err := a.store.SigningKeys(ctx)
	if err != nil || len(keys) > 0 {
		return keys, err
	}
	if _, err := a.addSigningKey(ctx, store.SigningKey{}); err != nil && !errors.Is(err, store.ErrExists) {
		return nil, err
	}
	return a.store.SigningKeys(ctx)
}

func (a *App) addSigningKey(ctx context.Context, last store.SigningKey) (id string, err error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", err
	}
	return receipt.KeyID(public), a.store.AddSigningKey(ctx, last, public, private)
}

// SigningKeys returns every key whose signature holds, the newest first. They are public, so it takes no principal.
func (a *App) SigningKeys(ctx context.Context) ([]SigningKey, error) {
	stored, err := a.signingKeys(ctx)
	keys := make([]SigningKey, len(stored))
	for i, key := range stored {
		keys[i] = SigningKey{ID: receipt.KeyID(key.Public), PEM: string(receipt.PEM(key.Public)), Created: key.Created}
		if i > 0 {
			keys[i].Retired = stored[i-1].Created
		}
	}
	return keys, err
}

// RotateSigningKey has a new key sign from now on, and returns all keys. Doors reach it through package decide.
func (a *App) RotateSigningKey(ctx context.Context, p run.Principal) ([]SigningKey, error) {
	if err := a.Authorise(p, run.MayAdminister, ""); err != nil {
		return nil, err
	}
	switch {
	case p.Agent:
		return nil, a.refused(p, "", run.Fail(run.Blocked, "%s is an agent, and only a person may rotate the signing key: ask an administrator", p.Name))
	case p.Scope != run.DefaultScope:
		return nil, a.refused(p, "", run.Fail(run.Blocked, "the signing key serves every project: ask an administrator of the default one"))
	}
	keys, err := a.signingKeys(ctx)
	if err != nil {
		return nil, err
	}
	id, err := a.addSigningKey(ctx, keys[0])
	if errors.Is(err, store.ErrExists) {
		return nil, run.Fail(run.Invalid, "somebody else has just rotated the key: see `clickwright signing-key list`")
	} else if err != nil {
		return nil, err
	}
	if err := a.Audit(ctx, p, "signing-key.rotated", id, map[string]string{"retired": receipt.KeyID(keys[0].Public)}, nil); err != nil {
		return nil, err
	}
	return a.SigningKeys(ctx)
}

func (a *App) sign(ctx context.Context, payloadType string, value any) ([]byte, error) {
	keys, err := a.signingKeys(ctx)
	if err != nil {
		return nil, err
	}
	return receipt.Sign(keys[0].Private, payloadType, value)
}

// openSigned checks a file against this installation's keys.
func (a *App) openSigned(ctx context.Context, file []byte) (receipt.Opened, error) {
	stored, err := a.store.SigningKeys(ctx)
	if err != nil {
		return receipt.Opened{}, err
	}
	keys := receipt.Keys{}
	for _, key := range stored {
		keys[receipt.KeyID(key.Public)] = key.Public
	}
	opened, err := keys.OpenResaved(file)
	if err != nil {
		return opened, run.Fail(run.Invalid, "%v", err)
	}
	return opened, nil
}
