package demo

import (
	"embed"
	"html/template"
	"strconv"
	"strings"
	"sync"
)

//go:embed templates static
var assets embed.FS

// A design is one look of the site. Both have the same URLs, posted field names
// and values, so a write means the same in either.
type design struct {
	name      string
	templates func() *template.Template
	// idPrefix starts the id of each form control.
	idPrefix string
	// words replaces the classic wording of labels and titles.
	words map[string]string
}

var (
	classic  = newDesign("classic", "id_", nil)
	redesign = newDesign("redesign", "hl-input-", map[string]string{
		"New invoice":         "Create an invoice",
		"Invoice number":      "Invoice no.",
		"Amount":              "Total amount",
		"Due date":            "Payment due",
		"Notes":               "Notes for the buyer",
		"File a damage claim": "Report damaged goods",
		"Purchase order":      "Purchase order no.",
		"Delivery date":       "Delivered on",
		"Units damaged":       "Damaged units",
		"Description":         "Description of the damage",
	})
)

// newDesign parses on first use, since most commands never show the portal.
func newDesign(name, idPrefix string, words map[string]string) *design {
	d := &design{name: name, idPrefix: idPrefix, words: words}
	d.templates = sync.OnceValue(func() *template.Template {
		funcs := template.FuncMap{"money": money, "lower": strings.ToLower}
		return template.Must(template.New(name).Funcs(funcs).ParseFS(assets, "templates/"+name+"/*.html"))
	})
	return d
}

func (d *design) word(classicWord string) string {
	if w, ok := d.words[classicWord]; ok {
		return w
	}
	return classicWord
}

func serveStatic(v *visit) {
	css, err := assets.ReadFile("static/" + v.r.PathValue("file"))
	if err != nil {
		v.notFound()
		return
	}
	v.w.Header().Set("Content-Type", "text/css; charset=utf-8")
	v.w.Header().Set("Cache-Control", "max-age=3600")
	_, _ = v.w.Write(css) // it fails only when the client has gone
}

// money writes 1234.5 as $1,234.50.
func money(amount float64) string {
	text := strconv.FormatFloat(amount, 'f', 2, 64)
	for i := len(text) - len("000.00"); i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return "$" + text
}
