package runner

import (
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/clickwright/clickwright/internal/govern/redact"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
)

const password = "Tr1cky-pass-word"

// console is where scripts/test installs Playwright.
const console = "../../../web/console"

func TestMain(m *testing.M) {
	if os.Getenv(ModulesVariable) == "" {
		_ = os.Setenv(ModulesVariable, console+"/node_modules")
	}
	os.Exit(m.Run())
}

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var pages = map[string]string{
	"/": `<form method=post action=/session><label>User <input name=u></label><label>Password <input name=p type=password></label><button>Sign in</button></form>`,
	"/home": `<h1>Notes</h1><script>fetch('/bootstrap', {method: 'POST'})</script><img src=/logo.png>
		<form method=post action=/results><label>Words <input name=q></label><button>Search</button></form>
		<form method=post action=/notes enctype=multipart/form-data><label>Note <input name=note></label><label>File <input type=file name=file></label><button>Save</button></form>
		<label>Colour <select onchange="fetch('/colour', {method: 'POST', body: this.value}).then(() => out.textContent = 'coloured')"><option>Red<option>Blue</select></label>
		<a href=/notes/7?do=1>Delete</a> <a href=/help target=_blank>Help</a> <a href=/report.csv>Export</a>
		<form method=post action=/moved target=_blank><button>Publish</button></form>
		<button onclick="out.textContent = confirm('Sure?')">Ask</button>
		<button onclick="for (const _ of [1, 2]) fetch('/twice', {method: 'POST'}).then(() => out.textContent = 'voted', () => {})">Vote</button>
		<output id=out></output><iframe src=OTHER/help></iframe>`,
	"/help": `<h1>Help</h1>`,
	"/chat": `<button onclick="socket.send('hello everybody')">Send</button><output id=out></output>
		<script>const socket = new WebSocket('ws://' + location.host + '/socket'); socket.onopen = () => out.textContent = 'open'; socket.onmessage = (m) => out.textContent = m.data</script>`,
}

// A site notes all that changes it.
type site struct {
	url     string
	mu      sync.Mutex
	changes []string
}

func (s *site) change(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changes = append(s.changes, what)
}

func (s *site) took(t *testing.T, want ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.changes, want) {
		t.Errorf("the site took %q; want %q", s.changes, want)
	}
}

func (s *site) other() string { return strings.Replace(s.url, "127.0.0.1", "localhost", 1) }

func serve(t *testing.T) *site {
	s := new(site)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch path := r.URL.Path; path {
	case "/session":
		if r.FormValue("p") == password {
			http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("u")})
			http.Redirect(w, r, "/home", http.StatusSeeOther)
		}
		_, _ = io.WriteString(w, "<p role=alert>Wrong password</p>")
	case "/me":
		_, _ = io.WriteString(w, r.Header.Get("Cookie"))
	case "/results":
		_, _ = fmt.Fprintf(w, "<h1>Found %s</h1>", html.EscapeString(r.FormValue("q")))
	case "/report.csv":
		w.Header().Set("Content-Disposition", "attachment")
		_, _ = io.WriteString(w, "a,b")
	case "/moved":
		http.Redirect(w, r, "/published", http.StatusTemporaryRedirect)
	case "/notes":
		if file, _, err := r.FormFile("file"); err == nil {
			path += " " + string(sure(io.ReadAll(file)))
		}
		fallthrough
	case "/notes/7", "/colour", "/twice", "/published", "/api/notes":
		s.change(path)
		_, _ = io.WriteString(w, "<p role=status>Done</p>")
	case "/renamed":
		s.change(path)
		http.Redirect(w, r, "/api/notes", http.StatusFound)
	case "/lost":
		s.change(path)
		panic(http.ErrAbortHandler)
	case "/socket":
		socket := sure(websocket.Accept(w, r, nil))
		defer func() { _ = socket.CloseNow() }()
		for {
			kind, message, err := socket.Read(r.Context())
			if err != nil {
				return
			}
			s.change(string(message))
			_ = socket.Write(r.Context(), kind, message)
		}
	default:
		_, _ = io.WriteString(w, strings.ReplaceAll(pages[path], "OTHER", s.other()))
	}
}

func spec(name string) string { return string(sure(os.ReadFile("testdata/" + name + ".spec.ts"))) }

// try runs the code, and checks that each write was marked while the site had not got it.
func (s *site) try(t *testing.T, code string, writes int) (Result, error) {
	t.Helper()
	dialer, secrets := new(guard.Dialer), map[string]string{"username": "clerk", "password": password}
	sender, marks := guard.NewHTTP(dialer), 0
	defer sender.Close()
	fence := guard.Fence{strings.TrimPrefix(s.url, "http://"), strings.TrimPrefix(s.other(), "http://")}
	result, err := Run(t.Context(), Setting{
		Tools: sure(Find(t.Context(), "")), Code: code, URL: s.url, Limits: Limits{Action: time.Minute, Expect: time.Minute},
		Fence: fence, Dial: dialer.Dial, Sender: sender, Secrets: secrets, SecretHosts: fence[:1], Redactor: redact.New(secrets), Writes: writes,
		Approve: func(context.Context, *Write) error { return nil }, Tell: func(string) {},
		Mark: func(context.Context, string, *run.Request) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			if marks++; len(s.changes) >= marks {
				t.Errorf("write %d was marked after the site had %q", marks, s.changes)
			}
			return nil
		},
	})
	if marks != result.Trial.Writes {
		t.Errorf("%d writes were marked, and %d are reported", marks, result.Trial.Writes)
	}
	return result, err
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, absent := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == absent {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
