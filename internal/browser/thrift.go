package browser

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// maxLoaded bounds the list that Chromium goes through for each request.
const maxLoaded = 400

// staticFile is the address of a file, and not that of a program which answers with a picture, as a CAPTCHA does.
var staticFile = regexp.MustCompile(`(?i)^https?://[^?#*]+\.(png|jpe?g|gif|webp|avif|svg|ico|woff2?|ttf|otf|eot|mp[34]|webm|ogg)(\?[^#*]*)?$`)

// A thrift is what a tab can do without. The browser's lock guards it.
type thrift struct {
	// loaded are the addresses of its pages' pictures, fonts, films and scripts. Those that are true are only ornaments.
	loaded          map[string]bool
	sparing, frozen bool
}

func (h *thrift) note(kind, address string, status int, header map[string]string) {
	if (kind != "Image" && kind != "Font" && kind != "Media" && kind != "Script") || status >= http.StatusMultipleChoices || len(h.loaded) >= maxLoaded {
		return
	}
	ornament := kind != "Script" && staticFile.MatchString(address) && !strings.Contains(headerOf(header).Get("Cache-Control"), "no-store")
	if !ornament {
		address, _, _ = strings.Cut(address, "?") // a pixel's is never the same twice
	}
	if !strings.HasPrefix(address, "http") || strings.Contains(address, "*") {
		return
	}
	if h.loaded == nil {
		h.loaded = map[string]bool{}
	}
	h.loaded[address] = ornament
}

// Spare has the open windows do without the pictures, fonts and films that the tab has loaded before, and
// without all that it has loaded from a tracker. With nil, or once the tab's page is left, they load everything again.
func (t *Tab) Spare(tracker func(*url.URL) bool) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	if tracker == nil && !t.thrift.sparing {
		return
	}
	urls := []string{}
	if t.thrift.sparing = tracker != nil; tracker != nil {
		for address, ornament := range t.thrift.loaded {
			if parsed, err := url.Parse(address); ornament || (err == nil && tracker(parsed)) {
				urls = append(urls, address)
			}
		}
	}
	for _, window := range t.windows {
		t.browser.conn.send(window.session, "Network.setBlockedURLs", params{"urls": urls})
	}
}

// Freeze stops the timers and the loads of the current window's page, as Chromium does to a tab that nobody looks at, or lets them go on.
func (t *Tab) Freeze(ctx context.Context, on bool) error {
	if locked(t, func() bool { was := t.thrift.frozen; t.thrift.frozen = on; return was == on }) {
		return nil
	}
	// Only a hidden page freezes, and one whose focus is emulated counts as shown.
	if on {
		if err := t.command(ctx, "Emulation.setFocusEmulationEnabled", params{"enabled": false}, nil); err != nil {
			return err
		}
		return t.command(ctx, "Page.setWebLifecycleState", params{"state": "frozen"}, nil)
	}
	if err := t.command(ctx, "Page.setWebLifecycleState", params{"state": "active"}, nil); err != nil {
		return err
	}
	return t.command(ctx, "Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
}
