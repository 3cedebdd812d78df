package browser

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

const socksConnect = "\x05\x01\x00" + "\x05\x01\x00\x03\x0cshop.example\x01\xbb"

func TestSocksRequest(t *testing.T) {
	var out bytes.Buffer
	in := strings.NewReader(socksConnect + "GET")
	if address, err := socksRequest(in, &out); address != "shop.example:443" || err != nil || out.String() != "\x05\x00" || in.Len() != 3 {
		t.Errorf("got %q, %v, answering %q and leaving %d bytes", address, err, &out, in.Len())
	}
	for length := range len(socksConnect) {
		if _, err := socksRequest(strings.NewReader(socksConnect[:length]), io.Discard); err == nil {
			t.Errorf("the first %d bytes were taken for a request", length)
		}
	}
}

func FuzzSocksRequest(f *testing.F) {
	f.Add(socksConnect)
	f.Add("\x05\x00\x05\x02\x00\x01\xff")
	f.Fuzz(func(t *testing.T, request string) {
		address, err := socksRequest(strings.NewReader(request), io.Discard)
		if err == nil && !strings.Contains(request, strings.Trim(address[:strings.LastIndex(address, ":")], "[]")) {
			t.Errorf("%q names no %q", request, address)
		}
	})
}
