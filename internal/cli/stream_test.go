package cli

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/clickwright/clickwright/internal/api"
	"github.com/clickwright/clickwright/internal/run"
)

const startedEvent = "event: started\ndata: {\"run_id\":\"run_1\",\"kind\":\"started\"}\n\n"

func clientOf(t *testing.T, handler http.HandlerFunc) *client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := remoteClient(server.URL, "token")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func send(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", streamType)
	w.Header().Set(api.StreamHeader, "one")
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}

func TestACallIsSentOnceWhateverComesBack(t *testing.T) {
	const unknown = "unknown maybe "
	for _, tc := range []struct {
		name     string
		reply    func(http.ResponseWriter)
		harmless bool
		want     string
	}{
		{"the connection dies", func(http.ResponseWriter) { panic(http.ErrAbortHandler) }, false, unknown},
		{"the stream ends early", func(w http.ResponseWriter) { send(w, startedEvent) }, false, unknown + "run_1"},
		{"the answer is cut", func(w http.ResponseWriter) { send(w, startedEvent+"event: answer\ndata: {\"status\":\"ok\"") }, false, unknown + "run_1"},
		{"a proxy gives up", func(w http.ResponseWriter) { http.Error(w, "Bad Gateway", http.StatusBadGateway) }, false, unknown},
		{"a rehearsal's stream ends early", func(w http.ResponseWriter) { send(w, startedEvent) }, true, "unavailable no run_1"},
		{"a redirect", func(w http.ResponseWriter) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(http.StatusTemporaryRedirect)
		}, false, "no Clickwright server"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var calls atomic.Int32
			c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodPost {
					calls.Add(1)
					tc.reply(w)
				}
			})
			// This would leave a connection to reuse, on which Go would send the call again.
			if _, err := c.bytes(t.Context(), http.MethodGet, "/", nil); err != nil {
				t.Fatal(err)
			}
			answer, err := c.play(t.Context(), play{route: "/call", key: "k", body: []byte("{}"), harmless: tc.harmless, watch: func(run.Event) {}})
			got := string(answer.Status) + " " + string(answer.Wrote) + " " + answer.RunID
			if err != nil {
				got = err.Error()
			}
			if !strings.HasPrefix(got, tc.want) || calls.Load() != 1 {
				t.Errorf("got %q after %d calls, want %q after one", got, calls.Load(), tc.want)
			}
		})
	}
}

func TestAnInterruptedCallStillHearsItsAnswer(t *testing.T) {
	cancelled := make(chan string, 1)
	c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			cancelled <- r.URL.Path
			return
		}
		send(w, startedEvent+": running\n\n")
		send(w, "event: answer\ndata: {\"status\":\"ok\",\"wrote\":\"yes\",\"message\":\""+<-cancelled+"\"}\n\n")
	})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	answer, err := c.play(ctx, play{route: "/call", watch: func(run.Event) { interrupt() }})
	if err != nil || answer.Wrote != run.Yes || answer.Message != "/api/streams/one" {
		t.Errorf("got %+v, %v", answer, err)
	}
}
