package record

import (
	"context"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/redact"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/act"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/teach/lesson"
)

// class sorts a request. A lesson's author means what the steps say, and an agent may take a way round, so more counts as a write here.
// With hindsight it counts on a later write, which only an approved request is given the benefit of. It must be called with the lock held.
func (l *Live) class(step *Step, e *Exchange, hindsight bool) connector.Class {
	c := l.circumstances(step, e, hindsight)
	clicked := c
	if control := l.control(step); control != "" && !c.Downloads {
		clicked.Action, clicked.Control = connector.Click, control
	}
	// Whatever sent it, and however soon after a page opened, its own words say what it does.
	drastic := guard.Drastic(e.Content)
	again := slices.ContainsFunc(l.Sends(), func(send *Send) bool {
		return send.exchange != e && send.Fate != Advanced && reflect.DeepEqual(send.Content, e.Content)
	})
	if drastic || l.carriesCard(e.Content) || (again && !hindsight) || (!c.SigningIn && l.plainClass(clicked) == connector.Write) {
		return connector.Write
	}
	return l.plainClass(c)
}

func (*Live) plainClass(c guard.Circumstances) connector.Class {
	class, _ := guard.Classify(c)
	return class
}

func (l *Live) circumstances(step *Step, e *Exchange, hindsight bool) guard.Circumstances {
	c := l.recording.Circumstances(step, e)
	c.Later, c.Asks, c.Input = hindsight, hindsight, c.Input || l.carriesTyped(e.Content)
	// A button with a name of its own may have nothing to do with the sign-in form beside it.
	known := OfSignIn(l.control(step))
	c.SigningIn = l.signingIn(step) && (known || e.Secret || e.Unprompted || guard.Safe(e.Content) || e.Content.Carries(l.Account.Secrets[lane.Username]))
	c.Secret = c.Secret && c.SigningIn
	return c
}

// carriesTyped is [Recording.CarriesInput] for text that was typed with no input to stand for it.
func (l *Live) carriesTyped(c guard.Content) bool {
	steps := l.recording.Steps
	return l.byHand.in(c) || slices.ContainsFunc(steps[max(0, len(steps)-100):], func(step Step) bool {
		text := l.hands.Values.Render(step.Value)
		return step.Do == connector.Type && len(step.Secrets) == 0 && len(text) >= telling && c.Carries(text)
	})
}

// carriesCard reports whether the request has a card's number that the agent never saw. Even a search that takes one is for a person to allow.
func (l *Live) carriesCard(c guard.Content) bool {
	for name, value := range l.hands.Values {
		if (strings.HasPrefix(name, "profile.") || strings.HasPrefix(name, "private_")) && redact.Personal(value) == redact.Card && c.Carries(value) {
			return true
		}
	}
	return false
}

// control returns the name of the button or link that the step presses. It must be called with the lock held.
func (l *Live) control(step *Step) string {
	if step.Do == connector.Click && step.Identity != nil {
		return step.Identity.Element.Name
	}
	return l.pressed[step.ID]
}

// standsFor returns the name of the control that a key is about to press, or of a link that changes a record and whose address is about to be opened.
func (l *Live) standsFor(ctx context.Context, step lesson.Step) (name string) {
	value := l.hands.Values.Render(step.Value)
	// Where the page cannot say, the step itself fails or is judged as it is.
	switch {
	case step.Do == connector.Press && (strings.HasSuffix(value, "Enter") || value == "Space" || value == " "):
		var spot act.Spot
		err := l.hands.Until(ctx, act.Brief, func() (err error) {
			if step.Target == "" {
				spot, err = l.hands.Focused(ctx)
			} else {
				spot, _, err = l.hands.Select(ctx, step.Target)
			}
			return err
		})
		if err == nil {
			_ = spot.Call(ctx, &name, "enteredControl")
		}
	case step.Do == connector.Goto:
		var names []string
		address, err := l.Guard.Address(step.Value, l.hands.Values)
		if doc, gone := l.hands.Tab.Document(); err == nil && gone == nil && strings.ContainsAny(address.RequestURI(), "=0123456789") {
			_ = doc.Call(ctx, &names, "linksTo", address.String())
		}
		// A bare Cancel leads back to where a form was opened.
		if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !guard.Changes(name) || strings.EqualFold(name, "cancel") }) {
			name = names[0]
		}
	}
	return name
}

func withoutQuery(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return address
}

