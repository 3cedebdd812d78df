package sites

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

const memoLesson = `
inputs: {memo: First}
steps:
  - {do: type, target: label=Memo, value: "{{memo}}"}
  - {do: click, target: text=Save}
  - {do: expect, value: Memo saved}`

// memoSite answers its form's next loads, as many as failing says, with that status and Retry-After.
func memoSite(t *testing.T, status int, retryAfter string) (s *site, failing, loads *atomic.Int32) {
	s, failing, loads = newSite(t), new(atomic.Int32), new(atomic.Int32)
	s.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		if loads.Add(1); failing.Add(-1) >= 0 {
			w.Header().Set("Retry-After", retryAfter)
			show(w, status, "<p>Come back later.")
			return
		}
		show(w, http.StatusOK, `<form method=post action=/memos><label>Memo <input name=memo></label><button>Save</button></form>`)
	})
	s.page("POST /memos", func(r *http.Request) string {
		s.store("%s", r.FormValue("memo"))
		return "<p role=status>Memo saved"
	})
	s.teach(t, memoLesson, run.Wire, "First")
	return s, failing, loads
}

func TestOutageBeforeTheWriteIsTriedTwiceMore(t *testing.T) {
	t.Parallel()
	s, failing, loads := memoSite(t, http.StatusServiceUnavailable, "")
	onBothLanes(t, "brief", func(t *testing.T, lane run.Lane) {
		failing.Store(2)
		s.check(t, s.call(t, lane, `{"memo":"Second"}`), want{status: run.OK, stored: "Second"})
	})
	onBothLanes(t, "lasting", func(t *testing.T, lane run.Lane) {
		failing.Store(100)
		loads.Store(0)
		s.check(t, s.call(t, lane, `{"memo":"Third"}`), want{status: run.Unavailable, says: "503"})
		if loads.Load() != 3 {
			t.Errorf("the form was asked for %d times, want 3", loads.Load())
		}
	})
}

func TestSiteIsLeftAloneForItsRetryAfter(t *testing.T) {
	t.Parallel()
	s, failing, loads := memoSite(t, http.StatusTooManyRequests, "600")
	failing.Store(1)
	loads.Store(0)
	for _, lane := range []run.Lane{run.Wire, run.Browser} {
		if got := s.call(t, lane, `{"memo":"Second"}`); got.Status != run.Busy || got.Wrote != run.No || got.RetryAfter < 500 {
			t.Errorf("%s: got %+v; want busy for about 600 s", lane, got)
		}
	}
	if stored := s.drain(); loads.Load() != 1 || len(stored) > 0 {
		t.Errorf("the site was asked %d times and stored %q; want once and nothing", loads.Load(), stored)
	}
}
