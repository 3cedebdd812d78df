package guard

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/run"
)

// A Fence is the hosts that may be opened or written to. Others may only serve static resources.
type Fence []string

// Allows reports whether the URL is on one of the hosts.
func (f Fence) Allows(u *url.URL) bool {
	port, web := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	host := strings.TrimSuffix(strings.ToLower(u.Host), port)
	return web && (slices.Contains(f, host) || (u.Port() == "" || ":"+u.Port() == port) && slices.Contains(f, host+port))
}

// Site returns the name that a host's owner has registered.
func Site(host string) string {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	if _, err := netip.ParseAddr(name); err == nil {
		return name
	}
	site, _ := publicsuffix.EffectiveTLDPlusOne(name) // a bare name is its own site
	return cmp.Or(site, name)
}

// Address fills a URL's template, and returns the address if the fence allows it.
func (g *Guard) Address(template string, values connector.Values) (*url.URL, error) {
	address, err := match.URL(g.Base, template, values)
	if err != nil {
		return nil, run.Fail(run.Invalid, "%s makes no address: %v", template, err)
	}
	if !g.Fence.Allows(address) {
		return nil, Outside(address)
	}
	return address, nil
}

// Outside returns the failure of a run that was led to the URL.
func Outside(u *url.URL) *run.Failure {
	if u.Host == "" {
		return run.Fail(run.Blocked, "only http and https addresses are opened, and this one is %s", Quote(u.Scheme+":"))
	}
	return run.Fail(run.Blocked, "the site led to %s, which is not among the hosts; if it should be, add it to the lesson's hosts and teach again", u.Host)
}

// AllowsSocket reports whether a WebSocket may be opened to the host and port.
func (f Fence) AllowsSocket(address string) bool {
	return f.Allows(&url.URL{Scheme: "http", Host: address}) || f.Allows(&url.URL{Scheme: "https", Host: address})
}
