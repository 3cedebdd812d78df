package rules

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// An assertion is one use of a matcher, or a throw that the application can bring about.
type assertion struct {
	line int
	// subject and expected are as they were when it was made.
	subject, expected *value
	matcher           string
	// options are those that change what passes.
	options   string
	not, soft bool
	guards    []guard
	// needs are the promises that must be awaited for its failure to count.
	needs []*promise
	// steps is how many the test had taken.
	steps int
	// idle says why it cannot fail wherever it stands.
	idle string
	// slip says that it was surely meant otherwise, so that other assertions do not make up for it.
	slip, dead bool
}

const (
	// plainMatchers judge a value at once.
	plainMatchers = "toBe toBeCloseTo toBeDefined toBeFalsy toBeGreaterThan toBeGreaterThanOrEqual toBeInstanceOf toBeLessThan " +
		"toBeLessThanOrEqual toBeNaN toBeNull toBeTruthy toBeUndefined toContain toContainEqual toEqual toHaveLength toHaveProperty " +
		"toMatch toMatchObject toStrictEqual toThrow toThrowError toMatchSnapshot"
	// stateMatchers wait, and take only options.
	stateMatchers = "toBeAttached toBeChecked toBeDisabled toBeEditable toBeEmpty toBeEnabled toBeFocused toBeHidden toBeInViewport " +
		"toBeVisible toBeOK toPass"
	// valueMatchers wait for a value, and pairMatchers for a named one.
	valueMatchers = "toContainText toContainClass toHaveAccessibleDescription toHaveAccessibleErrorMessage toHaveAccessibleName toHaveClass " +
		"toHaveCount toHaveId toHaveRole toHaveScreenshot toHaveText toHaveTitle toHaveURL toHaveValue toHaveValues toMatchAriaSnapshot"
	pairMatchers = "toHaveAttribute toHaveCSS toHaveJSProperty"
	waitMatchers = stateMatchers + " " + valueMatchers + " " + pairMatchers
)

// An expectation is what expect returns, up to its matcher.
type expectation struct {
	subject            *value
	not, soft, awaited bool
	rejects            bool
	call               *expectCall
}

// An expectCall is one call of expect, which checks nothing unless a matcher is called on it.
type expectCall struct {
	line    int
	matched bool
}

func (r *reader) expectCall(n *node) *expectCall {
	call := &expectCall{line: n.line, matched: r.dead}
	r.test.expects = append(r.test.expects, call)
	return call
}

func (r *reader) callExpect(n *node, f *value, args []*value) *value {
	soft := strings.Contains(f.path, ".soft")
	switch first := arg(args, 0); {
	case strings.HasPrefix(f.path, "assert"):
		r.assert(n, expectation{subject: first}, f.path, args[min(1, len(args)):min(len(args), map[bool]int{true: 1, false: 2}[among("assert ok", f.name)])])
		return undefined()
	case f.name == "poll":
		return r.expectation(expectation{subject: r.await(r.apply(n, first, undefined(), nil)), soft: soft, awaited: true, call: r.expectCall(n)})
	case f.name == "configure":
		if is, known := first.field("soft").truth(); is || !known || !first.closed(vObject) {
			return provided("expect.soft", 0)
		}
		return provided("expect", 0)
	case f.name == "extend":
		for _, name := range slices.Sorted(maps.Keys(first.fields)) {
			if among(plainMatchers+" "+waitMatchers, name) {
				r.report(Assertion, n.line, "%s is replaced, so it may pass whatever the page shows", name)
			}
		}
		if !first.closed(vObject) {
			r.report(Assertion, n.line, "matchers are added under names that cannot be told")
		}
		return provided("expect", 0)
	case f.path == "expect" || f.name == "soft" || f.name == "expect.soft":
		return r.expectation(expectation{subject: first, soft: soft, call: r.expectCall(n)})
	}
	return r.term(f.path, args...)
}

func (r *reader) expectation(e expectation) *value {
	v := given("expectation", 0)
	v.get = func(_ *node, name string) *value {
		e := e
		switch name {
		case "not":
			e.not = !e.not
		case "resolves", "rejects":
			e.awaited, e.rejects, e.subject = true, name == "rejects", promised(e.subject).of
		default:
			if !strings.HasPrefix(name, "to") {
				e.call.matched = e.call.matched || name != "then" // it may be a matcher of the project's own
				return r.suffixed(vMember, v, name, nil)
			}
			return native(func(n *node, args []*value) *value { return r.match(n, e, name, args) })
		}
		return r.expectation(e)
	}
	return v
}

