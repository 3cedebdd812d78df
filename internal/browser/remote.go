package browser

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/coder/websocket"
)

// RemoteVariable names a Chromium that runs elsewhere. All of its value but the host is a secret.
const RemoteVariable = "CLICKWRIGHT_BROWSER_URL"

const (
	// nowhere is a proxy at a port that nothing can listen on. A remote tab that has it can reach nothing by itself.
	nowhere = "http://127.0.0.1:0"
	// A remote browser is asked for a sign of life every pulse, and given up if that takes as long again.
	pulse = 30 * time.Second
	// maxRemoteMessage is in bytes.
	maxRemoteMessage = 256 << 20
)

// ErrRemoteDownload reports that a file was to be saved by a remote browser.
var ErrRemoteDownload = errors.New("a remote browser would save the file on its own machine: unset " + RemoteVariable + " to download")

// IsRemote reports whether [Launch] connects to a browser that runs elsewhere.
func IsRemote() bool { return strings.TrimSpace(os.Getenv(RemoteVariable)) != "" }

// Remote reports whether the tab's browser runs elsewhere. It then has no WebSockets and no downloads.
func (t *Tab) Remote() bool { return t.browser.remote != nil }

// A remote is a browser that only draws. Its tabs have no network: each request is paused, sent from here and answered.
// So the dialer sees every connection, and what is paused when the line breaks goes nowhere.
type remote struct {
	browser *Browser
	carrier *http.Transport
	ctx     context.Context // ends with the line
	hangUp  func()

	mu sync.Mutex
	// unseen are the new windows of which no request has been paused yet.
	unseen map[string]bool
}

func parseRemote(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" || !strings.Contains(" ws wss http https ", " "+u.Scheme+" ") {
		return nil, errors.New(RemoteVariable + " is no address of a browser: write ws://, wss://, http:// or https:// and then its host, as in http://127.0.0.1:9222")
	}
	return u, nil
}

// Connect takes up the Chromium at that address of its DevTools, which other programs may be using too. dial is as for [Launch].
func Connect(ctx context.Context, address string, dial Dial) (*Browser, error) {
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	u, err := parseRemote(address)
	if err != nil {
		return nil, err
	}
	relay, err := startRelay(dial)
	if err != nil {
		return nil, err
	}
	starting, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("it does not answer"))
	defer cancel()
	secure := &tls.Config{RootCAs: relay.roots}
	socket, err := dialDevTools(starting, *u, secure.Clone())
	if err != nil {
		relay.close()
		return nil, fmt.Errorf("the browser at %s (%s) could not be reached: %w", u.Host, RemoteVariable, err)
	}
	b := newBrowser(dial, relay, newConn(socketLine{socket}))
	r := &remote{browser: b, unseen: map[string]bool{}, carrier: &http.Transport{
		DialContext: dial, TLSClientConfig: secure, TLSHandshakeTimeout: 15 * time.Second, IdleConnTimeout: time.Minute, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 16,
	}}
	var end func()
	r.ctx, end = context.WithCancel(context.Background())
	r.hangUp = func() {
		end()
		_ = socket.CloseNow()
		r.carrier.CloseIdleConnections()
	}
	b.remote = r
	go b.conn.listen(b.onEvent)
	go r.watch()

	var version struct{ Product, UserAgent string }
	if err = b.conn.call(starting, "", "Browser.getVersion", nil, &version); err == nil {
		// Attaching to every new target, or pausing for the whole browser, would hold up other programs' tabs.
		err = b.conn.call(starting, "", "Target.setDiscoverTargets", params{"discover": true, "filter": []params{{"type": "page"}}}, nil)
	}
	if b.Version, b.userAgent = version.Product, version.UserAgent; err == nil {
		err = r.proveCutOff(starting)
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("the browser at %s (%s) cannot be used: %w", u.Host, RemoteVariable, err)
	}
	return b, nil
}

