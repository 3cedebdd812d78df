package record

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/teach/lesson"
)

// hasFields matches a reply that draws a form, as a page or as a script's string.
var hasFields = regexp.MustCompile(`(?i)(<|\\u003c)(form|input|select|textarea)\b`)

// decide notes each request and lets it go. One that may be a write goes through the guard, so that it leaves once.
func (r *recorder) decide(request *browser.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m, err := r.hands.Message(request)
	if err != nil || r.ctx.Err() != nil || r.current == nil {
		request.Drop()
		return
	}
	m.File = r.hands.Values.IsFile(m.Body)
	step, content := r.current, m.Content()
	secret := r.hands.CarriesSecret(content)
	if !r.Guard.Fence.Allows(m.URL) || (secret && !r.Account.Hosts.Allows(m.URL)) {
		if request.Window || secret {
			r.halt(guard.Outside(m.URL))
		} else if !request.Beacon && !slices.Contains(r.recording.Fenced, m.URL.Host) {
			r.recording.Fenced = append(r.recording.Fenced, m.URL.Host)
		}
		request.Drop()
		return
	}
	if request.Window {
		r.page = request.ID
	}
	if request.Redirected {
		r.redirected(request, m)
		return
	}
	e := &Exchange{
		Content: content, Facts: r.hands.Facts(), Navigation: request.Navigation, Window: request.Window, Beacon: request.Beacon,
		Unprompted: r.hands.Tab.Arrivals() > r.arrivals, Secret: secret, load: request.ID,
	}
	if content.Method == http.MethodGet && !secret {
		e.Address = request.URL
	}
	if r.live != nil {
		r.live.sort(request, m, step, e)
		return
	}
	copied := step.twinOf(content) >= 0
	step.Exchanges = append(step.Exchanges, e)
	switch {
	case r.withholds(step, e):
		request.Drop()
	case r.guess(step, e, false) != connector.Write:
		request.Continue()
	case copied: // the page sent its write twice
		step.Exchanges = step.Exchanges[:len(step.Exchanges)-1]
		request.Drop()
	default:
		if err := r.BeforeWrite(r.recording); err != nil {
			r.halt(err)
			request.Drop()
			return
		}
		id := fmt.Sprintf("%s.%d", step.ID, len(step.Exchanges))
		shape := &connector.Request{Method: content.Method, URL: content.URL}
		r.send(request, e, func() (*guard.Reply, error) { return r.Guard.Write(r.ctx, id, shape, m, e.Facts) })
	}
}

// guess classes a request before the rest of the lesson has been seen. Without trust, a later step is not counted on.
func (r *recorder) guess(step *Step, e *Exchange, trust bool) connector.Class {
	if r.live != nil {
		return r.live.class(step, e, trust)
	}
	c := r.recording.Circumstances(step, e)
	rest := r.recording.Lesson.Steps[min(len(r.recording.Steps), len(r.recording.Lesson.Steps)):]
	c.Later = trust && slices.ContainsFunc(rest, func(later lesson.Step) bool { return later.Do.Clicks() || later.Do == connector.Press })
	c.Asks = c.Later
	c.SigningIn = r.recording.SignInLength() >= len(r.recording.Steps) || r.signsInLater(rest)
	c.Secret = c.Secret && c.SigningIn
	class, _ := guard.Classify(c)
	return class
}

// signsInLater reports whether the password is still to come, with no input before it.
func (r *recorder) signsInLater(rest []lesson.Step) bool {
	return !slices.ContainsFunc(r.recording.Steps, func(step Step) bool { return len(step.Secrets) == 0 && r.recording.usesInput(step) }) &&
		r.recording.SignInLength() == 0 &&
		slices.ContainsFunc(rest, func(later lesson.Step) bool { return slices.Contains(connector.Placeholders(later.Value), "password") })
}

func (r *recorder) redirected(request *browser.Request, m *guard.Message) {
	at := slices.IndexFunc(r.current.Exchanges, func(e *Exchange) bool { return e.load == request.ID })
	if at < 0 {
		request.Continue()
		return
	}
	e := r.current.Exchanges[at]
	if e.reply != nil && e.reply.PassesOn() {
		r.send(request, e, func() (*guard.Reply, error) { return r.Guard.PassOn(r.ctx, m) })
		return
	}
	e.Redirected = true
	request.Continue()
}

// send must be called with the lock held.
func (r *recorder) send(request *browser.Request, e *Exchange, send func() (*guard.Reply, error)) {
	r.inFlight++
	r.sending.Go(func() {
		defer r.locked(func() { r.inFlight-- })
		// The guard's verdicts are about its last write.
		r.oneByOne.Lock()
		defer r.oneByOne.Unlock()
		reply, err := send()
		if err != nil {
			r.halt(err)
			request.Drop()
			return
		}
		r.locked(func() { e.reply, e.Status, e.Redraws = reply, reply.Status, hasFields.Match(reply.Body) })
		if !reply.PassesOn() {
			if failure := r.Guard.Judge(reply); failure != nil {
				defer r.halt(failure)
			}
		}
		request.Fulfil(reply.Status, reply.Header, reply.Body)
	})
}

// heartbeat matches the messages that keep a socket open.
var heartbeat = regexp.MustCompile(`(?i)^.{0,4}$|\b(ping|pong|heartbeat|keep-?alive|subscribe|phx_join)\b`)

// Heartbeat reports whether a WebSocket's message only keeps it open.
func Heartbeat(message string) bool { return heartbeat.MatchString(message) }

// socketSent notes a message that has left, since none can be paused.
func (r *recorder) socketSent(address, message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	input := r.recording.CarriesInput(guard.Content{Pairs: []guard.Pair{{Value: message}}})
	// What comes long after the action, or from the next page, is the page's own doing.
	late := time.Since(r.acted) > time.Second || r.hands.Tab.Arrivals() > r.arrivals
	if r.current != nil && (input || (!late && !heartbeat.MatchString(message))) {
		r.current.Socket, _, _ = strings.Cut(address, "?")
		r.message = message
	}
}
