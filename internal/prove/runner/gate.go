package runner

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/redact"
	"github.com/clickwright/clickwright/internal/govern/secrets"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/record"
)

const (
	maxNotes = 20
	// unmistakable is the length beyond which a credential is not in a longer text by chance.
	unmistakable = 8
)

// A gate decides on every request of one run.
type gate struct {
	*Setting
	// ctx ends when the run is halted, after which nothing more is sent.
	ctx  context.Context
	stop context.CancelCauseFunc

	// mu guards these. It is never held while the browser is waited for.
	mu       sync.Mutex
	redactor redact.Redactor
	desks    map[*browser.Tab]*desk
	front    *browser.Tab // the last that the test used
	writes   []*Write
	// last is closed when the last write in the queue is over. They leave one at a time, in order.
	last chan struct{}
	// planted says that the test has put a script in the pages to come, whose requests are then not their own.
	planted  bool
	finished bool
	notes    []string
	failures map[string]scene
	opening  []opening

	// heard guards the rest, of which the browser tells with its own lock held. reached says that the application has replied, and outage why not.
	heard   sync.Mutex
	reached bool
	outage  error
}

func newGate(ctx context.Context, setting *Setting) *gate {
	g := &gate{Setting: setting, redactor: setting.Redactor, desks: map[*browser.Tab]*desk{}, last: make(chan struct{}), failures: map[string]scene{}}
	g.ctx, g.stop = context.WithCancelCause(ctx)
	close(g.last)
	return g
}

func (g *gate) opened(tab *browser.Tab) {
	d := &desk{tab: tab, passing: map[string]*sending{}, excused: map[string]bool{}, sent: map[string]bool{}, gate: g}
	g.mu.Lock()
	g.desks[tab] = d
	g.mu.Unlock()
	if g.Login != nil {
		tab.SetLogin(g.Login)
	}
	tab.SetWitness(d)
	tab.SetGate(d.decide)
	tab.SetSockets(browser.Sockets{Allow: g.Fence.AllowsSocket, Sent: d.heardSocket, Mute: d.holdSocket})
}

// note must be called with the lock held.
func (g *gate) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(g.notes) < maxNotes && !slices.Contains(g.notes, text) {
		g.notes = append(g.notes, text)
	}
}

// credentials returns what signs in: each secret but a user name, and the codes of about now. It must be called with the lock held.
func (g *gate) credentials() (all []string) {
	for name, value := range g.Secrets {
		if name != lane.Username && name != lane.BasicUsername {
			all = append(all, value)
		}
	}
	for _, shift := range []time.Duration{-30 * time.Second, 0, 30 * time.Second} {
		if code, err := secrets.TOTP(g.Secrets[lane.TOTP], time.Now().Add(shift)); err == nil {
			all, g.redactor = append(all, code), g.redactor.With(map[string]string{lane.Code: code})
		}
	}
	return all
}

// admits reports whether the request stays within the fence, and whether it has a credential. One that matters and does not stay halts the run.
// It must be called with the lock held.
func (g *gate) admits(m *guard.Message, content guard.Content, matters bool) (admitted, secret bool) {
	// A password that is also the user name, or a word of the application's, is in many a request.
	credentials := g.credentials()
	secret = slices.ContainsFunc(credentials, func(credential string) bool {
		return slices.ContainsFunc(content.Pairs, func(pair guard.Pair) bool { return pair.Value == credential }) || (len(credential) > unmistakable && content.Carries(credential))
	})
	switch {
	case g.ctx.Err() != nil || g.finished:
	case !g.Fence.Allows(m.URL) && (matters || secret):
		g.stop(&run.Failure{Status: run.Blocked, Message: fmt.Sprintf("the test led to %s, which is outside the fence: if that is part of the application, add it to the hosts", cmp.Or(m.URL.Host, m.URL.Scheme+":"))})
	case !g.Fence.Allows(m.URL):
		g.note("A page was not let reach %s, which is outside the fence.", m.URL.Host)
	case !g.SecretHosts.Allows(m.URL) && (secret || inHead(m, credentials)):
		g.stop(run.Fail(run.Blocked, "the test would have sent a secret to %s, which is not among its account's hosts", m.URL.Host))
	default:
		return true, secret
	}
	return false, secret
}

// inHead reports whether a credential is in the request's path or headers, as a token often is.
func inHead(m *guard.Message, credentials []string) bool {
	_, basic, _ := (&http.Request{Header: m.Header}).BasicAuth()
	head := fmt.Sprint(m.URL.Path, m.Header)
	return slices.ContainsFunc(credentials, func(credential string) bool {
		return (basic != "" && credential == basic) || (len(credential) > unmistakable && strings.Contains(head, credential))
	})
}

