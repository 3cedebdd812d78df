package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/clickwright/clickwright/internal/demo"
)

func TestCallsAreLimitedCountedAndTraced(t *testing.T) {
	var (
		mu       sync.Mutex
		exported []byte
		requests atomic.Int64
	)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		exported = append(exported, body...)
	}))
	t.Cleanup(collector.Close)
	portal, tenant := demo.New(demo.Options{}), demo.Tenants[0]
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.Header.Get("Traceparent")+r.Header.Get("Tracestate")+r.Header.Get("Baggage") != "" {
			t.Errorf("%s came with a tracing header: %v", r.URL, r.Header)
		}
		portal.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", collector.URL)
	t.Setenv("CLICKWRIGHT_LIMIT_CALLER_MINUTE", "2")

	const submit = "POST /connectors/demo-submit-invoice/submit-invoice"
	inputs := func(n int) string { return string(must(json.Marshal(demo.Inputs("submit-invoice", n)))) }
	account := fmt.Sprintf(`{"hosts": [%q], "secrets": {"username": %q, "password": %q}}`, site.URL, tenant.Username, tenant.Password)
	key := texts("Idempotency-Key", "one")
	f := newFixture(t, Options{}, nil)
	f.check(t,
		exchange{route: "PUT /api/accounts/demo", body: account, code: 200},
		exchange{route: "POST /api/teach", body: string(demo.Lesson("submit-invoice", site.URL)), code: 201},
		exchange{route: submit, body: `{"amount": "much"}`, code: 400},
		exchange{route: submit + "?lane=browser", body: inputs(1), code: 200},
		exchange{route: submit, body: inputs(2), header: key, code: 200},
	)
	before := requests.Load()
	f.check(t,
		exchange{route: submit, body: inputs(3), code: 429, has: texts("Retry-After: ", `"status":"busy"`, "CLICKWRIGHT_LIMIT_CALLER_MINUTE is 2")},
		exchange{route: "GET /metrics", header: texts("Authorization", "Bearer wrong"), code: 401},
		exchange{route: "GET /metrics", code: 200, has: texts(
			"Content-Type: text/plain", "clickwright_runs_in_flight 0", `clickwright_limit_refusals_total{limit="caller_minute"} 1`,
			`clickwright_runs_total{connector="demo-submit-invoice",kind="call",lane="wire",status="ok",wrote="yes"} 1`,
			`clickwright_runs_total{connector="demo-submit-invoice",kind="teach",lane="browser",status="ok",wrote="yes"} 1`)},
		// Busy would say that this key wrote nothing.
		exchange{route: submit, body: inputs(2), header: key, code: 200, has: texts(`"wrote":"yes"`)},
	)
	if requests.Load() != before {
		t.Error("a call past the limit reached the site")
	}

	if err := f.app.Close(); err != nil {
		t.Fatal(err)
	}
	mu.Lock()
	defer mu.Unlock()
	for text, want := range map[string]bool{
		"teach demo-submit-invoice": true, "call demo-submit-invoice": true, "step ": true,
		tenant.Password: false, tenant.Username: false, "CW-00000": false, "INV-": false,
	} {
		if bytes.Contains(exported, []byte(text)) != want {
			t.Errorf("%q is in the spans: %v, want %v", text, !want, want)
		}
	}
}
