package agent

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/agent/model/modeltest"
	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
)

// A lobby is a server whose internet has one public site, shop.test, which is the world's. Its other names are for this machine.
type lobby struct {
	*world
	server *httptest.Server
}

func (w *world) lobby() lobby {
	const public = "11.2.3.4"
	l := lobby{w, w.ownApp()}
	w.app.UseInternet(guard.Internet{
		Resolve: func(_ context.Context, host string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr(map[bool]string{true: public, false: "127.0.0.1"}[host == "shop.test"])}, nil
		},
		Connect: func(ctx context.Context, network, address string) (net.Conn, error) {
			if address != public+":80" {
				w.Errorf("a visitor's run connected to %s", address)
				return nil, errors.New("no route")
			}
			return new(net.Dialer).DialContext(ctx, network, w.host())
		},
	})
	return l
}

func (l lobby) set(settings app.VisitorSettings) {
	must(l.app.PutVisitors(l.Context(), app.Local, settings))
}

// ask sends a request with no token, and requires that code and those words of its reply.
func (l lobby) ask(route string, body any, header http.Header, code int, parts ...string) []byte {
	l.Helper()
	method, path, _ := strings.Cut(route, " ")
	request := must(http.NewRequestWithContext(l.Context(), method, l.server.URL+path, strings.NewReader(asJSON(body))))
	request.Header = header
	response := must(l.server.Client().Do(request)) //nolint:bodyclose // it is closed below; the linter cannot see through must
	defer func() { _ = response.Body.Close() }()
	data := must(io.ReadAll(response.Body))
	if response.StatusCode != code {
		l.Fatalf("%s gives %d, and not %d: %s", route, response.StatusCode, code, data)
	}
	l.has(string(data), parts...)
	return data
}

func (l lobby) get(path string, code int, parts ...string) []byte {
	l.Helper()
	return l.ask("GET /api/try"+path, nil, nil, code, parts...)
}

func (l lobby) begin(url, forwardedFor string, code int, parts ...string) (test app.VisitorTest) {
	l.Helper()
	// The visitor names this machine among the application's hosts, so that only the dialer stands in the way.
	request := app.VisitorRequest{URL: url, Goal: "The shop is open.", Hosts: []string{"inner.test", l.host()}}
	must(0, json.Unmarshal(l.ask("POST /api/try", request, http.Header{"X-Forwarded-For": {forwardedFor}}, code, parts...), &test))
	return test
}

func (l lobby) await(test app.VisitorTest) (ended app.VisitorTest) {
	l.Helper()
	l.get("/"+test.Handle+"/events", 200, "event: finished")
	must(0, json.Unmarshal(l.get("/"+test.Handle, 200), &ended))
	return ended
}

