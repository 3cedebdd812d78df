package export

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/connector/locale"
	"github.com/clickwright/clickwright/internal/lane"
)

// A piece is a part of a template: fixed text, or a placeholder.
type piece struct{ text, name, layout string }

// pieces takes a template apart. It is rendered with a mark for each placeholder, so that it is read as a call reads it.
func pieces(template string) (all []piece) {
	var named []piece
	mark := "\x00"
	for strings.Contains(template, mark) {
		mark += "\x01"
	}
	rendered := connector.Values{}.RenderWith(template, func(before, _ string) string {
		rest := template[len(before):]
		name, layout := connector.Sole(rest[:strings.Index(rest, "}}")+2])
		named = append(named, piece{name: name, layout: layout})
		return mark
	})
	for i, text := range strings.Split(rendered, mark) {
		if all = append(all, piece{text: text}); i < len(named) {
			all = append(all, named[i])
		}
	}
	return all
}

// text returns a template's value.
func (t *translator) text(template string) expr {
	return t.escaped(template, func(_ string, value expr) expr { return value })
}

// escaped returns a template's value with each placeholder escaped for where it lands: escape is given the fixed text before it.
func (t *translator) escaped(template string, escape func(before string, value expr) expr) expr {
	var parts []expr
	before := ""
	for _, p := range pieces(template) {
		if p.name == "" {
			parts, before = append(parts, p.text), before+p.text
		} else {
			parts = append(parts, escape(before, t.laidOut(t.placeholder(p.name), p.layout)))
		}
	}
	return join(parts...)
}

// input returns the input that a placeholder names, or a nil schema. It is absent if the caller may have left it out.
func (t *translator) input(placeholder string) (value expr, s *connector.Schema, absent bool) {
	path := strings.Split(placeholder, ".")
	value, s = inputs, &t.Connector.Inputs
	if t.list != "" && path[0] == "item" {
		value, s, path = item, s.At(t.list).Items, path[1:]
	}
	for _, key := range path {
		if s.Properties[key] == nil && s.Type != "array" {
			return nil, nil, false
		}
		if s.IsFile() || s.Type == "array" || absent {
			t.refuse("{{%s}} is a part of a file, of a list or of an input that may be left out", placeholder)
			return "", &connector.Schema{Type: "string"}, false
		}
		value, s, absent = member{value, key}, s.Properties[key], omissible(s, key)
	}
	return value, s, absent
}

// placeholder returns the text that one stands for.
func (t *translator) placeholder(placeholder string) expr {
	value, s, absent := t.input(placeholder)
	switch {
	case t.list != "" && placeholder == "index":
		return idiom{js: "String(index)", python: "str(index)"}
	case t.list != "" && placeholder == "item_number":
		return idiom{js: "String(index + 1)", python: "str(index + 1)"}
	case s == nil && slices.Contains(t.passed, placeholder):
		return helper("reused", member{outputs, placeholder})
	case s == nil:
		return t.secret(placeholder)
	case absent && (s.Type == "array" || s.Type == "boolean" || s.IsFile()):
		t.refuse("{{%s}} is used as text, and may be left out", placeholder)
	case absent:
		value = orElse(value, "")
	}
	switch {
	case s.IsFile():
		return helper("fileName", value)
	case s.Type == "array":
		return idiom{js: "String(%s.length)", python: "str(len(%s))", args: []expr{value}}
	case s.Type == "boolean":
		return idiom{js: "String(%s)", python: "str(%s).lower()", args: []expr{value}}
	case isNumber(s): // a script keeps it as text
		return idiom{js: "%s", test: "String(%s)", python: "%s", args: []expr{value}}
	}
	return value
}

func (t *translator) secret(name string) expr {
	clashes := func(other string) bool { return other != name && secretVariable(other) == secretVariable(name) }
	switch {
	case name == lane.Code || name == lane.Captcha:
		t.refuse("{{%s}} is asked of a person, and an export has nobody to ask", name)
	case connector.Slug(name) == "" || name == "__proto__" || slices.ContainsFunc(t.secrets, clashes):
		t.refuse("the secret %s has a name that makes no variable of its own in the environment", connector.Quote(name))
	case !slices.Contains(t.secrets, name):
		t.secrets = append(t.secrets, name)
	}
	if name == lane.TOTP {
		return helper("oneTimeCode", member{secrets, name})
	}
	return member{secrets, name}
}

