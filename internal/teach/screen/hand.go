package screen

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
)

const (
	// patience bounds a question to a page, which answers none while it shows a dialog or is being left.
	patience = 2 * time.Second
	// haste bounds the wait for a page to take an input, which it gets in its order all the same.
	haste = 300 * time.Millisecond
)

// A ScreenPrompt is what the browser would show outside the page: a dialog, a file chooser, a select's list or a calendar.
type ScreenPrompt struct { //nolint:revive // schemas have no packages
	ID      int            `json:"id"`
	Kind    string         `json:"kind" enum:"alert,confirm,prompt,beforeunload,file,select,date,time,datetime-local,month,week,color"`
	Label   string         `json:"label" doc:"The dialog's message, or the control's name."`
	Value   string         `json:"value" doc:"For a select, the index of an option."`
	Options []ScreenOption `json:"options,omitempty"`
}

// A ScreenOption is one of a select's.
type ScreenOption struct { //nolint:revive // schemas have no packages
	Label    string `json:"label"`
	Disabled bool   `json:"disabled"`
}

// A picker is a control whose pop-up the person has opened.
type picker struct {
	ScreenPrompt
	Handle int
	doc    *browser.Document
}

// A Hand gives a person's input to a tab. Only [Hand.Prompt] and [Hand.Stalled] are for other goroutines.
type Hand struct {
	tab *browser.Tab
	// pressed is the press that the page has had, and whose release is still to come.
	pressed *Input

	mu     sync.Mutex
	picker *picker
	asking *browser.Asking
	serial int
	// chosen is the last answer to a file chooser. Its file waits here and not in the queue, so that only one does.
	chosen Input
}

// Take makes the tab's dialogs wait for the person, until [Hand.Drop].
func Take(ctx context.Context, tab *browser.Tab) *Hand {
	h := &Hand{tab: tab}
	tab.Attend(true)
	h.eachLayer(ctx, func(ctx context.Context, layer browser.Layer) bool { return layer.Doc.Call(ctx, nil, "letGo") == nil })
	return h
}

// Drop dismisses what is still open, and gives up a press that has had no release.
func (h *Hand) Drop(ctx context.Context) {
	h.tab.Attend(false)
	h.Abandon(ctx)
}

// Abandon releases the button away from what it was pressed on, so that no click comes of it.
func (h *Hand) Abandon(ctx context.Context) {
	if h.pressed != nil {
		button, _ := h.pressed.button()
		h.pressed = nil
		ctx, cancel := context.WithTimeout(ctx, haste)
		defer cancel()
		_ = h.tab.MouseUp(ctx, browser.Point{}, button, 0) // a page that has gone holds no button
	}
}

// Holding reports whether a button is down.
func (h *Hand) Holding() bool { return h.pressed != nil }

// Prompt returns what waits for the person's answer, or nil.
func (h *Hand) Prompt() *ScreenPrompt {
	prompt, _, _ := h.prompt()
	return prompt
}

func (h *Hand) prompt() (*ScreenPrompt, *browser.Asking, *picker) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if asking := h.tab.Asking(); asking != nil {
		if asking != h.asking {
			h.asking, h.picker, h.serial = asking, nil, h.serial+1
		}
		return &ScreenPrompt{ID: h.serial, Kind: asking.Type, Label: asking.Message, Value: asking.Default}, asking, nil
	}
	if h.picker == nil || h.picker.doc.Replaced() {
		return nil, nil, nil
	}
	return new(h.picker.ScreenPrompt), nil, h.picker
}

func (h *Hand) offer(p *picker) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.picker = p; p != nil {
		h.serial++
		p.ID = h.serial
	}
}

// eachLayer visits the documents of the current window, until visit returns false.
func (h *Hand) eachLayer(ctx context.Context, visit func(context.Context, browser.Layer) bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	layers, _ := h.tab.Layers(ctx) // a page that does not answer gets the input as it is
	for _, layer := range layers {
		if !visit(ctx, layer) {
			return
		}
	}
}

// opening matches the keys that open a select's list.
var opening = regexp.MustCompile(`^(Space|Enter|F4|Alt\+Arrow(Up|Down))$`)

// Aim returns the name of the button or link that the input would press, if any.
func (h *Hand) Aim(ctx context.Context, in Input) (control string) {
	control, _ = h.aim(ctx, in)
	return control
}

func (h *Hand) aim(ctx context.Context, in Input) (control string, opened *picker) {
	if in.Do != Down && (in.Do != Key || (!in.Presses() && !opening.MatchString(in.Text))) {
		return "", nil
	}
	h.eachLayer(ctx, func(ctx context.Context, layer browser.Layer) bool {
		var aimed *struct {
			Control string
			Picker  *picker
		}
		function, args := "aimedByKeys", []any{}
		if in.Do == Down {
			function, args = "aimedAt", []any{in.X - layer.Origin.X, in.Y - layer.Origin.Y}
		}
		if layer.Doc.Call(ctx, &aimed, function, args...) != nil || aimed == nil {
			return true
		}
		// Enter in a date field sends its form.
		if control = aimed.Control; aimed.Picker != nil && !in.Right && (aimed.Picker.Kind == "select" || in.Text != "Enter") {
			opened, aimed.Picker.doc = aimed.Picker, layer.Doc
		}
		return false
	})
	return control, opened
}

