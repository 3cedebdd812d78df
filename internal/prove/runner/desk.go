package runner

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/teach/record"
	"github.com/clickwright/clickwright/internal/teach/screen"
)

const (
	// A page counts as having opened once it has been quiet that long, or patience has run out.
	quiet    = 100 * time.Millisecond
	patience = 2 * time.Second
	// halted stands for the test that the run was stopped in.
	halted = ""
	// maxTyped is how many of the last texts are looked for in requests.
	maxTyped = 100
)

// A desk is what the test has done in one browser context. The gate's lock guards it.
type desk struct {
	*gate
	tab *browser.Tab

	device device
	deed   deed
	// controls are those that have been pressed since the last write or page.
	controls []string
	typed    []string
	filled   record.Filled
	// signIns counts the parts of a sign-in, and strayed says that something else has been pressed since the last.
	signIns int
	strayed bool
	held    int
	// passing are the writes that the site has pointed elsewhere, by request.
	passing map[string]*sending
	// excused are the requests that are no plain reads, and were found to be no writes.
	excused map[string]bool
	// sent are the requests that the browser was let send. heard guards it.
	sent map[string]bool
}

// A deed is an action of the test's. Each request is put down to the last.
type deed struct {
	action  connector.Action
	control string
	at      time.Time
	// arrivals counts the documents before it. What a later one sends is that page's own doing.
	arrivals  int
	signingIn bool
	// asked says that it has caused a request, opened one for a window, and sent one that is no plain read.
	asked, opened, sent bool
	writes              []guard.Content
	// socket is the last message of note that a WebSocket has sent for it, and socketLet says that this has been counted.
	socket    *guard.Content
	socketLet bool
}

// before follows the test by its commands to the browser, and by the notes of harness/worker.cjs.
func (g *gate) before(tab *browser.Tab, method string, params map[string]json.RawMessage) {
	if method == "Emulation.setDeviceMetricsOverride" {
		g.emulate(tab, params)
	}
	note, noted := strings.CutPrefix(method, browser.NotePrefix)
	if !noted && !strings.HasPrefix(method, "Input.") && !strings.HasPrefix(method, "Page.navigate") && method != "Page.reload" {
		return
	}
	var p struct {
		Type, Key, Call, Text, ID, Page, Snapshot string
		X, Y                                      float64
		ClickCount                                int
	}
	whole, _ := json.Marshal(params)
	_ = json.Unmarshal(whole, &p) // a field of another type says nothing
	g.mu.Lock()
	d := g.desks[tab]
	if g.planted = g.planted || note == "planted"; d != nil {
		g.front = tab
	}
	g.mu.Unlock()
	switch {
	case note == "failed":
		g.picture(p.ID, &scene{page: p.Page, snapshot: p.Snapshot})
	case note == "act" && (p.Call == "script" || p.Call == "dispatchEvent"):
		// Which context the script is for is not known yet.
		for _, d := range g.openDesks() {
			d.begin("", nil)
		}
	case d == nil:
	case note == "act":
		action := map[string]connector.Action{"fill": connector.Type, "selectOption": connector.Select, "setInputFiles": connector.Upload}[p.Call]
		d.begin(action, nil)
		d.enter(action, p.Text)
	case note == "typing":
		d.begin(connector.Type, nil)
		d.enter(connector.Type, p.Text)
	case p.Type == "mousePressed" && p.ClickCount > 1: // a double click is one deed
	case p.Type == "mousePressed":
		d.begin(connector.Click, &screen.Input{Do: screen.Down, X: p.X, Y: p.Y})
	case p.Type == "touchStart" || p.Type == "drop":
		d.begin(connector.Click, nil)
	case strings.HasSuffix(p.Type, "eyDown") && (p.Key == "Enter" || (p.Key == " " && !d.typing())):
		d.begin(connector.Press, &screen.Input{Do: screen.Key, Text: "Enter"})
	case (strings.HasSuffix(p.Type, "eyDown") || method == "Input.insertText") && !d.typing():
		d.begin(connector.Type, nil)
	case strings.HasPrefix(method, "Page."):
		d.begin(connector.Goto, nil)
	}
}

func (g *gate) openDesks() (open []*desk) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for tab, d := range g.desks {
		if tab.Err() == nil {
			open = append(open, d)
		}
	}
	return open
}

// typing reports whether a key goes on with the last deed.
func (d *desk) typing() bool {
	arrivals := d.tab.Arrivals()
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.deed.action == connector.Type && d.deed.arrivals == arrivals
}

// settle holds the next deed back until the last has had its say. Playwright is so quick that the
// requests of a page that opens, or of a Save, would otherwise be put down to what comes after.
func (d *desk) settle() {
	for began := time.Now(); time.Since(began) < patience && d.ctx.Err() == nil; time.Sleep(quiet / 10) {
		arrivals, busy := d.tab.Arrivals(), d.tab.Activity(patience)
		d.mu.Lock()
		last, held := d.deed, d.held > 0
		d.mu.Unlock()
		opening := arrivals > last.arrivals && (busy.Documents+busy.Scripts+busy.Fetches > 0 || time.Since(busy.Last) < quiet)
		promised := (guard.Saves(last.control) || (last.signingIn && !last.action.Fills())) && !last.asked && last.socket == nil && time.Since(last.at) < patience/4
		if !opening && !promised && !held {
			return
		}
	}
}

// begin starts a deed. An input is the press that it is about to make.
func (d *desk) begin(action connector.Action, input *screen.Input) {
	d.settle()
	next := deed{action: action}
	if input != nil {
		next.control = screen.Aim(d.ctx, d.tab, *input)
	}
	next.arrivals, next.at = d.tab.Arrivals(), time.Now()
	d.mu.Lock()
	defer d.mu.Unlock()
	last := d.deed
	signed := last.signingIn && (last.sent || next.arrivals > last.arrivals)
	if signed {
		d.signIns, d.strayed = d.signIns+1, false
	} else if last.sent {
		d.strayed = true
	}
	if signed || next.arrivals > last.arrivals {
		d.filled, d.controls = record.Filled{}, nil
	}
	if next.control != "" {
		d.controls = append(d.controls[max(0, len(d.controls)-1):len(d.controls):len(d.controls)], next.control)
	}
	d.deed = next
	d.judgeSignIn()
}

// enter notes what the deed puts in a field.
func (d *desk) enter(action connector.Action, text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	named, credential := text == d.Secrets[lane.Username], slices.Contains(d.credentials(), text)
	switch {
	case action == connector.Select || (action == connector.Type && text == ""):
	case named && !d.filled.Named:
		d.filled.Named = true
	case credential:
		d.filled.Credential = true
	case !named || action == connector.Upload:
		d.filled.Other, d.typed = true, append(d.typed[max(0, len(d.typed)-maxTyped):], text)
	}
	d.judgeSignIn()
}

// judgeSignIn must be called with the lock held.
func (d *desk) judgeSignIn() {
	own := d.deed.action != "" && d.deed.action != connector.Goto
	d.deed.signingIn = own && d.filled.SignsIn(d.deed.control, d.deed.action, d.signIns == 0, !d.strayed)
}
