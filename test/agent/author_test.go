package agent

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/clickwright/clickwright/internal/agent/author"
	"github.com/clickwright/clickwright/internal/agent/model"
	"github.com/clickwright/clickwright/internal/agent/model/modeltest"
	"github.com/clickwright/clickwright/internal/api"
	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/prove/runner"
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
	w.desk()
	ordering := func(way string) string {
		return spec("an order is saved [cw:TC-1@1]", `await page.goto('/');
await page.getByLabel('User').fill(process.env.CLICKWRIGHT_SECRET_USERNAME!);
await page.getByLabel('Password').fill(process.env.CLICKWRIGHT_SECRET_PASSWORD!);
await page.getByRole('button', { name: 'Sign in' }).click();
await test.step('Order', async () => {
  await page.getByRole('link', { name: '`+way+`' }).click();
  await page.getByLabel('Item').fill('Stapler');
  await page.getByLabel('Quantity').fill('3');
  await page.getByRole('button', { name: 'Save' }).click();
});
await expect(page.getByRole('status')).toContainText('has been saved');`)
	}
	// Two links have that word.
	ambiguous, mended := ordering("order"), ordering("New order")
	begun, err := w.app.WriteTest(t.Context(), w.p, app.WriteTestRequest{
		URL: w.url, Goal: "A new order is saved. The password is " + password, Marker: "[cw:TC-1@1]", MaxWrites: 1,
		AgentSettings: w.settings, Limits: runner.Limits{Action: time.Minute, Expect: time.Minute},
	}, w.watch)
	answer := w.play(begun, err, []modeltest.Turn{
		w.hearing(signIn, "process.env.CLICKWRIGHT_SECRET_PASSWORD"), turn(link("New order")), turn(fill("Item", "Looked at", "Quantity", "1"), press("Save")),
		w.hearing(turn(goTo("/new")), "looking sends none"), w.hearing(offer(ambiguous), `textbox "Quantity"`), covers,
		w.hearing(offer(mended), "try 1 of 4 did not pass", "strict mode violation", `heading "Welcome"`), covers,
	}).Answer
	w.ends(answer, run.OK, "3 × Stapler")
	kept := string(must(w.app.Artifact(t.Context(), w.p, answer.RunID, run.TestFile)))
	if a := answer.Authoring; kept != mended || !answer.Test.Passed || answer.Test.SHA256 != digest(mended) || a.Verdict != run.Proven || a.Tries != 2 || a.Writes != 1 {
		t.Errorf("it answered %+v and %+v, and kept:\n%s", answer.Test, a, kept)
	}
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

func TestAnAgentIsToldThatTheApplicationIsWrong(t *testing.T) {
	w := newWorld(t)
	w.fixed("GET /{$}", field("Code", "code")+"<p role=status>Total 41</p>")
	server := w.ownApp()
	w.account(map[string]string{"totp": seed})
	total := func(n string) string {
		return spec("the total", `await page.goto('/');
await page.getByLabel('Code').fill(await oneTimeCode(process.env.CLICKWRIGHT_SECRET_TOTP!));
expect(await page.getByLabel('Code').inputValue()).toMatch(/^\d{6}$/);
expect(await page.getByRole('status').textContent()).toBe('Total `+n+"');")
	}
	w.script.Add(offer(total("42")), covers, w.hearing(offer(total("41")), `Received: "Total 41"`),
		w.hearing(turn(act{"finish", args{"application_wrong": true, "expected": "a total of 42", "seen": `"Total 41"`}}), "proves less"))
	must(w.app.PutMember(t.Context(), app.Local, w.name, app.MemberSettings{Role: run.Teacher, Kind: "person"}))
	token := must(w.app.IssueToken(t.Context(), app.Local, app.TokenRequest{Member: w.name})).Value
	transport := &sdk.StreamableClientTransport{Endpoint: server.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(token)}}
	session := must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))
	defer func() { _ = session.Close() }()
	if !strings.Contains(asJSON(must(session.ListTools(t.Context(), nil))), `"test_write"`) {
		t.Error("the tool is not listed")
	}
	var reply struct {
		run.Answer
		Code string
	}
	for call := (&sdk.CallToolParams{Name: "test_write", Arguments: args{"url": w.url, "goal": "The total is 42."}}); reply.Status == "" || reply.Status == run.Queued; {
		must(0, json.Unmarshal([]byte(asJSON(must(session.CallTool(t.Context(), call)).StructuredContent)), &reply))
		call = &sdk.CallToolParams{Name: "run_wait", Arguments: args{"run_id": reply.RunID}}
	}
	w.ends(reply.Answer, run.Refused)
	if reply.Authoring.Verdict != run.Faulted || reply.Test.Passed || reply.Expected != "a total of 42" || reply.Seen != `"Total 41"` ||
		!strings.HasPrefix(reply.Code, total("42")) || digest(reply.Code) != reply.Test.SHA256 {
		t.Errorf("it answered %s", asJSON(reply))
	}
}
