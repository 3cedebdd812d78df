package app

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

func TestFirstTokenIsMadeOnceAndCanBeReplaced(t *testing.T) {
	a, ctx := emptyApp(t), t.Context()
	first, err := a.FirstToken(ctx, Administrator)
	if err != nil {
		t.Fatal(err)
	}
	if p, err := a.Authenticate(ctx, first); err != nil || p.Name != "admin" || p.Role != run.Administrator {
		t.Errorf("the first token stands for %v, %v", p, err)
	}
	if again, err := a.FirstToken(ctx, Administrator); err != nil || again != "" {
		t.Errorf("a second start made %q, %v", again, err)
	}
	if a.SetToken(ctx, Administrator, "two words") == nil {
		t.Error("a token that no header can carry was taken")
	}
	if err := a.SetToken(ctx, Administrator, "another"); err != nil {
		t.Fatal(err)
	}
	for _, token := range []string{first, "", "two words"} {
		if _, err := a.Authenticate(ctx, token); !errors.Is(err, ErrBadToken) {
			t.Errorf("Authenticate(%q) = %v", token, err)
		}
	}
}

// enrolled adds a member on behalf of an administrator, and returns who its new token stands for.
func enrolled(t *testing.T, a *App, by run.Principal, kind string, role run.Role, request TokenRequest) run.Principal {
	t.Helper()
	if _, err := a.PutMember(t.Context(), by, request.Member, MemberSettings{Kind: kind, Role: role}); err != nil {
		t.Fatal(err)
	}
	issued, err := a.IssueToken(t.Context(), by, request)
	if err != nil {
		t.Fatal(err)
	}
	p, err := a.Authenticate(t.Context(), issued.Value)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantRefusal(t *testing.T, err error, status run.Status, words string) {
	t.Helper()
	if run.StatusOf(err) != status || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want %s with %q", err, status, words)
	}
}

func errorOnly[T any](_ T, err error) error { return err }

func TestATokenFollowsItsMember(t *testing.T) {
	a, ctx := emptyApp(t), t.Context()
	ann := enrolled(t, a, Local, "person", run.Administrator, TokenRequest{Member: "ann"})
	bot := enrolled(t, a, ann, "agent", run.Caller, TokenRequest{Member: "bot"})
	if !bot.Agent || bot.Owner != "ann" {
		t.Errorf("the agent is %+v", bot)
	}
	if _, err := a.PutMember(ctx, Local, "ann", MemberSettings{Role: run.Viewer}); err != nil {
		t.Fatal(err)
	}
	if now, err := a.Current(ctx, ann); err != nil || now.Role != run.Viewer {
		t.Errorf("after the demotion the token stands for %+v, %v", now, err)
	}
	if removed, err := a.RemoveMember(ctx, Local, "ann"); err != nil || !slices.Equal(removed, []string{"ann", "bot"}) {
		t.Errorf("removed %v, %v", removed, err)
	}
	enrolled(t, a, Local, "person", run.Administrator, TokenRequest{Member: "ann"})
	for _, p := range []run.Principal{ann, bot} {
		if _, err := a.Current(ctx, p); !errors.Is(err, ErrBadToken) {
			t.Errorf("the old token of %s: %v", p.Name, err)
		}
	}
	wantRefusal(t, errorOnly(a.PutMember(ctx, Local, "bot", MemberSettings{Kind: "person", Role: run.Approver})), run.Invalid, "never becomes")
}

func TestOnlyAnUnlimitedPersonGrants(t *testing.T) {
	a, ctx := emptyApp(t), t.Context()
	ann := enrolled(t, a, Local, "person", run.Approver, TokenRequest{Member: "ann"})
	for words, p := range map[string]run.Principal{
		"takes the role administrator": ann,
		"is an agent":                  enrolled(t, a, Local, "agent", run.Administrator, TokenRequest{Member: "bot"}),
		"limited to the actions":       enrolled(t, a, Local, "person", run.Administrator, TokenRequest{Member: "bob", Actions: []run.Action{run.MayAdminister}}),
		"limited to the connectors":    enrolled(t, a, Local, "person", run.Administrator, TokenRequest{Member: "bob", Connectors: []string{"shop"}}),
		"limited to the accounts":      enrolled(t, a, Local, "person", run.Administrator, TokenRequest{Member: "bob", Accounts: []string{"shop"}}),
	} {
		wantRefusal(t, errorOnly(a.IssueToken(ctx, p, TokenRequest{Member: p.Name})), run.Blocked, words)
		wantRefusal(t, errorOnly(a.PutMember(ctx, p, "puppet", MemberSettings{Kind: "person", Role: run.Approver})), run.Blocked, words)
		wantRefusal(t, errorOnly(a.RemoveMember(ctx, p, "ann")), run.Blocked, words)
	}
}

func TestATokenRemembersEveryoneWhoCouldHoldIt(t *testing.T) {
	a := emptyApp(t)
	ann := enrolled(t, a, Local, "person", run.Administrator, TokenRequest{Member: "ann"})
	puppet := enrolled(t, a, ann, "person", run.Administrator, TokenRequest{Member: "puppet"})
	renewed := enrolled(t, a, puppet, "person", run.Administrator, TokenRequest{Member: "puppet"})
	bob := enrolled(t, a, renewed, "person", run.Approver, TokenRequest{Member: "bob"})
	if !renewed.MayBe("ann") || !slices.Equal(bob.Issuers, []string{"ann", "puppet"}) || len(ann.Issuers) != 0 {
		t.Errorf("the issuers are %v, %v and %v", ann.Issuers, renewed.Issuers, bob.Issuers)
	}
}

