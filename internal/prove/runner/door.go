package runner

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/lane/guard"
)

// maxRequest is the body of one that a test sends itself, in bytes.
const maxRequest = 32 << 20

// A door is the test's one way out: to the browser, and for the requests that it sends without one.
type door struct {
	listener net.Listener
	key      string
	server   *http.Server
	// hosting is held for as long as a worker has the browser. A new one follows each test that fails.
	hosting sync.Mutex
}

func openDoor(ctx context.Context, s *scratch, b *browser.Browser, g *gate) (*door, error) {
	network, address := "unix", filepath.Join(s.root, "door")
	if runtime.GOOS == "windows" { // where Node has no such sockets
		network, address = "tcp", "127.0.0.1:0"
	}
	listener, err := new(net.ListenConfig).Listen(ctx, network, address)
	if err != nil {
		return nil, lacking("the test's socket could not be opened (%v): if its path has over 100 bytes, set TMPDIR to a shorter one", err)
	}
	d := &door{listener: listener, key: rand.Text()}
	terms := browser.Hosting{Opened: g.opened, Before: g.before, Downloads: s.downloads}
	d.server = &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case subtle.ConstantTimeCompare([]byte(r.Header.Get("Clickwright-Key")), []byte(d.key)) != 1:
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/browser":
			d.lend(ctx, w, b, terms)
		default:
			pass(w, r, g)
		}
	})}
	go func() { _ = d.server.Serve(listener) }()
	return d, nil
}

func (d *door) address() map[string]any {
	if tcp, ok := d.listener.Addr().(*net.TCPAddr); ok {
		return map[string]any{"host": tcp.IP.String(), "port": tcp.Port}
	}
	return map[string]any{"socketPath": d.listener.Addr().String()}
}

func (d *door) lend(ctx context.Context, w http.ResponseWriter, b *browser.Browser, terms browser.Hosting) {
	d.hosting.Lock()
	defer d.hosting.Unlock()
	line, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(line, "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: devtools\r\n\r\n")
	_ = b.Host(ctx, line, terms) // the worker reports a browser that has gone
}

// pass hangs up on a request that gets no reply, as any made-up status could be one that a test expects.
func pass(w http.ResponseWriter, r *http.Request, g *gate) {
	address, err := url.Parse(r.Header.Get("Clickwright-Url"))
	body, unread := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if err != nil || unread != nil {
		panic(http.ErrAbortHandler)
	}
	for _, name := range []string{"Clickwright-Key", "Clickwright-Url", "Connection"} {
		r.Header.Del(name)
	}
	reply := g.fetch(r.Context(), &guard.Message{Method: r.Method, URL: address, Header: r.Header, Body: body})
	if reply == nil {
		panic(http.ErrAbortHandler)
	}
	w.Header()["Content-Type"], w.Header()["Date"] = nil, nil // or Go would add its own
	for name, values := range reply.Header {
		w.Header()[name] = values
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body)
}
