package agent

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/clickwright/clickwright/internal/agent/author"
	"github.com/clickwright/clickwright/internal/agent/model"
	"github.com/clickwright/clickwright/internal/agent/model/modeltest"
	"github.com/clickwright/clickwright/internal/api"
	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

func spec(title, body string) string {
	return "import { test, expect } from '@playwright/test';\n\ntest('" + title + "', async ({ page }) => {\n" + body + "\n});\n"
}

func offer(code string) modeltest.Turn { return modeltest.Do(author.RunTool, args{"code": code}) }

var covers = modeltest.Do(author.ReviewTool, args{"covers": true})

func digest(code string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(code))) }

func TestATestIsWrittenMendedAndProven(t *testing.T) {
	w := newWorld(t)
	server := w.ownApp()
	w.desk()
	w.fixed("GET /code", field("Code", "code"))
	w.account(map[string]string{"totp": seed})
	ordering := func(way, more string) string {
		return spec("an order is saved", `await page.goto('/');
await page.getByLabel('User').fill(process.env.CLICKWRIGHT_SECRET_USERNAME!);
await page.getByLabel('Password').fill(process.env.CLICKWRIGHT_SECRET_PASSWORD!);
await page.getByRole('button', { name: 'Sign in' }).click();
await test.step('Order', async () => {
  await page.getByRole('link', { name: '`+way+`' }).click();
  await page.getByLabel('Item').fill('Stapler');
  await page.getByLabel('Quantity').fill('3');
  await page.getByRole('button', { name: 'Save' }).click();
});
await expect(page.getByRole('status')).toContainText('has been saved');`+more)
	}
	// Two links have that word.
	ambiguous, mended := ordering("order", ""), ordering("New order", `
await page.goto('/code');
await page.getByLabel('Code').fill(await oneTimeCode(process.env.CLICKWRIGHT_SECRET_TOTP!));
await expect(page.getByLabel('Code')).toHaveValue(/^\d{6}$/);`)
	w.script.Add(
		w.hearing(signIn, "process.env.CLICKWRIGHT_SECRET_PASSWORD"), turn(link("New order")), turn(fill("Item", "Looked at", "Quantity", "1"), press("Save")),
		w.hearing(turn(goTo("/new")), "looking sends none"), w.hearing(offer(ambiguous), `textbox "Quantity"`), covers,
		w.hearing(offer(strings.Replace(mended, "has been saved", "a", 1)), "try 1 of 4 did not pass", "strict mode violation", `heading "Welcome"`),
		w.hearing(offer(mended), "proves less"), covers,
	)
	answer, code := w.writeOverMCP(server, args{"url": w.url, "goal": "A new order is saved. The password is " + password, "max_writes": 1})
	w.ends(answer, run.OK, "3 × Stapler")
	w.search(answer)
	if a := answer.Authoring; !strings.HasPrefix(code, mended) || !answer.Test.Passed || answer.Test.SHA256 != digest(code) || a.Verdict != run.Proven || a.Tries != 2 || a.Writes != 1 {
		t.Errorf("it answered %+v and %+v, and kept:\n%s", answer.Test, a, code)
	}
}

// writeOverMCP uses the tool with a teacher's token, and waits for its answer.
func (w *world) writeOverMCP(server *httptest.Server, order args) (answer run.Answer, code string) {
	must(w.app.PutMember(w.Context(), app.Local, w.name, app.MemberSettings{Role: run.Teacher, Kind: "person"}))
	token := must(w.app.IssueToken(w.Context(), app.Local, app.TokenRequest{Member: w.name})).Value
	transport := &sdk.StreamableClientTransport{Endpoint: server.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(token)}}
	session := must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(w.Context(), transport, nil))
	defer func() { _ = session.Close() }()
	if !strings.Contains(asJSON(must(session.ListTools(w.Context(), nil))), `"test_write"`) {
		w.Error("the tool is not listed")
	}
	var reply struct {
		run.Answer
		Code string
	}
	for call := (&sdk.CallToolParams{Name: "test_write", Arguments: order}); reply.Status == "" || reply.Status == run.Queued; {
		must(0, json.Unmarshal([]byte(asJSON(must(session.CallTool(w.Context(), call)).StructuredContent)), &reply))
		call = &sdk.CallToolParams{Name: "run_wait", Arguments: args{"run_id": reply.RunID}}
	}
	return reply.Answer, reply.Code
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// ownApp gives the world an app whose only model is its script.
func (w *world) ownApp() *httptest.Server {
	if w.dir == sharedDir {
		w.dir = w.TempDir()
	}
	a := open(w.dir)
	a.UseModels(func(model.Job, string) (model.Model, error) { return w.script, nil })
	server := httptest.NewServer(must(api.New(a, api.Options{})))
	w.app = a
	w.Cleanup(func() {
		server.Close()
		_ = a.Close()
	})
	return server
}
