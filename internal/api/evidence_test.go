package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/report"
	"github.com/clickwright/clickwright/internal/run"
)

func init() {
	for _, route := range []string{"GET /api/evidence", "GET /api/evidence/{id}", "GET /api/suites"} {
		rules[route] = rule{roles: roles.All, actions: []run.Action{run.MayView, run.MayApprove}, scoped: true}
	}
	rules[pushRoute], rules["POST /api/suites/retire"] = granting, approving
}

// pushToken belongs to an administrator, so that nothing but the token holds it back.
func pushToken(t *testing.T, f *fixture) app.IssuedToken {
	t.Helper()
	return must(f.app.IssueToken(t.Context(), app.Local, app.TokenRequest{Member: app.Administrator.Name, Actions: []run.Action{run.MayPush}}))
}

func summaryAt(started time.Time, tests string) string {
	return fmt.Sprintf(`{"formats": ["playwright-json"], "started": %q, "tests": [%s]}`, started.Format(time.RFC3339), tests)
}

func TestAPushTokenCanDoNothingElse(t *testing.T) {
	f := newFixture(t, Options{}, nil)
	fill, token := furnish(t, f), pushToken(t, f)
	header, refused := texts("Authorization", "Bearer "+token.Value), texts("can only push evidence")
	f.check(t, exchange{route: pushRoute, header: header, body: summaryAt(time.Now(), ""), code: 200})

	// The rules hold every route, which another test sees to.
	for _, route := range slices.Sorted(maps.Keys(rules)) {
		e := exchange{route: fill(route), body: fill(rules[route].body), header: header}
		if route == pushRoute {
			continue
		} else if !rules[route].public {
			e.code, e.has = 403, refused
			f.check(t, e)
			continue
		}
		// A route that is open to all gives it no more than it gives a stranger.
		response := must(f.open(t.Context(), exchange{route: e.route, body: e.body, header: texts("Authorization", "")})) //nolint:bodyclose // it is closed below; the linter cannot see through must
		_ = response.Body.Close()
		with := must(f.open(t.Context(), e)) //nolint:bodyclose // it is closed below; the linter cannot see through must
		_ = with.Body.Close()
		if with.StatusCode != http.StatusForbidden && (with.StatusCode != response.StatusCode || with.ContentLength != response.ContentLength) {
			t.Errorf("%s answers %d to the token, and %d to a stranger", route, with.StatusCode, response.StatusCode)
		}
	}
	f.check(t,
		exchange{route: "GET /api/session", header: header, code: 403, has: refused},
		exchange{route: "POST /api/session", body: `{"token": "` + token.Value + `"}`, header: texts("Authorization", ""), code: 403, has: refused, lacks: texts("Set-Cookie")},
		exchange{route: "POST /api/evidence/../tokens", header: header, code: 403, has: refused},
		exchange{route: "POST /api/evidence/", header: header, code: 403, has: refused},
		exchange{route: "POST /api/tokens", body: `{"member": "admin", "actions": ["push", "view"]}`, code: 400, has: texts("goes with no other")},
		exchange{route: "POST /api/tokens", body: `{"member": "admin", "actions": ["push"], "connectors": ["a"]}`, code: 400, has: texts("goes with no other")})

	// Were a door to let it in, no right would be its.
	p := must(f.app.AuthenticatePush(t.Context(), token.Value))
	if actions := app.Identify(p).Actions; len(actions) > 0 || roles.CheckConnector(p, "") == nil || roles.CheckRun(p, &run.Run{Caller: p.Name}) == nil {
		t.Errorf("it may %v, or see connectors or runs", actions)
	}
	must(0, f.app.RevokeToken(t.Context(), app.Local, token.ID))
	f.check(t, exchange{route: pushRoute, header: header, body: summaryAt(time.Now(), ""), code: 401})
}

func TestPushesAtTheSameMomentCountOnce(t *testing.T) {
	f := newFixture(t, Options{}, nil)
	push := exchange{
		route: pushRoute, header: texts("Authorization", "Bearer "+pushToken(t, f).Value), code: 200,
		body: summaryAt(time.Now(), `{"title": "a", "outcome": "failed", "message": "password=hunter2 `+strings.Repeat("x", 5000)+`"}`),
	}
	replies := make([]string, 8)
	var all sync.WaitGroup
	for i := range replies {
		all.Go(func() { replies[i] = string(f.check(t, push)) })
	}
	all.Wait()
	id := regexp.MustCompile(`push_\w+`).FindString(replies[0])
	if joined := strings.Join(replies, ""); strings.Count(joined, id) != len(replies) || strings.Count(joined, `"repeated":true`) != len(replies)-1 {
		t.Errorf("the replies are %s", joined)
	}
	f.check(t, exchange{route: "GET /api/evidence/" + id, code: 200, has: texts("password=[secret] x"), lacks: texts("hunter2", strings.Repeat("x", 600))})

	for body, says := range map[string]string{
		`{"config": {}, "suites": []}`:                                        "unknown field",
		summaryAt(time.Now().Add(2*time.Hour), ""):                            "in the future",
		summaryAt(time.Now(), `{"title": "a", "outcome": "green"}`):           "which is none",
		summaryAt(time.Now(), strings.Repeat("{},", report.MaxListed)+"{}"):   "lists at most",
		summaryAt(time.Now(), strings.Repeat("{},", 1e6)+"{}"):                "larger than a summary",
		summaryAt(time.Now(), `{"outcome": "failed", "outcome": "passed"}`):   "twice",
		summaryAt(time.Now(), `{"outcome": "passed", "duration_ms": "long"}`): "duration_ms",
	} {
		f.check(t, exchange{route: pushRoute, header: push.header, body: body, code: 400, has: texts(says)})
	}
	var page app.PushPage
	if must(0, json.Unmarshal(f.check(t, exchange{route: "GET /api/evidence", code: 200}), &page)); len(page.Pushes) != 1 || !page.Pushes[0].Current {
		t.Errorf("the list is %+v", page)
	}
}