// decide is a tab's gate.
func (d *desk) decide(request *browser.Request) {
	address, err := url.Parse(request.URL)
	if err != nil {
		request.Drop()
		return
	}
	m := &guard.Message{Method: request.Method, URL: address, Header: request.Header, Body: request.Body, Unreadable: request.Unreadable}
	content, arrivals := m.Content(), d.tab.Arrivals()
	d.mu.Lock()
	defer d.mu.Unlock()
	admitted, secret := d.admits(m, content, request.Window)
	if !admitted {
		request.Drop()
		return
	}
	if request.Window && len(d.opening) < maxNotes {
		d.opening = append(d.opening, opening{d.tab, request.ID})
	}
	answer := func(s *sending, reply *guard.Reply) {
		if reply == nil {
			request.Drop()
			return
		}
		if reply.PassesOn() {
			d.mu.Lock()
			d.passing[request.ID] = s
			d.mu.Unlock()
		}
		request.Fulfil(reply.Status, reply.Header, reply.Body)
	}
	if s := d.passing[request.ID]; s != nil && request.Redirected {
		delete(d.passing, request.ID)
		d.enqueue(func() { answer(s, s.passOn(m)) })
		return
	}
	// A browser sends a PUT or a DELETE again to where a 301 or a 302 points, and that is another write.
	class := connector.Write
	if !request.Redirected {
		class = d.classify(request, content, secret, arrivals)
	} else if guard.Safe(content) || d.excused[request.ID] {
		class = connector.Read
	}
	switch {
	case class == connector.Background && d.carriesTyped(content):
		d.note("A page was not let send %s, which seems to be a draft of what was typed.", content)
		request.Drop()
	case class != connector.Write:
		if !guard.Safe(content) {
			d.excused[request.ID] = true
		}
		request.Continue()
	case slices.ContainsFunc(d.deed.writes, func(earlier guard.Content) bool { return reflect.DeepEqual(earlier, content) }):
		d.note("A page sent %s twice for one action, and the second was not let go.", content)
		request.Drop()
	default:
		s := d.intend(content, d.controls)
		d.deed.writes, d.controls = append(d.deed.writes, content), nil
		d.enqueue(func() { answer(s, s.send(m)) })
	}
}

// fetch sends a request of the test's own, and returns nil if there is no reply.
func (g *gate) fetch(ctx context.Context, m *guard.Message) (reply *guard.Reply) {
	content := m.Content()
	g.mu.Lock()
	admitted, secret := g.admits(m, content, true)
	class := classifyOwn(content, secret)
	if !admitted || class != connector.Write {
		g.mu.Unlock()
		if !admitted {
			return nil
		}
		send := g.Sender.Once
		if class == connector.Read {
			send = g.Sender.Read
		}
		reply, err := send(ctx, m)
		if err != nil { // Playwright only says that the socket hung up
			g.mu.Lock()
			g.note("%s got no reply: %v", content, err)
			g.mu.Unlock()
		}
		return g.replied(reply, m.URL.String(), err)
	}
	s := g.intend(content, nil)
	over := g.enqueue(func() {
		// Playwright would follow it too, with what would look like another write.
		for reply = s.send(m); reply != nil && reply.PassesOn() && reply.Location().Host == m.URL.Host && reply.Location().Scheme == m.URL.Scheme; {
			reply = s.passOn(&guard.Message{Method: m.Method, URL: reply.Location(), Header: m.Header, Body: m.Body})
		}
	})
	g.mu.Unlock()
	<-over
	return reply
}

// enqueue must be called with the lock held. The channel is closed when the work is done.
func (g *gate) enqueue(work func()) <-chan struct{} {
	before, over := g.last, make(chan struct{})
	g.last = over
	go func() {
		defer close(over)
		<-before
		work()
	}()
	return over
}

// finish waits for the writes that were asked for, and returns why the run was halted, if it was.
func (g *gate) finish() error {
	g.mu.Lock()
	g.finished = true
	last, opened := g.last, g.opening
	g.mu.Unlock()
	<-last
	for _, o := range opened {
		if load := o.tab.Load(o.id); load.Failure != nil {
			g.replied(nil, load.URL, load.Failure)
		}
	}
	return context.Cause(g.ctx)
}

// left counts the writes that have. It must be called with the lock held.
func (g *gate) left() (count int) {
	for _, w := range g.writes {
		if w.Fate != record.Unsent {
			count++
		}
	}
	return count
}
