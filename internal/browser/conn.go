package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// ErrClosed reports that the browser, or the page that was being used, is no more.
var ErrClosed = errors.New("the browser closed")

// params are those of one command. cdproto's own types follow a newer Chromium
// than distributions ship, so only its message frame is used.
type params map[string]any

// A protocolError is Chromium's answer to a command that it could not carry out.
type protocolError struct{ method, message string }

func (e *protocolError) Error() string { return e.method + ": " + e.message }

type pendingCall struct {
	session string
	reply   chan *cdproto.Message
}

// A conn multiplexes commands over one transport, and hands on events in the order that they came.
type conn struct {
	transport chromedp.Transport
	closed    chan struct{}
	// guest is offered each message first.
	guest atomic.Pointer[guest]

	mu      sync.Mutex
	lastID  int64
	pending map[int64]pendingCall
}

func newConn(transport chromedp.Transport) *conn {
	return &conn{transport: transport, closed: make(chan struct{}), pending: map[int64]pendingCall{}}
}

// listen reads until the transport ends. onEvent must not wait for a command's reply.
func (c *conn) listen(onEvent func(session, method string, data []byte)) {
	defer close(c.closed)
	for {
		message := new(cdproto.Message)
		if c.transport.Read(context.Background(), message) != nil {
			return
		}
		if g := c.guest.Load(); g != nil && g.takes(message) {
			continue
		}
		if message.ID == 0 {
			onEvent(string(message.SessionID), string(message.Method), message.Params)
			continue
		}
		c.mu.Lock()
		call, ok := c.pending[message.ID]
		delete(c.pending, message.ID)
		c.mu.Unlock()
		if ok {
			call.reply <- message
		}
	}
}

// abandon fails the commands of a session that is gone, which Chromium never answers.
func (c *conn) abandon(session string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, call := range c.pending {
		if call.session == session {
			call.reply <- &cdproto.Message{Error: &cdproto.Error{Message: "Target closed"}}
			delete(c.pending, id)
		}
	}
}

// send writes a command and does not wait. A session carries out its commands in order.
func (c *conn) send(session, method string, p params) <-chan *cdproto.Message {
	reply := make(chan *cdproto.Message, 1)
	if p == nil {
		p = params{}
	}
	data, err := json.Marshal(p)
	if err != nil {
		reply <- &cdproto.Message{Error: &cdproto.Error{Message: err.Error()}}
		return reply
	}
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.pending[id] = pendingCall{session, reply}
	c.mu.Unlock()
	message := &cdproto.Message{ID: id, SessionID: target.SessionID(session), Method: cdproto.MethodType(method), Params: data}
	if c.transport.Write(context.Background(), message) != nil {
		_ = c.transport.Close() // which ends listen, and with it every call
	}
	return reply
}

// call sends a command and decodes its reply into result, which may be nil.
func (c *conn) call(ctx context.Context, session, method string, p params, result any) error {
	select {
	case message := <-c.send(session, method, p):
		if message.Error != nil {
			return &protocolError{method, message.Error.Message}
		}
		if result == nil {
			return nil
		}
		if err := json.Unmarshal(message.Result, result); err != nil {
			return fmt.Errorf("reading the reply to %s: %w", method, err)
		}
		return nil
	case <-c.closed:
		return ErrClosed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
