package mcp

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/browser/browsertest"
	"github.com/clickwright/clickwright/internal/demo"
	"github.com/clickwright/clickwright/internal/prove/runner"
	"github.com/clickwright/clickwright/internal/run"
)

// invoiceTest submits one of that amount, and ends in the check on line 14.
func invoiceTest(amount, check string) string {
	return `import { test, expect } from '@playwright/test';
test('an invoice is submitted', async ({ page }) => {
  await page.goto('/');
  await page.getByLabel('Username').fill(process.env.CLICKWRIGHT_SECRET_USERNAME!);
  await page.getByLabel('Password').fill(process.env.CLICKWRIGHT_SECRET_PASSWORD!);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await page.getByRole('link', { name: 'New invoice' }).click();
  await page.getByLabel('Invoice number').fill('T-` + amount + `');
  await page.getByLabel('Cost center').selectOption('Fleet');
  await page.getByLabel('Amount').fill('` + amount + `');
  await page.getByLabel('Due date').fill('2028-02-29');
  await page.getByRole('button', { name: 'Submit invoice' }).click();
  await expect(page.getByRole('status')).toContainText('was submitted');
  ` + check + `
});
`
}

func testWorld(t *testing.T) *world {
	t.Setenv(runner.ModulesVariable, must(filepath.Abs("../../web/console/node_modules")))
	return bareWorld(t)
}

// runTest uses the tool, and waits for its answer.
func (a *agent) runTest(code string, writes int) (r reply) {
	arguments := must(json.Marshal(map[string]any{"code": code, "url": a.site, "max_writes": writes}))
	for name := "test_run"; r.Status == "" || r.Status == run.Queued; name, arguments = "run_wait", fmt.Appendf(nil, `{"run_id": %q}`, r.RunID) {
		result := must(a.CallTool(a.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)}))
		r = reply{text: string(must(json.Marshal(result.StructuredContent)))}
		must(0, json.Unmarshal([]byte(r.text), &r))
	}
	return r
}

func TestAnAgentRunsATest(t *testing.T) {
	w := testWorld(t)
	a := w.connect(onFolder, "")
	if r := a.runTest(invoiceTest("12", "await page.waitForTimeout(5);"), 1); r.Status != run.Invalid || r.Problems[0].Line != 14 || r.Test != nil {
		t.Errorf("a test that sleeps gave %s", r.text)
	}

	// The first test fails after its write, and the policy stops the second at its own.
	_, large, _ := strings.Cut(strings.Replace(invoiceTest("5000", ""), "an invoice", "a large one", 1), "\n")
	code := invoiceTest("12", "expect(await page.title()).toBe('Another title');") + large
	r := a.runTest(code, 2)
	if r.Status != run.Blocked || !strings.Contains(r.Message, "POST /invoices") || !strings.Contains(r.Message, "policy would hold") ||
		r.Wrote != run.Yes || r.Test.Passed || r.Test.Writes != 1 || r.Test.Tests[0].Line != 14 || !strings.Contains(r.Next, "writes again") {
		t.Fatalf("got %s", r.text)
	}
	w.took(1)
	if strings.Contains(r.text, demo.Tenants[0].Password) || !strings.Contains(r.Test.Tests[0].Snapshot, "was submitted") {
		t.Errorf("got %s", r.text)
	}
	must(w.app.Artifact(t.Context(), app.Local, r.RunID, r.Test.Tests[0].Screenshot))
	if kept := must(w.app.Artifact(t.Context(), app.Local, r.RunID, run.TestFile)); string(kept) != code {
		t.Errorf("the run kept %s", kept)
	}
}

func TestTheCommandRunsATest(t *testing.T) {
	w := testWorld(t)
	args := []string{"test", "run", "-", "--url", w.site, "--writes", "1"}
	command := w.program(nil, args...)
	command.Stdin = strings.NewReader("\uFEFF" + strings.ReplaceAll(invoiceTest("5000", ""), "\n", "\r\n"))
	if said, err := command.CombinedOutput(); err != nil || !strings.Contains(string(said), "passed  an invoice is submitted") {
		t.Fatalf("got %v:\n%s", err, said)
	}
	w.took(1)

	// Killed while the site has its write, it reads back as unknown.
	arrived, release := w.stall()
	command = w.program(nil, args...)
	command.Stdin = strings.NewReader(invoiceTest("13", ""))
	must(0, command.Start())
	select {
	case <-arrived:
	case <-time.After(3 * time.Minute):
		t.Error("no write came")
	}
	_, _ = command.Process.Kill(), command.Wait()
	release()
	last := must(w.app.Runs(t.Context(), app.Local, app.RunFilter{}))[0]
	if last = *must(w.app.Run(t.Context(), app.Local, last.ID)); last.Kind != run.Test || last.Status != run.Unknown || last.Wrote != run.Maybe {
		t.Errorf("got %+v", last)
	}
}

func TestACallInARemoteBrowser(t *testing.T) {
	t.Setenv(browser.RemoteVariable, browsertest.Remote(t))
	t.Setenv("CHROMIUM_PATH", "none")
	w := bareWorld(t)
	taught := must(w.app.Teach(t.Context(), app.Local, app.TeachRequest{Lesson: demo.Lesson("submit-invoice", w.site)}))
	var inputs map[string]any
	must(0, json.Unmarshal([]byte(invoice("R-1", "12", "")), &inputs))
	if answer := must(w.app.Call(t.Context(), app.Local, app.CallRequest{Connector: taught.ID, Inputs: inputs, Lane: run.Browser})); answer.Status != run.OK {
		t.Fatalf("got %+v, after %+v", answer, taught.Answer)
	}
	w.took(2)
}
