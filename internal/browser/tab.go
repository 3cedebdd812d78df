package browser

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

// The size of a window that is not shown.
const width, height = 1280, 800

// A Tab is a browser context, with cookies and storage of its own, and the
// windows that are open in it. The newest window is the current one.
type Tab struct {
	browser     *Browser
	id          string
	socketRelay *relay
	guest       *guest // who steers it, if this program does not

	// The browser's lock guards the rest.
	windows    []*frame
	arrivals   int // of documents in windows
	loads      map[string]*Load
	stirred    time.Time
	gate       Gate
	witness    Witness
	sockets    Sockets
	socketURLs map[string]string
	answer     DialogAnswer
	dialogs    []Dialog
	files      files
	held       holding
	casting    casting
	attendance attendance
	thrift     thrift
	picking    bool
	// loans counts those by a pool, and giveBack ends the last.
	loans    int
	giveBack func()
	// viewport is the size that was asked for, if any.
	viewport [2]int
	broken   bool
}

// A Dialog is an alert, a confirm or a prompt that a page raised.
type Dialog struct {
	Type, Message string
	Accepted      bool
}

// A DialogAnswer says what to do with a confirm or a prompt. Its zero value dismisses them.
type DialogAnswer struct {
	Accept bool
	Text   string
}

// NewTab opens a blank window in a new context. It sends nothing until it has a gate.
func (b *Browser) NewTab(ctx context.Context) (*Tab, error) { return b.newTab(ctx, nil) }

