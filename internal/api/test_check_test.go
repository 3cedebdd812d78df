package api

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/clickwright/clickwright/internal/app"
)

type bearing string

func (token bearing) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func TestATestIsCheckedByRouteAndByTool(t *testing.T) {
	f := newFixture(t, Options{}, nil)
	const sound = "\nimport { test, expect } from '@playwright/test';\ntest('a', async ({ page }) => {\nawait page.goto('https://shop.example');\nawait expect(page).toHaveTitle('Shop'); });"
	weaker := strings.Replace(sound, "'Shop'", "/S/", 1)
	checking := func(check app.TestCheck, code int, has ...string) exchange {
		return exchange{route: "POST /api/tests/check", body: string(must(json.Marshal(check))), code: code, has: has}
	}
	f.check(t,
		checking(app.TestCheck{Code: sound}, 200, `{"accepted":true,"findings":[]}`),
		checking(app.TestCheck{Code: sound, Hosts: texts("other.example")}, 200, `"accepted":false`, `"rule":"address","line":4`),
		checking(app.TestCheck{Code: weaker, Before: sound}, 200, `"rule":"loosened","line":5`),
		checking(app.TestCheck{Code: sound + "}"}, 400, "line 5: the test is not valid TypeScript"),
		checking(app.TestCheck{Code: sound, Hosts: texts("https://shop.example")}, 400, "write only its host"),
	)

	transport := &sdk.StreamableClientTransport{Endpoint: f.url + "/mcp", HTTPClient: &http.Client{Transport: bearing(testToken)}}
	agent := must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))
	defer func() { _ = agent.Close() }()
	for want, arguments := range map[string]map[string]any{
		`"accepted":true`:            {"code": sound, "url": "https://shop.example/cart"},
		`"rule":"loosened","line":5`: {"code": weaker, "before": sound},
	} {
		result := must(agent.CallTool(t.Context(), &sdk.CallToolParams{Name: "test_check", Arguments: arguments}))
		if text, _ := result.Content[0].(*sdk.TextContent); !strings.Contains(text.Text, want) {
			t.Errorf("test_check gave %s; want %s", text.Text, want)
		}
	}
}
