package record

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/act"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
)

// afterglow is how long after a step the page's reads are still put down to it. Later ones are the page's own, while the next step is being chosen.
const afterglow = 3 * time.Second

// A Fate is what became of a request that may have been a write.
type Fate string

// The fates.
const (
	Unsent Fate = "not sent"
	Taken  Fate = "taken by the site"
	Turned Fate = "refused by the site"
	// Advanced is for a request whose reply looks like the next page of a form. Only a later write shows that it was no more than that.
	Advanced Fate = "answered with a form"
	Unknown  Fate = "sent, with an unknown result"
)

// A Send is a request that may be a write.
type Send struct {
	Request *run.Request
	Content guard.Content
	// Step is the action that caused it, and Recording all that led there, as they were at that time.
	Step      Step
	Recording *Recording
	// Control is the name of the button or link that the step pressed, by a click or otherwise.
	Control string
	At      time.Time
	Fate    Fate

	step     *Step
	exchange *Exchange
	left     bool
}

// Sends returns every request that was taken for a write, in order. It is for between steps.
func (l *Live) Sends() []*Send {
	l.state.Lock()
	defer l.state.Unlock()
	return slices.Clone(l.sends)
}

func (l *Live) clock(ctx context.Context) {
	l.state.Lock()
	defer l.state.Unlock()
	l.timed = ctx
}

func (l *Live) moment() (acting context.Context, since time.Duration) {
	l.state.Lock()
	defer l.state.Unlock()
	return l.acting, time.Since(l.ended)
}

// sort decides on a request within the fence. It must be called with the lock held.
func (l *Live) sort(request *browser.Request, m *guard.Message, step *Step, e *Exchange) {
	acting, since := l.moment()
	copied := step.twinOf(e.Content) >= 0
	before := step.Exchanges
	step.Exchanges = append(step.Exchanges, e)
	class, typed := l.class(step, e, false), l.carriesTyped(e.Content)
	if acting == nil && !guard.Safe(e.Content) && class == connector.SigningIn && since > afterglow {
		class, _ = guard.Classify(guard.Circumstances{Content: e.Content, Unprompted: e.Unprompted, Input: typed, Alone: true})
	}
	switch {
	case class == connector.Background && (typed || l.rehearsing()): // a draft that a timer saves
		request.Drop()
	case class != connector.Write:
		request.Continue()
	case copied:
		step.Exchanges = before
		request.Drop()
	case acting == nil:
		step.Exchanges = before
		// A page that only polls loses nothing. One that was asked to save, and has not, may go on to show that it has.
		if !step.Sent && (typed || guard.Saves(l.control(step))) && !slices.ContainsFunc(l.Sends(), func(send *Send) bool { return send.step == step }) {
			l.intend(step, e, guard.Show(&connector.Request{}, e.Content)).Recording = nil
		}
		l.report(fmt.Sprintf("the page tried to send %s by itself, after the action was over, and that was not sent", e.Content))
		request.Drop()
	default:
		l.submit(acting, request, m, step, e)
	}
	if acting == nil && since > afterglow && !e.Navigation && (!typed || class == connector.Background) {
		step.Exchanges = before
	}
}

func (l *Live) submit(ctx context.Context, request *browser.Request, m *guard.Message, step *Step, e *Exchange) {
	shape := &connector.Request{Method: e.Content.Method, URL: e.Content.URL}
	id := fmt.Sprintf("%s.%d", step.ID, len(step.Exchanges))
	send := l.intend(step, e, guard.Show(shape, e.Content))
	l.send(request, e, func() (*guard.Reply, error) {
		// A write that the guard could not read is not worth a person's time.
		if failure := l.Guard.Inspect(id, shape, m, e.Facts); failure != nil {
			return nil, failure
		}
		if err := l.ask(ctx, send); err != nil {
			return nil, err
		}
		reply, err := l.Guard.Write(ctx, id, shape, m, e.Facts)
		// The step's next write is held against this one, long before the page has had its say.
		if send.left = err == nil || run.StatusOf(err) == run.Unknown; send.left {
			l.locked(func() { send.Fate = FateOf(reply) })
		}
		return reply, err
	})
}

// intend must be called with the lock held.
func (l *Live) intend(step *Step, e *Exchange, shown *run.Request) *Send {
	send := &Send{
		Request: shown, Content: e.Content, Step: *step, Recording: l.recording.Whole(), Control: l.control(step),
		At: time.Now(), Fate: Unsent, step: step, exchange: e,
	}
	l.state.Lock()
	defer l.state.Unlock()
	l.sends = append(l.sends, send)
	return send
}

func (l *Live) ask(ctx context.Context, send *Send) error {
	l.state.Lock()
	defer act.Pause(l.timed)()
	l.state.Unlock()
	defer func() { send.Recording = nil }()
	if l.rehearsing() {
		return nil
	}
	return l.approve(ctx, send)
}

// FateOf goes by the reply alone, which is nil if it was lost.
func FateOf(reply *guard.Reply) Fate {
	if reply == nil {
		return Unknown
	}
	switch verdict := guard.JudgeReply(reply); {
	case verdict == nil:
		return Taken
	case verdict.Status == run.Unknown:
		return Unknown
	}
	return Turned
}

// conclude gives the sends of a step that has ended in err their fates.
func (l *Live) conclude(sends []*Send, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, send := range sends {
		if !send.left {
			continue
		}
		reply, last := send.exchange.reply, !slices.ContainsFunc(sends[i+1:], func(later *Send) bool { return later.left })
		if send.Content.Method != guard.Socket {
			send.Fate = FateOf(reply)
		}
		switch {
		case send.Fate != Taken:
		// The guard also voids a write that never left, and its verdict is then not about this one.
		case i == len(sends)-1 && reply != nil && l.Guard.Voided() && run.StatusOf(err) == run.Refused:
			send.Fate = Turned
		case last && err != nil:
			send.Fate = Unknown
		case reply != nil && l.class(send.step, send.exchange, true) != connector.Write:
			send.Fate = Advanced
		case reply != nil && l.plainClass(l.circumstances(send.step, send.exchange, true)) != connector.Write:
			send.step.Safe = new(false) // or the compiler would take it for a read, and rehearsals would send it again
		}
		send.step.Sent = send.step.Sent || send.Fate != Turned
	}
}
