package runner

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/record"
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

// gate returns one whose secrets are for the fence's first host.
func (s *site) gate(t *testing.T, fence guard.Fence, approve, mark error) *gate {
	return newGate(t.Context(), &Setting{
		URL: s.url, Fence: fence, Sender: guard.NewHTTP(new(guard.Dialer)), Secrets: map[string]string{"password": password}, SecretHosts: fence[:1], Writes: 5,
		Approve: func(context.Context, *Write) error { return approve },
		Mark:    func(context.Context, string, *run.Request) error { return mark },
	})
}

func TestNothingFollowsALostReply(t *testing.T) {
	s := serve(t)
	g := s.gate(t, guard.Fence{strings.TrimPrefix(s.url, "http://")}, nil, nil)
	for range 2 { // as Playwright's maxRetries has it
		if reply := g.fetch(t.Context(), message("POST", s.url+"/lost", "")); reply != nil {
			t.Errorf("got %+v", reply)
		}
	}
	if err := g.finish(); run.StatusOf(err) != run.Unknown || g.left() != 1 || g.writes[0].Fate != record.Unknown {
		t.Errorf("got %v, after %d writes", err, g.left())
	}
	has(t, fmt.Sprint(g.finish()), "reply was lost")
	s.took(t, "/lost")
}

func TestOnlyTheNamedHostIsTheApplication(t *testing.T) {
	s := serve(t)
	g := s.gate(t, guard.Fence{strings.TrimPrefix(s.url, "http://"), strings.TrimPrefix(s.other(), "http://")}, nil, nil)
	for _, site := range []string{s.other(), s.url} {
		reply := g.fetch(t.Context(), message("POST", site+"/api/notes", ""))
		if reached, _ := g.contact(); reply == nil || reached != (site == s.url) {
			t.Errorf("%s replied %+v, and reached is %t", site, reply, reached)
		}
	}
}

func TestWhatTheGateNeverSends(t *testing.T) {
	s := serve(t)
	own, other := strings.TrimPrefix(s.url, "http://"), strings.TrimPrefix(s.other(), "http://")
	signed := func(authorization string) *guard.Message {
		m := message("GET", s.other()+"/notes/7", "")
		m.Header.Set("Authorization", authorization)
		return m
	}
	for said, tc := range map[string]struct {
		fence         guard.Fence
		m             *guard.Message
		approve, mark error
	}{
		"outside the fence":  {fence: guard.Fence{own}, m: message("POST", s.other()+"/api/notes", "a=1")},
		"have sent a secret": {fence: guard.Fence{own, other}, m: message("POST", s.other()+"/api/notes", "a="+password)},
		"sent a secret to":   {fence: guard.Fence{own, other}, m: signed("Bearer " + password)},
		"account's hosts":    {fence: guard.Fence{own, other}, m: signed("Basic " + base64.StdEncoding.EncodeToString([]byte("clerk:"+password)))},
		"the policy":         {fence: guard.Fence{own}, m: message("POST", s.url+"/api/notes", "a=1"), approve: run.Fail(run.Blocked, "the policy")},
		"could not be noted": {fence: guard.Fence{own}, m: message("POST", s.url+"/api/notes", "a=1"), mark: context.DeadlineExceeded},
	} {
		g := s.gate(t, tc.fence, tc.approve, tc.mark)
		// Nor does anything leave after it.
		if g.fetch(t.Context(), tc.m) != nil || g.fetch(t.Context(), message("GET", s.url+"/notes/7", "")) != nil || g.left() != 0 {
			t.Errorf("%s: it was sent", said)
		}
		has(t, fmt.Sprint(g.finish()), said)
		s.took(t)
	}
}
