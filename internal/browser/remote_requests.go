package browser

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	// notCarried is what Chromium reports of a request that got no reply here.
	notCarried = "net::ERR_CONNECTION_FAILED"
	// maxCarried is the size of a reply, in bytes, and carryTime the wait for all of it.
	maxCarried = 32 << 20
	carryTime  = 2 * time.Minute
)

// onEvent attaches to the new windows of this program's tabs. It reports whether nothing else is to hear of the event.
// Like the other methods that events reach, it does nothing for a browser that is not remote.
func (r *remote) onEvent(sessionID, method string, data []byte) bool {
	if r == nil || (!strings.HasPrefix(method, "Target.target") && method != "Page.frameNavigated") {
		return false
	}
	var e struct {
		TargetInfo struct{ TargetID, Type, BrowserContextID string }
		Frame      navigated
	}
	_ = json.Unmarshal(data, &e) // what cannot be read is of no tab
	if method == "Page.frameNavigated" {
		return r.mend(sessionID, e.Frame)
	}
	b := r.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	if method == "Target.targetCreated" && e.TargetInfo.Type == "page" && b.tabs[e.TargetInfo.BrowserContextID] != nil {
		b.conn.send("", "Target.attachToTarget", params{"targetId": e.TargetInfo.TargetID, "flatten": true})
	}
	return true
}

type navigated struct{ ID, UnreachableURL string }

// intercept pauses all requests of a new window or frame. Those of a worker are paused with its frame's.
func (r *remote) intercept(s *session, kind string) {
	if r == nil || (kind != "page" && kind != "iframe") {
		return
	}
	c := r.browser.conn
	if c.send(s.id, "Fetch.enable", params{"patterns": []params{{"urlPattern": "*"}}}); kind != "page" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unseen[s.target] = true
	go func() {
		var page struct{ FrameTree struct{ Frame navigated } }
		if c.call(r.ctx, s.id, "Page.getFrameTree", nil, &page) == nil {
			r.mend(s.id, page.FrameTree.Frame)
		}
	}()
}

// mend loads a pop-up again whose first request came before it could be paused, and so never left.
func (r *remote) mend(sessionID string, f navigated) bool {
	if f.UnreachableURL == "" || !r.firstOf(f.ID) {
		return false
	}
	r.browser.conn.send(sessionID, "Page.reload", nil)
	return true
}

// firstOf is true once for each window.
func (r *remote) firstOf(window string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer delete(r.unseen, window)
	return r.unseen[window]
}

// adopt has the request sent from here once it may go. It reports whether it is one that no gate is asked about.
func (r *remote) adopt(request *Request, kind, frameID string) bool {
	if r == nil {
		return false
	}
	if request.Navigation {
		r.firstOf(frameID)
	}
	request.carry = func() { r.carry(request, frameID) }
	if request.Method != http.MethodGet || slices.Contains(gatedKinds, kind) {
		return false
	}
	go request.carry()
	return true
}

func (r *remote) carry(request *Request, frameID string) {
	if request.Unreadable {
		request.Drop()
		return
	}
	ctx, cancel := context.WithTimeout(r.ctx, carryTime)
	defer cancel()
	if strings.HasPrefix(request.URL, "http:") {
		ctx = ForPlainHTTP(ctx)
	}
	out, err := http.NewRequestWithContext(ctx, request.Method, request.URL, nil)
	if err != nil {
		request.Drop()
		return
	}
	out.Header, out.ContentLength = request.Header.Clone(), int64(len(request.Body))
	out.Header.Del("Accept-Encoding") // so that Go asks for what it can undo
	out.Header.Set("Accept-Language", Language+",en;q=0.9")
	response, body, err := r.exchange(out, request.Body)
	// Chromium takes up no challenge in a reply that it is handed.
	challenge := Challenge{Origin: originOf(request.URL), Window: request.Window}
	for err == nil && response.StatusCode == http.StatusUnauthorized && strings.HasPrefix(strings.ToLower(response.Header.Get("WWW-Authenticate")), "basic") {
		user, password, ok := r.browser.answer(frameID, challenge)
		if !ok || challenge.Again {
			break
		}
		out.SetBasicAuth(user, password)
		challenge.Again = true
		response, body, err = r.exchange(out, request.Body)
	}
	port := cmp.Or(out.URL.Port(), map[string]string{"http": "80", "https": "443"}[out.URL.Scheme])
	if r.browser.relay.note(net.JoinHostPort(out.URL.Hostname(), port), ExplainCertificate(err)); err != nil {
		request.conn.send(request.session, "Fetch.failRequest", params{"requestId": request.paused, "errorReason": "ConnectionFailed"})
		return
	}
	request.Fulfil(response.StatusCode, response.Header, body)
}

// A carried is the head of a reply.
type carried struct {
	StatusCode int
	Header     http.Header
}

func (r *remote) exchange(out *http.Request, body []byte) (carried, []byte, error) {
	if out = out.Clone(out.Context()); len(body) > 0 {
		out.Body = io.NopCloser(bytes.NewReader(body))
	}
	response, err := r.carrier.RoundTrip(out)
	if err != nil {
		return carried{}, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return carried{}, nil, errors.New("a remote browser is given no stream of events")
	}
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxCarried+1))
	if len(reply) > maxCarried {
		err = fmt.Errorf("a remote browser is given no reply of over %d MiB", maxCarried>>20)
	}
	return carried{response.StatusCode, response.Header}, reply, err
}

// answer asks the login of the frame's tab.
func (b *Browser) answer(frameID string, c Challenge) (user, password string, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if f := b.frames[frameID]; f != nil && f.tab.held.login != nil {
		return f.tab.held.login(c)
	}
	return "", "", false
}
