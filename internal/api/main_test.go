package api

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

const testToken = "test-token"

// A fixture is a real app on SQLite, served on a port of its own.
type fixture struct {
	*server
	dir, url string
	// stop begins to close the server, and stopped is closed once it has.
	stop    context.CancelFunc
	stopped chan struct{}
}

func newFixture(t *testing.T, options Options, fake player) *fixture {
	t.Helper()
	f := &fixture{dir: t.TempDir(), stopped: make(chan struct{})}
	options.Log = slog.New(slog.DiscardHandler)
	a := must(app.Open(t.Context(), f.dir, options.Log))
	if err := a.SetToken(t.Context(), app.Administrator, testToken); err != nil {
		t.Fatal(err)
	}
	if f.server, _ = must(New(a, options)).(*server); fake != nil {
		f.player = fake
	}
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	f.url = "http://" + listener.Addr().String()
	var ctx context.Context
	ctx, f.stop = context.WithCancel(t.Context())
	go func() {
		defer close(f.stopped)
		if err := Serve(ctx, listener, f.server); err != nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() {
		<-f.stopped
		_ = a.Close()
	})
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// An exchange is one request and what must come of it.
type exchange struct {
	route, body string
	header      []string // names and values
	code        int
	// The reply is searched as its header lines and then its body.
	has, lacks []string
}

func (f *fixture) open(ctx context.Context, e exchange) (*http.Response, error) {
	method, path, _ := strings.Cut(e.route, " ")
	request := must(http.NewRequestWithContext(ctx, method, f.url+path, strings.NewReader(e.body)))
	request.Close = true
	for i := 0; i < len(e.header); i += 2 {
		request.Header.Add(e.header[i], e.header[i+1])
	}
	if request.Header["Authorization"] == nil {
		request.Header.Set("Authorization", "Bearer "+testToken)
	}
	return http.DefaultClient.Do(request)
}

// check also holds every failure to the one shape.
func (f *fixture) check(t *testing.T, exchanges ...exchange) (body []byte) {
	t.Helper()
	for _, e := range exchanges {
		response, err := f.open(t.Context(), e)
		if err != nil {
			t.Errorf("%s: %v", e.route, err)
			return nil
		}
		body = must(io.ReadAll(response.Body))
		_ = response.Body.Close()
		var reply strings.Builder
		_ = response.Header.Write(&reply)
		reply.Write(body)

		if response.StatusCode != e.code {
			t.Errorf("%s: got %d, want %d\n%.2000s", e.route, response.StatusCode, e.code, body)
		}
		for _, text := range e.has {
			if !strings.Contains(reply.String(), text) {
				t.Errorf("%s: the reply lacks %s\n%.4000s", e.route, text, reply.String())
			}
		}
		for _, text := range e.lacks {
			if strings.Contains(reply.String(), text) {
				t.Errorf("%s: the reply has %s\n%.2000s", e.route, text, reply.String())
			}
		}
		var answer run.Answer
		if e.code >= 400 && (json.Unmarshal(body, &answer) != nil || answer.Status == "" || answer.Wrote == "" || answer.Message == "" ||
			response.Header.Get("Content-Type") != jsonType) {
			t.Errorf("%s: a failure must be JSON with status, wrote and message\n%s", e.route, reply.String())
		}
	}
	return body
}

func texts(all ...string) []string { return all }

// orderFile returns a connector file, with each pair of texts replaced.
func orderFile(edits ...string) string {
	return strings.NewReplacer(edits...).Replace(string(must(os.ReadFile("../connector/testdata/order.yaml"))))
}

// A script stands in for calling and teaching, so that a test decides how a run goes.
type script func(ctx context.Context, request app.CallRequest) (run.Answer, error)

func (s script) Call(ctx context.Context, _ run.Principal, request app.CallRequest) (run.Answer, error) {
	return s(ctx, request)
}

func (s script) Teach(ctx context.Context, _ run.Principal, request app.TeachRequest) (app.Taught, error) {
	answer, err := s(ctx, app.CallRequest{Operation: string(request.Lesson), Watch: request.Watch})
	return app.Taught{Answer: answer, ID: "shop"}, err
}
