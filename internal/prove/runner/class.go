package runner

import (
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/teach/record"
)

const (
	// telling is the length from which text in a request is unlikely to be there by chance.
	telling = 4
	// afterglow is how long after a sign-in the requests that carry none of it are still part of it.
	afterglow = 3 * time.Second
)

var (
	newPassword   = regexp.MustCompile(`(?i)new|confirm|repeat|again|(word|pass)_?2`)
	signInAddress = regexp.MustCompile(`(?i)/([\w-]*[_-])?((log|sign)[_-]?(in|on)|sessions?|tokens?|auth(enticate|-with-password)?)(/|\.\w+)?$`)
)

// carriesTyped must be called with the lock held.
func (d *desk) carriesTyped(c guard.Content) bool {
	return slices.ContainsFunc(d.typed, func(text string) bool { return len(text) >= telling && c.Carries(text) })
}

// classify sorts a page's request as an agent's is sorted: with no later step to count on. It must be called with the lock held.
func (d *desk) classify(request *browser.Request, content guard.Content, secret bool, arrivals int) connector.Class {
	last, safe := &d.deed, guard.Safe(content)
	c := guard.Circumstances{
		Content: content, Navigation: request.Navigation, Beacon: request.Beacon, Action: last.action, Control: last.control,
		Unprompted: arrivals > last.arrivals && !d.planted, Input: d.carriesTyped(content), Alone: !last.sent,
		First: !last.asked || (request.Window && !last.opened) || guard.SoundsChanging(content),
	}
	if last.control != "" {
		c.Action = connector.Click
	}
	part := secret || safe || content.Carries(d.Secrets[lane.Username]) || (time.Since(last.at) < afterglow && (c.Unprompted || record.OfSignIn(last.control))) ||
		(!last.sent && record.OfSignIn(last.control))
	// A test of a wrong password types none of the account's secrets.
	tried := last.control != "" && record.Filled{Named: true, Other: true}.SignsIn(last.control, last.action, false, false) && !c.Unprompted && signsIn(content)
	c.SigningIn = (last.signingIn && part) || tried
	c.Secret = secret && c.SigningIn
	if !c.Unprompted {
		last.asked, last.opened, last.sent = true, last.opened || request.Window, last.sent || (!safe && !request.Beacon)
	}
	if class, _ := guard.Classify(c); !guard.Drastic(content) && !setsPassword(content, d.credentials()) {
		return class
	}
	return connector.Write
}

// setsPassword reports whether a credential is given as a new one, as when a user is added or a password changed.
func setsPassword(c guard.Content, credentials []string) bool {
	return slices.ContainsFunc(c.Pairs, func(pair guard.Pair) bool {
		return newPassword.MatchString(pair.Name) && slices.Contains(credentials, pair.Value)
	})
}

func signsIn(c guard.Content) bool {
	return c.Method == http.MethodPost && signInAddress.MatchString(c.Path())
}

// classifyOwn sorts a request that the test sends without a page. No control excuses it, so only its own form can.
func classifyOwn(c guard.Content, secret bool) connector.Class {
	switch {
	case guard.Safe(c) && (c.Method != http.MethodGet || !guard.SoundsChanging(c)):
		return connector.Read
	case !guard.Drastic(c) && ((secret && signsIn(c)) || guard.Renews(c)):
		return connector.SigningIn
	}
	return connector.Write
}
