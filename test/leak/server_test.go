//go:build unix

package leak

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/clickwright/clickwright/internal/cli"
	"github.com/clickwright/clickwright/internal/run"
)

const (
	// asProgram makes the test binary the program itself, which saves building it.
	asProgram = "CLICKWRIGHT_LEAK_AS_PROGRAM"
	token     = "leak-test-token-0123456789abcdef"
)

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A server is `clickwright serve` on one data folder, through any number of starts.
type server struct {
	t         *testing.T
	data, url string
	cmd       *exec.Cmd
	log       bytes.Buffer
}

func newServer(t *testing.T) *server {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "CLICKWRIGHT_") {
			t.Setenv(name, "")
		}
	}
	s := &server{t: t, data: t.TempDir()}
	t.Cleanup(s.stop)
	return s
}

func (s *server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], append(args, "--data", s.data)...)
	cmd.Env = append(os.Environ(), asProgram+"=1", "CLICKWRIGHT_TOKEN="+token, "CLICKWRIGHT_LOG_LEVEL=debug")
	return cmd
}

func (s *server) start() {
	s.t.Helper()
	cmd := s.command("serve", "--addr", "127.0.0.1:0", "--json")
	cmd.Stderr = &s.log
	out := must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.cmd = cmd
	var announced struct{ URL, Message string }
	if err := json.NewDecoder(out).Decode(&announced); err != nil || announced.URL == "" {
		s.stop()
		s.t.Fatalf("the server did not start: %v %s %s", err, announced.Message, &s.log)
	}
	s.url = announced.URL
}

func (s *server) stop() {
	if s.cmd != nil {
		_ = s.cmd.Process.Signal(syscall.SIGTERM)
		_ = s.cmd.Wait()
		s.cmd = nil
	}
}

// do sends a request with the administrator's token. The header is pairs of a name and a value.
func (s *server) do(method, path, body string, header ...string) (int, http.Header, []byte) {
	request := must(http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = reply.Body.Close() }()
	return reply.StatusCode, reply.Header, must(io.ReadAll(reply.Body))
}

// ok fails the test unless the request succeeds.
func (s *server) ok(method, path, body string, header ...string) []byte {
	s.t.Helper()
	status, _, data := s.do(method, path, body, header...)
	if status >= 300 {
		s.t.Fatalf("%s %s: %d %s", method, path, status, data)
	}
	return data
}

// answer fails the test unless the request ends in that status.
func (s *server) answer(want run.Status, path, body string, header ...string) (run.Answer, []byte) {
	s.t.Helper()
	_, _, data := s.do(http.MethodPost, path, body, header...)
	answer := decode[run.Answer](data)
	if answer.Status != want {
		s.t.Fatalf("%s: want %s, got %s", path, want, data)
	}
	return answer, data
}

func decode[T any](data []byte) (value T) {
	if err := json.Unmarshal(data, &value); err != nil {
		panic(string(data))
	}
	return value
}

type object = map[string]any

func encode(value any) string { return string(must(json.Marshal(value))) }

const callPath = "/connectors/refunds/add-refund"

func inputs(note string, amount int) string {
	return encode(object{"note": note, "amount": amount, "desk": "South"})
}
