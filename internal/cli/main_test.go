package cli

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/demo"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"clickwright": func() { os.Exit(Main()) }})
}

// TestStories runs each file of testdata as a terminal session, with a portal and a data folder of its own.
func TestStories(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Setup: setUp, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "await": await, "capture": capture, "edit": edit, "portal": controlPortal,
		},
	})
}

// A site is the demo portal, which a story can stall.
type site struct {
	*demo.Portal
	work   string
	seeded int
	papers papers

	mu      sync.Mutex
	method  string // of the requests to stall
	release chan struct{}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	stalled, release := r.Method == s.method, s.release
	s.mu.Unlock()
	if stalled {
		_ = os.WriteFile(filepath.Join(s.work, "stalled"), []byte(r.Method), 0o600)
		<-release
	}
	if strings.HasPrefix(r.URL.Path, "/papers") {
		s.papers.ServeHTTP(w, r)
		return
	}
	s.Portal.ServeHTTP(w, r)
}

// stall holds back requests of that method, and lets go of those held before.
func (s *site) stall(method string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.release)
	s.method, s.release = method, make(chan struct{})
}

type siteKey struct{}

func setUp(env *testscript.Env) error {
	tenant := demo.Tenants[0]
	s := &site{Portal: demo.New(demo.Options{}), work: env.WorkDir, release: make(chan struct{})}
	s.seeded = len(s.Invoices(tenant.ID))
	server := httptest.NewServer(s)
	env.Defer(server.Close)
	env.Defer(func() { s.stall("") })
	env.Values[siteKey{}] = s

	chromium, err := browser.Find(false)
	if err != nil {
		return err
	}
	env.Setenv("CHROMIUM_PATH", chromium)
	env.Setenv("HOME", env.WorkDir)
	env.Setenv("SITE", strings.TrimPrefix(server.URL, "http://"))
	env.Setenv("PASSWORD", tenant.Password)
	env.Setenv(dataVariable, filepath.Join(env.WorkDir, "data"))

	order, err := os.ReadFile("../connector/testdata/order.yaml")
	for name, content := range map[string]string{
		"order.yaml":   string(order),
		"submit.yaml":  string(demo.Lesson("submit-invoice", server.URL)),
		"find.yaml":    string(demo.Lesson("find-invoices", server.URL)),
		"secrets.yaml": "username: " + tenant.Username + "\npassword: " + tenant.Password + "\n",
		"invoice.json": `{"invoice_number": "T-1", "cost_center": "Fleet", "amount": 12.50, "due_date": "2028-02-29", "notes": "Tyres", "early_payment": false}`,
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(env.WorkDir, name), []byte(content), 0o600))
	}
	reports, unknown := filepath.Abs("../prove/report/testdata")
	env.Setenv("REPORTS", reports)
	return errors.Join(err, unknown)
}

// exits CODE PROGRAM ARGS... runs a program that must end with that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

// await FILE PATTERN waits until a file matches.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[1])
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		text, _ := os.ReadFile(ts.MkAbs(args[0]))
		if pattern.Match(text) {
			return
		}
		if time.Now().After(deadline) {
			ts.Fatalf("%s never matched %s:\n%s", args[0], pattern, text)
		}
	}
}

// capture VARIABLE FILE PATTERN sets a variable to the first match in a file, or in stdout or stderr.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[2]).FindString(ts.ReadFile(args[1]))
	if match == "" {
		ts.Fatalf("%s does not match %s", args[1], args[2])
	}
	ts.Setenv(args[0], match)
}

// edit FILE OLD NEW replaces a text in a file.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s lacks %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}

// portal took N checks how many invoices were added. The others are: portal drift, portal stall METHOD, portal resume.
func controlPortal(ts *testscript.TestScript, _ bool, args []string) {
	s, _ := ts.Value(siteKey{}).(*site)
	switch args[0] {
	case "took":
		if got := len(s.Invoices(demo.Tenants[0].ID)) - s.seeded; strconv.Itoa(got) != args[1] {
			ts.Fatalf("the portal took %d invoices, want %s", got, args[1])
		}
	case "drift":
		s.SetDrift(true)
	case "stall":
		s.stall(args[1])
	case "resume":
		s.stall("")
	default:
		ts.Fatalf("portal cannot %s", args[0])
	}
}