func TestAVisitorGetsAProvenTestOfAPublicSite(t *testing.T) {
	l := newWorld(t).lobby()
	l.fixed("GET /{$}", `<h1>Open</h1><img src=http://inner.test/private><img src=`+l.url+`/private><iframe src=/away></iframe>`)
	l.Handle("GET /away", http.RedirectHandler(l.url+"/private", http.StatusFound))
	l.Handle("GET /inward", http.RedirectHandler("http://inner.test/private", http.StatusFound))

	l.get("", 200, `"open":false`)
	l.begin("http://shop.test/", "", 403, "does not write tests for visitors")
	l.set(app.VisitorSettings{Open: true, PerMinute: 9})
	l.get("", 200, `"open":true`)
	l.begin(l.url, "", 403, "no public site")
	l.begin("http://inner.test/", "", 403, "no public site")
	l.ask("POST /api/try", args{"url": "http://shop.test/", "goal": "Buy.", "max_writes": 1}, nil, 400, "max_writes")
	l.ask("POST /api/try", args{"url": "http://shop.test/", "goal": "Buy."}, http.Header{"Sec-Fetch-Site": {"cross-site"}}, 403)

	const check = "await expect(page.getByRole('heading')).toHaveText('Open');"
	code := spec("the shop is open", "await page.goto('/');\n"+check)
	l.script.Add(turn(goTo("/away")), l.hearing(turn(goTo("/inward")), "could not be reached"),
		l.hearing(offer(spec("it", "await page.goto('/');\nawait page.screenshot();\n"+check)), "could not be reached"), l.hearing(offer(code), "a plain test has"), covers)
	test := l.await(l.begin("http://shop.test/", "", 202))
	if test.Status != run.OK || test.Code != code || test.Answer.Usage != nil || test.Answer.Test.Browser != "" {
		t.Fatalf("it ended as %s", asJSON(test))
	}
	must(l.app.ImportReceipt(t.Context(), app.Local, app.ReceiptImport{Receipt: string(l.get("/"+test.Handle+"/receipt", 200)), Code: test.Code}))
	visits, _ := l.log()
	l.lacks(visits, "/private")

	id := test.Answer.RunID
	l.get("/"+id, 404)
	l.get("/"+id+"-"+strings.Repeat("a", 26)+"/receipt", 404)
	if runs := must(l.app.Runs(t.Context(), app.Local, app.RunFilter{})); len(runs) > 0 {
		t.Errorf("a member's list has %+v", runs)
	}
	must(0, l.app.ForgetVisitors(t.Context(), test.Expires.Add(-time.Minute)))
	l.get("/"+test.Handle, 200)
	must(0, l.app.ForgetVisitors(t.Context(), test.Expires.Add(time.Minute)))
	l.get("/"+test.Handle, 404)
	must(0, fs.WalkDir(os.DirFS(l.dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		l.lacks(name, id)
		return nil
	}))
}

func TestVisitorsAreRationed(t *testing.T) {
	l := newWorld(t).lobby()
	l.notes()
	settings := app.VisitorSettings{Open: true, PerMinute: 99, AllPerMinute: 99, PerDay: 1, AllPerDay: 2, Proxies: []string{"127.0.0.1"}}
	l.set(settings)
	const shop, first, second, third = "http://shop.test/", "192.0.2.1", "192.0.2.2", "192.0.2.3"
	waiting, proceed := make(chan struct{}), make(chan struct{})
	l.script.Add(saveNote, after(func() { close(waiting); <-proceed }, l.hearing(turn(act{"finish", args{"application_wrong": false}}), "looking sends none")),
		offer(spec("it", "await page.goto('/');\nawait expect(page).toHaveTitle('Site');")), modeltest.Fail(run.Fail(run.Unavailable, "the key for models.internal is wrong")))
	// A mistake costs none of the day's.
	l.ask("POST /api/try", app.VisitorRequest{URL: shop, Goal: "It opens.", Hosts: []string{"https://a/b"}}, http.Header{"X-Forwarded-For": {first}}, 400, "the host")
	test := l.begin(shop, first, 202)
	<-waiting
	l.begin(shop, second, 429, "other visitors' tests")
	close(proceed)
	l.ends(*l.await(test).Answer, run.Refused)
	l.begin(shop, first, 429, "each visitor, 1 a day")
	test = l.await(l.begin(shop, second, 202))
	l.ends(*test.Answer, run.Unavailable)
	l.lacks(asJSON(test)+string(l.get("/"+test.Handle+"/events", 200)), "models.internal")

	l.server.Close()
	must(0, l.app.Close())
	l = l.lobby()
	l.begin(shop, third, 429, "all visitors together, 2 a day")

	// With no proxy named, the header counts for nothing.
	l.set(app.VisitorSettings{Open: true, PerMinute: 1, AllPerMinute: 99})
	l.begin("http://inner.test/", "192.0.2.4", 403)
	l.begin("http://inner.test/", "192.0.2.5", 429, "each visitor, 1 a minute")
	l.get("", 200, "retry_after")
}
