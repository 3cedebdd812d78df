package crash

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

func TestInterruptedCallEndsInTheTruth(t *testing.T) {
	site, server := startSite(t), startServer(t)
	server.addAccount(site, teacher)
	server.teach(site.lesson("place", "taught-plain", placeOrder))

	for _, tc := range []struct {
		name       string
		lane       run.Lane
		at         moment
		killsIt    bool // the browser is killed; otherwise the caller hangs up
		want       []run.Status
		wantStored int
	}{
		{"wire-caller-leaves-before", run.Wire, atForm, false, []run.Status{run.Denied}, 0},
		{"wire-caller-leaves-during", run.Wire, atArrival, false, []run.Status{run.OK}, 1},
		{"wire-caller-leaves-after", run.Wire, atReceipt, false, []run.Status{run.OK}, 1},
		{"browser-caller-leaves-before", run.Browser, atForm, false, []run.Status{run.Denied}, 0},
		{"browser-caller-leaves-during", run.Browser, atArrival, false, []run.Status{run.OK}, 1},
		{"browser-caller-leaves-after", run.Browser, atReceipt, false, []run.Status{run.OK}, 1},
		// A call may start again in a new browser while it has sent nothing.
		{"browser-dies-before", run.Browser, atForm, true, []run.Status{run.Unavailable, run.OK}, 0},
		{"browser-dies-during", run.Browser, atArrival, true, []run.Status{run.Unknown}, 1},
		{"browser-dies-after", run.Browser, atReceipt, true, []run.Status{run.Unknown}, 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			o := order{connector: "place", account: teacher, label: tc.name, lane: tc.lane}
			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			ended, gone := make(chan struct{}), make(chan struct{})
			letGo := sync.OnceFunc(func() { close(ended) })
			defer letGo()
			var once sync.Once
			site.on(func(at moment, _ string) {
				first := false
				if at == tc.at {
					once.Do(func() { first = true })
				}
				switch {
				case !first:
				case tc.killsIt:
					server.killBrowser()
				case at == atForm:
					// With the form held back, the run can end only by noticing that its caller has gone.
					hangUp()
					<-ended
				default:
					hangUp()
					<-gone
				}
			})
			answer, err := server.call(ctx, o)
			close(gone)
			if (err == nil) != tc.killsIt {
				t.Fatalf("the call = %+v, %v", answer, err)
			}

			var r run.Run
			if !eventually(func() bool { r = server.runs()[0]; return r.Answer != nil }) {
				t.Fatal("the run never ended")
			}
			letGo()
			server.must("GET", "/api/runs/"+r.ID, "", &r)
			if !slices.Contains(tc.want, r.Status) || tc.killsIt && (answer.Status != r.Status || answer.Wrote != r.Wrote) {
				t.Errorf("the run ended as %+v and was answered as %+v, want %v", r.Answer, answer, tc.want)
			}
			stored := site.references(o.label)
			if how := contradiction(*r.Answer, stored); how != "" || r.Status != run.OK && len(stored) != tc.wantStored {
				t.Errorf("the site has %v, and the run ended as %+v: %s", stored, r.Answer, how)
			}

			again, err := server.call(t.Context(), o)
			stored = site.references(o.label)
			if err != nil || len(stored) != 1 || contradiction(again, stored) != "" || (again.RunID == r.ID) != (r.Wrote != run.No) {
				t.Errorf("the key again = %+v, %v; the site has %v", again, err, stored)
			}
			o.label += "-next"
			next, err := server.call(t.Context(), o)
			if stored = site.references(o.label); err != nil || next.Status != run.OK || contradiction(next, stored) != "" {
				t.Errorf("the next call = %+v, %v; the site has %v", next, err, stored)
			}
		})
	}
}
