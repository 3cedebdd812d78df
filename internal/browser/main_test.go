package browser

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

var shared Pool

// parentVariable makes the test program one that starts a browser, names its process and waits to be killed.
const parentVariable = "BROWSER_TEST_PARENT"

func TestMain(m *testing.M) {
	if os.Getenv(parentVariable) != "" {
		b, err := Launch(context.Background(), nil)
		if err == nil {
			_, err = b.NewTab(context.Background())
		}
		if err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		fmt.Println(b.process.cmd.Process.Pid, b.process.profile)
		_, _ = bufio.NewReader(os.Stdin).ReadByte()
		os.Exit(0)
	}
	code := m.Run()
	shared.Close()
	os.Exit(code)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTab(t *testing.T) *Tab {
	t.Helper()
	b, err := shared.Browser(t.Context())
	must(t, err)
	tab, err := b.NewTab(t.Context())
	must(t, err)
	t.Cleanup(tab.Close)
	return tab
}

// A server serves pages by path, in which OTHER stands for its own address under another site's name.
type server struct {
	*httptest.Server
	mu   sync.Mutex
	seen []string
}

func serve(t *testing.T, pages map[string]string) *server {
	s := new(server)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.seen = append(s.seen, strings.TrimSpace(r.URL.Path+" "+r.Header.Get("Cookie")))
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if strings.HasSuffix(r.URL.Path, ".js") {
			w.Header().Set("Content-Type", "text/javascript")
		}
		_, _ = io.WriteString(w, strings.ReplaceAll(pages[r.URL.Path], "OTHER", strings.Replace("http://"+r.Host, "127.0.0.1", "localhost", 1)))
	}))
	t.Cleanup(s.Close)
	return s
}

// saw reports whether a request came with that path, and those cookies after a space.
func (s *server) saw(request string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.seen, request)
}

// hold lets every request go but those for /write, which it hands over still paused.
func hold(tab *Tab) <-chan *Request {
	held := make(chan *Request, 16)
	tab.SetGate(func(r *Request) {
		if strings.HasSuffix(r.URL, "/write") {
			held <- r
		} else {
			r.Continue()
		}
	})
	return held
}

func next[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(20 * time.Second):
		t.Fatal("nothing came")
	}
	return value
}
