package runner

import (
	"net/url"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/lane/guard"
)

// An opening is a window's request for a page of the application.
type opening struct {
	tab *browser.Tab
	id  string
}

// Sent and Answered show whether the application was reached, as a page that the test has made up is answered too.
func (d *desk) Sent(id, _, _ string) {
	d.heard.Lock()
	defer d.heard.Unlock()
	if !d.reached {
		d.sent[id] = true
	}
}

func (d *desk) Answered(id, _ string, _ int) {
	d.heard.Lock()
	defer d.heard.Unlock()
	d.reached = d.reached || d.sent[id]
}

func (g *gate) replied(reply *guard.Reply, address *url.URL, err error) *guard.Reply {
	g.heard.Lock()
	defer g.heard.Unlock()
	if g.reached = g.reached || err == nil; err != nil {
		g.outage = guard.Unreachable(address.String(), err)
	}
	return reply
}

// contact returns whether the application has replied, and otherwise why not, if that is known.
func (g *gate) contact() (reached bool, outage error) {
	g.heard.Lock()
	defer g.heard.Unlock()
	if g.reached {
		return true, nil
	}
	return false, g.outage
}
