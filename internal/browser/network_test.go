package browser

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/net/websocket"
)

func TestFirstRequestOfAnythingReachesTheGate(t *testing.T) {
	const (
		post = `fetch('/write', {method: 'POST', body: 'a=1'})`
		form = `<form method=post action=/write><input name=a value=1></form>`
	)
	for _, tc := range []struct {
		name, page, inner string
		window, beacon    bool
	}{
		{"a form", form + `<script>document.forms[0].submit()</script>`, "", true, false},
		{"a form for a new window", form + `<script>document.forms[0].target = '_blank'; document.forms[0].submit()</script>`, "", true, false},
		{"a form for a frame", `<iframe name=f></iframe>` + form + `<script>document.forms[0].target = 'f'; document.forms[0].submit()</script>`, "", false, false},
		{"a synchronous request", `<script>const x = new XMLHttpRequest; x.open('POST', '/write', false); setTimeout(() => x.send('a=1'))</script>`, "", false, false},
		{"a popup", `<script>open('/inner', '', 'noopener')</script>`, "<script>" + post + "</script>", false, false},
		{"a cross-site frame", `<iframe src=OTHER/inner></iframe>`, "<script>" + post + "</script>", false, false},
		{"a worker", `<script>new Worker('/inner.js')</script>`, post, false, false},
		{"a shared worker", `<script>new SharedWorker('/inner.js')</script>`, post, false, false},
		{"a service worker", `<script>navigator.serviceWorker.register('/inner.js')</script>`, "oninstall = e => e.waitUntil(" + post + ")", false, false},
		{"a page that leaves", `<script>onpagehide = () => navigator.sendBeacon('/write', 'a=1'); onload = () => location = '/inner'</script>`, "", false, true},
		{"a window that closes", `<script>open('/inner')</script>`, `<script>onpagehide = () => navigator.sendBeacon('/write', 'a=1'); onload = () => close()</script>`, false, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			site, tab := serve(t, map[string]string{"/": tc.page, "/inner": tc.inner, "/inner.js": tc.inner}), newTab(t)
			held := hold(tab)
			must(t, tab.Navigate(t.Context(), site.URL))
			r := next(t, held)
			defer r.Drop()
			if r.Method != http.MethodPost || string(r.Body) != "a=1" || r.Unreadable || r.Window != tc.window || r.Beacon != tc.beacon || site.saw("/write") {
				t.Errorf("the gate got %+v, and the site saw it: %t", r, site.saw("/write"))
			}
		})
	}
}

func TestTabWithNoGateSendsNothing(t *testing.T) {
	site := serve(t, nil)
	if err := newTab(t).Navigate(t.Context(), site.URL); !errors.As(err, new(NavigationError)) || site.saw("/") {
		t.Errorf("got %v, and the site saw it: %t", err, site.saw("/"))
	}
}

// Part of a body, taken for all of it, would be checked and sent in place of the whole.
func TestBodyIsWholeOrUnreadable(t *testing.T) {
	for name, tc := range map[string]struct{ body, want string }{
		"a file in memory": {`(f => (f.append('a', '1'), f.append('b', new File(['the bytes'], 'b.txt')), f))(new FormData)`, "\r\n\r\nthe bytes\r\n"},
		"a blob":           {`new Blob(['the ', 'bytes'])`, "the bytes"},
		"bytes of no text": {`new Uint8Array([0, 255, 128])`, "\x00\xff\x80"},
		"two megabytes":    {`'x'.repeat(1 << 21) + '!'`, strings.Repeat("x", 1<<21) + "!"},
	} {
		t.Run(name, func(t *testing.T) {
			site, tab := serve(t, map[string]string{"/": `<script>fetch('/write', {method: 'POST', body: ` + tc.body + `})</script>`}), newTab(t)
			held := hold(tab)
			must(t, tab.Navigate(t.Context(), site.URL))
			if r := next(t, held); !r.Unreadable && !strings.Contains(string(r.Body), tc.want) {
				t.Errorf("the body has %d bytes, and begins %.200q", len(r.Body), r.Body)
			}
		})
	}
}

func TestFulfilKeepsCookiesAndFollowsARedirect(t *testing.T) {
	site := serve(t, map[string]string{
		"/":     `<form method=post action=/write></form><script>document.cookie = 'a=1'; document.forms[0].submit()</script>`,
		"/done": `<script>fetch('/write')</script>`,
	})
	tab := newTab(t)
	held := hold(tab)
	must(t, tab.Navigate(t.Context(), site.URL))
	r := next(t, held)
	if got := r.Header.Get("Cookie"); got != "a=1" {
		t.Errorf("the paused request has the cookies %q", got)
	}
	r.Fulfil(http.StatusSeeOther, http.Header{"Location": {"/done"}, "Set-Cookie": {"b=2; HttpOnly", "c=3"}}, nil)
	next(t, held).Drop()
	if load := tab.Load(r.ID); !site.saw("/done a=1; b=2; c=3") || site.saw("/write a=1") || load.URL != site.URL+"/done" {
		t.Errorf("the site saw %q, and the load is %+v", site.seen, load)
	}
}

func TestTabsShareNoCookies(t *testing.T) {
	site, first, second := serve(t, nil), newTab(t), newTab(t)
	hold(first)
	hold(second)
	cookie := Cookie{Name: "a", Value: "1", Domain: "127.0.0.1", Path: "/", Expires: -1, HTTPOnly: true}
	must(t, first.SetCookies(t.Context(), []Cookie{cookie}))
	must(t, first.Navigate(t.Context(), site.URL+"/first"))
	must(t, second.Navigate(t.Context(), site.URL+"/second"))
	kept, err := first.Cookies(t.Context())
	if err != nil || len(kept) != 1 || kept[0] != cookie || !site.saw("/first a=1") || !site.saw("/second") {
		t.Errorf("the first has %+v (%v), and the site saw %q", kept, err, site.seen)
	}
}

func TestSocketsOpenOnlyWhereAllowed(t *testing.T) {
	for name, allowed := range map[string]bool{"allowed": true, "refused": false} {
		t.Run(name, func(t *testing.T) {
			received, sent := make(chan string, 1), make(chan string, 1)
			socket := httptest.NewServer(websocket.Handler(func(conn *websocket.Conn) {
				var message string
				_ = websocket.Message.Receive(conn, &message)
				received <- message
			}))
			t.Cleanup(socket.Close)
			address := socket.Listener.Addr().String()
			site := serve(t, map[string]string{"/": `<script>const s = new WebSocket('ws://` + address + `/live')
s.onopen = () => s.send('hello'); s.onclose = () => fetch('/write')</script>`})
			tab := newTab(t)
			held := hold(tab)
			tab.SetSockets(Sockets{
				Allow: func(to string) bool { return allowed && to == address },
				Sent:  func(to, message string) { sent <- to + " " + message },
			})
			must(t, tab.Navigate(t.Context(), site.URL))
			next(t, held).Drop()
			if !allowed && len(received)+len(sent) > 0 {
				t.Error("the socket was opened")
			}
			if allowed && (next(t, received) != "hello" || next(t, sent) != "ws://"+address+"/live hello") {
				t.Error("the message was changed, or told of wrongly")
			}
		})
	}
}
