package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
)

// Done is what an action found and did.
type Done struct {
	Spot   Spot
	Around Surroundings
	// Control is a filled control as it was read back, and Unchanged says that it held the value already.
	Control   Control
	Unchanged bool
}

// Surroundings are what is around an element as it is acted on.
type Surroundings struct {
	Form map[string]string
	// Invalid are the controls that keep the browser from sending the form.
	Invalid []struct {
		Handle        int
		Name, Message string
	}
	Marks   []string
	Link    string
	Search  bool
	Charset string
}

// Do acts on the element. An error that is [Pending] means that nothing has been done to it yet.
func (h *Hands) Do(ctx context.Context, step connector.Step, spot Spot) (Done, error) {
	done := Done{Spot: spot}
	if err := spot.Call(ctx, &done.Around, "surroundings"); err != nil {
		return done, err
	}
	h.acted = spot
	h.note(func() {
		h.facts.Form, h.facts.Marks[step.ID], h.charset = done.Around.Form, done.Around.Marks, done.Around.Charset
	})
	h.Tab.AnswerDialogs(browser.DialogAnswer{Accept: step.Dialog == "accept", Text: h.Values.Render(step.Answer)})
	var err error
	switch step.Do {
	case connector.Click:
		err = h.click(ctx, spot, cmp.Or(step.Button, "left"), max(step.Count, 1))
	case connector.Hover:
		var at browser.Point
		if at, err = h.aim(ctx, spot, false); err == nil {
			err = h.Tab.MoveMouse(ctx, at)
		}
	case connector.Press:
		if step.Target != nil {
			err = spot.Call(ctx, nil, "focus", false)
		}
		if err == nil {
			err = h.Tab.Press(ctx, h.Values.Render(step.Value))
		}
	case connector.Type:
		err = h.typeInto(ctx, step, &done)
	case connector.Select:
		err = h.choose(ctx, step, &done)
	case connector.Check:
		err = h.tick(ctx, step, &done)
	default:
		err = fmt.Errorf("%s is no action on an element", step.Do)
	}
	if step.Answer != "" && slices.ContainsFunc(h.Tab.Dialogs(), func(d browser.Dialog) bool { return d.Type == "prompt" }) {
		h.filled(step, guard.Control{Shown: h.Values.Render(step.Answer)})
	}
	return done, err
}

type aim struct {
	X, Y     float64
	Obstacle string
	Missed   bool
}

func hindered(obstacle string) error {
	return NotYet(run.Mismatch(run.Drift, "its element to be visible, still, enabled and not covered", obstacle))
}

// aim returns where the element is in the window, once it can be clicked.
func (h *Hands) aim(ctx context.Context, spot Spot, expectClick bool) (browser.Point, error) {
	var at aim
	if err := spot.Call(ctx, &at, "aim", expectClick); err != nil {
		return browser.Point{}, err
	}
	if at.Obstacle != "" {
		return browser.Point{}, hindered(at.Obstacle)
	}
	return inWindow(ctx, spot, at)
}

func inWindow(ctx context.Context, spot Spot, at aim) (browser.Point, error) {
	point := browser.Point{X: at.X, Y: at.Y}
	for frame := spot.Frame; frame != nil; frame = frame.Frame {
		var origin browser.Point
		if err := frame.Call(ctx, &origin, "frameOrigin"); err != nil {
			return point, err
		}
		point.X, point.Y = point.X+origin.X, point.Y+origin.Y
	}
	return point, nil
}

func (h *Hands) click(ctx context.Context, spot Spot, button string, count int) error {
	at, err := h.aim(ctx, spot, true)
	if err != nil {
		return err
	}
	if err := h.Tab.MouseDown(ctx, at, button, 1); err != nil {
		return err
	}
	var now aim
	switch err := spot.Doc.Call(ctx, &now, "pressed"); {
	case errors.Is(err, browser.ErrGone): // the page acted on the press alone
	case err != nil:
		return err
	case now.Missed:
		if err := h.Tab.MouseUp(ctx, at, button, 1); err != nil {
			return err
		}
		return hindered("it moving")
	case now.Obstacle == "":
		if moved, err := inWindow(ctx, spot, now); err == nil {
			at = moved
		}
	}
	err = h.Tab.MouseUp(ctx, at, button, 1)
	for n := 2; n <= count && err == nil; n++ {
		if err = h.Tab.MouseDown(ctx, at, button, n); err == nil {
			err = h.Tab.MouseUp(ctx, at, button, n)
		}
	}
	return err
}

// Message returns a paused request in the guard's terms.
func (h *Hands) Message(r *browser.Request) (*guard.Message, error) {
	address, err := url.Parse(r.URL)
	if err != nil {
		return nil, err
	}
	m := &guard.Message{Method: r.Method, URL: address, Header: r.Header, Body: r.Body, Unreadable: r.Unreadable}
	if r.Navigation { // scripts always send UTF-8
		h.note(func() { m.Charset = h.charset })
	}
	return m, nil
}

// CarriesSecret reports whether the request has in it a password or a code that has been typed.
func (h *Hands) CarriesSecret(c guard.Content) (carries bool) {
	h.note(func() { carries = slices.ContainsFunc(h.typed, c.Carries) })
	return carries
}

// Rejection returns why the browser will not send the form that was just submitted, or nil.
// It is the site's refusal if a step filled the control, and drift if the form wants something new.
func (h *Hands) Rejection(done Done) *run.Failure {
	for _, invalid := range done.Around.Invalid {
		if slices.Contains(h.fields, fieldKey{done.Spot.Doc.ID(), invalid.Handle}) {
			return guard.Refusal(strings.TrimSuffix(invalid.Name, ":") + ": " + invalid.Message)
		}
	}
	if len(done.Around.Invalid) > 0 {
		invalid := done.Around.Invalid[0]
		return run.Mismatch(run.Drift, "a form that is complete", fmt.Sprintf("the field %q, which no step fills: %s", invalid.Name, invalid.Message))
	}
	return nil
}

// Usable returns nil if the element could be clicked now, or else an error that is [Pending].
func (h *Hands) Usable(ctx context.Context, spot Spot) error {
	_, err := h.aim(ctx, spot, false)
	return err
}
