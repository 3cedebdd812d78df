// Package browser drives Chromium over its DevTools protocol. It knows nothing
// of connectors.
//
// [Launch] starts a [Browser], and [Browser.NewTab] opens a [Tab] with cookies
// of its own. Every request that could carry data, from any page, frame or
// worker, is paused until the tab's [Gate] decides on it.
package browser

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"
)

// pageScript is built from web/page.
//
//go:embed dist/page.js
var pageScript string

const world = "clickwright"

// A Browser is one running Chromium.
type Browser struct {
	// Version is the browser's product string, such as "HeadlessChrome/140.0.7339.80".
	Version   string
	userAgent string

	shown   bool
	dial    Dial
	relay   *relay
	process *process // nil where it is remote
	remote  *remote
	conn    *conn
	stop    sync.Once

	// mu guards these maps and the state of every tab, all of which events change.
	mu       sync.Mutex
	tabs     map[string]*Tab     // by browser context
	sessions map[string]*session // by session id
	frames   map[string]*frame   // by frame id, or by target id for a worker
	watches  map[*Tab]*watch
	opening  int           // the tabs that are being made
	changed  chan struct{} // closed and replaced at each event
}

// Headful reports whether the user asked to see the window.
func Headful() bool { return os.Getenv("HEADFUL") == "1" }

// Launch finds Chromium and starts it, or connects to the one that [RemoteVariable] names.
// It makes its connections with dial, which may be nil to allow all.
func Launch(ctx context.Context, dial Dial) (*Browser, error) {
	if IsRemote() {
		return Connect(ctx, os.Getenv(RemoteVariable), dial)
	}
	return launch(ctx, dial, Headful())
}

// LaunchWindow is [Launch] for a person to work in: its tabs are shown, whatever HEADFUL says.
func LaunchWindow(ctx context.Context, dial Dial) (*Browser, error) { return launch(ctx, dial, true) }

func launch(ctx context.Context, dial Dial, shown bool) (*Browser, error) {
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	path, err := Find(shown)
	if err != nil {
		return nil, err
	}
	relay, err := startRelay(dial)
	if err != nil {
		return nil, err
	}
	process, err := startProcess(path, shown)
	if err != nil {
		relay.close()
		return nil, err
	}
	b := newBrowser(dial, relay, newConn(process.pipes))
	b.shown, b.process = shown, process
	go b.conn.listen(b.onEvent)

	starting, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var version struct{ Product, UserAgent string }
	err = errors.Join(
		b.conn.call(starting, "", "Browser.getVersion", nil, &version),
		// Pausing for the whole browser, and not page by page, leaves no moment in which a new
		// window or a closing one could send unseen.
		b.conn.call(starting, "", "Fetch.enable", params{"patterns": pausedKinds(), "handleAuthRequests": true}, nil),
		b.conn.call(starting, "", "Target.setAutoAttach", autoAttach, nil),
	)
	if err != nil {
		b.Close()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if refusal := new(protocolError); errors.As(err, &refusal) {
			return nil, fmt.Errorf("the browser started, and refused %w", refusal)
		}
		return nil, process.whyDead()
	}
	b.Version, b.userAgent = version.Product, version.UserAgent
	return b, nil
}

func newBrowser(dial Dial, relay *relay, conn *conn) *Browser {
	return &Browser{
		dial: dial, relay: relay, conn: conn, changed: make(chan struct{}),
		tabs: map[string]*Tab{}, sessions: map[string]*session{}, frames: map[string]*frame{}, watches: map[*Tab]*watch{},
	}
}

// Alive reports whether the browser still runs.
func (b *Browser) Alive() bool {
	select {
	case <-b.conn.closed:
		return false
	default:
		return true
	}
}

// Close ends the browser and removes its profile. Of a remote one it ends only its own tabs.
func (b *Browser) Close() {
	b.stop.Do(func() {
		if b.remote != nil {
			b.remote.hangUp()
		} else {
			b.process.stop()
		}
		<-b.conn.closed
		b.relay.close()
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, tab := range b.tabs {
			tab.socketRelay.close()
		}
	})
}

// await waits until done, which is called with the lock held, returns true.
func (b *Browser) await(ctx context.Context, done func() bool) error {
	for {
		b.mu.Lock()
		finished, changed := done(), b.changed
		b.mu.Unlock()
		if finished {
			return nil
		}
		select {
		case <-changed:
		case <-b.conn.closed:
			return ErrClosed
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// wake must be called with the lock held.
func (b *Browser) wake() {
	close(b.changed)
	b.changed = make(chan struct{})
}
