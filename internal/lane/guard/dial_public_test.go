package guard

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"testing"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/run"
)

// Nothing here connects to anything.
func TestIsPublic(t *testing.T) {
	for _, text := range []string{"11.2.3.4", "::ffff:11.2.3.4", "100.128.0.1", "172.32.0.1", "2a00:1::1"} {
		if !IsPublic(netip.MustParseAddr(text)) {
			t.Errorf("%s is public", text)
		}
	}
	for _, text := range []string{
		"127.0.0.1", "127.9.9.9", "0.0.0.0", "0.1.2.3", "10.1.2.3", "172.31.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "198.19.0.1", "192.0.0.8",
		"224.0.0.1", "255.255.255.255", "::", "::1", "::ffff:10.1.2.3", "::10.1.2.3", "fe80::1", "fd12::1", "fec0::1", "ff02::1",
		"64:ff9b::10.1.2.3", "2002:a01:203::1", "2001:0:1::1", "2a00:1::1%eth0",
	} {
		if IsPublic(netip.MustParseAddr(text)) {
			t.Errorf("%s is not public", text)
		}
	}
}

// A fakeInternet answers for names in turn, and makes no connection.
type fakeInternet struct {
	answers   map[string][][]string
	connected []string
}

func (f *fakeInternet) internet() Internet {
	return Internet{
		Resolve: func(_ context.Context, host string) (found []netip.Addr, err error) {
			if len(f.answers[host]) == 0 {
				return nil, errors.New("no such host")
			}
			for _, text := range f.answers[host][0] {
				found = append(found, netip.MustParseAddr(text))
			}
			f.answers[host] = f.answers[host][1:]
			return found, nil
		},
		Connect: func(_ context.Context, _, address string) (net.Conn, error) {
			f.connected = append(f.connected, address)
			conn, _ := net.Pipe()
			return conn, nil
		},
	}
}

func TestADialerForPublicSitesChecksEachConnection(t *testing.T) {
	fake := &fakeInternet{answers: map[string][][]string{
		"rebinds.test": {{"11.2.3.4"}, {"127.0.0.1"}}, "mixed.test": {{"11.2.3.4", "127.0.0.1"}}, "inner.test": {{"::1"}},
		"port.test": {{"11.2.3.4"}}, "unlisted.example": {{"11.2.3.4"}},
	}}
	// The installation's own list has this machine, which counts for nothing here.
	dialer := (&Dialer{Ceiling: Ceiling{".test", "127.0.0.1"}}).ForPublicSites(fake.internet())
	if _, err := dialer.Dial(t.Context(), "tcp", "rebinds.test:443"); err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{"rebinds.test:443", "mixed.test:80", "inner.test:80", "absent.test:80", "port.test:22", "127.0.0.1:80", "unlisted.example:443"} {
		if _, err := dialer.Dial(t.Context(), "tcp", address); run.StatusOf(err) != run.Blocked {
			t.Errorf("%s gives %v; want it blocked", address, err)
		}
	}
	if !slices.Equal(fake.connected, []string{"11.2.3.4:443"}) {
		t.Errorf("it connected to %q", fake.connected)
	}
}

func TestAProxyIsGivenTheAddressThatWasChecked(t *testing.T) {
	asked := make(chan string, 2)
	proxy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { asked <- r.Method + " " + r.Host }))
	defer proxy.Close()
	setProxies(t, proxy.URL, "", "")
	proxies, err := ReadProxies()
	if err != nil {
		t.Fatal(err)
	}
	fake := &fakeInternet{answers: map[string][][]string{"shop.test": {{"11.2.3.4"}}}}
	dialer := (&Dialer{Proxies: proxies}).ForPublicSites(fake.internet())
	// Only the proxy could know this name.
	if _, err := dialer.Dial(browser.ForPlainHTTP(t.Context()), "tcp", "wiki.test:80"); run.StatusOf(err) != run.Blocked {
		t.Errorf("a name that does not resolve gives %v", err)
	}
	conn, err := dialer.Dial(browser.ForPlainHTTP(t.Context()), "tcp", "shop.test:80")
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.Close()
	if got := <-asked; got != "CONNECT 11.2.3.4:80" || len(fake.connected) > 0 {
		t.Errorf("the proxy was asked %q, and %q was reached without it", got, fake.connected)
	}
}
