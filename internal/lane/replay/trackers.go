package replay

import (
	"errors"
	"net/url"
	"slices"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
)

// Trackers is what a call has shown of the other sites that a connector's pages report to. The fence stops those
// reports, so later calls try to do without the scripts and pixels of those sites. The zero value knows none.
type Trackers struct {
	sites []string
	// filled are the write's fields that no step fills, and that had a value while the trackers ran.
	filled []string
	// needed is set once a call has failed without them.
	needed bool
}

var errTrackers = errors.New("the page's write is not the same without its trackers")

// serves reports whether the address is a tracker's.
func (t *Trackers) serves(address *url.URL) bool {
	return slices.Contains(t.sites, guard.Site(address.Host))
}

// learn takes the sites that a call has reported to, if its write left the page. A page that
// stays goes on to run scripts which may need a tracker, and no call can start over by then.
func (t *Trackers) learn(g *gate) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.needed || len(t.sites) > 0 || g.sent == nil || !g.sent.navigation {
		return
	}
	t.sites = slices.DeleteFunc(slices.Clone(g.reportedTo), func(site string) bool {
		return slices.ContainsFunc(g.job.Guard.Fence, func(host string) bool { return guard.Site(host) == site })
	})
	t.filled = unasked(g.sent.shape, g.sent.content)
}

// check returns an error if the write lacks a value that it had beside the trackers, or would not leave the page.
func (t *Trackers) check(r *browser.Request, shape *connector.Request, content guard.Content) error {
	if len(t.sites) == 0 {
		return nil
	}
	now := unasked(shape, content)
	if !r.Navigation || slices.ContainsFunc(t.filled, func(name string) bool { return !slices.Contains(now, name) }) {
		return errTrackers
	}
	return nil
}

// Missed has the trackers loaded from now on, if the call or the page that failed did without them.
func (t *Trackers) Missed() {
	if len(t.sites) > 0 {
		*t = Trackers{needed: true}
	}
}

// unasked returns the names of the write's values that come from the page, and not from the call.
func unasked(shape *connector.Request, content guard.Content) (names []string) {
	for _, pair := range content.Pairs {
		asked := slices.ContainsFunc(shape.Fields, func(field connector.Field) bool {
			return field.Name == pair.Name && field.From != connector.FromSite && field.From != connector.FromScript
		})
		if pair.Value != "" && !asked {
			names = append(names, pair.Name)
		}
	}
	return names
}
