//go:build unix

package secrets

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

var badSources = map[string]string{
	"a: {env: A}":                         "the accounts or the hosts",
	"a: {env: A, file: b, accounts: [x]}": "exactly one",
	"a:":                                  "exactly one",
	"a: {env: A, hosts: ['a b']}":         "has a host",
	"a: {env: A, accounts: [x], timeout: 1h}":    "at most 2m",
	"b: {env: B, accounts: [x]}\na: hunter2":     "line 2",
	"a: {command: op read hunter2, hosts: [x]}":  "command (a list)",
	"a: {env: A, accounts: [x], hunter2: typo }": "line 1",
}

func TestMistakesInTheFile(t *testing.T) {
	for text, want := range badSources {
		if _, err := parseSources([]byte(text), "/"); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	t.Setenv(SourcesVariable, filepath.Join(t.TempDir(), "absent.yaml"))
	if _, err := LoadSources(t.TempDir()); err == nil {
		t.Error("a file that is named and missing was taken for an empty one")
	}
}

func FuzzParseSources(f *testing.F) {
	for text := range badSources {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sources, _ := parseSources([]byte(text), "/")
		for name, s := range sources {
			if len(s.Accounts)+len(s.Hosts) == 0 || s.Timeout <= 0 {
				t.Errorf("%q is open to all, or has no timeout", name)
			}
		}
	})
}

func TestWhoMayUseASource(t *testing.T) {
	sources := sure(parseSources([]byte("both: {env: A, accounts: [shop], hosts: [Shop.example, sso.example]}\nhost: {env: A, hosts: [shop.example]}"), "/"))
	for _, tc := range []struct {
		name, project, account, hosts string
		want                          bool
	}{
		{"both", "default", "shop", "shop.example sso.example", true},
		{"host", "default", "any", "shop.example", true},
		{"both", "default", "other", "shop.example", false},
		{"both", "default", "shop", "shop.example other.example", false},
		{"both", "other", "shop", "shop.example", false},
		{"A", "default", "shop", "shop.example", false},
	} {
		if _, err := sources.For(tc.name, run.Scope{Org: "default", Project: tc.project}, tc.account, strings.Fields(tc.hosts)); (err == nil) != tc.want {
			t.Errorf("%+v: %v", tc, err)
		}
	}
}

func TestRead(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "pw"), []byte(" two words \r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SHOP_PASSWORD", "from env")
	t.Setenv(KeyVariable, newKey())
	for entry, want := range map[string]string{
		`env: SHOP_PASSWORD`:                              "from env",
		`file: pw`:                                        " two words ",
		`command: [echo, "$SHOP_PASSWORD; *"]`:            "$SHOP_PASSWORD; *",
		`command: [sh, -c, "echo x$CLICKWRIGHT_KEY"]`:     "x",
		`env: NO_SUCH_PASSWORD`:                           "its variable is not set",
		`file: absent`:                                    "its file cannot be read: no such file or directory",
		`file: .`:                                         "its file is not a regular file",
		`command: ["true"]`:                               "it is empty",
		`command: [printf, "%20000s", x]`:                 "it is longer than 16 KiB",
		`command: [sleep, "60"], timeout: 50ms`:           "its command took longer than 50ms",
		`command: [sh, -c, "echo a; echo b >&2; exit 3"]`: "its command failed (exit status 3): run it as the server's user to see why",
	} {
		got, err := sure(parseSources(fmt.Appendf(nil, "a: {%s, accounts: [x]}", entry), dir))["a"].Read(t.Context())
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}
