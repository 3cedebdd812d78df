package connector

import (
	"regexp"
	"slices"
	"strings"
)

// Braces is the placeholder for two opening braces, which lets fixed text hold them.
const Braces = "{{_}}"

var placeholder = regexp.MustCompile(`\{\{\s*([\pL_][\pL\pN_.-]*)\s*\}\}`)

// Values are the texts that placeholders stand for. An item of a list input is "lines.0.sku".
type Values map[string]string

// Placeholder returns the template that stands for name.
func Placeholder(name string) string { return "{{" + name + "}}" }

// Literal returns the template that renders as exactly text.
func Literal(text string) string { return strings.ReplaceAll(text, "{{", Braces) }

// Placeholders returns the names in a template, in order and once each.
func Placeholders(template string) []string {
	var names []string
	for _, found := range placeholder.FindAllStringSubmatch(template, -1) {
		if found[0] != Braces && !slices.Contains(names, found[1]) {
			names = append(names, found[1])
		}
	}
	return names
}

// Render fills a template in one pass, so a value that spells a placeholder stays text.
func (v Values) Render(template string) string {
	return v.RenderWith(template, func(_, value string) string { return value })
}

// RenderWith is [Values.Render] with each value escaped for where it lands:
// escape is given the template's text before the placeholder.
func (v Values) RenderWith(template string, escape func(before, value string) string) string {
	var out strings.Builder
	last := 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(template, -1) {
		out.WriteString(template[last:at[0]])
		if template[at[0]:at[1]] == Braces {
			out.WriteString("{{")
		} else {
			out.WriteString(escape(template[:at[0]], v[template[at[2]:at[3]]]))
		}
		last = at[1]
	}
	return out.String() + template[last:]
}
