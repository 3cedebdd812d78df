package guard

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/run"
)

// Internet is how a dialer for public sites finds and reaches them. Its zero value is the machine's own network.
type Internet struct {
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Connect is given an address that has been checked, and never a name.
	Connect browser.Dial
}

// ForPublicSites returns a dialer that has this one's limits, and connects only to ports 80 and 443 of public addresses.
func (d *Dialer) ForPublicSites(internet Internet) *Dialer {
	if internet.Resolve == nil {
		internet.Resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	if internet.Connect == nil {
		internet.Connect = new(net.Dialer).DialContext
	}
	return &Dialer{Ceiling: d.Ceiling, Proxies: d.Proxies, Roots: d.Roots, internet: &internet}
}

var (
	// special are the ranges that look like global ones, and are not routed between networks or stand for another address.
	special = prefixes(
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
		"168.63.129.16/32", // Azure's platform, which only its own machines reach
		"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
	)
	// global6 leaves out the ranges through which an IPv6 address leads to an IPv4 one.
	global6 = netip.MustParsePrefix("2000::/3")
)

func prefixes(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

// IsPublic reports whether the address is one of the open internet.
func IsPublic(ip netip.Addr) bool {
	ip = ip.Unmap()
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && (ip.Is4() || global6.Contains(ip)) &&
		!slices.ContainsFunc(special, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// PublicAddresses returns those of a host and port, if each is public. It is for a dialer from [Dialer.ForPublicSites].
// A name that is private and one that does not exist get the same failure, so that nobody learns the names of a network.
func (d *Dialer) PublicAddresses(ctx context.Context, address string) (all []string, err error) {
	refusal := &run.Failure{Status: run.Blocked, Message: address + " is no public site on port 80 or 443", Complete: true}
	host, port, err := net.SplitHostPort(address)
	if err != nil || (port != "80" && port != "443") {
		return nil, refusal
	}
	literal, err := netip.ParseAddr(host)
	found := []netip.Addr{literal}
	if err != nil {
		if found, err = d.internet.Resolve(ctx, host); err != nil || len(found) == 0 {
			return nil, refusal
		}
	}
	// The machine's own public address would lead past its firewall.
	local, err := localAddresses()
	if err != nil {
		return nil, err
	}
	for _, ip := range found {
		if ip = ip.Unmap(); !IsPublic(ip) || slices.Contains(local, ip) {
			return nil, refusal
		}
		all = append(all, net.JoinHostPort(ip.String(), port))
	}
	return all, nil
}

func (d *Dialer) dialPublic(ctx context.Context, network, address string) (conn net.Conn, err error) {
	checked, err := d.PublicAddresses(ctx, address)
	if err != nil {
		return nil, err
	}
	proxy := d.Proxies.route(address, browser.IsPlainHTTP(ctx))
	if proxy != nil {
		proxy = cmp.Or(d.Proxies.Secure, proxy) // the one that opens tunnels
	}
	for _, to := range checked {
		if proxy == nil {
			conn, err = d.internet.Connect(ctx, network, to)
		} else if conn, err = d.Reach(ctx, proxy); err == nil {
			// Given the name, a proxy would resolve it again, so it is asked for a tunnel to the address.
			if err = tunnel(ctx, conn, proxy, to); err != nil {
				_ = conn.Close()
			}
		}
		if err == nil {
			return prompt(conn), nil
		}
	}
	return nil, err
}
