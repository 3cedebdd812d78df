// Package lane holds what the browser lane and the wire lane share: the job
// that they are given, the saved sign-in, and the rules for outputs.
package lane

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
)

// A Job is one call or rehearsal of a connector.
type Job struct {
	Connector *connector.Connector
	Values    connector.Values
	Account   *Account
	Guard     *guard.Guard
	// Tell is given each event. It must be safe to call from any goroutine.
	Tell func(kind run.EventKind, step, message string)
	// KeepPage, if set, is given the HTML of the page on which the job failed.
	KeepPage func(html string)
	// PasswordSent is set by the lane if a password or a code has left and not signed in. The job must then not be tried again.
	PasswordSent bool
}

// Steps returns the job's steps, with repeated blocks unrolled, from the one at which a call starts.
func (j *Job) Steps() []connector.Step {
	steps := j.Connector.Expand(j.Values)
	start := j.Connector.Start.Step
	return steps[max(0, slices.IndexFunc(steps, func(step connector.Step) bool { return step.ID == start })):]
}

// Confirmation returns the text that the steps after a write wait for, if any does.
func Confirmation(after []connector.Step, values connector.Values) string {
	for _, step := range after {
		if !step.Do.Looks() {
			break
		}
		if step.Do == connector.Expect && !step.Optional {
			return values.Render(step.Value)
		}
	}
	return ""
}

// An Account is what a lane may use to be signed in.
type Account struct {
	Name string
	// Hosts are the only ones on which a secret is typed.
	Hosts   guard.Fence
	Secrets map[string]string
	// Code returns the one-time code of a moment. It is nil without a seed.
	Code func(at time.Time) string
	// Refresh, if set, reads again the secrets that are kept elsewhere.
	Refresh func(context.Context) error
	// Rejected holds the site's words if it has turned the password down, which is then not tried again.
	Rejected string
	// Session is updated by the lanes.
	Session Session
}

// A Session is a saved sign-in.
type Session struct {
	SignedIn bool             `json:"signed_in"`
	Cookies  []browser.Cookie `json:"cookies"`
	// UserAgent is the browser's, which some sites tie a sign-in to.
	UserAgent string `json:"user_agent,omitempty"`
}

// TOTP is the secret whose placeholder stands for a code, and not for itself.
const TOTP = "totp"

// Username is the secret that by itself signs nobody in.
const Username = "username"

// Fill renders a template with inputs and secrets, and returns the secrets' texts that went into it.
func (a *Account) Fill(template string, inputs connector.Values) (text string, used map[string]string) {
	values, used := connector.Values{}, map[string]string{}
	for _, name := range connector.Placeholders(template) {
		value, isInput := inputs[name]
		if secret, isSecret := a.Secrets[name]; isSecret && !isInput {
			if name == TOTP && a.Code != nil {
				secret = a.Code(time.Now())
			}
			value, used[name] = secret, secret
		}
		values[name] = value
	}
	return values.Render(template), used
}

// Holds reports whether one of the account's secrets is in the text.
func (a *Account) Holds(text string) bool {
	for _, secret := range a.Secrets {
		if secret != "" && strings.Contains(text, secret) {
			return true
		}
	}
	return false
}

// Rejection returns the failure of a call whose account has been turned down.
func Rejection(a *Account) *run.Failure {
	return run.Fail(run.SignIn, "the site turned the account %s down (%s). It is not tried again until its secrets are set anew: clickwright account set %s",
		a.Name, strings.TrimSuffix(a.Rejected, "."), a.Name)
}
