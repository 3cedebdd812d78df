package app

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/clickwright/clickwright/internal/run"
)

// ErrBadToken reports a token that stands for nobody.
var ErrBadToken = errors.New("the token is not valid")

var (
	// Administrator is who the first token stands for.
	Administrator = run.Principal{Scope: run.DefaultScope, Name: "admin", Role: run.Administrator}
	// Local is whoever opens the data folder itself. It needs no token, as it can read the key.
	Local = run.Principal{Scope: run.DefaultScope, Name: "local", Role: run.Administrator}
)

// NewToken returns a token that nobody can guess.
func NewToken() string { return "cw_" + strings.ToLower(rand.Text()) }

// SetToken makes token the principal's, in place of any that it had.
func (a *App) SetToken(ctx context.Context, p run.Principal, token string) error {
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return run.Fail(run.Invalid, "a token travels in a header, so it may hold only ASCII letters, digits and punctuation")
	}
	return a.store.AddToken(ctx, p.Scope, p.Name, token)
}

// FirstToken makes a token for the principal if its project has none, and
// otherwise returns nothing. Only a hash is kept, so it cannot be shown again.
func (a *App) FirstToken(ctx context.Context, p run.Principal) (string, error) {
	if found, err := a.store.HasTokens(ctx, p.Scope); err != nil || found {
		return "", err
	}
	token := NewToken()
	return token, a.SetToken(ctx, p, token)
}

// Authenticate returns who a token stands for, or [ErrBadToken].
func (a *App) Authenticate(ctx context.Context, token string) (run.Principal, error) {
	p, err := a.store.TokenPrincipal(ctx, token)
	if errors.Is(err, ErrNotFound) {
		err = ErrBadToken
	}
	return p, err
}
