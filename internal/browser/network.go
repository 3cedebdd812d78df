package browser

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// gatedKinds are the requests that can carry data. Images, styles, scripts and fonts are only ever fetched by GET.
var gatedKinds = []string{"Document", "XHR", "Fetch", "EventSource", "Ping", "CSPViolationReport", "Other"}

func pausedKinds() []params {
	var patterns []params
	for _, kind := range gatedKinds {
		patterns = append(patterns, params{"urlPattern": "*", "resourceType": kind})
	}
	return patterns
}

// A Gate decides on a paused request by calling one of its methods, now or
// later. It is called in the order of the requests, and must not block.
type Gate func(*Request)

// A Request is paused inside the browser.
type Request struct {
	// ID names its [Load]. It stays the same through redirects.
	ID     string
	Method string
	URL    string
	Header http.Header // with its cookies
	Body   []byte
	// Unreadable says that the browser did not hand over all of the body.
	Unreadable bool
	// Navigation says that it loads a document, and Window that the document is not a frame's.
	Navigation, Window bool
	Redirected         bool
	Beacon             bool

	conn    *conn
	paused  string
	witness Witness
	// session paused it, and carry sends it, where the browser is remote.
	session string
	carry   func()
}

// Continue lets the browser send the request.
func (r *Request) Continue() {
	if r.witness != nil {
		r.witness.Sent(r.ID, r.Method, r.URL)
	}
	if r.carry != nil {
		go r.carry()
		return
	}
	r.conn.send("", "Fetch.continueRequest", params{"requestId": r.paused})
}

// Drop fails the request unsent. A window stays on its page.
func (r *Request) Drop() {
	r.conn.send(r.session, "Fetch.failRequest", params{"requestId": r.paused, "errorReason": "Aborted"})
}

// Fulfil answers the request with a reply that was got elsewhere. The browser takes its cookies and follows its redirect.
func (r *Request) Fulfil(status int, header http.Header, body []byte) {
	headers := []params{}
	for name, values := range header {
		for _, value := range values {
			headers = append(headers, params{"name": name, "value": value})
		}
	}
	r.conn.send(r.session, "Fetch.fulfillRequest", params{
		"requestId": r.paused, "responseCode": status, "responsePhrase": "OK", "responseHeaders": headers,
		"body": base64.StdEncoding.EncodeToString(body),
	})
}

// SetGate sets who decides on the tab's requests. With none, all are dropped.
func (t *Tab) SetGate(gate Gate) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	if t.gate = gate; gate == nil {
		t.sockets = Sockets{}
		t.socketRelay.hangUp()
	}
}

func (b *Browser) onPaused(sessionID string, data []byte) {
	var e struct {
		RequestID, NetworkID, FrameID, ResourceType, RedirectedRequestID string
		Request                                                          struct {
			URL, Method     string
			Headers         map[string]string
			HasPostData     bool
			PostDataEntries []struct{ Bytes *[]byte }
		}
	}
	err := json.Unmarshal(data, &e)
	r := &Request{
		ID: e.NetworkID, Method: e.Request.Method, URL: e.Request.URL, Header: headerOf(e.Request.Headers),
		Navigation: e.ResourceType == "Document", Redirected: e.RedirectedRequestID != "",
		Beacon:     e.ResourceType == "Ping" || e.ResourceType == "CSPViolationReport",
		Unreadable: err != nil || (e.Request.HasPostData && len(e.Request.PostDataEntries) == 0),
		conn:       b.conn, paused: e.RequestID, session: sessionID,
	}
	for _, entry := range e.Request.PostDataEntries {
		if entry.Bytes == nil {
			r.Unreadable = true
		} else {
			r.Body = append(r.Body, *entry.Bytes...)
		}
	}
	if b.remote.adopt(r, e.ResourceType, e.FrameID) || b.deliver(e.FrameID, r) {
		return
	}
	// A new frame's first request can overtake the news of the frame.
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		if b.await(ctx, func() bool { return b.frames[e.FrameID] != nil }) != nil || !b.deliver(e.FrameID, r) {
			r.Drop()
		}
	}()
}

// deliver hands the request to the gate of its frame's tab, and reports whether the frame is known.
func (b *Browser) deliver(frameID string, r *Request) bool {
	b.mu.Lock()
	f := b.frames[frameID]
	gate := Gate((*Request).Drop)
	if f != nil {
		r.Window, r.witness = r.Navigation && f.window == f, f.tab.witness
		if f.tab.held.note(r) {
			gate = func(r *Request) {
				r.Fulfil(http.StatusOK, http.Header{"Content-Type": {"text/html"}}, []byte("<!doctype html>"))
			}
		} else if f.tab.gate != nil {
			gate = f.tab.gate
		}
	}
	b.mu.Unlock()
	if f != nil {
		gate(r)
	}
	return f != nil
}

func headerOf(pairs map[string]string) http.Header {
	header := http.Header{}
	for name, joined := range pairs {
		for value := range strings.SplitSeq(joined, "\n") {
			header.Add(name, value)
		}
	}
	return header
}
