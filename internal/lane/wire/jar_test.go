package wire

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/clickwright/clickwright/internal/browser"
)

func mustParse(t *testing.T, address string) *url.URL {
	t.Helper()
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestJar(t *testing.T) {
	const from = "https://www.shop.co.uk/admin/login"
	for _, tc := range []struct {
		name     string
		set      []string
		to, want string
	}{
		{"the default path", []string{"a=1"}, "https://www.shop.co.uk/admin", "a=1"},
		{"a path that only begins alike", []string{"a=1"}, "https://www.shop.co.uk/administer", ""},
		{"the longer path first", []string{"a=1; Path=/", "a=2; Path=/admin"}, from, "a=2; a=1"},
		{"replaced", []string{"a=1", "b=2", "a=3"}, from, "a=3; b=2"},
		{"a value with quotes", []string{`a={"b":"c d"}`}, from, `a={"b":"c d"}`},
		{"removed by age", []string{"a=1", "a=; Max-Age=0"}, from, ""},
		{"removed by date", []string{"a=1", "a=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"}, from, ""},
		{"age over date", []string{"a=1; Max-Age=600; Expires=Thu, 01 Jan 1970 00:00:00 GMT"}, from, "a=1"},
		{"only its host", []string{"a=1; Path=/"}, "https://a.www.shop.co.uk/", ""},
		{"its domain", []string{"a=1; Path=/; Domain=Shop.co.uk"}, "https://pay.shop.co.uk/", "a=1"},
		{"a domain that only ends alike", []string{"a=1; Path=/; Domain=shop.co.uk"}, "https://myshop.co.uk/", ""},
		{"a public suffix", []string{"a=1; Path=/; Domain=co.uk"}, "https://other.co.uk/", ""},
		{"another's domain", []string{"a=1; Path=/; Domain=other.co.uk"}, "https://other.co.uk/", ""},
		{"secure", []string{"a=1; Path=/; Secure", "b=2; Path=/"}, "http://www.shop.co.uk/", "b=2"},
		{"a host in capitals", []string{"a=1; Path=/"}, "https://WWW.Shop.co.uk/", "a=1"},
	} {
		j := jar{new([]browser.Cookie)}
		j.take(mustParse(t, from), http.Header{"Set-Cookie": tc.set})
		if got := j.header(mustParse(t, tc.to)); got != tc.want {
			t.Errorf("%s: sends %q; want %q", tc.name, got, tc.want)
		}
	}
}
