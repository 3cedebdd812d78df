package act

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"unicode/utf16"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/run"
)

// A Control is a field, a box or something to choose from.
type Control struct {
	Handle int `json:"handle"`
	// Kind is text, picker, rich, select, radios, combobox, box or other. Type is an input's.
	Kind      string   `json:"kind"`
	Type      string   `json:"type"`
	Name      string   `json:"name"`
	Shown     string   `json:"shown"`
	Value     string   `json:"value"`
	Checked   bool     `json:"checked"`
	Editable  bool     `json:"editable"`
	MaxLength int      `json:"max_length"`
	Options   []string `json:"options"`
	Values    []string `json:"values"`
}

type fieldKey struct {
	document string
	handle   int
}

// reach reads the control once a person could use it.
func (h *Hands) reach(ctx context.Context, done *Done, choosing bool) error {
	var state struct {
		Control  Control
		Obstacle string
	}
	if err := done.Spot.Call(ctx, &state, "reach", choosing); err != nil {
		return err
	}
	if state.Obstacle != "" {
		return hindered(state.Obstacle)
	}
	done.Control = state.Control
	h.fields = append(h.fields, fieldKey{done.Spot.Doc.ID(), state.Control.Handle})
	return nil
}

// filled is called before the page hears of the change, since the change itself may send a request.
func (h *Hands) filled(step connector.Step, control guard.Control) {
	h.note(func() { h.facts.Controls[step.ID] = control })
}

func (h *Hands) typeInto(ctx context.Context, step connector.Step, done *Done) error {
	if err := h.reach(ctx, done, false); err != nil {
		return err
	}
	if !done.Control.Editable || (done.Control.Kind != "text" && done.Control.Kind != "rich" && done.Control.Kind != "picker") {
		return NotYet(run.Mismatch(run.Drift, "a field that takes text", "an element that is read-only or of another kind"))
	}
	text, secrets := h.Account.Fill(step.Value, h.Values)
	if len(secrets) > 0 {
		err := h.typeSecret(ctx, done, text, secrets)
		done.Control.Shown, done.Control.Value = "", ""
		return err
	}
	if limit, length := done.Control.MaxLength, len(utf16.Encode([]rune(text))); limit > 1 && length > limit {
		return run.Mismatch(run.Refused, fmt.Sprintf("text of at most %d characters, which is all that the field holds", limit), strconv.Itoa(length))
	}
	h.filled(step, guard.Control{Name: done.Control.Name, Shown: text, Value: text})
	held, err := h.enter(ctx, done, text)
	if err == nil && !held {
		return run.Mismatch(run.Refused, "the field to hold "+guard.Quote(text), guard.Quote(done.Control.Shown))
	}
	return err
}

func (h *Hands) typeSecret(ctx context.Context, done *Done, text string, secrets map[string]string) error {
	if page, err := url.Parse(done.Spot.Doc.URL); err != nil || !h.Account.Hosts.Allows(page) {
		return run.Fail(run.Blocked, "a secret of the account %s is typed only on its hosts, and this page is on %s", h.Account.Name, guard.Segments(done.Spot.Doc.URL)[0])
	}
	h.note(func() {
		for name, secret := range secrets {
			if name != lane.Username {
				h.typed = append(h.typed, secret)
			}
		}
	})
	held, err := h.enter(ctx, done, text)
	if err == nil && !held {
		return run.Mismatch(run.Drift, "the field to hold the secret", "something else in it")
	}
	return err
}

// Holds reports whether the control, as it was read, holds the text.
func (c Control) Holds(text string) bool {
	// An editor lays lines out in its own way.
	return match.Same(text, c.Shown) || (c.Kind == "rich" && match.Same(match.Collapse(text), match.Collapse(c.Shown)))
}

// enter replaces the field's text in one edit, or key by key if the field will not have that, and reads it back.
func (h *Hands) enter(ctx context.Context, done *Done, text string) (held bool, err error) {
	spot := done.Spot
	switch {
	case done.Control.Shown == text:
		done.Unchanged = true
		return true, spot.Call(ctx, nil, "focus", false)
	case done.Control.Kind == "picker":
		if err := spot.Call(ctx, nil, "pick", text); err != nil {
			return false, err
		}
		return h.readBack(ctx, done, text)
	case done.Control.MaxLength == 1: // the first of a row of boxes, along which the page moves the focus
		if err := spot.Call(ctx, nil, "focus", false); err != nil {
			return false, err
		}
		return true, h.Tab.TypeKeys(ctx, text)
	}
	for _, send := range []func(context.Context, string) error{h.Tab.InsertText, h.Tab.TypeKeys} {
		if err = spot.Call(ctx, nil, "focus", true); err != nil {
			return false, err
		}
		if text == "" {
			err = h.Tab.Press(ctx, "Delete")
		} else {
			err = send(ctx, text)
		}
		if err != nil {
			return false, err
		}
		if held, err = h.readBack(ctx, done, text); held || err != nil {
			break
		}
	}
	return held, err
}