var (
	signInControl = regexp.MustCompile(`(?i)^\P{L}*((log|sign)[ -]?(in|on)|anmelden|einloggen|(se )?connecter|connexion|iniciar sesión|entrar|accedi|inloggen)\b`)
	plainControl  = regexp.MustCompile(`(?i)^\P{L}*(submit|confirm|send)( (the )?code)?\P{L}*$`)
	onwardControl = regexp.MustCompile(`(?i)^\P{L}*(next|continue|proceed|verify|go|weiter|suivant|continuer|siguiente|continuar|avanti|volgende)\b`)
	joinControl   = regexp.MustCompile(`(?i)\b(sign ?up|join|change|set|close|registrieren)\b`)
	// methodControl matches what chooses how the second factor comes.
	methodControl = regexp.MustCompile(`(?i)authenticator|\b(code|sms|text message|e-?mail|password|another (way|method))\b`)
)

// A typing is what has been put in the form that a step sends.
type typing struct {
	named, credential, coded, other bool
	// passwords are the fields that took one. A form with two sets a new password.
	passwords map[string]bool
}

func (l *Live) typedBefore(at int) typing {
	t := typing{passwords: map[string]bool{}}
	var chose bool
	for i := at; i >= 0; i-- {
		earlier := &l.recording.Steps[i]
		if i < at && !earlier.Failed && (earlier.Navigated || (!earlier.Do.Fills() && slices.ContainsFunc(earlier.Exchanges, func(e *Exchange) bool { return e.Secret }))) {
			break
		}
		for _, name := range earlier.Secrets {
			t.named, t.credential = t.named || name == lane.Username, t.credential || name != lane.Username
			if t.coded = t.coded || name == lane.TOTP || name == lane.Code; strings.HasPrefix(name, "password") && !earlier.Failed {
				t.passwords[earlier.Target] = true
			}
		}
		t.other = t.other || ((earlier.Do == connector.Type || earlier.Do == connector.Upload) && len(earlier.Secrets) == 0)
		chose = chose || earlier.Do == connector.Select
	}
	t.other = t.other || len(t.passwords) > 1 || (chose && len(t.passwords) == 0 && !t.named && !t.coded)
	return t
}

// signingIn reports whether the step sends a sign-in form and nothing else. A lesson's author is believed on that, and an agent is not.
func (l *Live) signingIn(step *Step) bool {
	number, err := strconv.Atoi(step.ID)
	if err != nil || number > len(l.recording.Steps) || step.Improvised != "" {
		return false
	}
	typed, control := l.typedBefore(number-1), l.control(step)
	switch {
	case l.signIns[step.ID]:
		return true
	case step.SignOutShown && (!typed.coded || typed.other): // the page that asks for a code may offer to give up
		return false
	}
	return Filled{Named: typed.named, Credential: typed.credential, Other: typed.other}.SignsIn(control, step.Do, len(l.signIns) == 0, l.underway(number-1))
}

// Filled says what a form has been given: the user name, a password or a code, or anything else.
type Filled struct{ Named, Credential, Other bool }

// SignsIn reports whether an action on that control sends the form as a sign-in. first says that there
// has been no part of one yet, and underway that nothing but signing in has happened since the last.
func (f Filled) SignsIn(control string, action connector.Action, first, underway bool) bool {
	switch {
	case signInControl.MatchString(control):
		return f.Credential || f.Named
	case f.Other, joinControl.MatchString(control):
		return false
	case f.Credential:
		// A password or a code that is asked of somebody who has signed in confirms a deed.
		return (!guard.Saves(control) || plainControl.MatchString(control)) && (f.Named || underway)
	}
	return f.Named && !action.Fills() && (control == "" || onwardControl.MatchString(control)) && first
}

// OfSignIn reports whether a control's name, which may be empty, fits a sign-in form.
func OfSignIn(control string) bool {
	return control == "" || signInControl.MatchString(control) || plainControl.MatchString(control) || onwardControl.MatchString(control)
}

// underway reports whether nothing but signing in has happened before the step at that index, since the last part of a sign-in or at all.
func (l *Live) underway(at int) bool {
	if len(l.signIns) == 0 {
		return !l.recording.SignedIn
	}
	for i := at - 1; i >= 0; i-- {
		switch step := &l.recording.Steps[i]; {
		case l.signIns[step.ID]:
			return true
		case step.Acts() && !step.Do.Fills() && (step.Sent || !methodControl.MatchString(l.control(step))):
			return false
		}
	}
	return false
}
