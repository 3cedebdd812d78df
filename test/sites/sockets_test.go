package sites

import (
	"net/http"
	"strings"
	"testing"

	"golang.org/x/net/websocket"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

// live has the site store each message of a socket, and returns the socket's address.
func (s *site) live() string {
	s.Handle("/live", websocket.Handler(func(conn *websocket.Conn) {
		// A socket stays open, and must not keep other requests waiting.
		s.mu.Unlock()
		defer s.mu.Lock()
		for message := ""; websocket.Message.Receive(conn, &message) == nil; {
			s.change(func() { s.store("%s", message) })
			_ = websocket.Message.Send(conn, "ok")
		}
	}))
	return "ws://" + s.host() + "/live"
}

func TestWriteOverASocket(t *testing.T) {
	t.Parallel()
	s, other := newSite(t), newSite(t)
	address, elsewhere := s.live(), other.live()
	s.page("GET /{$}", func(*http.Request) string {
		return scriptedForm("socket.send(field.value)") + `<script>const socket = new WebSocket('` + address + `'), save = document.getElementById('save')
save.disabled = true
socket.onopen = socket.onerror = () => save.disabled = false
socket.onmessage = () => tell({ok: true})</script>`
	})
	s.teach(t, noteLesson, run.Browser, "Spring audit")
	s.check(t, s.ask(t, app.CallRequest{Rehearse: true}, memo), want{status: run.Rehearsed})
	s.check(t, s.call(t, "", memo), drillStored)

	s.change(func() { address = elsewhere })
	if answer, got := s.call(t, "", memo), other.drain(); answer.Status == run.OK || len(got) > 0 {
		t.Errorf("with its socket on another host, the call is %s and that host got %s", answer.Status, strings.Join(got, ", "))
	}
}
