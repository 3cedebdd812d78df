package app

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

func TestAccountHostsAreNormalised(t *testing.T) {
	a := emptyApp(t)
	account, err := a.PutAccount(t.Context(), Local, "shop", AccountSettings{Hosts: []string{
		" Shop.Example ", "https://SHOP.example:443/login?next=/", "shop.example/admin", "http://127.0.0.1:9101/", "[::1]:80", "bücher.example",
	}})
	want := []string{"shop.example", "127.0.0.1:9101", "[::1]:80", "xn--bcher-kva.example"}
	if err != nil || !slices.Equal(account.Hosts, want) {
		t.Errorf("hosts = %q, %v; want %q", account.Hosts, err, want)
	}
}

func TestBadAccountNamesEveryFieldAndNoSecret(t *testing.T) {
	a := emptyApp(t)
	_, err := a.PutAccount(t.Context(), Local, "my shop", AccountSettings{
		Hosts:   []string{"https://ann:hunter2@shop.example/", "shop.example:99999", "ann:hunter2@shop.example"},
		Secrets: map[string]string{"password": "", "totp": "hunter2!", "password hunter2": "x"},
	})
	failure, ok := errors.AsType[*run.Failure](err)
	if !ok || failure.Status != run.Invalid || len(failure.Problems) != 7 || strings.Contains(failure.Message, "hunter2") {
		t.Fatalf("got %+v", err)
	}
	if accounts, err := a.Accounts(t.Context(), Local); err != nil || len(accounts) != 0 {
		t.Errorf("accounts = %v, %v", accounts, err)
	}
}

func TestAccountShowsItsState(t *testing.T) {
	a, ctx := emptyApp(t), t.Context()
	settings := AccountSettings{Hosts: []string{"shop.example"}, Secrets: map[string]string{"username": "ann", "password": "old"}}
	if _, err := a.PutAccount(ctx, Local, "shop", settings); err != nil {
		t.Fatal(err)
	}
	_, err := a.store.SaveSignIn(ctx, Local.Scope, "shop", []byte("cookies"))
	if err = errors.Join(err, a.store.RejectAccount(ctx, Local.Scope, "shop", "Wrong password")); err != nil {
		t.Fatal(err)
	}
	if accounts, err := a.Accounts(ctx, Local); err != nil || !accounts[0].SignedIn || !accounts[0].Rejected {
		t.Errorf("accounts = %+v, %v", accounts, err)
	}
	settings.Secrets["password"] = "new"
	if account, err := a.PutAccount(ctx, Local, "shop", settings); err != nil || account.SignedIn || account.Rejected {
		t.Errorf("with a new password the account is %+v, %v", account, err)
	}
}
