package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"image/png"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/govern/redact/mask"
)

// A scene is a page at a failure.
type scene struct {
	page, snapshot string
	picture        []byte
}

// A device is the screen that Playwright has a page believe in. Its zero value is the browser's own.
type device struct {
	Width, DeviceScaleFactor float64
	Mobile                   bool
}

func (g *gate) emulate(tab *browser.Tab, params map[string]json.RawMessage) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if d := g.desks[tab]; d != nil {
		whole, _ := json.Marshal(params)
		_ = json.Unmarshal(whole, &d.device) // the browser refuses what cannot be read
	}
}

// drew reports whether the picture has the scale that the page believes in, and that its masks were placed by. A phone may also zoom.
func (d device) drew(picture []byte) bool {
	size, err := png.DecodeConfig(bytes.NewReader(picture))
	return d == device{} || (err == nil && !d.Mobile && float64(size.Width) == d.Width*d.DeviceScaleFactor)
}

// picture keeps a masked one of the page in use, with what else is known of the failure.
func (g *gate) picture(test string, seen *scene) {
	g.mu.Lock()
	g.credentials() // for the codes of now
	tab, redactor, full := g.front, g.redactor, len(g.failures) >= maxShown || g.finished
	g.mu.Unlock()
	if full || tab == nil {
		return
	}
	if addresses := tab.Addresses(); seen == nil && len(addresses) > 0 {
		seen = &scene{page: addresses[len(addresses)-1]}
	} else if seen == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(g.ctx), 10*time.Second)
	defer cancel()
	seen.picture, _ = mask.Screenshot(ctx, tab, redactor) // none is better than one that may show a secret
	g.mu.Lock()
	defer g.mu.Unlock()
	if seen.picture != nil && !g.desks[tab].device.drew(seen.picture) {
		seen.picture = nil
		g.note("A failure has no picture, as secrets cannot be masked on the screen that the test emulates.")
	}
	g.failures[test] = *seen
}
