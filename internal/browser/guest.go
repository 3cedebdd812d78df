package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/target"
)

const (
	// maxGuestMessage is in bytes. It has room for Playwright's largest upload, in base64.
	maxGuestMessage = 72 << 20
	// firstGuestID keeps the numbers of a guest's commands apart from this program's.
	firstGuestID = 1 << 30
	// NotePrefix begins the method of a message that a guest means for [Hosting.Before], and not for the browser.
	NotePrefix = "Clickwright."
)

// A Hosting is the terms on which another program steers the browser.
type Hosting struct {
	// Opened is given each of the guest's contexts as a tab, before that has a window. It sends nothing until it has a gate.
	Opened func(*Tab)
	// Before is told of each command before it is carried out, and may take its time. The command's
	// window is then the tab's current one. The tab is nil for a command that is to no window.
	Before func(tab *Tab, method string, params map[string]json.RawMessage)
	// Downloads is the folder that files are saved in.
	Downloads string
}

// A guestMessage is one line of either side.
type guestMessage struct {
	ID        int64           `json:"id,omitempty"`
	SessionID string          `json:"sessionId,omitempty"`
	Method    string          `json:"method,omitempty"`
	Params    json.RawMessage `json:"params,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	Error     *cdproto.Error  `json:"error,omitempty"`
}

// A guest has sessions of its own on the windows of its own contexts, and hears of nothing else.
type guest struct {
	Hosting
	browser *Browser

	// mu is taken after the browser's lock.
	mu       sync.Mutex
	tabs     map[string]*Tab
	sessions map[string]*seat
	invited  map[string]*seat // by target, until its session comes
	asked    map[int64]int64  // the guest's own number of each command
	saving   map[string]bool  // the ids of its downloads
	outbox   []guestMessage
	posted   chan struct{}
}

// A seat is one of a guest's sessions.
type seat struct {
	tab    *Tab
	window string // the id of its window's target
	// holder is this program's session, which keeps a new window waiting until the guest is ready for it.
	holder string
}

// Host lets a client of the DevTools protocol steer the browser, by a JSON message on each line, until the line ends.
// The guest can open contexts and work their pages. It cannot reach another's tab, this machine's files or a way round the gates.
// A browser has one guest at a time, and no tabs of this program's meanwhile.
func (b *Browser) Host(ctx context.Context, line io.ReadWriteCloser, terms Hosting) error {
	g := &guest{
		Hosting: terms, browser: b, tabs: map[string]*Tab{}, sessions: map[string]*seat{}, invited: map[string]*seat{},
		asked: map[int64]int64{}, saving: map[string]bool{}, posted: make(chan struct{}, 1),
	}
	if !b.conn.guest.CompareAndSwap(nil, g) {
		return errors.Join(errors.New("the browser has a guest already"), line.Close())
	}
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		b.conn.guest.Store(nil)
		for _, tab := range g.tabs {
			tab.Close()
		}
	}()
	context.AfterFunc(ctx, func() { _ = line.Close() })
	go g.deliver(ctx, line, cancel)
	lines := bufio.NewScanner(line)
	lines.Buffer(nil, maxGuestMessage)
	for lines.Scan() {
		var m guestMessage
		if err := json.Unmarshal(lines.Bytes(), &m); err != nil {
			return err
		}
		g.obey(ctx, m)
	}
	return lines.Err()
}

// post must be called with the guest's lock held. It never waits for the guest.
func (g *guest) post(m guestMessage) {
	g.outbox = append(g.outbox, m)
	select {
	case g.posted <- struct{}{}:
	default:
	}
}

func (g *guest) deliver(ctx context.Context, line io.Writer, end func()) {
	defer end()
	for out := json.NewEncoder(line); ; {
		select {
		case <-g.posted:
		case <-ctx.Done():
			return
		case <-g.browser.conn.closed:
			return
		}
		g.mu.Lock()
		waiting := g.outbox
		g.outbox = nil
		g.mu.Unlock()
		for _, m := range waiting {
			if out.Encode(m) != nil {
				return
			}
		}
	}
}

// forward passes a command to the browser. Its reply comes back in its place among the events.
func (g *guest) forward(m guestMessage, p map[string]json.RawMessage) {
	c := g.browser.conn
	c.mu.Lock()
	c.lastID++
	id := firstGuestID + c.lastID
	c.mu.Unlock()
	g.mu.Lock()
	g.asked[id] = m.ID
	g.mu.Unlock()
	data, _ := json.Marshal(p) // what was checked is what is sent
	if c.transport.Write(context.Background(), &cdproto.Message{ID: id, SessionID: target.SessionID(m.SessionID), Method: cdproto.MethodType(m.Method), Params: data}) != nil {
		_ = c.transport.Close()
	}
}

// invite gives the guest a session on a new window.
func (g *guest) invite(tab *Tab, window, holder string) {
	g.mu.Lock()
	g.invited[window] = &seat{tab: tab, window: window, holder: holder}
	g.mu.Unlock()
	g.browser.conn.send("", "Target.attachToTarget", params{"targetId": window, "flatten": true})
}

// takes passes on a message of the browser's that is for the guest, and reports whether it is for the guest alone.
func (g *guest) takes(message *cdproto.Message) bool {
	m := guestMessage{SessionID: string(message.SessionID), Method: string(message.Method), Params: json.RawMessage(message.Params)}
	var e struct {
		SessionID, FrameID, GUID string
		TargetInfo               struct{ TargetID string }
	}
	if strings.HasPrefix(m.Method, "Target.") || strings.HasPrefix(m.Method, "Browser.download") {
		_ = json.Unmarshal(m.Params, &e) // what cannot be read is of no session
	}
	saves := m.Method == "Browser.downloadWillBegin" && g.browser.hasFrame(e.FrameID)
	g.mu.Lock()
	defer g.mu.Unlock()
	own := g.sessions[m.SessionID]
	switch {
	case message.ID != 0:
		if id, asked := g.asked[message.ID]; asked {
			delete(g.asked, message.ID)
			g.post(guestMessage{ID: id, SessionID: m.SessionID, Result: json.RawMessage(message.Result), Error: message.Error})
		}
		return message.ID >= firstGuestID
	case m.Method == "Target.attachedToTarget" && own != nil:
		g.sessions[e.SessionID] = &seat{tab: own.tab, window: own.window}
	case m.Method == "Target.attachedToTarget" && g.invited[e.TargetInfo.TargetID] != nil:
		g.sessions[e.SessionID] = g.invited[e.TargetInfo.TargetID]
		delete(g.invited, e.TargetInfo.TargetID)
	case m.Method == "Target.detachedFromTarget" && g.sessions[e.SessionID] != nil:
		delete(g.sessions, e.SessionID)
	case saves || g.saving[e.GUID]:
		g.saving[e.GUID] = true
	case own == nil:
		return m.Method == "Page.javascriptDialogOpening" // which the guest answers
	}
	g.post(m)
	return true
}

func (b *Browser) hasFrame(id string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.frames[id] != nil
}
