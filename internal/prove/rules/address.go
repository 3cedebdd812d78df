package rules

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/clickwright/clickwright/internal/connector"
)

// What stands in a spelling for a part that is not known.
const (
	fromApplication = "\uE000"
	fromBase        = "\uE001"
	fromElsewhere   = "\uE002"
)

var (
	schemeForm     = lazily(`^[a-zA-Z][a-zA-Z0-9+.-]*:`)
	loadedByMarkup = lazily(`(?i)\b(?:src|action)=["']?((?:https?:)?//[^"'\s>]+)`)
)

// spellings returns the texts that v may be.
func (r *reader) spellings(v *value) (all []string) {
	r.enter()
	defer r.leave()
	switch {
	case v.nullish() || v.form == vList || v.form == vObject || v.form == vFunction:
		return nil
	case v.constant():
		return []string{v.name}
	case v.path == baseURL:
		return []string{fromBase}
	case v.form == vEither:
		for _, choice := range v.items {
			all = append(all, r.spellings(choice)...)
		}
	case v.form == vTerm && v.name == "+" && len(v.items) == 2:
		ends := r.spellings(v.items[1])
		for _, start := range r.spellings(v.items[0]) {
			for _, end := range ends {
				r.spend(1 + len(start+end)/100)
				all = append(all, start+end)
			}
		}
	case v.form == vTerm && v.name == "URL" && len(v.items) > 0:
		all = r.spellings(v.items[0])
		if len(v.items) > 1 && !slices.ContainsFunc(all, schemeForm().MatchString) {
			all = append(all, r.spellings(v.items[1])...)
		}
	case v.form >= vMember && among("href origin toString trim", v.name), v.form == vCall && v.name == "replace" && v.of.path == baseURL:
		return r.spellings(v.of)
	case r.sum(v).traits&(observed|foreign) != 0:
		return []string{fromApplication}
	default:
		return []string{fromElsewhere}
	}
	return all
}

// judgeAddress looks at where a page or a request is sent.
func (r *reader) judgeAddress(n *node, v *value) {
	for _, address := range r.spellings(v) {
		// A browser drops these, and reads a backslash as a slash.
		address = strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/").Replace(strings.TrimFunc(address, func(c rune) bool { return c <= ' ' }))
		scheme := schemeForm().FindString(address)
		rest, fromRoot := strings.CutPrefix(address, fromBase)
		r.judgeQuery(address)
		switch {
		case fromRoot && strings.IndexAny(rest, ".@:-") == 0:
			r.report(Address, n.line, "this address adds to the host of BASE_URL, and so leaves the application")
		case strings.HasPrefix(address, fromElsewhere):
			r.report(Address, n.line, "this address is computed, so it cannot be checked: write it out, or begin it with /")
		case address == "about:blank", strings.HasPrefix(address, fromApplication):
		case scheme == "" && !strings.HasPrefix(address, "//"):
			r.begun = true
		case among("http: https: ws: wss:", strings.ToLower(scheme)) || scheme == "":
			r.judgeHost(n, strings.ToLower(scheme), address[len(scheme):])
		default:
			r.report(Address, n.line, "a %s address is outside the application under test", short(scheme))
		}
	}
}

func (r *reader) judgeHost(n *node, scheme, rest string) {
	authority := strings.TrimLeft(rest, "/")
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	authority = authority[strings.LastIndex(authority, "@")+1:]
	// What follows a host is taken for its path, and what stands for all of it is left to the fence.
	authority = strings.TrimRight(authority, fromApplication)
	if authority == "" || strings.HasSuffix(authority, ":") {
		return
	}
	host, err := connector.ParseHost(authority)
	if err != nil || strings.ContainsAny(authority, fromApplication+fromBase+fromElsewhere) {
		r.report(Address, n.line, "the host of this address cannot be told: write it out, or begin the address with /")
		return
	}
	port := map[string]string{"http:": ":80", "ws:": ":80"}[scheme]
	if port == "" {
		port = ":443"
	}
	if host = strings.TrimSuffix(host, port); r.configuring || r.guessing && !r.begun {
		r.Hosts, r.begun = append(r.Hosts, host), true
	}
	ours := func(known string) bool {
		return strings.EqualFold(strings.TrimSuffix(known, port), host) || r.guessing && site(known) == site(host)
	}
	switch {
	case slices.ContainsFunc(r.Hosts, ours), len(r.Hosts) == 0 && site(host) == "localhost":
	case len(r.Hosts) == 0:
		r.report(Address, n.line, "%s may be outside the application under test, whose address was not given", host)
	default:
		r.report(Address, n.line, "%s is outside the application under test, which is at %s", host, short(strings.Join(slices.Compact(slices.Sorted(slices.Values(r.Hosts))), ", ")))
	}
}

// site returns what the hosts of one application have in common, such as its pages' and its API's.
func site(host string) string {
	name := (&url.URL{Host: host}).Hostname()
	if ip := net.ParseIP(name); ip.IsLoopback() || strings.HasSuffix(name, ".localhost") {
		return "localhost"
	} else if domain, err := publicsuffix.EffectiveTLDPlusOne(name); ip == nil && err == nil {
		return domain
	}
	return name
}
