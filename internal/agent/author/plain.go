package author

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A plain test is one in a small part of JavaScript, in which nothing can be said but steps on a page and checks of it:
//
//	file      = "import { test, expect } from '@playwright/test';" "test(" text ", async ({ page }) =>" block ");"
//	block     = "{" { statement ";" } "}"
//	statement = "const" name "=" locator | "await test.step(" text ", async () =>" block ")"
//	          | "await page.goto(" address ")" | "await" locator "." action values | "await expect(" locator ")" [ ".not" ] "." matcher values
//	locator   = ( "page" | name ) { "." finder values }
//	value     = text | number | pattern | "true" | "false" | list | options | locator
//
// Whatever is not listed is refused, so there is no list of dangers to keep up. It is read here, token by token, and not by a
// general parser: what it takes has only one reading. It has no comments, since a compiler obeys some.
const (
	finders = "getByRole getByLabel getByText getByPlaceholder getByAltText getByTitle getByTestId locator frameLocator contentFrame filter first last nth and or"
	actions = "click dblclick fill clear press pressSequentially check uncheck setChecked selectOption hover focus blur scrollIntoViewIfNeeded reload goBack goForward"
	// matchers leaves out those that read or write a file.
	matchers = "toBeVisible toBeHidden toBeAttached toBeChecked toBeDisabled toBeEnabled toBeEditable toBeEmpty toBeFocused toBeInViewport " +
		"toHaveText toContainText toHaveValue toHaveValues toHaveCount toHaveAttribute toHaveClass toContainClass toHaveCSS toHaveId " +
		"toHaveRole toHaveAccessibleName toHaveAccessibleDescription toHaveTitle toHaveURL"
	optionNames = "name exact level checked disabled expanded pressed selected has hasNot hasText hasNotText visible label value index ignoreCase useInnerText"
	// taken are the names that a constant must not have.
	taken    = "page test expect await async const true false yield let"
	maxDepth = 12
)

// plainToken matches space, or else a token. A text or a pattern ends on its line, by JavaScript's rules.
var plainToken = sync.OnceValue(func() *regexp.Regexp {
	const (
		breaks  = `\n\r\x{2028}\x{2029}`
		text    = `'(?:[^'\\` + breaks + `]|\\['"\\nt])*'|"(?:[^"\\` + breaks + `]|\\['"\\nt])*"`
		escaped = `\\[^` + breaks + `]`
		part    = escaped + `|\[(?:[^\]\\` + breaks + `]|` + escaped + `)*\]`
		pattern = `/(?:[^*/\\\[` + breaks + `]|` + part + `)(?:[^/\\\[` + breaks + `]|` + part + `)*/[a-z]*`
	)
	return regexp.MustCompile(`\A(?:([ \t\r\n]+)|(` + text + `|` + pattern + `|[A-Za-z][A-Za-z0-9]*|[0-9]+|=>|[(){}\[\],.:;=-]))`)
})

type token struct {
	text string
	line int
}

// A reader fails at the first token that does not fit, after which it takes none.
type reader struct {
	tokens []token
	origin string
	names  []string
	depth  int
	err    error
}

// Plain returns why the code is no plain test of the site at that origin, or nil.
func Plain(code, origin string) error {
	r, line := &reader{origin: origin}, 1
	for code != "" {
		found := plainToken().FindStringSubmatch(code)
		if found == nil {
			rest, _, _ := strings.Cut(code, "\n")
			return fmt.Errorf("line %d: %.30q is not part of a plain test", line, rest)
		}
		if found[2] != "" {
			r.tokens = append(r.tokens, token{found[2], line})
		}
		code, line = code[len(found[0]):], line+strings.Count(found[1], "\n")
	}
	r.tokens = append(r.tokens, token{"", line})
	r.file()
	return r.err
}

func (r *reader) next() string { return r.tokens[0].text }

func (r *reader) fail(wanted string) {
	if r.err == nil {
		r.err = fmt.Errorf("line %d: a plain test has %s here, and not %.30q", r.tokens[0].line, wanted, r.next())
	}
}

// takeIf moves past the next token if it fits, and is not the end.
func (r *reader) takeIf(fits bool) bool {
	if fits = fits && r.err == nil && len(r.tokens) > 1; fits {
		r.tokens = r.tokens[1:]
	}
	return fits
}

