package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
)

// maxInlineFile is the most of a file, in base64, that a test holds.
const maxInlineFile = 16 << 10

// ordered returns the names of an object's properties: those that are required in their order, and then the others.
func ordered(s *connector.Schema) []string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Properties)), func(name string) bool { return slices.Contains(s.Required, name) })
	return slices.Concat(s.Required, others)
}

// omissible reports whether a property may have no value at all.
func omissible(s *connector.Schema, name string) bool {
	return !slices.Contains(s.Required, name) && s.Properties[name].Default == nil
}

// examples returns the inputs at the top of a test, and notes those that it has no value for.
func (p *program) examples(file *File) expr {
	var lacking []string
	var example func(s *connector.Schema, values connector.Values, at string, optional bool) expr
	example = func(s *connector.Schema, values connector.Values, at string, optional bool) expr {
		if _, given := values[at]; !given && s.Default != nil {
			values, _ = (&connector.Connector{Inputs: connector.Schema{Properties: map[string]*connector.Schema{at: s}}}).Bind(nil)
		}
		text, given := values[at]
		content, hasContent := values[at+".content"]
		switch {
		case s.Type == "object" && !s.IsFile():
			fields := data{}
			for _, name := range ordered(s) {
				fields = append(fields, entry{name, example(s.Properties[name], values, strings.TrimPrefix(at+"."+name, "."), omissible(s, name))})
			}
			return fields
		case !given && optional:
			return idiom{js: "undefined"}
		case !given, s.IsFile() && (!hasContent || len(content) > maxInlineFile):
			lacking = append(lacking, at)
			return helper("needed", at)
		case s.IsFile():
			kind, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(text)), ";")
			return helper("inlineFile", text, cmp.Or(kind, "application/octet-stream"), content)
		case s.Type == "array":
			names, _ := values.ItemNames(at)
			items := list{}
			for _, name := range names {
				items = append(items, example(s.Items, values, name, false))
			}
			return items
		case s.Type == "boolean":
			return text == "true"
		case isNumber(s) && isExact(text):
			return idiom{js: text}
		}
		return text
	}
	all := example(&p.Connector.Inputs, p.Options.Inputs, "", false)
	if lacking != nil {
		file.Notes = append(file.Notes, "It has no value for "+strings.Join(lacking, ", ")+": put them in the inputs at its top.")
	}
	return all
}

func isNumber(s *connector.Schema) bool { return s.Type == "number" || s.Type == "integer" }

// isExact reports whether JavaScript writes the number as it stands. 12.50 has to stay text.
func isExact(text string) bool {
	number, err := strconv.ParseFloat(text, 64)
	return err == nil && len(text) < 16 && !strings.ContainsAny(text, "NI") && !strings.Contains(text, "0.00000") && text != "-0" &&
		strconv.FormatFloat(number, 'f', -1, 64) == text
}

// kindOf is the type of an input, as a script names it.
func kindOf(s *connector.Schema) string {
	switch {
	case s.IsFile(), s.Type == "string" && s.Format == "date":
		return s.Format
	case s.Type == "string":
		return "text"
	case s.Type == "array":
		return "list"
	}
	return s.Type
}

// wanted describes an input to a script.
func wanted(s *connector.Schema, flag string, optional bool) object {
	o := object{}.with("flag", flag).with("type", kindOf(s)).with("optional", optional).with("maxLength", s.MaxLength)
	if s.Default != nil {
		o = append(o, entry{"default", literal(s.Default)})
	}
	if s.Type == "array" {
		o = o.with("items", wanted(s.Items, "", false))
	}
	if kindOf(s) == "object" {
		fields := data{}
		for _, name := range ordered(s) {
			fields = append(fields, entry{name, wanted(s.Properties[name], "", omissible(s, name))})
		}
		o = o.with("fields", fields)
	}
	return o
}

// literal returns a default, with its numbers as text.
func literal(value any) expr {
	switch value := value.(type) {
	case string, bool:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case []any:
		items := list{}
		for _, item := range value {
			items = append(items, literal(item))
		}
		return items
	case map[string]any:
		fields := data{}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if value[name] != nil {
				fields = append(fields, entry{name, literal(value[name])})
			}
		}
		return fields
	}
	return fmt.Sprint(value)
}

// flags returns what a script takes, and the lines of its help.
func (p *program) flags(file *File, command string) (all data, usage []string) {
	schema := &p.Connector.Inputs
	taken, rows, widest := []string{"--help"}, [][2]string{}, 0
	for _, name := range ordered(schema) {
		s, flag := schema.Properties[name], "--"+strings.ReplaceAll(name, "_", "-")
		for slices.Contains(taken, flag) || strings.HasPrefix(flag, "---") {
			flag = "--input-" + strings.TrimLeft(flag, "-")
		}
		taken, all = append(taken, flag), append(all, entry{name, wanted(s, flag, omissible(schema, name))})
		about := []string{strings.TrimRight(plain(s.Description), ".: ")}
		if s.Type == "array" || kindOf(s) == "object" {
			about = append(about, "such as "+sample(s))
		}
		if shown, _ := json.Marshal(s.Default); s.Default != nil {
			about = append(about, "by default "+plain(string(shown)))
		} else if omissible(schema, name) {
			about = append(about, "optional")
		}
		form := map[string]string{"date": "YYYY-MM-DD", "boolean": "true|false", "list": "JSON", "object": "JSON", "file": "PATH"}[kindOf(s)]
		flag += " " + cmp.Or(form, strings.ToUpper(kindOf(s)))
		rows, widest = append(rows, [2]string{flag, strings.TrimPrefix(strings.Join(about, "; "), "; ")}), max(widest, len([]rune(flag)))
	}
	usage = []string{plain(p.goal()), "", "Usage: " + command + " [FLAGS]"}
	for _, row := range rows {
		usage = append(usage, strings.TrimRight(fmt.Sprintf("  %-*s  %s", widest, row[0], row[1]), " "))
	}
	variables := append(slices.Clone(file.Secrets), "CHROMIUM_PATH (optional)")
	return all, append(usage, "", "Environment: "+strings.Join(variables, ", "), "It prints its outputs as JSON, and exits with 0 only if every step has passed.")
}

// sample shows the form of a value in JSON.
func sample(s *connector.Schema) string {
	switch kind := kindOf(s); kind {
	case "list":
		return "[" + sample(s.Items) + "]"
	case "object":
		var fields []string
		for _, name := range ordered(s) {
			fields = append(fields, strconv.Quote(name)+": "+sample(s.Properties[name]))
		}
		return "{" + strings.Join(fields, ", ") + "}"
	default:
		return map[string]string{"text": `"text"`, "date": `"2030-03-15"`, "file": `"path"`, "boolean": "true", "integer": "1", "number": "1.5"}[kind]
	}
}
