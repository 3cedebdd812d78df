package sites

import (
	"io"
	"net/http"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

// A script saves, and then leaves by a form that only redirects. Each page has a shared worker, which ends with it.
func TestScriptedSaveThatLeavesByAForm(t *testing.T) {
	t.Parallel()
	const worker = `<script>new SharedWorker('/worker.js')</script>`
	s := newSite(t)
	s.HandleFunc("GET /worker.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, "onconnect = () => close();")
	})
	s.fixed("GET /{$}", worker+`<label>Memo <input id=memo></label><button id=save>Save</button>
		<form method=post action=/redirect><input type=hidden name=to value=/done></form>
		<script>save.onclick = () => fetch('/memos', {method: 'POST', body: new URLSearchParams({memo: memo.value})}).then(() => document.forms[0].submit())</script>`)
	s.page("POST /memos", func(r *http.Request) string {
		s.store("%s", r.FormValue("memo"))
		return ""
	})
	s.HandleFunc("POST /redirect", func(w http.ResponseWriter, r *http.Request) { redirect(w, r, "/done") })
	s.fixed("GET /done", worker+"<p role=status>Memo saved")
	s.teach(t, memoLesson, run.Browser, "First")
	s.check(t, s.call(t, run.Browser, `{"memo":"Second"}`), want{status: run.OK, stored: "Second"})
}
