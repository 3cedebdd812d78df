package replay

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/act"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
)

const (
	// maxReads bounds what the check of a waiting page asks of the site, and maxKept what the page may try to send meanwhile.
	maxReads, maxKept = 12, 32
	maxReadSize       = 4 << 20
)

// A Waiting is a connector's start page, open and frozen in a tab until a call comes. It sends nothing until that call has found it current.
type Waiting struct {
	openedFor *connector.Connector
	doc       *browser.Document
	reads     []*read // the window's document first
	cookies   []browser.Cookie
	renewed   bool // it got a token as it loaded
	// played counts the steps that have been taken, and skipped are the optional ones among them that did not apply.
	played  int
	skipped []connector.Step

	mu sync.Mutex
	// kept are the requests that the page has made since it was loaded. They stay paused.
	kept []*browser.Request
	// spoiled is why the page cannot serve, if that is known already.
	spoiled string
}

// A read is a request by which the page was loaded, and its reply.
type read struct {
	request *browser.Request
	content guard.Content
	at      time.Time
	reply
}

// Wait opens the job's start page, takes the steps that open the form, and leaves the tab to the result. It never signs in.
// The job has no inputs, and its guard no way to send a write.
func Wait(ctx context.Context, tab *browser.Tab, job *lane.Job, haste Haste) (*Waiting, error) {
	if job.Guard.Mark != nil {
		panic("a page that only waits was given a guard that can write")
	}
	w := &Waiting{openedFor: job.Connector}
	p, ctx, end := begin(ctx, tab, job)
	var sockets atomic.Bool
	tab.SetSockets(browser.Sockets{Allow: func(string) bool { sockets.Store(true); return false }})
	var asked []*read
	tab.SetGate(func(r *browser.Request) {
		if m, err := p.hands.Message(r); err == nil && !r.Redirected {
			held(p.gate, func() bool {
				asked = append(asked, &read{request: r, content: m.Content(), at: time.Now()})
				return true
			})
		}
		p.decide(r)
	})
	haste.spare(tab)
	err := w.load(ctx, p)
	if err == nil {
		tab.SetGate(w.keep)
		err = w.rest(ctx, tab, held(p.gate, func() []*read { return asked }))
	}
	if err == nil && sockets.Load() {
		err = errors.New("it opens a WebSocket")
	}
	if end(); err != nil {
		tab.SetGate(nil)
		w.Leave()
		awaitReplies(tab, held(p.gate, func() []*read { return asked }))
		return nil, err
	}
	return w, nil
}

func (w *Waiting) load(ctx context.Context, p *player) error {
	steps, next := opening(p.Connector)
	all := append(slices.Clone(steps), next)
	if err := p.arrive(ctx, all[0]); err != nil {
		return err
	}
	for i, step := range steps {
		if err := p.take(ctx, step, all[i+1:]); err != nil {
			return err
		}
	}
	w.played, w.skipped = len(steps), p.skipped
	const quiet = 100 * time.Millisecond
	busy := run.Fail(run.Drift, "it does not stop loading")
	err := p.until(ctx, act.Brief, func() error {
		if err := p.hands.Ready(ctx); err != nil {
			return err
		}
		if next.Target != nil && plain(next.Target) && !next.Optional && !next.Do.Looks() {
			if _, err := p.hands.Find(ctx, *next.Target); err != nil {
				return err
			}
		}
		if now := p.hands.Tab.Activity(time.Hour); now.Documents+now.Scripts+now.Fetches > 0 || time.Since(now.Last) < quiet {
			return act.NotYet(busy)
		}
		return nil
	})
	if err == nil {
		w.doc, err = p.hands.Tab.Document()
	}
	if err == nil {
		err = w.doc.Call(ctx, nil, "stilled")
	}
	return err
}

// rest keeps the replies that the page was made from, and freezes it.
func (w *Waiting) rest(ctx context.Context, tab *browser.Tab, asked []*read) (err error) {
	var reads []*read
	for _, r := range asked {
		load := tab.Load(r.request.ID)
		switch w.renewed = w.renewed || guard.Renews(r.content); {
		case load.URL == "", load.Done && load.Status == 0, guard.Renews(r.content): // a hint to fetch a file, one that was dropped, a new token
			continue
		case !guard.Safe(r.content):
			return fmt.Errorf("it opens with %s %s, which cannot be asked again", r.content.Method, r.content.URL)
		case !load.Done, strings.Contains(load.Header.Get("Content-Type"), "event-stream"):
			return errors.New("it listens to the site")
		case r.request.Window != (len(reads) == 0):
			return errors.New("it is reached through another page")
		}
		r.reply = reply{URL: load.URL, Status: load.Status, Headers: map[string]string{}}
		for name, values := range load.Header {
			r.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
		}
		if load.Status != http.StatusNoContent {
			if r.Text, err = tab.Body(ctx, r.request.ID); err != nil {
				return err
			}
		}
		if reads = append(reads, r); len(reads) > maxReads || len(r.Text) > maxReadSize {
			return errors.New("it is made from too much to be read again")
		}
	}
	if w.reads = reads; len(reads) == 0 || tab.Windows() > 1 {
		return errors.New("it is not one page of the site's")
	}
	if w.cookies, err = tab.Cookies(ctx); err != nil {
		return err
	}
	return tab.Freeze(ctx, true)
}

// keep is the gate of a page that waits.
func (w *Waiting) keep(r *browser.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.hold(r)
}

// hold must be called with the lock held.
func (w *Waiting) hold(r *browser.Request) {
	if r.Window || len(w.kept) >= maxKept {
		w.spoiled = "it has not kept still"
	}
	if w.spoiled != "" || r.Beacon {
		r.Drop()
		return
	}
	w.kept = append(w.kept, r)
}

// Leave implements [browser.Parked].
func (w *Waiting) Leave() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range w.kept {
		r.Drop()
	}
	w.kept, w.spoiled = nil, "it has been given up"
}

// awaitReplies lets the site finish what was asked of it in vain. A page that is made after the next run's could take
// that one's token away, and the reply to a renewal has the only token that still works.
func awaitReplies(tab *browser.Tab, asked []*read) {
	renewals := slices.DeleteFunc(slices.Clone(asked), func(r *read) bool { return r.request.Beacon || !guard.Renews(r.content) })
	renews, limit := len(renewals) > 0, 2*time.Second
	if renews {
		limit = 10 * time.Second
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	for tab.Err() == nil && ctx.Err() == nil {
		changed := tab.Changed()
		if !slices.ContainsFunc(tab.Fetches(), func(f browser.Fetch) bool { return f.Document && !f.Done && f.Status == 0 }) &&
			!slices.ContainsFunc(renewals, func(r *read) bool { return !tab.Load(r.request.ID).Done }) {
			break
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	if doc, err := tab.Document(); renews && err == nil {
		_ = doc.Call(ctx, nil, "drawn") // for its script to store the token; a page that is gone has none
	}
}
