package app

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/receipt"
	"github.com/clickwright/clickwright/internal/run"
)

func (a *App) statement(t *testing.T, id string) receipt.Statement {
	t.Helper()
	return sure(a.CheckReceipt(t.Context(), sure(a.Receipt(t.Context(), Local, id))))
}

func wantFailure(t *testing.T, err error, status run.Status, says string) {
	t.Helper()
	if run.StatusOf(err) != status || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v, want %s with %q", err, status, says)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// TestReceipts teaches once, as that takes a browser. The last part closes the app.
func TestReceipts(t *testing.T) {
	d := newDesk(t)
	t.Run("a teach binds the version that it made, and its pictures", d.receiptOfTeach)
	t.Run("a call binds what it does not show", d.receiptOfCall)
	t.Run("a held call has none until it is decided", d.receiptOfHeld)
	t.Run("a settlement replaces the receipt of an unknown call", d.receiptOfUnknown)
	t.Run("inputs that were not kept are bound all the same", d.receiptOfCancelled)
	t.Run("old ones verify after either key is rotated", d.receiptsOutliveKeys)
}

func (d *desk) receiptOfTeach(t *testing.T) {
	ctx := t.Context()
	r := sure(d.Run(ctx, Local, sure(d.Versions(ctx, Local, "file"))[0].RunID))
	lost := filepath.Join(d.dir, "artifacts", "default", "default", r.ID, connector.Digest([]byte(r.Artifacts[0])))
	sure(0, os.WriteFile(lost, []byte("changed"), 0o600))
	s := d.statement(t, r.ID)
	sure(0, os.Remove(lost)) // a damaged file would stop the rotation of a later part
	if s.Connector.Use != receipt.Made || len(s.Writes) != 1 || s.Writes[0].Method != http.MethodPost || s.Artifacts[0] != (receipt.DigestedFile{Name: r.Artifacts[0]}) {
		t.Errorf("got %+v", s)
	}
	sure(s.Match(sure(d.Artifact(ctx, Local, r.ID, r.Artifacts[1]))))
	asked := sure(d.Disclose(ctx, Local, r.ID, DisclosureRequest{Brief: true}))
	sure(s.Match(sure(json.Marshal(asked))))
	if got := asked.Parts[receipt.Brief].Value; !bytes.Contains(got, []byte(`"examples":{"`)) {
		t.Errorf("the brief is %s", got)
	}
	document := sure(sure(d.Connector(ctx, Local, "file", "")).YAML())
	sure(s.Match(document))
	if what, err := s.Match(bytes.Replace(document, []byte("was filed"), []byte("was not filed"), 1)); err == nil {
		t.Errorf("another document is %s", what)
	}
}

func (d *desk) receiptOfCall(t *testing.T) {
	ctx, ann, other := t.Context(), d.member(t, "ann", run.Caller), d.process(t)
	id := sure(d.Call(ctx, ann, filing("Kestrel"))).RunID
	var both sync.WaitGroup
	var envelopes [2][]byte
	for i, process := range []*App{d.App, other} {
		both.Go(func() { envelopes[i] = sure(process.Receipt(ctx, ann, id)) })
	}
	both.Wait()
	sure(0, other.Close())
	s := d.statement(t, id)
	if !bytes.Equal(envelopes[0], envelopes[1]) || bytes.Contains(sure(json.Marshal(s)), []byte("Kestrel")) || s.Caller != "ann" ||
		s.Status != run.OK || s.Wrote != run.Yes || s.Connector.Use != receipt.Ran || s.Writes[0].Host != d.site.Listener.Addr().String() {
		t.Errorf("got %+v", s)
	}

	request := DisclosureRequest{Inputs: filing("Kestrel").Inputs, Outputs: true, Writes: true}
	disclosure := sure(d.Disclose(ctx, ann, id, request))
	sure(s.Match(sure(json.Marshal(disclosure))))
	for _, name := range []string{receipt.Inputs, receipt.Outputs, receipt.Writes} {
		if !bytes.Contains(disclosure.Parts[name].Value, []byte("Kestrel")) {
			t.Errorf("the %s are %s", name, disclosure.Parts[name].Value)
		}
	}
	if parts := sure(d.Disclose(ctx, ann, id, DisclosureRequest{Outputs: true})).Parts; len(parts) != 1 {
		t.Errorf("the outputs came with %v", parts)
	}
	wantFailure(t, errorOf(d.Disclose(ctx, ann, id, DisclosureRequest{Inputs: filing("Falcon").Inputs})), run.Refused, "not the inputs")
	wantFailure(t, errorOf(d.Disclose(ctx, d.member(t, "vic", run.Viewer), id, request)), run.Blocked, "administrator")
	wantFailure(t, errorOf(d.Receipt(ctx, d.member(t, "cal", run.Caller), id)), run.Blocked, "its own runs")

	rehearsal := filing("Kestrel")
	rehearsal.Rehearse = true
	again := d.statement(t, sure(d.Call(ctx, ann, rehearsal)).RunID)
	if again.Status != run.Rehearsed || again.Writes != nil || again.Connector.Use != receipt.Ran || again.Salted[receipt.Inputs] == s.Salted[receipt.Inputs] {
		t.Errorf("the rehearsal of the same inputs has %+v", again)
	}
}

func (d *desk) receiptOfHeld(t *testing.T) {
	ctx, bob := t.Context(), d.member(t, "bob", run.Approver)
	d.policy(t, "hold")
	for verdict, status := range map[string]run.Status{"approved": run.OK, "denied": run.Denied} {
		answer := sure(d.Call(ctx, Local, filing(verdict)))
		wantFailure(t, errorOf(d.Receipt(ctx, Local, answer.RunID)), run.Invalid, "is held")
		held := sure(d.HeldCall(ctx, bob, answer.ApprovalID))
		if s := d.statement(t, sure(held.Rehearse(ctx, nil)).RunID); s.Approval != nil || s.Connector.Use != receipt.Ran {
			t.Errorf("its rehearsal has %+v", s)
		}
		if status == run.OK {
			sure(held.Run(ctx, "", false, nil))
		} else {
			sure(held.Deny(ctx, ""))
		}
		if s := d.statement(t, answer.RunID); s.Status != status || s.Approval == nil || s.Approval.Verdict != verdict || s.Approval.By != "bob" {
			t.Errorf("got %+v", s)
		}
		sure(d.Disclose(ctx, Local, answer.RunID, DisclosureRequest{Inputs: filing(verdict).Inputs}))
	}
}

func (d *desk) receiptOfUnknown(t *testing.T) {
	ctx := t.Context()
	d.faulting.Store(true)
	id := sure(d.Call(ctx, Local, filing("Lost"))).RunID
	d.faulting.Store(false)
	first := sure(d.Receipt(ctx, Local, id))
	sure(d.Settle(ctx, Local, id, true, ""))
	was, is := sure(d.CheckReceipt(ctx, first)), d.statement(t, id)
	if was.Status != run.Unknown || was.Wrote != run.Maybe || is.Status != run.OK || is.Supersedes != connector.Digest(first) ||
		is.Settled.Verdict != "landed" || is.Settled.By != Local.Name || !reflect.DeepEqual(was.Writes, is.Writes) {
		t.Errorf("it was %+v\nand is %+v", was, is)
	}
}

func (d *desk) receiptOfCancelled(t *testing.T) {
	ctx, id := t.Context(), d.later(t, Local, "Never", "").RunID
	wantFailure(t, errorOf(d.Receipt(ctx, Local, id)), run.Invalid, "is queued")
	sure(d.Cancel(ctx, Local, id))
	if s := d.statement(t, id); s.Status != run.Denied || s.Salted[receipt.Inputs] == "" {
		t.Errorf("got %+v", s)
	}
	wantFailure(t, errorOf(d.Disclose(ctx, Local, id, DisclosureRequest{Inputs: filing("Never").Inputs})), run.Invalid, "these are the inputs")
	wantFailure(t, errorOf(d.Disclose(ctx, Local, id, DisclosureRequest{Inputs: filing("Ever").Inputs})), run.Refused, "not the inputs")
}

func (d *desk) receiptsOutliveKeys(t *testing.T) {
	ctx := t.Context()
	before, after := sure(d.Call(ctx, Local, filing("Before"))).RunID, sure(d.Call(ctx, Local, filing("After"))).RunID
	old := sure(d.Receipt(ctx, Local, before))
	keys := sure(d.RotateSigningKey(ctx, Local))
	sure(0, d.Close())
	sure(RotateKey(ctx, d.dir, slog.New(slog.DiscardHandler)))

	a := d.process(t)
	if !bytes.Equal(sure(a.Receipt(ctx, Local, before)), old) || sure(a.openSigned(ctx, old)).KeyID != keys[1].ID ||
		sure(a.openSigned(ctx, sure(a.Receipt(ctx, Local, after)))).KeyID != keys[0].ID {
		t.Errorf("the receipts are not by the keys %+v", keys)
	}
	sure(a.Disclose(ctx, Local, after, DisclosureRequest{Inputs: filing("After").Inputs}))
	if entries := sure(a.AuditLog(ctx, Local, AuditFilter{Subject: keys[0].ID, Limit: 10})); len(entries) != 1 || entries[0].Action != "signing-key.rotated" {
		t.Errorf("the audit log has %+v", entries)
	}
}

func bareApp(t *testing.T) *App { return (&desk{dir: t.TempDir()}).process(t) }

// tested stores a run of that code, as the runner would leave it.
func (a *App) tested(t *testing.T, p run.Principal, code string, passed bool) string {
	ctx, r := t.Context(), &run.Run{Kind: run.Test, Caller: p.Name}
	sure(0, a.store.AddProject(ctx, p.Scope))
	sure(a.store.StartRun(ctx, p.Scope, r, "", ""))
	sure(0, a.store.SaveArtifact(ctx, p.Scope, r.ID, run.TestFile, []byte(code)))
	trial := &run.Trial{SHA256: connector.Digest([]byte(code)), URL: "https://shop.example/?key=opens-it", Passed: passed}
	sure(0, a.store.FinishRun(ctx, p.Scope, r.ID, run.Answer{Status: run.OK, Wrote: run.No, Test: trial}))
	return r.ID
}

var outsider = run.Principal{Scope: run.Scope{Org: "default", Project: "visitors"}, Name: "visitor", Role: run.Administrator}

func TestImportingAReceipt(t *testing.T) {
	const code = "test('it', () => {});\n"
	ctx, a := t.Context(), bareApp(t)
	handed := func(by *App, p run.Principal, passed bool) ReceiptImport {
		return ReceiptImport{Receipt: string(sure(by.Receipt(ctx, p, by.tested(t, p, code, passed)))), Code: code}
	}
	given := handed(a, outsider, true)
	id := sure(a.CheckReceipt(ctx, []byte(given.Receipt))).RunID
	if _, err := a.Receipt(ctx, Local, id); !errors.Is(err, ErrNotFound) {
		t.Errorf("another project's receipt gave %v", err)
	}
	for says, bad := range map[string]ReceiptImport{
		"other code":    {Receipt: given.Receipt, Code: code + " "},
		"did not pass":  handed(a, outsider, false),
		"project's own": handed(a, Local, true),
		"not among":     handed(bareApp(t), outsider, true),
	} {
		wantFailure(t, errorOf(a.ImportReceipt(ctx, Local, bad)), run.Invalid, says)
	}
	first := sure(a.ImportReceipt(ctx, Local, given))
	second := sure(a.ImportReceipt(ctx, Administrator, ReceiptImport{Receipt: given.Receipt + "\r\n", Code: code}))
	if first.Again || !second.Again || second.By != Local.Name || second.Code != code || second.Statement.Test.URL != "https://shop.example/" || len(sure(a.ImportedReceipts(ctx, Local, RunFilter{}))) != 1 {
		t.Errorf("got %+v, and then %+v", first, second)
	}
	if got := string(sure(a.Receipt(ctx, Local, id))); got != given.Receipt {
		t.Errorf("the project has %s", got)
	}
	wantFailure(t, errorOf(a.RotateSigningKey(ctx, outsider)), run.Blocked, "every project")
}
