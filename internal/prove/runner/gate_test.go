package runner

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
)

func message(method, address, form string) *guard.Message {
	return &guard.Message{Method: method, URL: sure(url.Parse(address)), Body: []byte(form), Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}}
}

func TestARequestWithoutAPageIsExcusedOnlyByItsForm(t *testing.T) {
	for _, tc := range []struct {
		method, path string
		secret       bool
		want         connector.Class
	}{
		{"GET", "/notes", false, connector.Read},
		{"GET", "/notes/7/delete", false, connector.Write},
		{"POST", "/api/login", true, connector.SigningIn},
		{"POST", "/api/login", false, connector.Write},
		{"POST", "/api/users", true, connector.Write},
		{"POST", "/api/saved-search", false, connector.Write},
		{"POST", "/analytics", false, connector.Write},
		{"DELETE", "/session", true, connector.Write},
	} {
		if got := classifyOwn(message(tc.method, "http://app.test"+tc.path, "").Content(), tc.secret); got != tc.want {
			t.Errorf("%+v is %s", tc, got)
		}
	}
}

func TestWhatTheGateNeverSends(t *testing.T) {
	s := serve(t)
	own, other := strings.TrimPrefix(s.url, "http://"), strings.TrimPrefix(s.other(), "http://")
	for said, tc := range map[string]struct {
		fence         guard.Fence
		m             *guard.Message
		approve, mark error
	}{
		"outside the fence":  {fence: guard.Fence{own}, m: message("POST", s.other()+"/api/notes", "a=1")},
		"have sent a secret": {fence: guard.Fence{own, other}, m: message("POST", s.other()+"/api/notes", "a="+password)},
		"the policy":         {fence: guard.Fence{own}, m: message("POST", s.url+"/api/notes", "a=1"), approve: run.Fail(run.Blocked, "the policy")},
		"could not be noted": {fence: guard.Fence{own}, m: message("POST", s.url+"/api/notes", "a=1"), mark: context.DeadlineExceeded},
	} {
		g := newGate(t.Context(), &Setting{
			URL: s.url, Fence: tc.fence, Sender: guard.NewHTTP(new(guard.Dialer)), Secrets: map[string]string{"password": password}, SecretHosts: guard.Fence{own}, Writes: 5,
			Approve: func(context.Context, *Write) error { return tc.approve },
			Mark:    func(context.Context, string, *run.Request) error { return tc.mark },
		})
		// Nor does anything leave after it.
		if g.fetch(t.Context(), tc.m) != nil || g.fetch(t.Context(), message("GET", s.url+"/notes/7", "")) != nil || g.left() != 0 {
			t.Errorf("%s: it was sent", said)
		}
		has(t, g.finish().Error(), said)
		s.took(t)
	}
}