func (t *translator) spelling(layout string) locale.Spelling {
	s, err := locale.Spell(layout)
	if err != nil {
		t.refuse("%v", err)
	}
	return s
}

// laidOut writes a number or a date as the site does.
func (t *translator) laidOut(value expr, layout string) expr {
	if layout == "" {
		return value
	}
	s := t.spelling(layout)
	if s.Order == "" {
		return helper("writeNumber", value).with("point", s.Point).with("group", s.Group).with("decimals", s.Decimals).with("lakhs", s.Lakhs)
	}
	written, names := helper("writeDate", value, s.Layout), data{}
	for _, token := range slices.Sorted(maps.Keys(s.Names)) {
		names = append(names, entry{token, listOf(s.Names[token])})
	}
	if len(names) > 0 {
		written.args = append(written.args, names)
	}
	return written
}

// converted reads a text as an output's type.
func (t *translator) converted(text expr, typed connector.Typed) expr {
	s := locale.Spelling{Order: "YMD"}
	if typed.Layout != "" {
		s = t.spelling(typed.Layout)
	} else if typed.As == connector.AsDate {
		t.refuse("it reads a date whose layout is not known: give the lesson's step a layout, such as DD/MM/YYYY")
	}
	switch {
	case typed.As == "":
		return text
	case typed.As == connector.AsDate && s.Months != nil:
		return helper("toDate", text, s.Order, listOf(s.Months))
	case typed.As == connector.AsDate:
		return helper("toDate", text, s.Order)
	}
	return helper("to"+strings.ToUpper(typed.As[:1])+typed.As[1:], text, s.Point)
}

func (t *translator) pattern(pattern string, collapsed bool) expr {
	if pattern == "" {
		return nil
	}
	re, err := portable(pattern, collapsed)
	if err != nil {
		t.refuse("its pattern %s cannot be used: %v", connector.Quote(pattern), err)
	}
	return re
}

// address returns a URL's template as an address that may be relative to the site's origin.
func (t *translator) address(template string) expr {
	fenced := func(address expr) expr { return helper("onHosts", address, baseURL, listOf(t.Hosts)) }
	if name, _ := connector.Sole(template); name != "" {
		return fenced(t.text(template))
	}
	// The fixed text is resolved with a plain word in place of each placeholder.
	word := "placeholder"
	for strings.Contains(strings.ToLower(template+t.URL), word) {
		word += "x"
	}
	var plain string
	var replacements []string
	for i, p := range pieces(template) {
		if plain += p.text; p.name != "" {
			plain += word + strconv.Itoa(i) + "z"
			replacements = append(replacements, word+strconv.Itoa(i)+"z", connector.LaidOut(p.name, p.layout))
		}
	}
	base, _ := url.Parse(t.URL) // the connector is valid
	resolved, err := base.Parse(plain)
	if err != nil || (resolved.Scheme != "http" && resolved.Scheme != "https") || resolved.User != nil {
		t.refuse("%s is no address of a site", connector.Quote(template))
		return ""
	}
	text, open := resolved.String(), strings.Contains(resolved.Host, word)
	if !open && !slices.Contains(t.Hosts, strings.ToLower(resolved.Host)) && resolved.Host != base.Host {
		t.refuse("%s is not among the connector's hosts", resolved.Host)
	}
	if rest, own := strings.CutPrefix(text, t.origin+"/"); own && !strings.HasPrefix(rest, "/") {
		text = "/" + rest
	}
	address := t.escaped(strings.NewReplacer(replacements...).Replace(connector.Literal(text)), func(before string, value expr) expr {
		if strings.ContainsAny(before, "?#") {
			return helper("inQuery", value)
		}
		return helper("inPath", value)
	})
	if open {
		return fenced(address)
	}
	return address
}
