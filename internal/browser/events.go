package browser

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

var autoAttach = params{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true}

// A session is the line to one window, cross-site frame or worker.
type session struct {
	id     string
	target string
	tab    *Tab
	window *frame // the top frame of its window; nil for a worker
}

// A frame is a place where documents come and go.
type frame struct {
	id      string
	tab     *Tab
	window  *frame
	session string // the one that reaches its document
	context string // the unique id of the page script's world; empty between documents
	worldID int    // the same world, as some commands and events know it
	parent  string // the id of the frame that holds it
	url     string
	// arrivals counts its documents.
	arrivals       int
	parsed, loaded bool
}

// An event has the fields of every event that is listened to.
type event struct {
	SessionID  string
	TargetInfo struct{ TargetID, Type, BrowserContextID string }
	FrameID    string
	Frame      struct{ ID, ParentID, LoaderID, URL, URLFragment string }
	Context    struct {
		ID             int
		UniqueID, Name string
		AuxData        struct{ FrameID string }
	}
	ExecutionContextUniqueID string
	ParentFrameID            string
	Name, URL, Type, Message string
}

func (b *Browser) onEvent(sessionID, method string, data []byte) {
	if b.remote.onEvent(sessionID, method, data) || b.onAttended(sessionID, method, data) || b.onWatched(sessionID, method, data) || b.onFileEvent(sessionID, method, data) {
		return
	}
	if method == "Fetch.authRequired" {
		b.onChallenge(data)
		return
	}
	if method == "Fetch.requestPaused" {
		b.onPaused(sessionID, data)
		return
	}
	if method == "Network.webSocketCreated" || method == "Network.webSocketFrameSent" {
		b.onSocket(sessionID, method, data)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.sessions[sessionID]
	switch domain, _, _ := strings.Cut(method, "."); {
	case domain == "Network" && s != nil:
		if !s.tab.onTraffic(s, method, data) {
			return
		}
	case domain == "Target" || domain == "Inspector" || domain == "Page" || strings.HasPrefix(method, "Runtime.executionContext"):
		var e event
		if json.Unmarshal(data, &e) != nil {
			return
		}
		if domain == "Target" {
			b.onTarget(s, method, &e)
		} else if s != nil {
			b.onPage(s, method, &e)
		}
	default:
		return
	}
	b.wake()
}

func (b *Browser) onTarget(parent *session, method string, e *event) {
	switch method {
	case "Target.attachedToTarget":
		b.attach(parent, e)
	case "Target.detachedFromTarget":
		s := b.sessions[e.SessionID]
		delete(b.sessions, e.SessionID)
		b.conn.abandon(e.SessionID)
		if s == nil {
			return
		}
		b.forgetWorlds(s.id)
		s.tab.windows = slices.DeleteFunc(s.tab.windows, func(window *frame) bool { return window.id == s.target })
	}
}

// attach sets a new target up while it is held, and then lets it run.
func (b *Browser) attach(parent *session, e *event) {
	info := e.TargetInfo
	tab := b.tabs[info.BrowserContextID]
	if tab != nil && tab.guest != nil && info.Type == "page" {
		defer tab.guest.invite(tab, info.TargetID, e.SessionID)
	} else {
		defer b.conn.send(e.SessionID, "Runtime.runIfWaitingForDebugger", nil)
	}
	if tab == nil {
		return
	}
	s := &session{id: e.SessionID, target: info.TargetID, tab: tab}
	if parent != nil {
		s.window = parent.window
	}
	b.sessions[s.id] = s
	f := b.frame(s, info.TargetID)
	send := func(method string, p params) { b.conn.send(s.id, method, p) }
	b.remote.intercept(s, info.Type)
	send("Target.setAutoAttach", autoAttach)
	send("Network.enable", params{"maxPostDataSize": 1})
	// A service worker would stand between the page and the gate, and could answer or repeat a write.
	send("Network.setBypassServiceWorker", params{"bypass": true})
	if info.Type == "page" {
		s.window, f.window, f.session = f, f, s.id
		tab.windows = append(tab.windows, f)
		send("Emulation.setFocusEmulationEnabled", params{"enabled": true})
		tab.size(s.id)
	}
	if info.Type == "page" || info.Type == "iframe" {
		send("Page.enable", nil)
		send("Page.setLifecycleEventsEnabled", params{"enabled": true})
		send("Runtime.enable", nil)
		send("Runtime.setMaxCallStackSizeToCapture", params{"size": 0}) // or each request and each logged line pays for one
		send("Page.addScriptToEvaluateOnNewDocument", params{"source": pageScript, "worldName": world, "runImmediately": true})
		if w := b.watches[tab]; w != nil {
			w.start(b.conn, s.id)
		}
		if tab.attendance.on {
			send("Page.setInterceptFileChooserDialog", params{"enabled": true})
		}
	}
}

func (b *Browser) frame(s *session, id string) *frame {
	f := b.frames[id]
	if f == nil {
		f = &frame{id: id, tab: s.tab, window: s.window}
		b.frames[id] = f
	}
	return f
}

func (b *Browser) forgetWorlds(sessionID string) {
	for _, f := range b.frames {
		if f.session == sessionID {
			f.context = ""
		}
	}
}

func (b *Browser) onPage(s *session, method string, e *event) {
	switch method {
	case "Page.frameAttached":
		b.frame(s, e.FrameID).parent = e.ParentFrameID
	case "Page.frameNavigated":
		f := b.frame(s, e.Frame.ID)
		f.url, f.parsed, f.loaded = e.Frame.URL+e.Frame.URLFragment, false, false
		f.arrivals++
		f.parent = e.Frame.ParentID
		s.tab.onArrival(f, e.Frame.LoaderID)
	case "Page.navigatedWithinDocument":
		b.frame(s, e.FrameID).url = e.URL
	case "Page.lifecycleEvent":
		f := b.frame(s, e.FrameID)
		f.loaded = f.loaded || e.Name == "load"
		f.parsed = f.parsed || f.loaded || e.Name == "DOMContentLoaded"
	case "Page.frameStoppedLoading":
		f := b.frame(s, e.FrameID)
		f.parsed, f.loaded = true, true
	case "Page.javascriptDialogOpening":
		s.tab.onDialog(s, Dialog{Type: e.Type, Message: e.Message})
	case "Runtime.executionContextCreated":
		if e.Context.Name == world {
			f := b.frame(s, e.Context.AuxData.FrameID)
			f.session, f.context, f.worldID = s.id, e.Context.UniqueID, e.Context.ID
		}
	case "Runtime.executionContextDestroyed":
		for _, f := range b.frames {
			if f.context == e.ExecutionContextUniqueID {
				f.context = ""
			}
		}
	case "Runtime.executionContextsCleared":
		b.forgetWorlds(s.id)
	case "Inspector.targetCrashed":
		// Chromium says this of a worker that has merely ended, too.
		s.tab.broken = s.tab.broken || (s.window != nil && s.window.id == s.target)
		b.conn.abandon(s.id)
	default:
		return
	}
	s.tab.stirred = time.Now()
}
