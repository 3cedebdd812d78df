package browser

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strconv"
	"sync"
)

// A Dial opens a connection to a host and port, or refuses to.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// A relay is a SOCKS5 server on the loopback address, through which a tab makes its connections. Chromium
// leaves names to it, so that the address which is checked is the one that is connected to.
type relay struct {
	listener net.Listener
	dial     Dial

	mu       sync.Mutex
	open     map[net.Conn]bool
	failures map[string]error // the last for each host and port, of which Chromium reports only that there was one
}

func startRelay(dial Dial) (*relay, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &relay{listener: listener, dial: dial, open: map[net.Conn]bool{}, failures: map[string]error{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(client)
		}
	}()
	return r, nil
}

func (r *relay) url() string { return "socks5://" + r.listener.Addr().String() }

// hangUp ends the connections that are open.
func (r *relay) hangUp() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for client := range r.open {
		_ = client.Close()
	}
}

func (r *relay) close() {
	_ = r.listener.Close()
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

func (r *relay) serve(client net.Conn) {
	r.change(func() { r.open[client] = true })
	defer r.change(func() { delete(r.open, client) })
	defer func() { _ = client.Close() }()
	in := bufio.NewReader(client)
	address, err := socksRequest(in, client)
	if err != nil {
		return
	}
	site, err := r.dial(context.Background(), "tcp", address)
	reply := []byte{socksVersion, 0, 0, 1, 0, 0, 0, 0, 0, 0}
	r.change(func() {
		if delete(r.failures, address); err != nil {
			r.failures[address], reply[1] = err, 1
		}
	})
	if _, _ = client.Write(reply); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(site, in)
		_ = site.Close()
	}()
	_, _ = io.Copy(client, site)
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
