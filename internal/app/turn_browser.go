package app

import (
	"context"
	"errors"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/run"
)

// inBrowser lends the account's tab, holding the sign-in that the last run on either lane left.
func (t *turn) inBrowser(ctx context.Context, use func(*browser.Tab) error) error {
	return t.onPage(ctx, nil, func(tab *browser.Tab, _ bool) error { return use(tab) })
}

// onPage is [turn.inBrowser], and tells use whether the tab is still on that page.
func (t *turn) onPage(ctx context.Context, page browser.Parked, use func(tab *browser.Tab, resumed bool) error) error {
	account := t.account
	tab, resumed, err := t.resume(ctx, t.tabKey, account.Session, page)
	if err != nil {
		return err
	}
	defer t.app.networkOf(t.journal.scope).browsers.Put(t.tabKey, tab)
	account.Discard()
	rejected := account.Rejected
	err = use(tab, resumed)
	// What a person mistyped says nothing about the password.
	if account.Obtained(lane.Code) || account.Obtained(lane.Captcha) {
		account.Rejected = rejected
	}
	t.keepState(tab)
	return t.basicFailure(err)
}

// keepState makes what the tab holds the account's sign-in.
func (t *turn) keepState(tab *browser.Tab) {
	account := t.account
	saving, cancel := context.WithTimeout(t.journal.ctx, 5*time.Second)
	defer cancel()
	// A page that hangs costs only what it stored during this run.
	if state, _ := tab.State(saving, account.Hosts.AllowsOrigin); state.Cookies != nil {
		account.Session.State, account.Session.UserAgent = state, tab.UserAgent()
	}
}

// keepCookies is the part of [turn.keepState] that asks nothing of the page.
func (t *turn) keepCookies(tab *browser.Tab) {
	saving, cancel := context.WithTimeout(t.journal.ctx, 5*time.Second)
	defer cancel()
	if cookies, err := tab.Cookies(saving); err == nil {
		t.account.Session.Cookies = cookies
	}
}

// enter takes the tab that is kept under the key, or a new one, and gives it the sign-in.
func (t *turn) enter(ctx context.Context, key string, session lane.Session) (*browser.Tab, error) {
	tab, _, err := t.resume(ctx, key, session, nil)
	return tab, err
}

// resume is [turn.enter] for a tab that may be parked on that page.
func (t *turn) resume(ctx context.Context, key string, session lane.Session, page browser.Parked) (*browser.Tab, bool, error) {
	if err := t.basicBarred(ctx); err != nil {
		return nil, false, err
	}
	tab, resumed, err := t.app.networkOf(t.journal.scope).browsers.Resume(ctx, key, page)
	switch {
	case errors.Is(err, browser.ErrCrowded):
		return nil, false, &run.Failure{Status: run.Busy, Message: err.Error(), RetryAfter: 5 * time.Second}
	case ctx.Err() == nil && err != nil:
		return nil, false, &run.Failure{Status: run.Unavailable, Message: err.Error(), Complete: true}
	case err != nil:
		return nil, false, err
	}
	tab.SetWitness(&t.journal.tracer)
	t.journal.tracer.begin()
	t.basic.Learn(tab.SetLogin(t.basic.Login)...)
	if err := tab.Restore(ctx, session.State); err != nil {
		// A tab that has been used may have crashed or moved on just now, which need not cost the run.
		if tab.Close(); tab.Loans() > 1 && ctx.Err() == nil {
			return t.resume(ctx, key, session, nil)
		}
		return nil, false, err
	}
	return tab, resumed, nil
}

// basicBarred keeps a rejected account from a site that asks for the password with each request, which Chromium would answer from memory.
func (t *turn) basicBarred(ctx context.Context) error {
	if t.account.Rejected == "" || len(t.basic.Learn()) == 0 {
		return nil
	}
	if err := t.refresh(ctx); err != nil || t.account.Rejected == "" {
		return err
	}
	return lane.Rejection(t.account)
}

// basicFailure returns what became of HTTP basic authentication in place of err, if that explains it.
func (t *turn) basicFailure(err error) error {
	outcome := t.basic.Outcome()
	if outcome.Refused != "" {
		t.account.Rejected = outcome.Refused + " refused its HTTP basic authentication"
	}
	switch {
	case err == nil || run.StatusOf(err) == "" || run.StatusOf(err) == run.Unknown:
	case outcome.Refused != "" || (outcome.Unanswered != "" && t.account.Rejected != ""):
		return lane.Rejection(t.account)
	case outcome.Unanswered != "":
		return run.Fail(run.SignIn, "%s asks for HTTP basic authentication: give the account that host, a username and a password with clickwright account set %s",
			outcome.Unanswered, t.account.Name)
	}
	return err
}