func TestMembersEndOnlyTheirOwnTokens(t *testing.T) {
	a, ctx := emptyApp(t), t.Context()
	ann := enrolled(t, a, Local, "person", run.Caller, TokenRequest{Member: "ann"})
	narrow := enrolled(t, a, Local, "person", run.Caller, TokenRequest{Member: "ann", Connectors: []string{"shop"}})
	bot := enrolled(t, a, Local, "agent", run.Caller, TokenRequest{Member: "bot"})
	wantRefusal(t, a.RevokeToken(ctx, ann, bot.Token), run.Blocked, "administrator")
	wantRefusal(t, a.RevokeToken(ctx, narrow, ann.Token), run.Blocked, "administrator")
	if _, err := a.PutMember(ctx, Local, "bot", MemberSettings{Owner: "ann"}); err != nil {
		t.Fatal(err)
	}
	for want, p := range map[int]run.Principal{1: narrow, 3: ann} {
		if tokens, err := a.Tokens(ctx, p); err != nil || len(tokens) != want {
			t.Errorf("listed %d tokens, %v; want %d", len(tokens), err, want)
		}
	}
	if err := errors.Join(a.RevokeToken(ctx, ann, bot.Token), a.RevokeToken(ctx, narrow, narrow.Token)); err != nil {
		t.Error(err)
	}
	if _, err := a.Current(ctx, bot); !errors.Is(err, ErrBadToken) {
		t.Errorf("the revoked token: %v", err)
	}
}

func TestARestartUndoesNoRevocation(t *testing.T) {
	a, ctx := emptyApp(t), t.Context()
	if err := a.SetToken(ctx, Administrator, "first"); err != nil {
		t.Fatal(err)
	}
	issued, err := a.IssueToken(ctx, Local, TokenRequest{Member: "admin", Actions: []run.Action{run.MayView}})
	if err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, a.SetToken(ctx, Administrator, issued.Value), run.Invalid, "was issued")
	if err := errors.Join(errorOnly(a.RemoveMember(ctx, Local, "admin")), a.SetToken(ctx, Administrator, "first")); err != nil {
		t.Fatal(err)
	}
	if _, err := a.Authenticate(ctx, "first"); !errors.Is(err, ErrBadToken) {
		t.Errorf("the revoked token: %v", err)
	}
	if err := a.SetToken(ctx, Administrator, "second"); err != nil {
		t.Fatal(err)
	}
	if p, err := a.Authenticate(ctx, "second"); err != nil || p.Role != run.Administrator {
		t.Errorf("a new token stands for %+v, %v", p, err)
	}
}

func TestBadMembersAndTokensAreNamed(t *testing.T) {
	a, ctx := emptyApp(t), t.Context()
	ann := enrolled(t, a, Local, "person", run.Administrator, TokenRequest{Member: "ann"})
	enrolled(t, a, Local, "agent", run.Approver, TokenRequest{Member: "bot"})
	for _, tc := range []struct {
		name     string
		settings MemberSettings
		words    string
	}{
		{"Bob", MemberSettings{Kind: "person", Role: run.Viewer}, "lower-case"},
		{"local", MemberSettings{Kind: "person", Role: run.Viewer}, "data folder"},
		{"admin", MemberSettings{Kind: "agent", Role: run.Viewer}, "first administrator"},
		{"bob", MemberSettings{Kind: "person", Role: "boss"}, "role must be"},
		{"bob", MemberSettings{Role: run.Approver}, "kind must be"},
		{"bob", MemberSettings{Kind: "person", Role: run.Viewer, Owner: "ann"}, "only an agent"},
		{"bob", MemberSettings{Kind: "agent", Role: run.Viewer, Owner: "bot"}, "a person"},
		{"ann", MemberSettings{Role: run.Viewer}, "your own role"},
	} {
		wantRefusal(t, errorOnly(a.PutMember(ctx, ann, tc.name, tc.settings)), run.Invalid, tc.words)
	}
	wantRefusal(t, errorOnly(a.RemoveMember(ctx, ann, "ann")), run.Invalid, "yourself")
	for words, request := range map[string]TokenRequest{
		"connectors is empty": {Connectors: []string{}},
		"actions is empty":    {Actions: []run.Action{}},
		"cannot name":         {Connectors: []string{"shop-*"}},
		"use view":            {Actions: []run.Action{"write"}},
		"no agent":            {Actions: []run.Action{run.MayApprove}},
		"approver lacks":      {Actions: []run.Action{run.MayCall}},
		"expires_in":          {ExpiresIn: "0d"},
		"one line":            {Label: "a\nb"},
	} {
		request.Member = "bot"
		wantRefusal(t, errorOnly(a.IssueToken(ctx, ann, request)), run.Invalid, words)
	}
}

func FuzzParseLife(f *testing.F) {
	for _, text := range []string{"never", "90d", "1h30m", "0", "-1d", "d", "3651d", "32767d", "213504d", "1.5d"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if life, ok := parseLife(text); ok && (life < 0 || life > maxLifeDays*24*time.Hour || (life == 0) != (text == "never")) {
			t.Errorf("parseLife(%q) = %v", text, life)
		}
	})
}
