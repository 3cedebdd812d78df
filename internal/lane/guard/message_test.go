package guard

import (
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/connector"
)

const (
	base     = "https://shop.example"
	formType = "application/x-www-form-urlencoded"
)

// message reads a line such as "POST /orders a=1". A body that is JSON is known by itself.
func message(line string) *Message {
	method, rest, _ := strings.Cut(line, " ")
	address, body, _ := strings.Cut(rest, " ")
	if strings.HasPrefix(address, "/") {
		address = base + address
	}
	u, err := url.Parse(address)
	if err != nil {
		panic(err)
	}
	return &Message{Method: method, URL: u, Header: http.Header{"Content-Type": {formType}}, Body: []byte(body)}
}

const twoParts = "--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1\r\n2\r\n" +
	"--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"x.txt\"\r\n\r\n\r\n--b--\r\n"

func TestContent(t *testing.T) {
	for _, tc := range []struct {
		name, kind, charset, body, encoding string
		want                                []Pair
	}{
		{"order and repeats", formType, "", "b=1+2&a=%26&b=&c", "form", []Pair{{Name: "b", Value: "1 2"}, {Name: "a", Value: "&"}, {Name: "b"}, {Name: "c"}}},
		{"an old charset", formType, "windows-1252", "a=Zo%EB", "form", []Pair{{Name: "a", Value: "Zoë"}}},
		{"JSON called text", "text/plain", "", `{"a/b": [9007199254740993, true], "c": {}, "d": "x"}`, "json", []Pair{
			{Name: "/a~1b/0", Value: "9007199254740993", Kind: "number"}, {Name: "/a~1b/1", Value: "true", Kind: "boolean"}, {Name: "/c", Kind: "null"}, {Name: "/d", Value: "x"},
		}},
		{"multipart", "multipart/form-data; boundary=b", "", twoParts, "multipart", []Pair{
			{Name: "a", Value: "1\r\n2"}, {Name: "f", Value: "x.txt sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
		}},
		{"multipart cut short", "multipart/form-data; boundary=b", "", twoParts[:51], "text", []Pair{{Name: "body", Value: twoParts[:51]}}},
		{"broken JSON", "application/json", "", `{"a": 1} x`, "text", []Pair{{Name: "body", Value: `{"a": 1} x`}}},
	} {
		m := message("POST /orders?id=7#top " + tc.body)
		m.Header.Set("Content-Type", tc.kind)
		m.Charset = tc.charset
		want := Content{"POST", base + "/orders", tc.encoding, append([]Pair{{In: connector.InQuery, Name: "id", Value: "7"}}, tc.want...)}
		if got := m.Content(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %#v\nwant %#v", tc.name, got, want)
		}
	}
}

func FuzzContent(f *testing.F) {
	f.Add(formType, "a=%zz&&=", "shift_jis")
	f.Add("multipart/form-data; boundary=b", twoParts, "")
	f.Add("application/json", `[{"": [[], null]}]`, "")
	f.Fuzz(func(t *testing.T, kind, body, charset string) {
		m := message("POST /orders")
		m.Header.Set("Content-Type", kind)
		m.Body, m.Charset = []byte(body), charset
		content := m.Content()
		if (body == "") != (content.Encoding == "") {
			t.Errorf("the body %q has the encoding %q", body, content.Encoding)
		}
		// A shape with no fields lets no value through.
		failure := Check(&connector.Request{Method: "POST", URL: "/orders"}, base, content, Facts{})
		for _, pair := range content.Pairs {
			if pair.Value != "" && failure == nil {
				t.Errorf("%+v passed unchecked", pair)
			}
		}
	})
}

func TestFence(t *testing.T) {
	fence := Fence{"shop.example", "127.0.0.1:9101"}
	for address, want := range map[string]bool{
		"https://shop.example/a": true, "https://SHOP.example:443/": true, "http://127.0.0.1:9101/": true,
		"https://shop.example:8443/": false, "http://shop.example:443/": false, "https://www.shop.example/": false, "https://shop.example.test/": false,
		"https://shop.example@other.example/": false, "http://127.0.0.1/": false, "ftp://shop.example/": false, "file:///notes.txt": false,
	} {
		if got := fence.Allows(message("GET " + address).URL); got != want {
			t.Errorf("Allows(%s) = %t", address, got)
		}
	}
}
