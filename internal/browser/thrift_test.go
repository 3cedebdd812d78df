package browser

import (
	"net/url"
	"slices"
	"testing"
	"time"
)

func (s *server) count(request string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.seen), func(seen string) bool { return seen != request }))
}

func load(t *testing.T, tab *Tab, address string) {
	t.Helper()
	must(t, tab.Navigate(t.Context(), address))
	must(t, tab.browser.await(t.Context(), func() bool { return tab.windows[0].loaded }))
}

func TestSparingLeavesOutOnlyFilesThatWereSeen(t *testing.T) {
	site := serve(t, map[string]string{"/": `<img src=logo.png><img src=challenge><script src=app.js></script>`})
	tab := newTab(t)
	hold(tab)
	for _, turn := range []struct {
		spare        bool
		logo, others int
	}{{true, 1, 1}, {true, 1, 2}, {false, 2, 3}} {
		if tab.Spare(nil); turn.spare {
			tab.Spare(func(*url.URL) bool { return false })
		}
		load(t, tab, site.URL)
		if logo, challenge, script := site.count("/logo.png"), site.count("/challenge"), site.count("/app.js"); logo != turn.logo || challenge != turn.others || script != turn.others {
			t.Errorf("the site was asked %d, %d and %d times; want %+v", logo, challenge, script, turn)
		}
	}
}

func TestFrozenPageAsksForNothingAndThenGoesOn(t *testing.T) {
	site := serve(t, map[string]string{"/": `<script>let n = 0; setInterval(() => { new Image().src = 'pixel?' + n++ }, 10)</script>`})
	tab := newTab(t)
	hold(tab)
	load(t, tab, site.URL)
	for range 2 {
		must(t, tab.Freeze(t.Context(), true))
		time.Sleep(300 * time.Millisecond) // for those that are on their way
		before := site.count("/pixel")
		time.Sleep(200 * time.Millisecond)
		if after := site.count("/pixel"); after != before {
			t.Errorf("the frozen page made %d requests", after-before)
		}
		must(t, tab.Freeze(t.Context(), false))
		var shown struct{ Result struct{ Value string } }
		must(t, tab.command(t.Context(), "Runtime.evaluate", params{"awaitPromise": true, "expression": `new Promise((done) => {
			setTimeout(done, 5000, 'no frame')
			requestAnimationFrame(() => setTimeout(done, 30, document.visibilityState + ' ' + document.hasFocus()))
		})`}, &shown))
		if shown.Result.Value != "visible true" {
			t.Errorf("the page that goes on is %q", shown.Result.Value)
		}
	}
}
