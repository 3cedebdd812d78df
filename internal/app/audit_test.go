package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

func TestChangesAndRefusalsAreRecorded(t *testing.T) {
	a, ctx := emptyApp(t), t.Context()
	const id = "shop-add-order"
	ann := enrolled(t, a, Local, "person", run.Viewer, TokenRequest{Member: "ann"})
	wantRefusal(t, a.DeleteAccount(ctx, ann, "shop"), run.Blocked, "administrator")
	err := errors.Join(
		errorOnly(a.PutAccount(ctx, Local, "shop", AccountSettings{Hosts: []string{"shop.example"}, Secrets: map[string]string{"password": "hunter2"}})),
		a.DeleteAccount(ctx, Local, "shop"),
		errorOnly(a.Load(ctx, Local, orderFile(t), false)),
		errorOnly(a.Load(ctx, Local, orderFile(t, "maxLength: 20", "maxLength: 10"), false)),
		errorOnly(a.Activate(ctx, Local, id, "2.0.0")),
		errorOnly(a.Rollback(ctx, Local, id)),
		errorOnly(a.PutMember(ctx, Local, "ann", MemberSettings{Role: run.Caller})),
		a.RevokeToken(ctx, Local, ann.Token),
		errorOnly(a.RemoveMember(ctx, Local, "ann")))
	entries, listing := a.AuditLog(ctx, Local, AuditFilter{Limit: 100})
	if err = errors.Join(err, listing); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range slices.Backward(entries) {
		if e.Action != "connector.allowed" {
			got = append(got, e.Action)
		}
	}
	want := "member.added token.issued access.refused account.put account.removed connector.published connector.published " +
		"connector.activated connector.rolled-back member.changed token.revoked member.removed"
	if strings.Join(got, " ") != want || strings.Contains(fmt.Sprint(entries), "hunter2") {
		t.Errorf("the log holds %+v", entries)
	}
}

func TestTheAuditLogShowsNoPersonalDataUnlessAsked(t *testing.T) {
	a, ctx := emptyApp(t), t.Context()
	const address = "ann@example.com"
	token := NewToken()
	gone, cancel := context.WithCancel(ctx)
	cancel()
	if err := a.Audit(gone, Local, "call.held", address, map[string]string{"why": address + " " + token}, map[string]any{"to": address, "order": 12345678901234567}); err != nil {
		t.Fatal(err)
	}
	record, err := a.AuditRecord(ctx, Local, 1, false)
	if shown := fmt.Sprint(record); err != nil || strings.Contains(shown, address) || strings.Contains(shown, token) || !strings.Contains(shown, "12345678901234567") {
		t.Errorf("the entry is %s, %v", shown, err)
	}
	if record, err = a.AuditRecord(ctx, Local, 1, true); err != nil || !strings.Contains(fmt.Sprint(record.Payload), address) {
		t.Errorf("the revealed entry is %+v, %v", record, err)
	}
	if record, err = a.AuditRecord(ctx, Local, 2, false); err != nil || record.Action != "audit.revealed" {
		t.Errorf("the next entry is %+v, %v", record, err)
	}
	bot := enrolled(t, a, Local, "agent", run.Administrator, TokenRequest{Member: "bot"})
	wantRefusal(t, errorOnly(a.AuditRecord(ctx, bot, 1, true)), run.Blocked, "is an agent")
}

func TestRefusalsCannotFloodTheAuditLog(t *testing.T) {
	a := emptyApp(t)
	ann := enrolled(t, a, Local, "person", run.Viewer, TokenRequest{Member: "ann"})
	for range maxRefusals + 10 {
		wantRefusal(t, a.Authorise(ann, run.MayCall, "shop"), run.Blocked, "caller")
	}
	entries, err := a.AuditLog(t.Context(), Local, AuditFilter{Action: "access", Limit: 1000})
	if err != nil || len(entries) != maxRefusals || entries[0].Detail["note"] == "" {
		t.Errorf("%d refusals were recorded, %v", len(entries), err)
	}
}

func FuzzParseHead(f *testing.F) {
	for _, text := range []string{"", "1:", "12:", "0:", "-1:", "99999999999999999999:"} {
		f.Add(text + strings.Repeat("a", 64))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if head, ok := parseHead(text); ok && (head.Seq < 1 || formatHead(head) != text) {
			t.Errorf("parseHead(%q) = %+v", text, head)
		}
	})
}

func BenchmarkAudit(b *testing.B) {
	a, err := Open(b.Context(), b.TempDir(), slog.New(slog.DiscardHandler))
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = a.Close() }()
	detail := map[string]string{"connector": "shop-add-order", "version": "1.0.0", "status": "ok"}
	for b.Loop() {
		if err := a.Audit(b.Context(), Local, "call.wrote", "run_1", detail, map[string]any{"customer": "Cobalt Labs", "quantity": 12}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestTheAuditChainOutlivesAKeyRotation(t *testing.T) {
	ctx, dir, log := t.Context(), t.TempDir(), slog.New(slog.DiscardHandler)
	var head string
	for entries := int64(1); entries <= 3; entries++ {
		a, err := Open(ctx, dir, log)
		if err != nil {
			t.Fatal(err)
		}
		appending := a.Audit(ctx, Local, "call.held", "shop", nil, map[string]any{"amount": 1200})
		report, err := a.VerifyAudit(ctx, Local, head)
		if err = errors.Join(appending, err, a.Close(), errorOnly(RotateKey(ctx, dir, log))); err != nil || !report.Intact || report.Entries < entries {
			t.Fatalf("with %d entries: %+v, %v", entries, report, err)
		}
		head = report.Head
	}
}
