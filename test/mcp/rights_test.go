package mcp

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

// deleting are the edits that make submit-invoice a connector that deletes.
var deleting = []string{"demo-submit-invoice", "demo-delete-invoice", `"submit-invoice"`, `"delete-invoice"`}

func TestTheListFollowsTheConnectors(t *testing.T) {
	eachDoor(t, func(w *world, d door) {
		a := w.connect(d, w.token(run.Administrator).Value)
		tools := a.tools()
		if write, read := tools[submit].Annotations, tools[find].Annotations; write.ReadOnlyHint || *write.DestructiveHint || !read.ReadOnlyHint {
			w.Errorf("the annotations are %+v and %+v", write, read)
		}
		if schema := string(must(json.Marshal(tools[find].InputSchema))); strings.Contains(schema, "rehearse") {
			w.Errorf("a tool that only reads takes %s", schema)
		}
		for name := range tools {
			if regexp.MustCompile(`approv|accept|share|delete|remove|answer|settle|deny`).MatchString(name) {
				w.Errorf("there is a tool %s", name)
			}
		}
		for len(a.changed) > 0 {
			<-a.changed
		}
		w.load("submit-invoice", deleting...)
		<-a.changed
		if tool := a.tools()["demo_delete_invoice"]; tool == nil || !*tool.Annotations.DestructiveHint {
			w.Errorf("the connector that deletes is %+v", tool)
		}
	})
}

func TestManyConnectorsAreSearched(t *testing.T) {
	w := newWorld(t)
	a := w.connect(doors[1], w.token(run.Caller).Value)
	if a.tools()[submit] == nil {
		t.Fatal("a few connectors are not listed")
	}
	for i := range 300 {
		w.load("find-invoices", "demo-find-invoices", fmt.Sprintf("branch-%d-find-invoices", i))
	}
	if tools := a.tools(); len(tools) > 15 || tools[submit] != nil || tools["connector_search"] == nil {
		t.Errorf("%d tools are listed", len(tools))
	}
	var found struct {
		Total      int
		NextOffset int `json:"next_offset"`
		Connectors []struct {
			ID     string
			Inputs json.RawMessage
		}
	}
	must(0, json.Unmarshal([]byte(a.call("connector_search", `{"query": "Submit invoices"}`, "").text), &found))
	if best := found.Connectors[0]; best.ID != "demo-submit-invoice" || !strings.Contains(string(best.Inputs), "cost_center") || found.Total != 302 || found.NextOffset != 10 {
		t.Errorf("the search gave %+v", found)
	}
	a.call("connector_call", `{"connector": "branch-7-find-invoices", "inputs": {"query": "Fleet"}}`, run.OK)
	a.call("connector_call", `{"connector": "branch-7"}`, run.Invalid)
	a.call(find, `{"query": "Fleet"}`, run.OK) // a client may still have the old list
}

func TestAnAgentHasTheRightsOfItsToken(t *testing.T) {
	eachDoor(t, func(w *world, d door) {
		other := w.connect(d, w.token(run.Teacher).Value).call(find, `{"query": "Fleet"}`, run.OK)
		token := w.token(run.Caller, "demo-submit-invoice")
		a := w.connect(d, token.Value)
		if tools := a.tools(); tools[submit] == nil || tools[find] != nil || tools["browser_navigate"] != nil {
			w.Errorf("a token for one connector has %d tools", len(tools))
		}
		for _, name := range []string{find, "browser_navigate"} {
			if result, err := a.CallTool(w.Context(), &sdk.CallToolParams{Name: name}); err == nil {
				w.Errorf("%s gave %+v", name, result)
			}
		}
		if r := a.call("connector_search", `{}`, ""); strings.Contains(r.text, "find-invoices") {
			w.Errorf("the search tells of another connector: %s", r.text)
		}
		a.call("run_wait", `{"run_id": "`+other.RunID+`"}`, run.Blocked)
		a.call("run_page", `{"run_id": "`+other.RunID+`", "output": "invoices", "offset": 0}`, run.Blocked)
		a.call("run_receipt", `{"run_id": "`+other.RunID+`"}`, run.Blocked)
		own := `{"run_id": "` + a.call(submit, invoice("R-1", "1", ""), run.OK).RunID + `"}`
		a.call("run_wait", own, run.OK)
		var signed struct{ Receipt string }
		must(0, json.Unmarshal([]byte(a.call("run_receipt", own, "").text), &signed))
		if s, err := w.app.CheckReceipt(w.Context(), []byte(signed.Receipt)); err != nil || s.Caller != token.Member {
			w.Errorf("its receipt says %+v, %v", s, err)
		}

		must(w.app.PutMember(w.Context(), app.Local, token.Member, app.MemberSettings{Role: run.Viewer}))
		a.call(submit, invoice("R-2", "1", ""), run.Blocked)
		must(w.app.PutMember(w.Context(), app.Local, token.Member, app.MemberSettings{Role: run.Caller}))
		must(0, w.app.RevokeToken(w.Context(), app.Local, token.ID))
		// Over HTTP the request is turned away before it is read.
		if result, err := a.CallTool(w.Context(), &sdk.CallToolParams{Name: submit, Arguments: json.RawMessage(invoice("R-3", "1", ""))}); err == nil && !result.IsError {
			w.Errorf("a revoked token got %+v", result)
		}
		w.took(1)
	})
}

func TestWithNoTokenItIsAnAgent(t *testing.T) {
	w := newWorld(t)
	w.load("submit-invoice", deleting...)
	must(w.app.SetAllowed(t.Context(), app.Local, "demo-delete-invoice", "", false))
	a := w.connect(onFolder, "")
	held := a.call("demo_delete_invoice", invoice("D-1", "1", ""), run.Held)
	if r := must(w.app.Run(t.Context(), app.Local, held.RunID)); r.Caller != "local:agent" {
		t.Errorf("the caller is %s", r.Caller)
	}
	w.took(0)
	approve := w.program(nil, "approvals", "approve", held.ApprovalID, "--alone")
	approve.Stdin = strings.NewReader("yes\n")
	if out, err := approve.CombinedOutput(); err != nil {
		t.Fatalf("approving: %v\n%s", err, out)
	}
	a.call("run_wait", `{"run_id": "`+held.RunID+`"}`, run.OK)
	w.took(1)
}

func TestABadTokenIsToldOnStandardError(t *testing.T) {
	command := bareWorld(t).program([]string{"CLICKWRIGHT_TOKEN=wrong"}, "mcp", "--json")
	var errors strings.Builder
	command.Stderr = &errors
	if out, _ := command.Output(); len(out) > 0 || command.ProcessState.ExitCode() != 3 || !strings.Contains(errors.String(), "CLICKWRIGHT_TOKEN") {
		t.Errorf("it ended with %v, printing %q and %q", command.ProcessState, out, errors.String())
	}
}

func TestASessionIsOneTokens(t *testing.T) {
	w := bareWorld(t)
	a := w.connect(doors[0], w.token(run.Teacher).Value)
	request := must(http.NewRequestWithContext(t.Context(), http.MethodDelete, w.url+"/mcp", nil))
	request.Header.Set("Mcp-Session-Id", a.ID())
	response, err := bearer(w.token(run.Viewer).Value).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	if _ = response.Body.Close(); response.StatusCode != http.StatusNotFound || len(a.tools()) == 0 {
		t.Errorf("ending another token's session answered %s", response.Status)
	}
}
