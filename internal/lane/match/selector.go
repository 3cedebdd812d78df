package match

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
)

// Selector splits a selector's template at each ">>" and then fills it, so
// that a value cannot end its quotes or begin another part.
func Selector(template string, values connector.Values) []string {
	var parts []string
	for _, part := range Split(template) {
		engine, body, _ := strings.Cut(part, "=")
		if bare := (engine == "text" || engine == "label") && OpenQuote(body[:min(1, len(body))]) == 0; bare {
			parts = append(parts, bareText(engine, body, values))
			continue
		}
		parts = append(parts, values.RenderWith(part, func(before, value string) string {
			quote := OpenQuote(before)
			switch {
			case engine == "xpath" || strings.HasPrefix(part, "//"):
				return xpathText(value, quote)
			case quote != 0:
				return strings.NewReplacer(`\`, `\\`, string(quote), `\`+string(quote)).Replace(Collapse(value))
			case engine == "nth":
				return strings.Trim(fmt.Sprintf("%q", value), `"`)
			default:
				return cssIdentifier(value)
			}
		}))
	}
	return parts
}

// bareText spells an unquoted text= or label= with the engine's quoted form for a part of the text in any case.
func bareText(engine, body string, values connector.Values) string {
	if strings.HasPrefix(body, "/") && strings.Count(body, "/") > 1 && len(connector.Placeholders(body)) == 0 {
		return "internal:" + engine + "=" + body
	}
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(Collapse(values.Render(body)))
	return "internal:" + engine + `="` + quoted + `"i`
}

// Split returns the parts of a selector, or of its template, between each ">>".
func Split(selector string) []string {
	var parts []string
	start := 0
	for i := 0; i+1 < len(selector); i++ {
		part := strings.TrimSpace(selector[start:i])
		// An apostrophe in unquoted text opens no quote.
		bare := false
		for _, prefix := range []string{"text=", "label="} {
			body, ok := strings.CutPrefix(part, prefix)
			bare = bare || (ok && OpenQuote(body[:min(1, len(body))]) == 0)
		}
		if selector[i:i+2] == ">>" && (bare || OpenQuote(part) == 0) {
			parts, start = append(parts, part), i+2
			i++
		}
	}
	return append(parts, strings.TrimSpace(selector[start:]))
}

// OpenQuote returns the quote that is open at the end of text, or 0.
func OpenQuote(text string) rune {
	var quote rune
	escaped := false
	for _, r := range text {
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		}
	}
	return quote
}

// xpathText has no escape to use: XPath 1.0 has none. A value with the literal's own quote is made to match nothing.
func xpathText(value string, quote rune) string {
	if quote == 0 {
		return strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return '\uFFFD'
			}
			return r
		}, value)
	}
	return strings.ReplaceAll(value, string(quote), "\uFFFD")
}

func cssIdentifier(value string) string {
	var out strings.Builder
	for _, r := range value {
		if (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z') {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\%06x `, r)
		}
	}
	return out.String()
}

// URL fills a URL's template and resolves it against base. Each value is escaped for the part that it lands in.
func URL(base, template string, values connector.Values) (*url.URL, error) {
	var climbs bool
	filled := values.RenderWith(template, func(before, value string) string {
		switch {
		case before == "" && template == connector.Placeholder(connector.Placeholders(template)[0]):
			return value // the input is the address itself, and the fence decides on it
		case strings.Contains(before, "?"):
			return url.QueryEscape(value)
		default:
			climbs = climbs || value == "." || value == ".." || (value == "" && !strings.Contains(before, "#") && strings.HasSuffix(before, "/"))
			return strings.NewReplacer(":", "%3A", "@", "%40").Replace(url.PathEscape(value))
		}
	})
	if climbs {
		return nil, fmt.Errorf("%q would lead to another page than the one that is meant", filled)
	}
	from, err := url.Parse(base)
	if err != nil {
		return nil, err
	}
	return from.Parse(filled)
}