// Secrets returns what the page's fields for passwords, codes and cards hold.
func (h *Hand) Secrets(ctx context.Context) (all []string) {
	if h.Stalled() {
		return nil
	}
	h.eachLayer(ctx, func(ctx context.Context, layer browser.Layer) bool {
		var held []string
		_ = layer.Doc.Call(ctx, &held, "heldSecrets") // a frame that has gone holds none
		all = append(all, held...)
		return true
	})
	return all
}

// Do gives the page an input that has been checked. Its error is for the person.
func (h *Hand) Do(ctx context.Context, in Input) error {
	prompt, asking, picked := h.prompt()
	switch {
	case in.Do == Accept || in.Do == Dismiss:
		if prompt == nil || prompt.ID != in.Prompt {
			return nil
		}
		return h.answer(ctx, in, asking, picked)
	case prompt != nil && in.Do != Up:
		return nil
	case in.Do == Open || in.Do == Back || in.Do == Close:
		return h.steer(ctx, in)
	case h.tab.Picking() && in.Do == Down:
		// Input overtakes the command that begins a pick, and a question to the page does not.
		h.aim(ctx, in)
		// Chromium swallows the release that follows a pick, and a late one would be that of the recorder's own click.
		defer h.Abandon(ctx)
	case !h.tab.Picking():
		if _, opened := h.aim(ctx, in); opened != nil {
			h.offer(opened)
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, haste)
	defer cancel()
	_ = h.give(ctx, in) // the picture shows what came of it
	return nil
}

func (h *Hand) give(ctx context.Context, in Input) error {
	button, count := in.button()
	switch {
	case in.Do == Move && h.pressed != nil:
		return h.tab.DragMouse(ctx, in.point())
	case in.Do == Move:
		return h.tab.MoveMouse(ctx, in.point())
	case in.Do == Wheel:
		return h.tab.Wheel(ctx, in.point(), browser.Point{X: in.DX, Y: in.DY})
	case in.Do == Down:
		h.pressed = &in
		return h.tab.MouseDown(ctx, in.point(), button, count)
	case in.Do == Up && h.pressed != nil:
		h.pressed = nil
		return h.tab.MouseUp(ctx, in.point(), button, count)
	case in.Do == Key:
		return h.tab.Press(ctx, in.Text)
	case in.Do == Text && in.Text != "":
		return h.tab.Insert(ctx, in.Text)
	}
	return nil
}

// answerDialog reports whether the input has answered a dialog. That cannot wait its turn, since whatever asks the page waits for it.
func (h *Hand) answerDialog(in Input) bool {
	prompt, asking, _ := h.prompt()
	if asking == nil || asking.Chooser != nil || prompt.ID != in.Prompt || (in.Do != Accept && in.Do != Dismiss) {
		return false
	}
	h.tab.Answer(asking, browser.DialogAnswer{Accept: in.Do == Accept, Text: in.Text})
	return true
}

// keepFile reports whether the input answers the file chooser that is open.
func (h *Hand) keepFile(in Input) bool {
	prompt, asking, _ := h.prompt()
	if asking == nil || asking.Chooser == nil || prompt.ID != in.Prompt {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.chosen = in
	return true
}

func (h *Hand) takeFile(prompt int) (file *ScreenFile) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.chosen.Prompt == prompt {
		file, h.chosen = h.chosen.File, Input{}
	}
	return file
}

// Dismiss closes the dialog or the file chooser that is open, for a person who cannot.
func (h *Hand) Dismiss() { h.tab.Answer(h.tab.Asking(), browser.DialogAnswer{}) }

// Stalled reports whether the page stands still behind a dialog.
func (h *Hand) Stalled() bool {
	asking := h.tab.Asking()
	return asking != nil && asking.Chooser == nil
}

func (h *Hand) answer(ctx context.Context, in Input, asking *browser.Asking, picked *picker) (err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	h.offer(nil)
	file := h.takeFile(in.Prompt)
	h.tab.Answer(asking, browser.DialogAnswer{Accept: in.Do == Accept, Text: in.Text})
	switch {
	case in.Do == Dismiss:
	case picked != nil:
		at, _ := strconv.Atoi(in.Text)
		if picked.Kind == "select" && (strconv.Itoa(at) != in.Text || at < 0 || at >= len(picked.Options) || picked.Options[at].Disabled) {
			return errors.New("the list has no such option")
		}
		err = picked.doc.Call(ctx, nil, "givePicked", picked.Handle, in.Text)
	case asking.Chooser != nil && file != nil:
		var doc *browser.Document
		if doc, _, err = asking.Chooser.Locate(ctx); err == nil {
			err = doc.Call(ctx, nil, "giveChosen", file)
		}
	}
	// The change may have raised a dialog, or led to another page.
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

func (h *Hand) steer(ctx context.Context, in Input) (err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch in.Do {
	case Back:
		err = h.tab.Back(ctx)
	case Close:
		err = h.tab.CloseWindow(ctx, h.tab.Windows()-1)
	default:
		address, mistake := connector.ParseURL(in.Text)
		if mistake != nil {
			return errors.New("the address " + mistake.Error())
		}
		err = h.tab.Navigate(ctx, address.String())
	}
	if errors.Is(err, context.DeadlineExceeded) { // the page goes on loading
		return nil
	}
	return err
}

// Aim is [Hand.Aim] for a tab whose input comes from elsewhere.
func Aim(ctx context.Context, tab *browser.Tab, in Input) (control string) {
	return (&Hand{tab: tab}).Aim(ctx, in)
}
