package replay

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/act"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/sheet"
	"github.com/clickwright/clickwright/internal/run"
)

var errSignedOut = errors.New("the site asks to sign in")

func (p *player) signingIn() bool { return held(p.gate, func() bool { return p.gate.signingIn }) }

// showsSignIn reports whether the page is the one that the sign-in begins to type on: it has that field, and the button after it.
func (p *player) showsSignIn(ctx context.Context) bool {
	if p.Connector.SignIn == nil || p.signingIn() {
		return false
	}
	steps := p.Connector.SignIn.Steps
	first := slices.IndexFunc(steps, func(step connector.Step) bool { return len(connector.Placeholders(step.Value)) > 0 })
	for _, step := range steps[max(first, 0):] {
		if step.Target != nil && !step.Optional {
			if found, err := p.hands.Candidates(ctx, *step.Target); err != nil || len(found.Handles) == 0 {
				return false
			}
		}
		if step.Navigates || step.Do == connector.Click {
			break
		}
	}
	return first >= 0
}

// checkSignedIn waits for the first page. Many sites show a stranger the same search box, and fewer results.
func (p *player) checkSignedIn(ctx context.Context, first connector.Step) error {
	ctx, cancel := act.Bounded(ctx)
	defer cancel()
	if err := p.landed(ctx); err != nil || p.Connector.SignIn == nil || p.signedIn {
		return err
	}
	anonymous := run.Fail(run.Drift, "the page does not offer to sign out")
	err := p.until(ctx, act.Patient, func() error {
		if err := p.hands.Ready(ctx); err != nil {
			return err
		}
		if !p.Connector.SignIn.SignOutShown {
			if p.showsSignIn(ctx) {
				return errSignedOut
			}
			return nil
		}
		if offers, err := p.hands.OffersSignOut(ctx); err != nil || offers {
			return err
		}
		if first.Target != nil && first.Do != connector.Expect {
			if _, err := p.hands.Find(ctx, *first.Target); err == nil {
				return errSignedOut
			}
		}
		return act.Unlikely(anonymous)
	})
	if errors.Is(err, anonymous) {
		return errSignedOut
	}
	return err
}

// asksSignIn reports whether the run stopped for want of a sign-in, and may start over.
func (p *player) asksSignIn(ctx context.Context, err error) bool {
	if err == nil || p.Connector.SignIn == nil || p.Guard.Committed() || ctx.Err() != nil {
		return false
	}
	if run.StatusOf(err) != run.Drift {
		return errors.Is(err, errSignedOut)
	}
	ctx, cancel := act.Bounded(ctx)
	defer cancel()
	signs, err := p.hands.Signs(ctx)
	return err == nil && signs.Password
}

func (p *player) signIn(ctx context.Context) error {
	account := p.Account
	account.Session.SignedIn = false
	if account.Refresh != nil {
		if err := account.Refresh(ctx); err != nil {
			return err
		}
	}
	if account.Rejected != "" {
		return lane.Rejection(account)
	}
	p.Tell(run.Noted, "", "signing in as the account "+account.Name)
	p.gate.begin(nil)
	setSigningIn := func(on bool) { held(p.gate, func() bool { p.gate.signingIn = on; return on }) }
	// The last page goes while the gate is still strict, with whatever it would send as it leaves.
	if err := p.open(ctx, "about:blank"); err != nil {
		return err
	}
	setSigningIn(true)
	defer p.Guard.Shield(false)
	defer setSigningIn(false)

	err := p.playSignIn(ctx)
	tried := len(held(p.gate, func() []string { return p.gate.credentials })) > 0
	p.PasswordSent = tried && err != nil
	switch status := run.StatusOf(err); {
	case err == nil:
		account.Session.SignedIn, p.signedIn = true, true
		return nil
	case !tried || (status != run.Drift && status != run.Refused && !errors.Is(err, errSignedOut)):
		return err
	}
	// Whatever went wrong after the password left, another try could lock the account.
	account.Rejected = "the sign-in did not go through"
	ctx, cancel := act.Bounded(ctx)
	defer cancel()
	if signs, err := p.hands.Signs(ctx); err == nil {
		if said := guard.Complaints(sheet.Signs{}, signs); len(said) > 0 {
			account.Rejected = strings.Join(said, " ")
		}
	}
	return lane.Rejection(account)
}

// openAsStranger opens the connector's URL with nothing stored, since half a sign-in would keep the site from showing its form.
func (p *player) openAsStranger(ctx context.Context) error {
	ctx, cancel := act.Bounded(ctx)
	defer cancel()
	// Session storage can be cleared only from one of the site's own pages.
	for again := false; ; again = true {
		if err := p.hands.Tab.ClearStorage(ctx, guard.Segments(p.Connector.URL)[0]); err != nil {
			return err
		}
		if err := p.hands.Open(ctx, p.Connector.URL); err != nil || again {
			return err
		}
		var held bool
		if doc, err := p.hands.Tab.Document(); err != nil || doc.Call(ctx, &held, "clearSessionStorage") != nil || !held {
			return nil // a page that has moved on already is on its way to the form
		}
		if err := p.hands.Open(ctx, "about:blank"); err != nil {
			return err
		}
	}
}

func (p *player) playSignIn(ctx context.Context) error {
	steps := p.Connector.SignIn.Steps
	if err := p.openAsStranger(ctx); err != nil {
		return run.At(steps[0].ID, err)
	}
	if err := p.each(ctx, steps); err != nil {
		return err
	}
	ctx, cancel := act.Bounded(ctx)
	defer cancel()
	return run.At(steps[len(steps)-1].ID, p.hands.Until(ctx, act.Patient, func() error { return p.admitted(ctx) }))
}

// admitted returns nil once the site has answered the last secret, and no longer asks for it.
func (p *player) admitted(ctx context.Context) error {
	loads := held(p.gate, func() []string { return p.gate.credentials })
	if len(loads) > 0 {
		load := p.hands.Tab.Load(loads[len(loads)-1])
		if !load.Done {
			return act.NotYet(run.Mismatch(run.Unavailable, "the site's answer to the sign-in", "none"))
		}
		if trouble := act.Trouble(load); trouble != nil {
			return trouble
		}
	}
	for _, step := range slices.Backward(p.Connector.SignIn.Steps) {
		if step.Do != connector.Type {
			continue
		}
		found, err := p.hands.Candidates(ctx, *step.Target)
		if err == nil && len(found.Handles) > 0 {
			return act.Unlikely(run.Mismatch(run.Drift, "the sign-in form to go", "it still there"))
		}
		if step.Target.Frame != nil && run.StatusOf(err) == run.Drift {
			return nil
		}
		return err
	}
	return nil
}

func typesPassword(step connector.Step) bool {
	return step.Do == connector.Type && slices.Contains(connector.Placeholders(step.Value), "password")
}
