package proof

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"strings"
	"sync"
	"unicode"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
)

// A Page is a proof as a browser shows it.
type Page struct {
	// Proof is nil on a page that only gives a Problem.
	*Proof
	// Code is the link's. Without one the page has no form and no link, as in a preview or a copy of a file.
	Code    string
	Preview bool
	KeyID   string
	// Problem is why the page cannot be shown, or why Typed was not taken.
	Problem string
	Typed   Acceptance
}

// Policy is the page's Content-Security-Policy, which allows no script and no request but its own form's.
func Policy() string {
	sum := sha256.Sum256([]byte(style))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; img-src data:; form-action 'self'; base-uri 'none'"
}

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"policy": Policy,
		"when":   When,
		"png": func(data []byte) template.URL {
			return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(data))
		},
		"text":    legible,
		"next":    func(i int) int { return i + 1 },
		"maxLine": func() int { return maxLine }, "maxRemark": func() int { return maxRemark },
	}).Parse(markup))
})

// legible keeps a site's text from reordering itself, which could make one figure read as another.
func legible(text string) string {
	return strings.Map(func(r rune) rune {
		if overrides(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// overrides leaves out the marks of direction, which are part of how some languages are typed.
func overrides(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) && r > '\u200f' }

// HTML returns the whole document.
func (p Page) HTML() ([]byte, error) {
	var out bytes.Buffer
	err := page().Execute(&out, p)
	return out.Bytes(), err
}
