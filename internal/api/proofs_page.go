package api

import (
	"context"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/decide"
	"github.com/clickwright/clickwright/internal/prove/proof"
	"github.com/clickwright/clickwright/internal/run"
)

const (
	htmlType = "text/html; charset=utf-8"
	// maxAcceptance is in bytes. It has room for the longest remark in any script, escaped.
	maxAcceptance = 32 << 10
)

type codeInput struct {
	Code string `path:"code"`
}

// isProof reports whether a path is a proof link's, whose code stands in the place of a token.
func isProof(path string) bool { return strings.HasPrefix(path, app.ProofPath) }

// proofPageRoutes answer in HTML whatever goes wrong, as a person is reading.
func (s *server) proofPageRoutes() {
	open := func(op huma.Operation, contentType string, serve func(http.ResponseWriter, *http.Request, string)) {
		op.Security, op.DefaultStatus = []map[string][]string{{}}, http.StatusOK
		op.Responses = answers("It is 404 for a link that has ended, and 429 past 60 requests a minute.", map[string]*huma.MediaType{contentType: {}})
		route(s, op, func(_ context.Context, _ caller, in *codeInput) (*huma.StreamResponse, error) {
			return &huma.StreamResponse{Body: func(ctx huma.Context) {
				r, w := humago.Unwrap(ctx)
				w.Header().Set("Referrer-Policy", "no-referrer")
				w.Header().Set("X-Robots-Tag", "noindex, nofollow, noarchive")
				w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
				serve(w, r, in.Code)
			}}, nil
		})
	}
	open(operation("open-proof", "GET "+app.ProofPath+"{code}", "Open a proof link"), htmlType, s.openProof)
	open(operation("accept-proof", "POST "+app.ProofPath+"{code}", "Accept a proof, with its page's form"), htmlType, s.acceptProof)
	open(operation("keep-proof", "GET "+app.ProofPath+"{code}/file", "Download a proof link's signed file"), jsonType, s.keepProof)
}

func (s *server) openProof(w http.ResponseWriter, r *http.Request, code string) {
	opened, err := s.app.OpenProof(r.Context(), code)
	s.showProof(w, r, pageOf(opened, code), err)
}

func (s *server) acceptProof(w http.ResponseWriter, r *http.Request, code string) {
	r.Body = http.MaxBytesReader(w, r.Body, maxAcceptance)
	if r.ParseForm() != nil {
		s.showProof(w, r, proof.Page{}, fail(run.Invalid, "The form was too long or did not arrive whole, and nothing was recorded. Go back, and try again."))
		return
	}
	typed := proof.Acceptance{Name: r.PostForm.Get("name"), Role: r.PostForm.Get("role"), Remark: r.PostForm.Get("remark"), Digest: r.PostForm.Get("digest")}
	opened, number, err := decide.AcceptProof(r.Context(), s.app, code, typed)
	if err != nil {
		page := pageOf(opened, code)
		page.Typed = typed
		s.showProof(w, r, page, err)
		return
	}
	// It is relative, so that it also holds behind a proxy's prefix.
	w.Header().Set("Location", code+"#acceptance-"+strconv.Itoa(number))
	w.WriteHeader(http.StatusSeeOther)
}

func (s *server) keepProof(w http.ResponseWriter, r *http.Request, code string) {
	opened, err := s.app.OpenProof(r.Context(), code)
	if err != nil {
		s.showProof(w, r, proof.Page{}, err)
		return
	}
	w.Header().Set("Content-Type", jsonType)
	w.Header().Set("Content-Disposition", `attachment; filename="`+opened.ID+`.json"`)
	_, _ = w.Write(opened.File) // the reader has gone
}

func pageOf(opened app.OpenedProof, code string) proof.Page {
	if opened.ID == "" {
		return proof.Page{}
	}
	return proof.Page{Proof: &opened.Proof, Code: code, KeyID: opened.KeyID}
}

// showProof sends the page, with what went wrong if anything did.
func (s *server) showProof(w http.ResponseWriter, r *http.Request, page proof.Page, problem error) {
	code := http.StatusOK
	if problem != nil {
		f := s.failureOf(r.Context(), problem)
		page.Problem, code = f.Message, f.GetStatus()
		maps.Copy(w.Header(), f.GetHeaders())
	}
	html, err := page.HTML()
	if err != nil {
		s.failureOf(r.Context(), err).write(w)
		return
	}
	w.Header().Set("Content-Security-Policy", proof.Policy()+"; frame-ancestors 'none'")
	w.Header().Set("Content-Type", htmlType)
	w.WriteHeader(code)
	_, _ = w.Write(html) // the reader has gone
}
