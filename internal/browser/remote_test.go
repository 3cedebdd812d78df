package browser_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/browser/browsertest"
)

const token = "s3cret-token"

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// service stands before a remote browser as a hosted one does: it wants a token, and passes each message to edit.
func service(t *testing.T, devtools string, edit func(string) string) string {
	direct := sure(url.Parse(strings.Replace(devtools, "ws", "http", 1)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("token") != token {
			http.Error(w, r.URL.String(), http.StatusUnauthorized)
			return
		}
		if r.Header.Get("Upgrade") == "" {
			httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: direct.Host}).ServeHTTP(w, r)
			return
		}
		near := sure(websocket.Accept(w, r, nil))
		far, _, err := websocket.Dial(t.Context(), devtools, nil) //nolint:bodyclose // Dial closes it
		sure(0, err)
		pump := func(from, to *websocket.Conn) {
			defer func() { _ = to.CloseNow() }()
			for from.SetReadLimit(-1); ; {
				kind, message, err := from.Read(context.Background())
				if err != nil || to.Write(context.Background(), kind, []byte(edit(string(message)))) != nil {
					return
				}
			}
		}
		go pump(far, near)
		pump(near, far)
	}))
	t.Cleanup(server.Close)
	return server.URL + "?token=" + token
}

func connect(t *testing.T, address string, dial browser.Dial) (*browser.Browser, *browser.Tab) {
	b := sure(browser.Connect(t.Context(), address, dial))
	t.Cleanup(b.Close)
	tab := sure(b.NewTab(t.Context()))
	tab.SetGate((*browser.Request).Continue)
	return b, tab
}

func TestRemote(t *testing.T) {
	devtools := browsertest.Remote(t)
	var writes atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, _, _ := r.BasicAuth(); r.URL.Path == "/locked" && user != "clerk" {
			w.Header().Set("WWW-Authenticate", `Basic realm="site"`)
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.URL.Path == "/locked" {
			http.Redirect(w, r, "/inside", http.StatusFound)
		} else if r.URL.Path == "/write" {
			writes.Add(1)
		} else if r.URL.Path == "/writer" {
			_, _ = io.WriteString(w, `<script>new WebSocket('ws://' + location.host + '/write').onclose = () => fetch('/write', {method: 'POST', keepalive: true})</script>`)
		}
	}))
	defer site.Close()
	unchanged := func(message string) string { return message }

	t.Run("another program's tabs are left alone, and what is paused when the line ends is not sent", func(t *testing.T) {
		var attached, wide atomic.Int32
		ours, tab := connect(t, service(t, devtools, func(message string) string {
			if strings.Contains(message, `"Target.attachedToTarget"`) {
				attached.Add(1)
			}
			if !strings.Contains(message, "sessionId") && (strings.Contains(message, `"Fetch.`) || strings.Contains(message, "setAutoAttach")) {
				wide.Add(1)
			}
			return message
		}), nil)
		held, before := make(chan *browser.Request, 1), attached.Load()
		tab.SetGate(func(r *browser.Request) {
			if r.Method == http.MethodPost {
				held <- r
			} else {
				r.Continue()
			}
		})
		sure(0, tab.Navigate(t.Context(), site.URL+"/writer"))
		<-held
		_, theirs := connect(t, devtools, nil)
		sure(0, theirs.Navigate(t.Context(), site.URL+"/one"))
		ours.Close()
		sure(0, theirs.Navigate(t.Context(), site.URL+"/two"))
		if writes.Load() != 0 || attached.Load() != before || wide.Load() != 0 {
			t.Errorf("%d writes left, %d tabs were attached, and %d commands were for the whole browser", writes.Load(), attached.Load()-before, wide.Load())
		}
	})

	t.Run("the dialer and the login decide", func(t *testing.T) {
		refusal := errors.New("not this host")
		_, tab := connect(t, devtools, func(ctx context.Context, network, address string) (net.Conn, error) {
			if strings.HasPrefix(address, "localhost") {
				return nil, refusal
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		})
		tab.SetLogin(func(c browser.Challenge) (string, string, bool) { return "clerk", "word", !c.Again })
		if err := tab.Navigate(t.Context(), site.URL+"/locked"); err != nil || tab.Addresses()[0] != site.URL+"/inside" {
			t.Errorf("got %v, at %s", err, tab.Addresses())
		}
		if err := tab.Navigate(t.Context(), strings.Replace(site.URL, "127.0.0.1", "localhost", 1)); !errors.Is(err, refusal) {
			t.Errorf("got %v", err)
		}
		if _, err := tab.AllowDownloads(t.Context()); !errors.Is(err, browser.ErrRemoteDownload) {
			t.Errorf("got %v", err)
		}
	})

	t.Run("what cannot be used is refused, without its token", func(t *testing.T) {
		// The service puts its own proxy, which is the site, in place of the one that is asked for.
		ownProxy := func(message string) string {
			return regexp.MustCompile(`"proxyServer":"[^"]*"`).ReplaceAllString(message, `"proxyServer":"`+site.URL+`"`)
		}
		hosted, gone := service(t, devtools, unchanged), httptest.NewServer(nil)
		gone.Close()
		for address, said := range map[string]string{
			service(t, devtools, ownProxy):                  "a proxy of its own",
			hosted + "x":                                    "401 Unauthorized",
			strings.Replace(hosted, "http", "ws", 1) + "x":  "401 Unauthorized",
			"ws" + gone.URL[4:] + "/" + token + "?" + token: "could not be reached",
			"127.0.0.1:9222?token=" + token:                 "no address of a browser",
		} {
			if _, err := browser.Connect(t.Context(), address, nil); !strings.Contains(fmt.Sprint(err), said) || strings.Contains(fmt.Sprint(err), token) {
				t.Errorf("got %v; want %q", err, said)
			}
		}
	})
}