// newTab leaves it to a guest to open its own windows.
func (b *Browser) newTab(ctx context.Context, g *guest) (*Tab, error) {
	t := &Tab{browser: b, guest: g, loads: map[string]*Load{}, socketURLs: map[string]string{}}
	locked(t, func() int { b.opening++; return b.opening })
	defer locked(t, func() int { b.opening--; return b.opening })
	var err error
	if t.socketRelay, err = startRelay(t.dialSocket); err != nil {
		return nil, err
	}
	var made struct{ BrowserContextID string }
	if err := b.conn.call(ctx, "", "Target.createBrowserContext", t.contextSettings(), &made); err != nil {
		t.socketRelay.close()
		return nil, err
	}
	t.id = made.BrowserContextID
	b.mu.Lock()
	b.tabs[t.id] = t
	b.mu.Unlock()
	if t.denyDownloads(); g != nil {
		return t, nil
	}
	err = b.conn.call(ctx, "", "Target.createTarget", params{"url": "about:blank", "browserContextId": t.id}, nil)
	if err == nil {
		err = b.await(ctx, func() bool { return len(t.windows) > 0 && t.windows[0].context != "" })
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close discards the tab and all that it stored.
func (t *Tab) Close() {
	b := t.browser
	b.mu.Lock()
	t.gate, t.broken = nil, true
	delete(b.tabs, t.id)
	maps.DeleteFunc(b.frames, func(_ string, f *frame) bool { return f.tab == t })
	b.wake()
	b.mu.Unlock()
	t.socketRelay.close()
	t.endLoan()
	b.conn.send("", "Target.disposeBrowserContext", params{"browserContextId": t.id})
}

// locked runs read with the browser's lock held.
func locked[T any](t *Tab, read func() T) T {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	return read()
}

func (t *Tab) usable() bool {
	return t.browser.Alive() && locked(t, func() bool { return !t.broken && len(t.windows) > 0 })
}

// blank leaves one empty window, so that no timer of the last page can fire into the next call.
func (t *Tab) blank() {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	b := t.browser
	for i, window := range locked(t, func() []*frame { return slices.Clone(t.windows) }) {
		if i > 0 {
			b.conn.send("", "Target.closeTarget", params{"targetId": window.id})
		}
	}
	err := b.await(ctx, func() bool { return len(t.windows) <= 1 })
	t.Spare(nil)
	if err == nil {
		err = t.Freeze(ctx, false)
	}
	if err == nil {
		err = t.Navigate(ctx, "about:blank")
	}
	if err == nil { // what has arrived may be a page that the last run asked for, and did not wait for
		err = b.await(ctx, func() bool {
			return len(t.windows) == 0 || (t.windows[0].url == "about:blank" && t.windows[0].context != "")
		})
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	t.broken = t.broken || err != nil
	t.dialogs, t.answer = nil, DialogAnswer{}
	clear(t.loads)
	clear(t.socketURLs)
	maps.DeleteFunc(b.frames, func(_ string, f *frame) bool { return f.tab == t && !slices.Contains(t.windows, f) })
}

// SetViewport gives the tab's windows, and those to come, that size. Zeros stand for the usual one.
func (t *Tab) SetViewport(width, height int) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	if wanted := [2]int{width, height}; wanted != t.viewport {
		t.viewport = wanted
		for _, window := range t.windows {
			t.size(window.session)
		}
	}
}

// size must be called with the lock held.
func (t *Tab) size(session string) {
	if t.guest != nil {
		return
	}
	if t.viewport[0] == 0 && t.browser.shown {
		t.browser.conn.send(session, "Emulation.clearDeviceMetricsOverride", nil)
		return
	}
	t.browser.conn.send(session, "Emulation.setDeviceMetricsOverride", params{
		"width": cmp.Or(t.viewport[0], width), "height": cmp.Or(t.viewport[1], height), "deviceScaleFactor": 1, "mobile": false,
	})
}

// A NavigationError is why a URL was not opened: the dial's error, or Chromium's word such as net::ERR_EMPTY_RESPONSE.
type NavigationError struct{ Cause error }

func (e NavigationError) Error() string { return e.Cause.Error() }

func (e NavigationError) Unwrap() error { return e.Cause }

// Navigate opens the URL in the current window, and returns when its document has arrived.
func (t *Tab) Navigate(ctx context.Context, url string) error {
	window, err := t.window()
	if err != nil {
		return err
	}
	before := t.Arrivals()
	var result struct{ LoaderID, ErrorText string }
	if err := t.command(ctx, "Page.navigate", params{"url": url}, &result); err != nil {
		return err
	}
	if result.ErrorText != "" {
		return NavigationError{t.browser.whyFailed(url, result.ErrorText)}
	}
	if result.LoaderID == "" { // only the fragment changed
		return nil
	}
	return t.browser.await(ctx, func() bool { return t.broken || (t.arrivals > before && window.context != "") })
}

func (t *Tab) window() (*frame, error) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	if t.broken || len(t.windows) == 0 {
		return nil, ErrClosed
	}
	return t.windows[len(t.windows)-1], nil
}

// command sends a command to the current window.
func (t *Tab) command(ctx context.Context, method string, p params, result any) error {
	window, err := t.window()
	if err != nil {
		return err
	}
	return t.browser.conn.call(ctx, locked(t, func() string { return window.session }), method, p, result)
}

// Arrivals counts the documents that have arrived in the tab's windows.
func (t *Tab) Arrivals() int { return locked(t, func() int { return t.arrivals }) }

// Windows counts the open windows.
func (t *Tab) Windows() int { return locked(t, func() int { return len(t.windows) }) }

// Changed returns a channel that is closed at the browser's next event.
func (t *Tab) Changed() <-chan struct{} {
	return locked(t, func() chan struct{} { return t.browser.changed })
}

// Err returns [ErrClosed] once the tab has crashed or the browser has died.
func (t *Tab) Err() error {
	if !t.usable() {
		return ErrClosed
	}
	return nil
}

// AnswerDialogs sets the answer to the dialogs that come from now on, and returns those since the last call.
func (t *Tab) AnswerDialogs(answer DialogAnswer) []Dialog {
	return locked(t, func() []Dialog {
		seen := t.dialogs
		t.answer, t.dialogs = answer, nil
		return seen
	})
}

// Dialogs returns those that were raised since [Tab.AnswerDialogs].
func (t *Tab) Dialogs() []Dialog {
	return locked(t, func() []Dialog { return slices.Clone(t.dialogs) })
}

func (t *Tab) onDialog(s *session, dialog Dialog) {
	dialog.Accepted = t.answer.Accept || dialog.Type == "alert" || dialog.Type == "beforeunload"
	if dialog.Type != "beforeunload" {
		t.dialogs = append(t.dialogs, dialog)
	}
	t.browser.conn.send(s.id, "Page.handleJavaScriptDialog", params{"accept": dialog.Accepted, "promptText": t.answer.Text})
}

// Screenshot returns a PNG of the current window.
func (t *Tab) Screenshot(ctx context.Context) ([]byte, error) {
	var shot struct{ Data []byte }
	if err := t.command(ctx, "Page.captureScreenshot", params{"format": "png", "optimizeForSpeed": true}, &shot); err != nil {
		return nil, err
	}
	if len(shot.Data) == 0 {
		return nil, errors.New("the browser drew no picture")
	}
	return shot.Data, nil
}

// UserAgent returns what the browser calls itself to sites.
func (t *Tab) UserAgent() string { return t.browser.userAgent }
