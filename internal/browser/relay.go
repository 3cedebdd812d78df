package browser

import (
	"bufio"
	"cmp"
	"context"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
)

// A Dial opens a connection to a host and port, or refuses to.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

type plainKey struct{}

// ForPlainHTTP tells a [Dial] that the connection will carry HTTP requests with no TLS, for which there may be a proxy of their own.
func ForPlainHTTP(ctx context.Context) context.Context {
	return context.WithValue(ctx, plainKey{}, true)
}

// IsPlainHTTP reports whether the context is from [ForPlainHTTP].
func IsPlainHTTP(ctx context.Context) bool { return ctx.Value(plainKey{}) != nil }

// ErrProxyPassword is the cause of a request that a proxy would not pass on.
var ErrProxyPassword = errors.New("the proxy wants a user name and password, or another: write them in HTTP_PROXY, as in http://name:password@host:port")

// maxFailures bounds the hosts whose failure is remembered.
const maxFailures = 1000

// A relay is a SOCKS5 server on the loopback address, through which a tab makes its connections. Chromium
// leaves names to it, so that the address which is checked is the one that is connected to.
type relay struct {
	// SOCKS does not say what a connection is for, so plain HTTP has a port of its own.
	listener, plain net.Listener
	dial            Dial
	// roots is set where there is a private authority.
	roots *x509.CertPool

	mu       sync.Mutex
	open     map[net.Conn]bool
	failures map[string]error // the last for each host and port, of which Chromium reports only that there was one
}

func startRelay(dial Dial) (r *relay, err error) {
	r = &relay{dial: dial, open: map[net.Conn]bool{}, failures: map[string]error{}}
	if r.roots, _, err = Authorities(); err != nil {
		return nil, err
	}
	if r.listener, err = r.listen(context.Background()); err != nil {
		return nil, err
	}
	if r.plain, err = r.listen(ForPlainHTTP(context.Background())); err != nil {
		_ = r.listener.Close()
		return nil, err
	}
	return r, nil
}

func (r *relay) listen(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(ctx, client)
		}
	}()
	return listener, nil
}

func (r *relay) url() string { return "socks5://" + r.listener.Addr().String() }

// proxies is the setting of the tab's browser context. Chromium sends WebSockets, and only those, to the proxy that is named for no scheme.
func (t *Tab) proxies() string {
	return fmt.Sprintf("http=socks5://%s;https=%s;socks=%s", t.browser.relay.plain.Addr(), t.browser.relay.url(), t.socketRelay.url())
}

// hangUp ends the connections that are open.
func (r *relay) hangUp() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for client := range r.open {
		_ = client.Close()
	}
}

func (r *relay) close() {
	_, _ = r.listener.Close(), r.plain.Close()
	r.hangUp()
}

func (r *relay) failure(address string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failures[address]
}

func (r *relay) change(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

// note keeps the failure of a connection, or with nil forgets the last.
func (r *relay) note(address string, failure error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if delete(r.failures, address); failure == nil {
		return
	}
	if len(r.failures) >= maxFailures {
		clear(r.failures)
	}
	r.failures[address] = failure
}

func (r *relay) serve(ctx context.Context, client net.Conn) {
	r.change(func() { r.open[client] = true })
	defer r.change(func() { delete(r.open, client) })
	defer func() { _ = client.Close() }()
	in := bufio.NewReader(client)
	address, err := socksRequest(in, client)
	if err != nil {
		return
	}
	reply := []byte{socksVersion, 0, 0, 1, 0, 0, 0, 0, 0, 0}
	site, err := r.dial(ctx, "tcp", address)
	if err != nil {
		r.note(address, err)
		reply[1] = 1
		_, _ = client.Write(reply)
		return
	}
	defer func() { _ = site.Close() }()
	_, _ = client.Write(reply)

	inner, outer := net.Conn(peeked{client, in}), site
	if r.roots == nil || !beginsTLS(in) {
		r.note(address, nil)
	} else if inner, outer, err = r.vouch(inner, outer, address); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(outer, inner)
		_ = site.Close()
	}()
	_, _ = io.Copy(inner, outer)
}

func beginsTLS(in *bufio.Reader) bool {
	const handshake = 0x16
	first, err := in.Peek(1)
	return err == nil && first[0] == handshake
}

// whyFailed returns the cause of a failure to load the URL. Chromium knows only that the relay would not connect.
func (b *Browser) whyFailed(address, chromiums string) error {
	switch u, err := url.Parse(address); {
	case chromiums == "net::ERR_UNEXPECTED_PROXY_AUTH":
		return ErrProxyPassword
	case strings.HasPrefix(chromiums, "net::ERR_CERT_"):
		return CertificateError{errors.New(chromiums)}
	case err == nil && (chromiums == "net::ERR_SOCKS_CONNECTION_FAILED" || chromiums == notCarried || strings.HasPrefix(chromiums, "net::ERR_SSL_")):
		port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
		if cause := b.relay.failure(net.JoinHostPort(u.Hostname(), port)); cause != nil {
			return cause
		}
	}
	return errors.New(chromiums)
}

const socksVersion = 5

// socksRequest reads the part of RFC 1928 that Chromium speaks: no authentication, and CONNECT to a name.
func socksRequest(in io.Reader, out io.Writer) (address string, err error) {
	read := func(n int) []byte {
		data := make([]byte, n)
		if err == nil {
			_, err = io.ReadFull(in, data)
		}
		return data
	}
	greeting := read(2)
	if err != nil || greeting[0] != socksVersion {
		return "", errors.New("no SOCKS5 greeting")
	}
	if read(int(greeting[1])); err == nil {
		_, err = out.Write([]byte{socksVersion, 0})
	}
	const connect, byName = 1, 3
	head := read(5)
	if err != nil || head[1] != connect || head[3] != byName {
		return "", errors.New("no request to connect to a name")
	}
	host, port := read(int(head[4])), read(2)
	return net.JoinHostPort(string(host), strconv.Itoa(int(binary.BigEndian.Uint16(port)))), err
}
