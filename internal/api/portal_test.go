package api

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/clickwright/clickwright/internal/demo"
)

func TestTeachAndCallThePortal(t *testing.T) {
	portal, tenant := demo.New(demo.Options{}), demo.Tenants[0]
	site := httptest.NewServer(portal)
	t.Cleanup(site.Close)
	seeded := len(portal.Invoices(tenant.ID))

	const submit = "POST /connectors/demo-submit-invoice/submit-invoice"
	lesson := string(demo.Lesson("submit-invoice", site.URL))
	inputs := func(n int) string { return string(must(json.Marshal(demo.Inputs("submit-invoice", n)))) }
	account := fmt.Sprintf(`{"hosts": [%q], "secrets": {"username": %q, "password": %q}}`, site.URL, tenant.Username, tenant.Password)
	key, secret := texts("Idempotency-Key", "one"), texts(tenant.Password)
	newFixture(t, Options{}, nil).check(t,
		exchange{route: "POST /api/teach", body: lesson, code: 400, has: texts("clickwright account set demo")},
		exchange{route: "PUT /api/accounts/demo", body: account, code: 200},
		exchange{route: "POST /api/teach", body: lesson, code: 201, lacks: secret, has: texts(
			`"id":"demo-submit-invoice"`, `"version":"1.0.0"`, `"lanes":["wire","browser"]`, `"wrote":"yes"`)},
		exchange{route: submit + "?rehearse=true", body: inputs(1), code: 200, has: texts(`"status":"rehearsed"`, "CW-000001-A")},
		exchange{route: submit, body: inputs(1), header: key, code: 200, has: texts(`"lane":"wire"`, `"reference":"INV-`)},
		exchange{route: submit, body: inputs(1), header: key, code: 200, has: texts(`"wrote":"yes"`)},
		exchange{route: submit, body: inputs(2), header: key, code: 400},
		exchange{route: submit + "?lane=browser", body: inputs(2), header: streamed, code: 200, lacks: secret, has: texts(
			"event: step\n", "event: write\n", "event: answer\ndata: {\"status\":\"ok\"")},
		exchange{route: submit, body: `{"amount": "much"}`, code: 400, has: texts(`"field":"amount"`, `"field":"due_date"`)},
		exchange{route: "POST /connectors/demo-submit-invoce/submit-invoice", code: 404, has: texts("did you mean")},
		exchange{route: "GET /api/accounts", code: 200, has: texts(`"signed_in":true`)},
	)
	if got := len(portal.Invoices(tenant.ID)) - seeded; got != 3 {
		t.Errorf("the portal took %d invoices, want the lesson's and those of two calls", got)
	}
}
