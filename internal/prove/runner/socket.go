package runner

import (
	"context"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/teach/record"
)

// reported is how long the browser gets to report a message that a WebSocket is about to send.
const reported = 150 * time.Millisecond

// heardSocket notes a message that is more than a heartbeat.
func (d *desk) heardSocket(address, message string) {
	address, _, _ = strings.Cut(address, "?")
	content := guard.Content{Method: guard.Socket, URL: address, Pairs: []guard.Pair{{Name: "message", Value: message}}}
	d.mu.Lock()
	defer d.mu.Unlock()
	typed := d.carriesTyped(content)
	if typed || (time.Since(d.deed.at) < time.Second && !record.Heartbeat(message)) {
		d.deed.socket = &content
	}
	if typed && d.deed.action.Fills() {
		d.note("A page sent what was typed over a WebSocket, as it was typed. The site may have kept it.")
	}
}

// holdSocket keeps a WebSocket's bytes back until the message that a press or a script sends has been counted as a write, and mutes it if it may not be.
func (d *desk) holdSocket() (mute bool) {
	arrivals := d.tab.Arrivals()
	d.mu.Lock()
	last := d.deed
	d.mu.Unlock()
	writes := last.action == "" || guard.SocketWrites(guard.Circumstances{Action: last.action, Control: last.control, Later: true})
	if !writes || last.socketLet || last.signingIn || arrivals > last.arrivals {
		return d.ctx.Err() != nil
	}
	d.hold(1)
	defer d.hold(-1)
	time.Sleep(reported)
	// The page answers only after it has reported what it sent.
	ctx, cancel := context.WithTimeout(d.ctx, 5*time.Second)
	defer cancel()
	if doc, err := d.tab.Document(); err == nil {
		_ = doc.Call(ctx, nil, "linksTo", "") // a page that has gone sends no more
	}
	d.mu.Lock()
	if d.deed.socket == nil || d.deed.socketLet || d.finished {
		defer d.mu.Unlock()
		return d.finished || d.ctx.Err() != nil
	}
	s := d.intend(*d.deed.socket, d.controls)
	d.deed.socketLet, d.controls = true, nil
	over := d.enqueue(func() {
		err := s.permit()
		if err == nil {
			err = s.guard.Unseen(d.ctx, s.step, s.shape())
		}
		if mute = err != nil; mute {
			d.stop(err)
			return
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		s.Fate = record.Taken
	})
	d.mu.Unlock()
	<-over
	return mute || d.ctx.Err() != nil
}

// hold counts the sockets that are being held, during which no other deed begins.
func (d *desk) hold(more int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.held += more
}
