package export

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// width is the column past which a call, a list or an object is given a line for each of its parts.
const width = 130

// A printer spells statements in one form.
type printer struct {
	form Form
	out  strings.Builder
	// used are the names that the code refers to, as it spells them.
	used map[string]bool
	// awaits counts those that have been spelled.
	awaits int
}

func newPrinter(form Form) *printer { return &printer{form: form, used: map[string]bool{}} }

// either returns what is said in JavaScript and TypeScript, or in Python.
func (p *printer) either(js, python string) string {
	if p.form == Python {
		return python
	}
	return js
}

func (p *printer) indent(depth int) string { return strings.Repeat(p.either("  ", "    "), depth) }

func (p *printer) line(depth int, text string) { p.out.WriteString(p.indent(depth) + text + "\n") }

// comment takes any text. Nothing in it can end the comment, or be taken for a directive.
func (p *printer) comment(depth int, text string) {
	line := ""
	for word := range strings.FieldsSeq(plain(text)) {
		if line != "" && len(line)+len(word) > width-16 {
			p.line(depth, p.either("//", "#")+line)
			line = ""
		}
		if line == "" && strings.ContainsAny(word[:1], "@#/<!") {
			word = "·" + word
		}
		line += " " + word
	}
	p.line(depth, p.either("//", "#")+line)
}

// plain replaces what cannot be seen.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

func (p *printer) block(depth int, body []statement) {
	for i, s := range body {
		if _, isStep := s.(step); isStep && i > 0 {
			p.line(0, "")
		}
		p.statement(depth, s)
	}
}

func (p *printer) nested(depth int, head string, body []statement, end string) {
	p.line(depth, head)
	if p.block(depth+1, body); p.form != Python {
		p.line(depth, end)
	}
}

func (p *printer) statement(depth int, s statement) {
	simple := func(lead string, value expr) {
		p.line(depth, lead+p.fit(value, depth, len(lead))+p.either(";", ""))
	}
	switch s := s.(type) {
	case define:
		simple(p.either("const ", "")+p.name(string(s.name))+" = ", s.value)
	case assign:
		simple(p.flat(s.to)+" = ", s.value)
	case when:
		p.nested(depth, fmt.Sprintf(p.either("if (%s) {", "if %s:"), p.flat(s.condition)), s.body, "}")
	case each:
		p.nested(depth, fmt.Sprintf(p.either("for (const [index, item] of %s.entries()) {", "for index, item in enumerate(%s):"), p.flat(s.of)), s.body, "}")
	case step:
		head := p.either("await step(%s, async () => {", "with step(%s):")
		if p.used["step"] = p.form != Test; p.form == Test {
			head = "await test.step(%s, async () => {"
		}
		p.nested(depth, fmt.Sprintf(head, p.quote(s.title)), s.body, "});")
	case inTest:
		if p.form == Test {
			p.comment(depth, s.comment)
			simple("", s.check)
		}
	default:
		simple("", s)
	}
}

func (p *printer) flat(e expr) string { return p.spell(e, -1) }

// fit spells a value on one line if there is room after the lead.
func (p *printer) fit(e expr, depth, lead int) string {
	if text := p.flat(e); len(p.indent(depth))+lead+len(text) < width {
		return text
	}
	return p.spell(e, depth)
}

