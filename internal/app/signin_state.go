package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// A KeptSignIn says what an account took of a storage state. It holds no secret.
type KeptSignIn struct {
	Account string   `json:"account"`
	Cookies int      `json:"cookies"`
	Origins []string `json:"origins" doc:"Those whose local or session storage was kept."`
	Notes   []string `json:"notes,omitempty" doc:"What was left out, and why."`
}

// ImportSignIn makes a storage state, in Playwright's JSON, the account's saved sign-in.
func (a *App) ImportSignIn(ctx context.Context, p run.Principal, name string, file []byte) (KeptSignIn, error) {
	if err := a.refused(p, name, roles.Check(p, run.MayAdminister, "")); err != nil {
		return KeptSignIn{}, err
	}
	state, notes, err := browser.ParseState(file)
	if err != nil {
		return KeptSignIn{}, run.Fail(run.Invalid, "the storage state was not taken: %v", err)
	}
	// A run that has the account would write its own sign-in over this one.
	l := a.line(p.Scope, name)
	first, err := a.queue(ctx, l, claim{among: 1})
	if err != nil {
		return KeptSignIn{}, err
	}
	defer l.leave(first)
	account, err := a.existingAccount(ctx, p.Scope, name)
	if err != nil {
		return KeptSignIn{}, err
	}
	state, foreign := within(state, account.Hosts)
	if len(foreign) > 0 {
		notes = append(notes, fmt.Sprintf("What belongs to %s was left out, as the account does not have those hosts.", strings.Join(foreign, ", ")))
	}
	kept := KeptSignIn{Account: name, Cookies: len(state.Cookies), Origins: []string{}, Notes: notes}
	for _, storage := range state.Origins {
		kept.Origins = append(kept.Origins, storage.Origin)
	}
	if kept.Cookies+len(kept.Origins) == 0 {
		return KeptSignIn{}, run.Fail(run.Invalid, "%s", strings.TrimSpace(fmt.Sprintf("there is no live cookie and nothing stored for %s, so the account is left as it was. %s",
			strings.Join(account.Hosts, " or "), strings.Join(notes, " "))))
	}
	var saved savedSignIn
	_ = json.Unmarshal(account.SignIn, &saved) // what cannot be read is replaced whole
	saved.Session = lane.SessionOf(state)
	data, err := json.Marshal(saved)
	if err == nil {
		_, err = a.store.SaveSignIn(ctx, p.Scope, name, data)
	}
	if err != nil {
		return KeptSignIn{}, err
	}
	return kept, a.Audit(ctx, p, "account.signin.imported", name, nil, nil)
}

// ExportSignIn returns the saved sign-in as Playwright reads it. That is a secret,
// so no route leads here: it is for whoever has the data folder, and so its key.
func (a *App) ExportSignIn(ctx context.Context, p run.Principal, name string) (browser.State, error) {
	if err := a.refused(p, name, roles.CheckGrant(p)); err != nil {
		return browser.State{}, err
	}
	account, err := a.existingAccount(ctx, p.Scope, name)
	if err != nil {
		return browser.State{}, err
	}
	var saved savedSignIn
	if json.Unmarshal(account.SignIn, &saved) != nil || !saved.SignedIn {
		return browser.State{}, run.Fail(run.SignIn, "the account %[1]s is not signed in: call one of its connectors, or run clickwright account login %[1]s", name)
	}
	state, _ := within(saved.State, account.Hosts)
	for i := range state.Cookies {
		state.Cookies[i].SameSite = cmp.Or(state.Cookies[i].SameSite, "Lax") // as Chromium treats it, and Playwright requires one
	}
	return state, a.Audit(ctx, p, "account.signin.exported", name, nil, nil)
}

func (a *App) existingAccount(ctx context.Context, scope run.Scope, name string) (*store.Account, error) {
	account, err := a.store.Account(ctx, scope, name)
	if errors.Is(err, ErrNotFound) {
		return nil, missing("there is no account %s: see `clickwright account list`", connector.Quote(name))
	}
	return account, err
}

// adopt makes the state of a window in which a person has signed in the account's.
func (t *turn) adopt(state browser.State) {
	if state, _ = within(state, t.account.Hosts); len(state.Cookies)+len(state.Origins) > 0 {
		t.account.Session = lane.SessionOf(state)
	}
}

// within returns the part of a state that is live and belongs to the hosts, and the other hosts that it names.
func within(state browser.State, hosts guard.Fence) (kept browser.State, foreign []string) {
	kept = browser.State{Cookies: []browser.Cookie{}, Origins: []browser.Storage{}}
	for _, c := range state.Cookies {
		switch {
		case !slices.ContainsFunc(hosts, func(host string) bool { return c.Covers((&url.URL{Host: host}).Hostname()) }):
			foreign = append(foreign, strings.TrimPrefix(c.Domain, "."))
		case c.LiveAt(time.Now()):
			kept.Cookies = append(kept.Cookies, c)
		}
	}
	for _, storage := range state.Origins {
		switch _, host, _ := strings.Cut(storage.Origin, "://"); {
		case len(storage.Local)+len(storage.Session) == 0:
		case hosts.AllowsOrigin(storage.Origin):
			storage.Local = append([]browser.Item{}, storage.Local...)
			kept.Origins = append(kept.Origins, storage)
		default:
			foreign = append(foreign, host)
		}
	}
	slices.Sort(foreign)
	return kept, slices.Compact(foreign)
}