func (r *reader) match(n *node, e expectation, matcher string, args []*value) *value {
	e.call.matched = true
	if matcher == "toPass" && e.subject.callable() {
		g := guard{kind: inRetry, reason: given("toPass", 0), sure: true}
		if e.not {
			g.kind = swallowed
		}
		var result *value
		r.under(g, false, func() { result = promised(r.apply(n, e.subject, undefined(), nil)) })
		from := new(promise)
		for _, a := range r.test.assertions {
			if r.spend(1); slices.Contains(a.guards, g) {
				a.needs = append(a.needs, from)
			}
		}
		return promised(result, from)
	}
	if e.subject.callable() {
		r.under(guard{kind: swallowed, reason: given("toThrow", observed)}, false, func() {
			e.subject = r.term("=>", r.apply(n, e.subject, undefined(), nil))
		})
	}
	if e.rejects {
		e.subject = r.term("rejection", e.subject)
	}
	a := r.assert(n, e, matcher, args)
	if !e.awaited && !among(waitMatchers, matcher) {
		return undefined()
	}
	a.needs = []*promise{{}}
	return promised(undefined(), a.needs[0])
}

// frozen returns v as it is now.
func (r *reader) frozen(v *value) *value {
	copied := *v
	copied.summary = r.sum(v)
	r.keepWhole(&copied)
	if v.form == vList || v.form == vObject || v.form == vPromise {
		copied.form, copied.name = vTerm, ""
	}
	return &copied
}

func (r *reader) assert(n *node, e expectation, matcher string, args []*value) *assertion {
	a := &assertion{
		line: n.line, subject: e.subject, matcher: matcher, not: e.not, soft: e.soft,
		guards: r.guarding(), steps: len(r.test.steps), dead: r.dead || r.page,
	}
	if last := arg(args, len(args)-1); last.form == vObject && among(waitMatchers, matcher) && (matcher != "toHaveJSProperty" || len(args) > 2) {
		options := object()
		r.merge(options, last)
		delete(options.fields, "timeout")
		delete(options.fields, "useInnerText")
		if args = args[:len(args)-1]; len(options.fields)+len(options.extra) > 0 {
			a.options = r.sum(options).text
		}
	}
	if a.expected = list(args...); len(args) == 1 {
		a.expected = args[0]
	}
	if a.expected.closure != nil {
		a.expected = r.handOver(n, a.subject, args)[0]
	}
	a.idle = r.whyIdle(a)
	a.subject, a.expected = r.frozen(a.subject), r.frozen(a.expected)
	a.normalise()
	r.test.assertions = append(r.test.assertions, a)
	return a
}

func (r *reader) noteThrow(n *node, reasons []*value) {
	// One that is thrown on from a catch is the step's own failure.
	if !r.page && slices.ContainsFunc(reasons, func(v *value) bool { return v.name == "if" && v.traits&observed != 0 }) {
		r.assert(n, expectation{subject: r.term("throw", reasons...)}, "throw", nil)
	}
}

// normalise gives one form to the assertions that say the same.
func (a *assertion) normalise() {
	if opposite, ok := map[string]string{"toBeHidden": "toBeVisible", "toBeDisabled": "toBeEnabled", "toBeFalsy": "toBeTruthy"}[a.matcher]; ok {
		a.matcher, a.not = opposite, !a.not
	}
	read, equal := a.subject, among("toBe toEqual toStrictEqual", a.matcher)
	if read.form != vCall || len(read.items) > 0 || !read.of.locator && read.of.path != "page" {
		return
	}
	state := map[string]string{"isVisible": "toBeVisible", "isHidden": "toBeVisible", "isEnabled": "toBeEnabled", "isDisabled": "toBeEnabled", "isChecked": "toBeChecked"}[read.name]
	waiting := map[string]string{
		"textContent": "toHaveText", "innerText": "toHaveText", "inputValue": "toHaveValue", "count": "toHaveCount", "url": "toHaveURL", "title": "toHaveTitle",
	}[read.name]
	// A value that was read earlier is of another moment.
	switch {
	case read.read != a.steps:
	case state != "" && (a.matcher == "toBeTruthy" || equal && among("true false", a.expected.text)):
		a.not = a.not != (a.expected.text == "false") != among("isHidden isDisabled", read.name)
		a.subject, a.matcher, a.expected = read.of, state, given("[]", 0)
	case waiting != "" && (equal || a.matcher == "toMatch" && a.expected.form == vRegexp):
		a.subject, a.matcher = read.of, waiting
	case waiting == "toHaveText" && a.matcher == "toContain":
		a.subject, a.matcher = read.of, "toContainText"
	}
}

// compile returns a regular expression of JavaScript's as Go's, or nil where Go has no such syntax.
func compile(v *value) *regexp.Regexp {
	end := strings.LastIndexByte(v.name, '/')
	if v.form != vRegexp || end < 1 {
		return nil
	}
	flags := strings.Map(func(c rune) rune { return map[bool]rune{true: c, false: -1}[strings.ContainsRune("ims", c)] }, v.name[end+1:])
	compiled, _ := regexp.Compile("(?" + flags + ":" + v.name[1:end] + ")")
	return compiled
}

// matchesAll reports whether any text would do for v.
func matchesAll(v *value, part bool) bool {
	pattern := compile(v)
	return part && v.form == vText && v.name == "" || pattern != nil && pattern.MatchString("") && pattern.MatchString("any 1 Text")
}