// series spells parts between brackets: on one line for a depth below 0, and otherwise a line each. An entry has its key before it.
func (p *printer) series(open, shut string, parts []expr, depth int) string {
	var texts []string
	for _, part := range parts {
		key := ""
		if e, isEntry := part.(entry); isEntry {
			key, part = e.key, e.value
		}
		if depth < 0 {
			texts = append(texts, key+p.flat(part))
		} else {
			texts = append(texts, p.indent(depth+1)+key+p.fit(part, depth+1, len(key))+",\n")
		}
	}
	switch {
	case depth >= 0 && len(parts) > 0:
		return open + "\n" + strings.Join(texts, "") + p.indent(depth) + shut
	case open == "{" && len(parts) > 0 && p.form != Python:
		return "{ " + strings.Join(texts, ", ") + " }"
	}
	return open + strings.Join(texts, ", ") + shut
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (p *printer) entries(entries []entry, key func(string) string) (parts []expr) {
	for _, e := range entries {
		parts = append(parts, entry{key(e.key), e.value})
	}
	return parts
}

func (p *printer) key(key string) string {
	if p.form != Python && identifier.MatchString(key) {
		return key + ": "
	}
	return p.quote(key) + ": "
}

func (p *printer) spell(e expr, depth int) string {
	switch e := e.(type) {
	case string:
		return p.quote(e)
	case int:
		return strconv.Itoa(e)
	case bool:
		return p.either(strconv.FormatBool(e), map[bool]string{true: "True", false: "False"}[e])
	case name:
		return p.use(string(e))
	case regex:
		if p.form != Python {
			return "/" + string(e) + "/u"
		}
		p.used["re"] = true
		return `re.compile(r"` + strings.ReplaceAll(string(e), endOfText, `\Z`) + `", re.ASCII)`
	case joined:
		return p.joined(e)
	case list:
		return p.series("[", "]", e, depth)
	case object:
		return p.series("{", "}", p.entries(e, func(key string) string { return p.key(p.name(key)) }), depth)
	case data:
		return p.series("{", "}", p.entries(e, p.key), depth)
	case member:
		if p.form != Python && identifier.MatchString(e.key) {
			return p.flat(e.of) + "." + e.key
		}
		return p.flat(e.of) + "[" + p.quote(e.key) + "]"
	case call:
		text, waits := p.call(e, depth)
		if waits {
			p.awaits++
			return "await " + text
		}
		return text
	case lambda:
		return p.lambda(e)
	case idiom:
		format, args := p.either(e.js, e.python), make([]any, len(e.args))
		if p.form == Test {
			format = cmp.Or(e.test, format)
		}
		for i, arg := range e.args {
			args[i] = p.flat(arg)
		}
		return fmt.Sprintf(format, args...)
	}
	panic(fmt.Sprintf("export: %T is no expression", e))
}

var (
	// waiting are the methods that have to be awaited in JavaScript, and properties those that are no calls in Python.
	waiting    = []string{"click", "dblclick", "hover", "press", "fill", "dragTo", "toBeVisible", "toBeHidden"}
	properties = []string{"first", "contentFrame"}
)

func (p *printer) call(c call, depth int) (text string, waits bool) {
	parts := slices.Clone(c.args)
	if p.form == Python {
		parts = append(parts, p.entries(c.options, func(key string) string { return p.name(key) + "=" })...)
	} else if len(c.options) > 0 {
		parts = append(parts, c.options)
	}
	if c.on == nil {
		return p.use(c.name) + p.arguments(c, parts, depth), p.form != Python && helpers(p.form).waits(c.name)
	}
	text = p.flat(c.on)
	if strings.HasPrefix(text, "await ") {
		text = "(" + text + ")"
	}
	if text += "." + p.name(c.name); p.form == Python && slices.Contains(properties, c.name) {
		return text, false
	}
	return text + p.series("(", ")", parts, -1), p.form != Python && slices.Contains(waiting, c.name)
}

// arguments spells those of a helper. In JavaScript, the options alone get a line each if that is enough.
func (p *printer) arguments(c call, parts []expr, depth int) string {
	if p.form != Python && depth >= 0 && len(c.options) > 0 && len(c.args) > 0 {
		const lead = len("page = await ")
		if head := p.series("(", ", ", c.args, -1); len(p.indent(depth))+lead+len(c.name)+len(head) < width {
			return head + p.spell(c.options, depth) + ")"
		}
	}
	return p.series("(", ")", parts, depth)
}

// lambda takes a body that is a call, and leaves the waiting for it to its own caller.
func (p *printer) lambda(l lambda) string {
	before := p.awaits
	body, _ := p.call(l.body.(call), -1)
	switch {
	case p.form == Python:
		return strings.TrimSpace("lambda "+string(l.parameter)) + ": " + body
	case p.awaits > before:
		p.awaits = before
		return "async (" + string(l.parameter) + ") => " + body
	}
	return "(" + string(l.parameter) + ") => " + body
}

func (p *printer) joined(parts joined) string {
	var texts []string
	for _, part := range parts {
		text, isText := part.(string)
		switch {
		case p.form == Python:
			texts = append(texts, p.flat(part))
		case isText:
			texts = append(texts, strings.ReplaceAll(p.escape(text, '`'), "${", `\${`))
		default:
			texts = append(texts, "${"+p.flat(part)+"}")
		}
	}
	return p.either("`"+strings.Join(texts, "")+"`", strings.Join(texts, " + "))
}

func (p *printer) use(name string) string {
	p.used[p.name(name)] = true
	return p.name(name)
}

func (p *printer) name(name string) string {
	if p.form != Python || name == strings.ToUpper(name) {
		return name
	}
	if name == "and" || name == "or" {
		return name + "_"
	}
	return snake(name)
}

func snake(name string) string {
	var out strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) && !unicode.IsUpper(rune(name[i-1])) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

// quote takes the language's usual quotation mark, unless the other needs no escape.
func (p *printer) quote(text string) string {
	mark, other := p.either("'", `"`), p.either(`"`, "'")
	if strings.Contains(text, mark) && !strings.Contains(text, other) {
		mark = other
	}
	return mark + p.escape(text, rune(mark[0])) + mark
}

// escape spells by its number whatever cannot be seen, so that no line can end or turn around within a text.
func (p *printer) escape(text string, mark rune) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case unicode.IsPrint(r):
			out.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, p.either(`\u{%x}`, `\U%08x`), r)
		}
	}
	return out.String()
}