// take moves past the next token if it is one of the words.
func (r *reader) take(words string) bool { return r.takeIf(among(words, r.next())) }

func among(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// want moves past each of the words.
func (r *reader) want(words string) {
	for word := range strings.FieldsSeq(words) {
		if !r.take(word) {
			r.fail(word)
		}
	}
}

func (r *reader) oneOf(words string) {
	if !r.take(words) {
		r.fail("one of " + words)
	}
}

func (r *reader) startsWith(characters string) bool {
	return strings.IndexAny(r.next(), characters) == 0
}

// text returns one as it is written, without its quotes.
func (r *reader) text() string {
	quoted := r.next()
	if !r.takeIf(r.startsWith(`'"`)) {
		r.fail("a text in quotes")
		return ""
	}
	return quoted[1 : len(quoted)-1]
}

func (r *reader) file() {
	r.want("import {")
	if r.take("expect") {
		r.want(", test")
	} else {
		r.want("test , expect")
	}
	r.want("} from")
	if !r.take(`'@playwright/test' "@playwright/test"`) {
		r.fail("'@playwright/test'")
	}
	r.want("; test (")
	r.text()
	r.want(", async ( { page } ) =>")
	r.block()
	if r.want(") ;"); len(r.tokens) > 1 {
		r.fail("its end")
	}
}

func (r *reader) nested(read func()) {
	if r.depth++; r.depth > maxDepth {
		r.fail("less nesting")
	} else {
		read()
	}
	r.depth--
}

func (r *reader) block() {
	outer := len(r.names)
	for r.want("{"); r.err == nil && !r.take("}"); r.want(";") {
		r.nested(r.statement)
	}
	// Beyond its block, the name would be a global's.
	r.names = r.names[:outer]
}

func (r *reader) statement() {
	if r.take("const") {
		name := r.next()
		if !r.takeIf(r.startsWith("abcdefghijklmnopqrstuvwxyz") && !among(taken, name)) {
			r.fail("a new name")
		}
		r.want("=")
		r.locator()
		r.names = append(r.names, name)
		return
	}
	switch r.want("await"); {
	case r.take("test"):
		r.want(". step (")
		r.text()
		r.want(", async ( ) =>")
		r.block()
		r.want(")")
	case r.take("expect"):
		r.want("(")
		r.locator()
		if r.want(") ."); r.take("not") {
			r.want(".")
		}
		r.oneOf(matchers)
		r.values("(", ")", r.value)
	default:
		r.locator()
		if r.want("."); r.take("goto") {
			r.address()
			return
		}
		r.oneOf(actions)
		r.values("(", ")", r.value)
	}
}

// address takes only what no browser could read as another site's, or as a file's.
func (r *reader) address() {
	r.want("(")
	written := strings.Trim(r.next(), `'"`)
	path := strings.TrimPrefix(written+"/", r.origin)
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(written, "//") || strings.ContainsFunc(written, func(c rune) bool { return c <= ' ' || c == '\\' }) {
		r.fail("a path, or an address that begins with " + r.origin)
	}
	if r.text() != written {
		r.fail("an address without quotes in it")
	}
	r.want(")")
}

func (r *reader) locator() {
	if !r.take("page") && !r.takeIf(slices.Contains(r.names, r.next())) {
		r.fail("page, or a constant of its own")
	}
	for r.err == nil && r.next() == "." && among(finders, r.tokens[1].text) {
		r.tokens = r.tokens[2:]
		r.values("(", ")", r.value)
	}
}

// values reads items between commas.
func (r *reader) values(opening, closing string, item func()) {
	for r.want(opening); r.err == nil && !r.take(closing); {
		if r.nested(item); r.next() != closing {
			r.want(",")
		}
	}
}

func (r *reader) value() {
	const digits = "0123456789"
	switch {
	case r.takeIf(r.startsWith(`'"/` + digits)), r.take("true false"):
	case r.take("-"):
		if !r.takeIf(r.startsWith(digits)) {
			r.fail("a number")
		}
	case r.next() == "[":
		r.values("[", "]", r.value)
	case r.next() == "{":
		r.values("{", "}", func() {
			r.oneOf(optionNames)
			r.want(":")
			r.value()
		})
	default:
		r.locator()
	}
}
