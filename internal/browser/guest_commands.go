package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto"
)

// pageCommands are what a guest may ask of a page. Each acts on that page alone, and names no file.
const pageCommands = ` Browser.getWindowBounds Browser.getWindowForTarget Browser.setWindowBounds ` +
	`DOM.describeNode DOM.disable DOM.enable DOM.getBoxModel DOM.getContentQuads DOM.getFrameOwner DOM.resolveNode DOM.scrollIntoViewIfNeeded ` +
	`Fetch.continueRequest Fetch.continueWithAuth Fetch.disable Fetch.enable Fetch.failRequest Fetch.fulfillRequest HeapProfiler.collectGarbage ` +
	`Input.dispatchDragEvent Input.dispatchKeyEvent Input.dispatchMouseEvent Input.dispatchTouchEvent Input.insertText Input.setInterceptDrags ` +
	`Inspector.enable Log.enable Network.clearBrowserCache Network.emulateNetworkConditions Network.emulateNetworkConditionsByRule Network.enable ` +
	`Network.getResponseBody Network.setBypassServiceWorker Network.setCacheDisabled Network.setExtraHTTPHeaders ` +
	`Page.addScriptToEvaluateOnNewDocument Page.bringToFront Page.captureScreenshot Page.close Page.createIsolatedWorld Page.enable Page.getFrameTree ` +
	`Page.getLayoutMetrics Page.getNavigationHistory Page.handleJavaScriptDialog Page.navigate Page.navigateToHistoryEntry Page.reload ` +
	`Page.removeScriptToEvaluateOnNewDocument Page.screencastFrameAck Page.setBypassCSP Page.setFontFamilies Page.setInterceptFileChooserDialog ` +
	`Page.setLifecycleEventsEnabled Page.startScreencast Page.stopScreencast Runtime.addBinding Runtime.callFunctionOn Runtime.disable Runtime.enable ` +
	`Runtime.evaluate Runtime.getProperties Runtime.releaseObject Runtime.runIfWaitingForDebugger Target.detachFromTarget Target.setAutoAttach `

// errForward stands for a command that the browser itself answers.
var errForward = errors.New("forward")

func textOf(value json.RawMessage) (text string) {
	_ = json.Unmarshal(value, &text) // anything else is no text
	return text
}

func (g *guest) obey(ctx context.Context, m guestMessage) {
	var (
		p      map[string]json.RawMessage
		result params
		err    error
	)
	if _ = json.Unmarshal(m.Params, &p); p == nil {
		p = map[string]json.RawMessage{}
	}
	switch {
	case strings.HasPrefix(m.Method, NotePrefix):
		g.Before(g.front(m.SessionID), m.Method, p)
	case m.SessionID == "":
		result, err = g.toBrowser(ctx, m.Method, p)
	default:
		err = g.toPage(m, p)
	}
	if errors.Is(err, errForward) {
		g.forward(m, p)
		return
	}
	reply := guestMessage{ID: m.ID, SessionID: m.SessionID, Result: json.RawMessage("{}")}
	if err != nil {
		reply.Result, reply.Error = nil, &cdproto.Error{Code: -32000, Message: err.Error()}
	} else if result != nil {
		reply.Result, _ = json.Marshal(result) // of plain data
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.post(reply)
}

func (g *guest) seat(session string) *seat {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.sessions[session]
}

// front makes the session's window the current one, and returns its tab.
func (g *guest) front(session string) *Tab {
	s := g.seat(session)
	if s == nil {
		return nil
	}
	return locked(s.tab, func() *Tab {
		t := s.tab
		if at := slices.IndexFunc(t.windows, func(window *frame) bool { return window.id == s.window }); at >= 0 {
			window := t.windows[at]
			t.windows = append(slices.Delete(t.windows, at, at+1), window)
		}
		return t
	})
}

func refusedCommand(method string) error {
	return fmt.Errorf("%s is not allowed in the browser that Clickwright lends", method)
}

func (g *guest) toPage(m guestMessage, p map[string]json.RawMessage) error {
	s := g.seat(m.SessionID)
	var dragged struct{ Files []string }
	switch address := textOf(p["url"]); {
	case s == nil:
		return errors.New("the page has closed")
	case !strings.Contains(pageCommands, " "+m.Method+" ") && !strings.HasPrefix(m.Method, "Emulation.set"), strings.Contains(m.Method, " "),
		m.Method == "Input.dispatchDragEvent" && (json.Unmarshal(p["data"], &dragged) != nil || len(dragged.Files) > 0):
		return refusedCommand(m.Method)
	case m.Method == "Page.navigate" && address != "about:blank" && !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://"):
		return errors.New("only http and https addresses are opened")
	case m.Method == "Runtime.runIfWaitingForDebugger" && s.holder != "":
		g.browser.conn.send(s.holder, m.Method, nil)
	}
	g.Before(g.front(m.SessionID), m.Method, p)
	return errForward
}

func (g *guest) toBrowser(ctx context.Context, method string, p map[string]json.RawMessage) (params, error) {
	b, tab := g.browser, g.tabs[textOf(p["browserContextId"])]
	switch method {
	case "Browser.getVersion":
		return nil, errForward
	case "Target.setAutoAttach", "Target.getTargetInfo": // its windows are brought to it
		return nil, nil
	case "Target.createBrowserContext":
		tab, err := b.newTab(ctx, g)
		if err != nil {
			return nil, err
		}
		g.tabs[tab.id] = tab
		g.Opened(tab)
		return params{"browserContextId": tab.id}, nil
	case "Target.closeTarget":
		if b.hasFrame(textOf(p["targetId"])) {
			return nil, errForward
		}
		return nil, nil
	case "Target.detachFromTarget":
		if g.seat(textOf(p["sessionId"])) != nil {
			return nil, errForward
		}
		return nil, nil
	case "Browser.setDownloadBehavior":
		if tab == nil || tab.Remote() || textOf(p["behavior"]) == "deny" {
			return nil, nil
		}
		return nil, b.conn.call(ctx, "", method, params{"behavior": "allowAndName", "browserContextId": tab.id, "downloadPath": g.Downloads, "eventsEnabled": true}, nil)
	}
	if tab == nil {
		return nil, refusedCommand(method)
	}
	switch method {
	case "Target.createTarget":
		return g.openWindow(ctx, tab)
	case "Target.disposeBrowserContext":
		// The guest must hear that its windows have closed before it hears the reply.
		tab.SetGate(nil)
		err := b.conn.call(ctx, "", method, params{"browserContextId": tab.id}, nil)
		delete(g.tabs, tab.id)
		tab.Close()
		return nil, err
	case "Browser.cancelDownload", "Browser.grantPermissions", "Browser.resetPermissions", "Storage.clearCookies", "Storage.getCookies", "Storage.setCookies":
		return nil, errForward
	}
	return nil, refusedCommand(method)
}

// openWindow answers once the guest has been given its session, which it counts on.
func (g *guest) openWindow(ctx context.Context, tab *Tab) (params, error) {
	var made struct{ TargetID string }
	b := g.browser
	if err := b.conn.call(ctx, "", "Target.createTarget", params{"url": "about:blank", "browserContextId": tab.id}, &made); err != nil {
		return nil, err
	}
	if err := b.await(ctx, func() bool { return b.frames[made.TargetID] != nil }); err != nil {
		return nil, err
	}
	// Its reply comes after that to the invitation.
	return params{"targetId": made.TargetID}, b.conn.call(ctx, "", "Browser.getVersion", nil, nil)
}