func (h *Hands) readBack(ctx context.Context, done *Done, text string) (bool, error) {
	err := done.Spot.Call(ctx, &done.Control, "typed")
	if errors.Is(err, browser.ErrGone) {
		return true, nil // the edit itself moved the page on; the guard still checks what is sent
	}
	return done.Control.Holds(text), err
}

func (h *Hands) choose(ctx context.Context, step connector.Step, done *Done) error {
	if err := h.reach(ctx, done, true); err != nil {
		return err
	}
	wanted, control := h.Values.Render(step.Value), &done.Control
	if control.Kind == "combobox" {
		return h.chooseFromList(ctx, step, done, wanted)
	}
	index, failure := lane.Choose(wanted, control.Options)
	if failure != nil {
		return Unlikely(failure) // a script may yet add it
	}
	done.Unchanged = control.Shown == control.Options[index] && control.Value == control.Values[index]
	control.Shown, control.Value = control.Options[index], control.Values[index]
	h.filled(step, guard.Control{Name: control.Name, Shown: control.Shown, Value: control.Value})
	if done.Unchanged {
		return nil
	}
	return h.takeOption(ctx, done.Spot, index)
}

func (h *Hands) takeOption(ctx context.Context, spot Spot, index int) error {
	option, err := spot.Related(ctx, "choose", index)
	if err != nil || option.Handle == 0 {
		return err
	}
	return h.click(ctx, option, "left", 1)
}

// chooseFromList works an ARIA combobox or listbox, whose options show only once it is opened or typed in.
func (h *Hands) chooseFromList(ctx context.Context, step connector.Step, done *Done, wanted string) (err error) {
	h.filled(step, guard.Control{Name: done.Control.Name, Shown: wanted, Value: wanted})
	switch {
	case len(done.Control.Options) > 0:
	case done.Control.Editable:
		_, err = h.enter(ctx, done, wanted)
	default:
		err = h.click(ctx, done.Spot, "left", 1)
	}
	if err != nil {
		return err
	}
	done.Unchanged = false
	return h.Until(ctx, Brief, func() error {
		if err := done.Spot.Call(ctx, &done.Control, "readControl", true); err != nil {
			return err
		}
		index, failure := lane.Choose(wanted, done.Control.Options)
		if failure != nil {
			return NotYet(failure)
		}
		return h.takeOption(ctx, done.Spot, index)
	})
}

func (h *Hands) tick(ctx context.Context, step connector.Step, done *Done) error {
	wanted, err := strconv.ParseBool(h.Values.Render(step.Value))
	if err != nil {
		return run.Fail(run.Invalid, "a box is set to true or false, and not to %s", guard.Quote(h.Values.Render(step.Value)))
	}
	if err := h.reach(ctx, done, false); err != nil {
		return err
	}
	if done.Control.Kind != "box" {
		return NotYet(run.Mismatch(run.Drift, "a checkbox or a switch", "an element of another kind"))
	}
	h.filled(step, guard.Control{Name: done.Control.Name, Value: done.Control.Value, Box: true, Checked: wanted})
	if done.Unchanged = done.Control.Checked == wanted; done.Unchanged {
		return nil
	}
	box, err := done.Spot.Related(ctx, "tickable")
	if err == nil {
		err = h.click(ctx, box, "left", 1)
	}
	if err != nil {
		return err
	}
	return h.Until(ctx, Brief, func() error {
		switch err := done.Spot.Call(ctx, &done.Control, "readControl", false); {
		case errors.Is(err, browser.ErrGone):
		case err != nil:
			return err
		case done.Control.Checked != wanted:
			return NotYet(run.Mismatch(run.Refused, fmt.Sprintf("the box to be %t", wanted), "it stay as it was"))
		}
		return nil
	})
}

// Lost reports whether the control that the step filled is still there, and holds something else now.
func (h *Hands) Lost(ctx context.Context, step connector.Step, done Done) (bool, error) {
	was, filled := h.Facts().Controls[step.ID]
	if !filled || done.Spot.Doc.Replaced() || done.Control.Kind == "combobox" || done.Control.MaxLength == 1 {
		return false, nil
	}
	var now Control
	err := done.Spot.Call(ctx, &now, "readControl", step.Do == connector.Select)
	switch {
	case errors.Is(err, browser.ErrGone):
		return false, nil
	case was.Box:
		return now.Checked != was.Checked, err
	}
	return !now.Holds(was.Shown), err
}
