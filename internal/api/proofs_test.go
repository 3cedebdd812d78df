package api

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/prove/proof"
	"github.com/clickwright/clickwright/internal/prove/receipt"
	"github.com/clickwright/clickwright/internal/run"
)

func init() {
	open := rule{public: true}
	maps.Copy(rules, map[string]rule{
		"POST /api/proofs": approving, "POST /api/proofs/preview": approving, "GET /api/proofs": approving,
		"GET /api/proofs/{id}": approving, "GET /api/proofs/{id}/file": approving, "DELETE /api/proofs/{id}": approving,
		"GET /proof/{code}": open, "POST /proof/{code}": open, "GET /proof/{code}/file": open,
	})
}

// A reader has a link, and no token.
type reader struct {
	*fixture
	app.ProofLink
}

func (r reader) ask(method, rest string, form url.Values) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(method, r.URL+rest, strings.NewReader(form.Encode())), httptest.NewRecorder()
	request.Header.Set("Accept", "text/html")
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.ServeHTTP(reply, request)
	return reply
}

func (r reader) kept(t *testing.T) proof.Proof {
	keys := must(receipt.ParseKeys(r.check(t, exchange{route: "GET " + keyFilePath, header: texts("Authorization", ""), code: 200})))
	return must(proof.Read(must(keys.Open(r.ask(http.MethodGet, "/file", nil).Body.Bytes()))))
}

func TestProofLinks(t *testing.T) {
	f := newFixture(t, Options{}, nil)
	other, id := startRun(t, f)
	about := func(more string) string { return `{"kind": "run", "subject": "` + id + `"` + more + `}` }
	share := func(more string) (r reader) {
		must(0, json.Unmarshal(f.check(t, exchange{route: "POST /api/proofs", body: about(more), code: 201}), &r.ProofLink))
		r.fixture = f
		return r
	}
	f.check(t, exchange{route: "POST /api/proofs", body: about(""), code: 400, has: texts("is running")})
	must(0, other.FinishRun(t.Context(), run.DefaultScope, id, run.Answer{
		Status: run.OK, Wrote: run.Yes, Outputs: map[string]any{"said": "<script>alert(1)</script> to eve@example.com"},
	}))

	t.Run("it is what was previewed, and no more", func(t *testing.T) {
		var preview app.ProofPreview
		must(0, json.Unmarshal(f.check(t, exchange{route: "POST /api/proofs/preview", body: about(`, "show": ["outputs"]`), code: 200}), &preview))
		f.check(t,
			exchange{route: "POST /api/proofs", body: about(`, "digest": "` + preview.Digest + `"`), code: 400, has: texts("preview it again")},
			exchange{route: "POST /api/proofs", body: about(`, "show": ["output"]`), code: 400, has: texts("has no part")},
			exchange{route: "POST /api/proofs", body: about(`, "expires_in": "never"`), code: 400, has: texts("at most 365d")},
			exchange{route: "GET /api/proofs?limit=5", code: 200, lacks: texts("prf_")})
		r := share(`, "show": ["outputs"], "digest": "` + preview.Digest + `"`)
		page := r.ask(http.MethodGet, "?utm_source=mail", nil)
		if html := page.Body.String(); page.Code != 200 || !strings.Contains(html, "&lt;script&gt;alert(1)") || strings.Contains(html, "<script") || strings.Contains(html, "eve@") {
			t.Errorf("got %d\n%s", page.Code, html)
		}
		for name, want := range map[string]string{
			"Content-Security-Policy": "default-src 'none'", "Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex", "Cache-Control": "no-store",
		} {
			if got := page.Header().Get(name); !strings.Contains(got, want) {
				t.Errorf("%s is %q", name, got)
			}
		}
		if kept := r.kept(t); kept.Digest != preview.Digest {
			t.Errorf("the file has %+v", kept)
		}
		f.check(t, exchange{route: "GET /api/proofs?subject=" + id, code: 200, has: texts(r.ID), lacks: texts(r.URL[len(r.URL)-26:])})
	})

	t.Run("each acceptance is signed in, once", func(t *testing.T) {
		r := share("")
		digest := r.kept(t).Digest
		accept := func(name, digest string) *httptest.ResponseRecorder {
			return r.ask(http.MethodPost, "", url.Values{"name": {name}, "remark": {"Fine.\r\n<b>"}, "digest": {digest}})
		}
		var all sync.WaitGroup
		for i := range 6 {
			all.Go(func() {
				if got := accept("Zoë "+strconv.Itoa(i/2), digest); got.Code != http.StatusSeeOther {
					t.Errorf("got %d\n%s", got.Code, got.Body)
				}
			})
		}
		all.Wait()
		for _, bad := range [][2]string{{" ", digest}, {"Ann\u202e", digest}, {strings.Repeat("é", 121), digest}, {"Ann", "other"}} {
			if got := accept(bad[0], bad[1]); got.Code != 400 || !strings.Contains(got.Body.String(), "&lt;b&gt;</textarea>") {
				t.Errorf("%q gave %d, or lost the remark", bad, got.Code)
			}
		}
		kept := r.kept(t).Acceptances
		if len(kept) != 3 || slices.ContainsFunc(kept, func(a proof.Acceptance) bool { return a.Digest != digest || a.At.IsZero() || a.Remark != "Fine.\n<b>" }) {
			t.Errorf("the file has %+v", kept)
		}
		f.check(t, exchange{route: "GET /api/audit?subject=" + r.ID, code: 200, has: texts("proof.shared", "proof.accepted")})
		if r = share(`, "read_only": true`); accept("Ann", digest).Code != 400 || strings.Contains(r.ask(http.MethodGet, "", nil).Body.String(), "<form") {
			t.Error("a page that is only to be read takes an acceptance")
		}
	})

	t.Run("one that has ended is like one that never was", func(t *testing.T) {
		revoked, expired, unknown := share(""), share(`, "expires_in": "1ns"`), share("")
		unknown.URL += "A"
		form := url.Values{"name": {"Ann"}, "digest": {revoked.kept(t).Digest}}
		f.check(t,
			exchange{route: "DELETE /api/proofs/" + revoked.ID, code: 200, has: texts(`"state":"revoked"`)},
			exchange{route: "GET /api/proofs/" + revoked.ID + "/file", code: 200, has: texts(proof.Type)})
		for _, way := range []string{"/proof/../api/proofs", "/proof/%2e%2e/api/proofs", "/proof%2f..%2fapi/proofs"} {
			if got := (reader{fixture: f}).ask(http.MethodGet, way, nil); strings.Contains(got.Body.String(), "prf_") {
				t.Errorf("%s needs no token", way)
			}
		}
		want := unknown.ask(http.MethodGet, "", nil).Body.String()
		for _, r := range []reader{revoked, expired, unknown} {
			for _, got := range []*httptest.ResponseRecorder{r.ask(http.MethodGet, "", nil), r.ask(http.MethodGet, "/file", nil), r.ask(http.MethodPost, "", form)} {
				if got.Code != 404 || got.Body.String() != want || strings.Contains(want, id) {
					t.Errorf("got %d\n%s", got.Code, got.Body)
				}
			}
		}
	})

	t.Run("a busy link does not close another", func(t *testing.T) {
		busy, quiet := share(""), share("")
		for tries := 0; busy.ask(http.MethodGet, "/file", nil).Header().Get("Retry-After") == ""; tries++ {
			if tries > 1000 {
				t.Fatal("it was never refused")
			}
		}
		quiet.kept(t)
	})
}
