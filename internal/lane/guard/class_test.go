package guard

import (
	"testing"

	"github.com/clickwright/clickwright/internal/connector"
)

func TestClassify(t *testing.T) {
	type is = Circumstances
	const read, write = connector.Read, connector.Write
	for _, tc := range []struct {
		request, control string
		is
		want connector.Class
	}{
		{"POST /login pass=x", "Sign in", is{Secret: true}, connector.SigningIn},
		{"POST /transfers pass=x&to=Ann", "OK", is{Secret: true, Input: true}, write},
		{"POST /auth/refresh", "Orders", is{}, connector.SigningIn},

		{"GET /orders", "Orders", is{Navigation: true}, read},
		{"GET /orders?state=deleted", "Deleted orders", is{Navigation: true}, read},
		{"GET /orders/7/x", "Delete", is{Navigation: true}, write},
		{"GET /index.php?action=delete&id=7", "×", is{Navigation: true}, write},
		{"GET /orders/7/delete", "Delete", is{Navigation: true, Redraws: true, Asks: true}, read},
		{"GET /orders/7/flag", "Flag", is{Safe: new(false)}, write},

		{`POST /graphql {"query": "query Q { orders { id } }"}`, "Orders", is{}, read},
		{`POST /graphql {"query": "mutation { drop }"}`, "Orders", is{}, write},
		{`POST /graphql {"query": "query Q { a } mutation M { b }", "operationName": "M"}`, "Orders", is{}, write},
		{`POST /graphql [{"query": "{ a }"}, {"query": "mutation { b }"}]`, "Orders", is{}, write},
		{`POST /reports {"name": "Fees", "query": "query about fees"}`, "Save", is{Input: true}, write},

		{"POST /orders q=a", "Search", is{Input: true}, read},
		{"POST /orders q=a", "Find and delete", is{Input: true}, write},
		{"POST /search q=a", "Save search", is{Input: true}, write},
		{"PUT /search q=a", "Search", is{Input: true}, write},
		{"POST /invoices/7/validate", "Validate", is{Navigation: true}, write},

		{"POST /step a=1", "Next", is{Navigation: true, Later: true, Redraws: true}, connector.Preparation},
		{"POST /step a=1", "Next", is{Navigation: true, Redraws: true}, write},
		{"POST /step a=1", "Continue and pay", is{Navigation: true, Later: true, Redraws: true}, write},
		{"POST /step a=1", "Save and continue", is{Navigation: true, Later: true, Redraws: true}, write},
		{"POST /form a=1", "Country", is{Action: connector.Select, Later: true, Redraws: true}, connector.Preparation},
		{"POST /form a=1", "Country", is{Action: connector.Select}, write},

		{"POST /analytics e=1", "Orders", is{}, connector.Background},
		{"POST /metrics name=Speed", "Save", is{Input: true}, write},
		{"POST /orders a=1", "Save", is{Beacon: true}, write},

		{"POST /cart a=1", "Save", is{Safe: new(true)}, read},
		{"POST /search q=a", "Search", is{Safe: new(false)}, write},
		{"POST /session/renew id=7", "Extend", is{Safe: new(false)}, write},
		{"POST /things a=1", "Go", is{}, write},
	} {
		c := tc.is
		c.Content, c.Control, c.First, c.Alone = message(tc.request).Content(), tc.control, true, true
		if c.Action == "" {
			c.Action = connector.Click
		}
		if got, why := Classify(c); got != tc.want {
			t.Errorf("%s behind %q is a %s, as %s; want a %s", tc.request, tc.control, got, why, tc.want)
		}
	}
}