func (r *reader) whyIdle(a *assertion) string {
	subject, expected := r.sum(a.subject), r.sum(a.expected)
	bound, numeric := a.expected.number()
	_, settled := a.subject.truth()
	present := among("toBeTruthy toBeDefined assert assert.ok", a.matcher) && !a.not || among("toBeFalsy toBeNull toBeUndefined", a.matcher) && a.not
	switch {
	case (subject.traits|expected.traits)&observed == 0:
		return "it compares constants"
	case a.subject.form == vPromise && (present || a.not):
		a.slip = true
		return "it judges a promise, and not what the promise gives"
	case a.subject.form == vMember && (a.subject.of.locator || a.subject.of.path == "page") && among(reading+" url", a.subject.name):
		a.slip = true
		return "it judges the method " + a.subject.name + ", and not what a call of it gives"
	case present && settled:
		return "what it judges is always there, whatever the page shows"
	case a.matcher == "toBeDefined" && !a.not && a.subject.form == vCall && among(reading+" url", a.subject.name):
		return "what it judges is always defined"
	case a.not:
	case a.expected.name == "expect.any" && strings.EqualFold(arg(a.expected.items, 0).name, a.subject.typeName()),
		a.matcher == "toContain" && a.expected.typeName() == "boolean" && among("[true,false] [false,true]", strings.ReplaceAll(subject.text, " ", "")):
		return "any value would pass"
	case subject.text == expected.text && subject.read == expected.read && among("toBe toEqual toStrictEqual toContain toMatchObject", a.matcher):
		return "it compares a value with itself"
	case a.expected.form == vCall && len(a.expected.items) == 0 && r.sum(a.expected.of).text == subject.text && expected.read == a.steps && among(valueMatchers, a.matcher):
		return "it compares a value with itself"
	case matchesAll(a.expected, among("toContain toContainText toMatch", a.matcher)) && !a.subject.locator, a.expected.name == "expect.anything" && a.subject.form == vCall:
		return "any value would pass"
	case matchesAll(a.expected, a.matcher == "toContainText") && wholePage(a.subject):
		return "any text would pass"
	case a.subject.counts() && numeric && (a.matcher == "toBeGreaterThanOrEqual" && bound <= 0 || a.matcher == "toBeGreaterThan" && bound < 0):
		return "a count is never below zero"
	case among("toBeVisible toBeAttached", a.matcher) && wholePage(a.subject):
		return "every page has that element"
	case a.matcher == "toBeVisible" && slices.ContainsFunc(a.guards, func(g guard) bool {
		return g.reason.text == "if("+subject.text+".isVisible())" && g.reason.read == a.steps
	}):
		return "its condition has just asked the same"
	case !among(plainMatchers+" "+waitMatchers+" throw", a.matcher) && !strings.HasPrefix(a.matcher, "assert") && subject.traits&foreign == 0:
		return "its matcher is not one of Playwright's, so what it does is not known"
	}
	return ""
}

// allGuards are those on the assertion, and on each await that its failure must pass.
func (a *assertion) allGuards() []guard {
	all := slices.Clone(a.guards)
	for _, p := range a.needs {
		for _, g := range p.guards {
			if !slices.Contains(all, g) {
				all = append(all, g)
			}
		}
	}
	return all
}

func (a *assertion) floats() bool {
	return !a.dead && slices.ContainsFunc(a.needs, func(p *promise) bool { return !p.awaited })
}

// cannotFail says why the test passes whatever becomes of the assertion, if it does.
func (a *assertion) cannotFail() string {
	switch {
	case a.dead:
		return "it can never run"
	case a.floats():
		return "it is not awaited"
	case !a.soft && slices.ContainsFunc(a.allGuards(), func(g guard) bool { return g.kind == swallowed }):
		return "its failure is caught"
	}
	return a.idle
}

func (r *reader) judgeAssertions() {
	live := slices.DeleteFunc(slices.Clone(r.tests), func(t *test) bool { return t.dead })
	if len(live) == 0 && !r.outside.delegates {
		r.report(Assertion, 1, "the file has no test that would run")
	}
	for _, t := range live {
		for _, a := range t.assertions {
			if a.floats() && a.matcher != "throw" {
				r.report(Assertion, a.line, "this assertion, or the function that it is in, is not awaited, so the test can end without it")
			}
		}
		own, before := t.assertions[t.own:], len(r.findings)
		for _, a := range t.assertions {
			if a.slip && !a.dead {
				r.report(Assertion, a.line, "this assertion does not check the page: %s", a.idle)
			}
		}
		for _, call := range t.expects {
			if !call.matched {
				r.report(Assertion, call.line, "this expect checks nothing: call a matcher on it, such as toBeVisible()")
			}
		}
		switch {
		case t.delegates || len(r.findings) > before || slices.ContainsFunc(own, func(a *assertion) bool { return a.cannotFail() == "" || a.floats() }):
		case len(own) == 0:
			r.report(Assertion, t.line, "the test %q asserts nothing: end it with an expect of what the page should show", short(t.title))
		default:
			r.report(Assertion, cmp.Or(own[0].line, t.line), "the test %q has no assertion that can fail: %s", short(t.title), own[0].cannotFail())
		}
	}
}
