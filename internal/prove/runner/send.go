package runner

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/record"
)

// A sending is one write on its way, with a guard that will send no other.
type sending struct {
	*Write
	gate  *gate
	guard *guard.Guard
	step  string
}

// intend must be called with the lock held.
func (g *gate) intend(content guard.Content, controls []string) *sending {
	w := &Write{Request: guard.Show(&connector.Request{}, content), Content: content, Controls: controls, At: time.Now(), Fate: record.Unsent}
	g.writes = append(g.writes, w)
	return &sending{w, g, &guard.Guard{Base: g.URL, Fence: g.Fence, Sender: g.Sender, Mark: g.Mark, Learning: true}, strconv.Itoa(len(g.writes))}
}

func (s *sending) shape() *connector.Request {
	return &connector.Request{Method: s.Content.Method, URL: s.Content.URL}
}

// permit returns why the write may not leave, or nil.
func (s *sending) permit() error {
	g := s.gate
	g.mu.Lock()
	left := g.left()
	g.mu.Unlock()
	switch {
	case g.ctx.Err() != nil:
		return context.Cause(g.ctx)
	case left >= g.Writes:
		return run.Fail(run.Blocked, "%s was not sent: it is write %d of the run, which was allowed %d. If the test is meant to make it, allow more writes", s.Content, left+1, g.Writes)
	}
	return g.Approve(g.ctx, s.Write)
}

// send returns nil, and halts the run, if the write does not leave or its reply is lost.
func (s *sending) send(m *guard.Message) *guard.Reply {
	err := s.permit()
	if err == nil && m.Unreadable {
		err = run.Fail(run.Blocked, "%s was not sent, as the browser does not hand over all of its body", s.Content)
	}
	var reply *guard.Reply
	if err == nil {
		reply, err = s.guard.Write(s.gate.ctx, s.step, s.shape(), m, guard.Facts{})
	}
	return s.settle(reply, err)
}

func (s *sending) passOn(m *guard.Message) *guard.Reply {
	return s.settle(s.guard.PassOn(s.gate.ctx, m))
}

func (s *sending) settle(reply *guard.Reply, err error) *guard.Reply {
	g := s.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case reply != nil && reply.PassesOn():
		s.Fate = record.Unknown // until the next address has answered
		return reply
	case err == nil || run.StatusOf(err) == run.Unknown:
		s.Fate = record.FateOf(reply)
	}
	// A test that went on could repeat what the site may have taken.
	if err == nil && s.Fate == record.Unknown {
		err = run.Fail(run.Unknown, "the site answered %s with %d %s, which leaves its result open", s.Content, reply.Status, http.StatusText(reply.Status))
	}
	if err != nil {
		g.stop(err)
		return nil
	}
	return g.replied(reply, s.Content.URL, nil)
}
