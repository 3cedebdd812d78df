package runner

import (
	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
)

// An opening is a window's request for a page of the application.
type opening struct {
	tab *browser.Tab
	id  string
}

// Sent and Answered show whether the application was reached, as a page that the test has made up is answered too.
func (d *desk) Sent(id, _, address string) {
	d.heard.Lock()
	defer d.heard.Unlock()
	if !d.reached && d.underTest(address) {
		d.sent[id] = true
	}
}

func (d *desk) Answered(id, _ string, _ int) {
	d.heard.Lock()
	defer d.heard.Unlock()
	d.reached = d.reached || d.sent[id]
}

// underTest reports whether an address is on the host that the run's receipt will name. The fence has others too.
func (g *gate) underTest(address string) bool {
	named, errNamed := connector.ParseURL(g.URL)
	given, errGiven := connector.ParseURL(address)
	return errNamed == nil && errGiven == nil && named.Host == given.Host
}

func (g *gate) replied(reply *guard.Reply, address string, err error) *guard.Reply {
	g.heard.Lock()
	defer g.heard.Unlock()
	if err != nil {
		g.outage = guard.Unreachable(address, err)
	} else if g.underTest(address) {
		g.reached = true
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