// dialDevTools returns errors that hold no part of the address but its host.
func dialDevTools(ctx context.Context, u url.URL, secure *tls.Config) (socket *websocket.Conn, err error) {
	client := &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: secure, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	defer func() {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = ExplainCertificate(failure.Err)
		}
	}()
	if strings.HasPrefix(u.Scheme, "http") {
		if u, err = discover(ctx, client, u); err != nil {
			return nil, err
		}
	}
	socket, response, err := websocket.Dial(ctx, u.String(), &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // Dial closes it
	if err != nil && response != nil {
		return nil, fmt.Errorf("it answers %d %s, and opens no WebSocket: check the path and the token", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if err == nil {
		socket.SetReadLimit(maxRemoteMessage)
	}
	return socket, err
}

// discover asks for the address of the WebSocket. Only its path and query are taken, as a browser in a container does not know its host.
func discover(ctx context.Context, client *http.Client, u url.URL) (url.URL, error) {
	asked := u
	asked.Path, asked.RawPath = strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), "/json/version")+"/json/version", ""
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, asked.String(), nil)
	if err != nil {
		return u, err
	}
	response, err := client.Do(request)
	if err != nil {
		return u, err
	}
	defer func() { _ = response.Body.Close() }()
	var version struct{ WebSocketDebuggerURL string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&version) // what is no JSON names none
	named, err := url.Parse(version.WebSocketDebuggerURL)
	if err != nil || named.Host == "" {
		return u, fmt.Errorf("/json/version answers %d %s, and names no WebSocket: check the token, and that it is given by IP address, as Chromium refuses other names than localhost",
			response.StatusCode, http.StatusText(response.StatusCode))
	}
	if u.Path, u.RawPath = named.Path, named.RawPath; named.RawQuery != "" && named.RawQuery != u.RawQuery {
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&"+named.RawQuery, "&")
	}
	return u, nil
}

// A socketLine carries the protocol over a WebSocket.
type socketLine struct{ socket *websocket.Conn }

func (l socketLine) Read(ctx context.Context, message *cdproto.Message) error {
	_, data, err := l.socket.Read(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, message)
}

func (l socketLine) Write(ctx context.Context, message *cdproto.Message) error {
	data, err := json.Marshal(guestMessage{ID: message.ID, SessionID: string(message.SessionID), Method: string(message.Method), Params: json.RawMessage(message.Params)})
	if err != nil {
		return err
	}
	return l.socket.Write(ctx, websocket.MessageText, data)
}

func (l socketLine) Close() error { return l.socket.CloseNow() }

// watch ends a line that has gone silent, as a network may never say that it broke.
func (r *remote) watch() {
	defer r.hangUp()
	for {
		select {
		case <-r.browser.conn.closed:
			return
		case <-time.After(pulse):
		}
		silent := time.AfterFunc(pulse, r.hangUp)
		_ = r.browser.conn.call(r.ctx, "", "Browser.getVersion", nil, nil)
		silent.Stop()
	}
}

func (t *Tab) contextSettings() params {
	if t.Remote() {
		return params{"proxyServer": nowhere, "proxyBypassList": "<-loopback>", "disposeOnDetach": true}
	}
	return params{"proxyServer": t.proxies(), "proxyBypassList": "<-loopback>"}
}

// proveCutOff lets a tab try the network by itself, with a name that no host can have. Some services ignore a context's proxy.
func (r *remote) proveCutOff(ctx context.Context) error {
	tab, err := r.browser.NewTab(ctx)
	if err != nil {
		return err
	}
	defer tab.Close()
	var result struct{ ErrorText string }
	if err = tab.command(ctx, "Fetch.disable", nil, nil); err == nil {
		err = tab.command(ctx, "Page.navigate", params{"url": "http://clickwright.invalid/"}, &result)
	}
	if err == nil && result.ErrorText != "net::ERR_PROXY_CONNECTION_FAILED" {
		err = errors.New("it does not let a context have a proxy of its own, so a request could leave unchecked, and a write twice")
	}
	return err
}
