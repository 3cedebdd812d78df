package demo_test

import (
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/demo"
)

var alder, brightwater = demo.Tenants[0], demo.Tenants[1]

type site struct {
	*demo.Portal
	server *httptest.Server
}

func start(t *testing.T, opts demo.Options) site {
	t.Helper()
	portal := demo.New(opts)
	server := httptest.NewServer(portal)
	t.Cleanup(server.Close)
	return site{portal, server}
}

func inBothDesigns(t *testing.T, test func(*testing.T, site)) {
	t.Helper()
	for name, drift := range map[string]bool{"classic": false, "redesign": true} {
		t.Run(name, func(t *testing.T) { test(t, start(t, demo.Options{Drift: drift})) })
	}
}

// A client is a browser with its own cookies. Each tab of it is a page.
type client struct {
	t    *testing.T
	base string
	http *http.Client
}

func (s site) visitor(t *testing.T) *client {
	t.Helper()
	jar, err := cookiejar.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	return &client{t, s.server.URL, &http.Client{Jar: jar, Transport: s.server.Client().Transport}}
}

func (s site) signedIn(t *testing.T, tenant demo.Tenant) *client {
	t.Helper()
	c := s.visitor(t)
	c.get("/").submit("/signin", credentials(tenant)).at("/invoices")
	return c
}

type values map[string]string

func credentials(tenant demo.Tenant) values {
	return values{"username": tenant.Username, "password": tenant.Password}
}

func (v values) with(changes values) values {
	merged := maps.Clone(v)
	maps.Copy(merged, changes)
	return merged
}

func (c *client) get(path string) page { return c.do(http.MethodGet, path, "") }

func (c *client) do(method, path, body string) page {
	c.t.Helper()
	req, err := http.NewRequestWithContext(c.t.Context(), method, c.base+path, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := c.http.Do(req)
	if err != nil {
		c.t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	return page{c, resp.StatusCode, resp.Request.URL, string(text)}
}

type page struct {
	*client
	status int
	url    *url.URL
	body   string
}

// submit posts the form that can be sent to action: its hidden fields, and typed.
func (p page) submit(action string, typed values) page {
	p.t.Helper()
	for _, form := range regexp.MustCompile(`(?s)<form.*?</form>`).FindAllString(p.body, -1) {
		if !strings.Contains(form, `method="post"`) || !strings.Contains(form, `action="`+action+`"`) {
			continue
		}
		posted := url.Values{}
		for _, m := range regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`).FindAllStringSubmatch(form, -1) {
			posted.Add(m[1], html.UnescapeString(m[2]))
		}
		for name, value := range typed {
			posted.Set(name, value)
		}
		return p.do(http.MethodPost, action, posted.Encode())
	}
	p.t.Fatalf("%s has no form for %s:\n%s", p.url, action, p.body)
	return page{}
}

// find returns the first group of each match.
func (p page) find(pattern string) []string {
	var found []string
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.body, -1) {
		found = append(found, html.UnescapeString(m[1]))
	}
	return found
}

func (p page) at(path string) page {
	p.t.Helper()
	if p.url.Path != path {
		p.t.Fatalf("landed on %s (%d), want %s:\n%s", p.url, p.status, path, p.body)
	}
	return p
}

func (p page) has(status int, texts ...string) page {
	p.t.Helper()
	if p.status != status {
		p.t.Fatalf("%s answered %d, want %d:\n%s", p.url, p.status, status, p.body)
	}
	for _, text := range texts {
		if !strings.Contains(p.body, text) {
			p.t.Fatalf("%s lacks %q:\n%s", p.url, text, p.body)
		}
	}
	return p
}

func (p page) lacks(texts ...string) page {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.body, text) {
			p.t.Errorf("%s shows %q", p.url, text)
		}
	}
	return p
}

// confirmed returns the reference in the page's confirmation.
func (p page) confirmed() string {
	p.t.Helper()
	found := p.has(http.StatusOK).find(`role="status">.*?([A-Z]{3}-\d+).*? was submitted for approval`)
	if len(found) != 1 {
		p.t.Fatalf("%s has %d confirmations:\n%s", p.url, len(found), p.body)
	}
	return found[0]
}
