package mask

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/govern/redact"
)

const password = "Kx9-correct-horse"

// What has to go is red, and what has to stay is blue.
const style = `<!doctype html><meta charset=utf-8><style>
body { font: 22px sans-serif; margin: 12px } p { margin: 8px 0 } input, select, textarea { font: inherit }
.x, .x::placeholder, .x::after { color: #f00 } .ok { color: #00f }</style>`

var pages = map[string]string{
	"/": `<p class=ok>Order 100234567 of 2026-03-01</p>
<p>😀 Wrong password <span class=x>Kx9-<b>correct</b>-horse</span> for<span class=x>ann.lee</span></p>
<p>Tel<span class=x>415-555-2671</span>, card   <span class=x>4111
     1111 1111 1111</span> and <span class=x>DE89 3704 0044 0532 0130 00</span></p>
<p style="width: 200px; word-break: break-all">Write to <span class=x>someone.far.away@example.com</span></p>
<p><input class=x value="Kx9-correct-horse"> <input class=x value="KX9 CORR"> <input class=x name=phone value="4155552671">
<p><input class=x maxlength=1 size=1 value=7> <input class=x placeholder="bob@example.com"> <select class=x><option>bob@example.com</select>
<textarea class=x rows=1>to bob@example.com</textarea>
<p><input class=x id=shown type=password> <span class=x id=generated data-to="bob@example.com"></span>
<style>#generated::after { content: attr(data-to) }</style>
<div id=host></div>
<iframe src=/frame style="margin-left: 90px; border: 9px solid; padding: 7px" width=400 height=80></iframe>
<iframe src=/secret style="transform: scale(.6)" width=400 height=80></iframe>
<script>
host.attachShadow({mode: 'open'}).innerHTML = '<span style="color: #f00">Kx9-correct-horse</span> <input style="color: #f00" value="ann.lee">';
shown.value = 'some other password'; shown.dispatchEvent(new Event('input')); shown.type = 'text';
</script>`,
	"/frame":  `<p><span class=ok>INV-2026-0042</span> <span class=x>bob@example.com</span>`,
	"/secret": `<p class=x>Kx9-correct-horse`,
	"/moving": `<p id=p class=x style="animation: go 5s linear infinite">bob@example.com</p><style>@keyframes go { to { margin-left: 1000px } }</style>`,
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func count(picture image.Image) (red, blue int) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			switch r, g, b, _ := picture.At(x, y).RGBA(); {
			case r > 0xd000 && g < 0x4000 && b < 0x4000:
				red++
			case b > 0xd000 && g < 0x4000 && r < 0x4000:
				blue++
			}
		}
	}
	return red, blue
}

func TestScreenshot(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, style, pages[r.URL.Path]) }))
	defer site.Close()
	ctx, r := t.Context(), redact.New(map[string]string{"username": "ann.lee", "password": password})
	b := must(browser.Launch(ctx, nil))
	defer b.Close()
	tab := must(b.NewTab(ctx))
	tab.SetGate(func(request *browser.Request) { request.Continue() })
	open := func(path string) (html string) {
		if err := tab.Navigate(ctx, site.URL+path); err != nil {
			t.Fatal(err)
		}
		for changed := tab.Changed(); !must(tab.Document()).Loaded; changed = tab.Changed() {
			<-changed
		}
		_ = must(tab.Document()).Call(ctx, &html, "shownHTML")
		return html
	}

	before := open("/")
	red, blue := count(must(png.Decode(bytes.NewReader(must(tab.Screenshot(ctx))))))
	if red == 0 || blue == 0 || !strings.Contains(before, "Order") {
		t.Fatalf("the page was not drawn: %d red and %d blue pixels", red, blue)
	}
	shot := must(Screenshot(ctx, tab, r))
	_ = os.WriteFile(filepath.Join(t.ArtifactDir(), "masked.png"), shot, 0o600)
	if redLeft, blueLeft := count(must(png.Decode(bytes.NewReader(shot)))); redLeft != 0 || blueLeft != blue {
		t.Errorf("%d of %d private pixels are left, and %d of %d public ones", redLeft, red, blueLeft, blue)
	}
	var after string
	if err := must(tab.Document()).Call(ctx, &after, "shownHTML"); err != nil || after != before {
		t.Errorf("the page changed (%v):\n%s", err, after)
	}

	// A picture may come of a moment in which no frame was drawn, and then it has to be masked.
	open("/moving")
	if shot, err := Screenshot(ctx, tab, r); err == nil {
		if red, _ := count(must(png.Decode(bytes.NewReader(shot)))); red != 0 {
			t.Errorf("%d private pixels are left of text that moves", red)
		}
	} else if !errors.Is(err, ErrMoving) || shot != nil {
		t.Errorf("got %d bytes and %v, want only ErrMoving", len(shot), err)
	}
}
