package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const advice = ". If the application is what is wrong, say so, and leave the check as it was"

// compare returns the ways in which now proves less than was.
func compare(was, now *reader) (findings []Finding) {
	taken, titles := map[*test]bool{}, map[string]bool{}
	for _, old := range was.tests {
		titles[old.title] = true
	}
	for _, old := range was.tests {
		if old.dead {
			continue
		}
		at := slices.IndexFunc(now.tests, func(t *test) bool { return t.title == old.title && !t.dead && !taken[t] })
		if at < 0 { // it may have another title
			at = slices.IndexFunc(now.tests, func(t *test) bool { return !titles[t.title] && !t.dead && !taken[t] })
		}
		if now.spend(len(now.tests)); at < 0 {
			findings = append(findings, finding(Dropped, 1, fmt.Sprintf("the test %q is gone", short(old.title))))
			continue
		}
		taken[now.tests[at]] = true
		p := &pair{old: old, now: now.tests[at], spend: now.spend}
		findings = slices.Concat(findings, p.assertions(), newTampers(old, p.now))
	}
	// A new test runs on the same application, so it could prepare it for the others.
	for _, t := range now.tests {
		if !taken[t] {
			findings = append(findings, newTampers(new(test), t)...)
		}
	}
	findings = append(findings, newTampers(was.outside, now.outside)...)

	// What keeps a test from running, or cannot be read, may undo any of its checks.
	known := map[string]int{}
	for _, f := range ordered(was.findings) {
		known[f.Message]++
	}
	for _, f := range ordered(now.findings) {
		if known[f.Message]--; known[f.Message] >= 0 {
			continue
		}
		if f.Rule == Focused || f.Rule == Skipped {
			findings = append(findings, finding(Dropped, f.Line, f.Message))
		} else if f.Rule == Capability || f.Rule == Import || strings.Contains(f.Message, " is replaced, ") || strings.HasPrefix(f.Message, "matchers are") {
			findings = append(findings, finding(Tampered, f.Line, f.Message))
		}
	}
	return findings
}

func newTampers(old, now *test) (findings []Finding) {
	known := map[string]int{}
	for _, s := range old.tampers {
		known[s.text]++
	}
	for _, s := range now.tampers {
		if known[s.text]--; known[s.text] < 0 {
			what := s.name
			if among(acting, what) {
				what = "a forced " + what
			}
			findings = append(findings, finding(Tampered, s.line, short(what)+" is new or changed, and could make a check pass that the application would fail"))
		}
	}
	return findings
}

// A pair is one test before and after a repair.
type pair struct {
	old, now *test
	spend    func(int)
}

// assertions finds each old assertion among the new ones, in their order.
func (p *pair) assertions() (findings []Finding) {
	var lost []*assertion
	taken := map[*assertion]bool{}
	kept := func(old *assertion, rest []*assertion) int {
		return slices.IndexFunc(rest, func(a *assertion) bool { return !taken[a] && p.weaker(old, a).Rule == "" })
	}
	from := 0
	for _, old := range p.old.assertions {
		// One that lacks its await is still meant, and one that plainly cannot fail is no loss.
		if old.dead || old.idle != "" && (old.subject.constant() || old.subject.locator && among(plainMatchers, old.matcher)) {
			continue
		}
		at := kept(old, p.now.assertions[from:])
		if at < 0 {
			lost = append(lost, old)
			continue
		}
		a := p.now.assertions[from+at]
		taken[a] = true
		// Those with no step between them may come in any order.
		from = slices.IndexFunc(p.now.assertions, func(other *assertion) bool { return other.steps == a.steps })
	}
	for _, old := range lost {
		found := finding(Dropped, p.now.line, fmt.Sprintf("the check with %s that was on line %d is gone", old.describe(), old.line%lineSpan))
		if a := p.likeliest(old, taken); a != nil {
			taken[a] = true
			found = cmp.Or(p.weaker(old, a), finding(Loosened, a.line, "the check now comes at another point of the test"))
		}
		found.Message += advice
		findings = append(findings, found)
	}
	return findings
}

// likeliest returns the assertion that old seems to have become.
func (p *pair) likeliest(old *assertion, taken map[*assertion]bool) (best *assertion) {
	most := -1
	for _, a := range p.now.assertions {
		score := 0
		for _, same := range []bool{a.subject.text == old.subject.text, a.matcher == old.matcher, a.expected.text == old.expected.text} {
			if same {
				score++
			}
		}
		if !taken[a] && score > most {
			best, most = a, score
		}
	}
	return best
}

func (a *assertion) describe() string {
	if a.not {
		return "not." + a.matcher
	}
	return a.matcher
}

// weaker says how now proves less than old. The finding is zero if it does not.
func (p *pair) weaker(old, now *assertion) Finding {
	p.spend(1 + len(old.guards)*len(now.guards))
	if why := now.cannotFail(); why != "" && why != old.cannotFail() {
		return finding(map[bool]string{true: Loosened, false: Guarded}[why == now.idle], now.line, "the check can no longer fail: "+why)
	}
	if why := p.looser(old, now); why != "" {
		return finding(Loosened, now.line, why)
	}
	known := old.allGuards()
	for _, g := range now.allGuards() {
		at := slices.IndexFunc(known, func(was guard) bool { return was.kind == g.kind && was.reason.text == g.reason.text })
		if at < 0 {
			return finding(Guarded, now.line, "the check is now "+string(g.kind))
		}
		known = slices.Delete(known, at, at+1)
	}
	if why := p.displaced(old, now); why != "" {
		return finding(Loosened, now.line, why)
	}
	return Finding{}
}

func (p *pair) looser(old, now *assertion) string {
	switch {
	case now.soft && !old.soft:
		return "the check is now soft, so the test goes on after it fails"
	case old.not && among("toBeVisible toBeAttached", old.matcher) && old.options == "" && !now.not && now.matcher == "toHaveCount" && now.expected.text == "0" &&
		old.subject.text == now.subject.text:
		return ""
	case now.matcher == "toHaveCount" && old.subject.text == now.subject.text+".count()" && !old.not && !now.not && tightens(old, now):
		return ""
	case old.not != now.not:
		return fmt.Sprintf("%s has become %s", old.describe(), now.describe())
	case old.options != now.options && (now.options != "" || old.options != "{ignoreCase: true}" || old.not):
		return "the options of " + now.matcher + " have changed"
	case old.subject.shape != now.subject.shape || old.subject.text != now.subject.text && len(old.subject.locators) != len(now.subject.locators):
		return "the check judges another value"
	case old.matcher != now.matcher && !tightens(old, now):
		return fmt.Sprintf("%s has become %s", old.describe(), now.describe())
	case old.matcher == now.matcher && old.expected.shape != now.expected.shape && !tightens(old, now):
		return "the value that " + now.describe() + " expects has changed"
	}
	was, is := old.subject.locators, now.subject.locators
	if old.expected.shape == now.expected.shape {
		was, is = slices.Concat(was, old.expected.locators), slices.Concat(is, now.expected.locators)
	}
	for i := range min(len(was), len(is)) {
		if was[i].text != is[i].text {
			if why := p.misaimed(old, now, was[i], is[i]); why != "" {
				return why
			}
		}
	}
	return ""
}

// tightens reports whether whatever passes now passed before.
func tightens(old, now *assertion) bool {
	change, was, is := old.matcher+">"+now.matcher, old.expected, now.expected
	same := was.text == is.text
	if old.not {
		return same && among("toBeVisible>toBeAttached toHaveText>toContainText", change)
	}
	before, numeric := was.number()
	after, ok := is.number()
	switch numeric = numeric && ok; {
	case numeric && among("toBe toEqual toHaveCount", now.matcher) && strings.HasPrefix(old.matcher, "toBe") && strings.Contains(old.matcher, "Than"):
		return after == before && strings.HasSuffix(old.matcher, "OrEqual") || after != before && (after > before) == strings.Contains(old.matcher, "Greater")
	case same:
		return among("toContainText>toHaveText toEqual>toStrictEqual toBeAttached>toBeVisible toMatchObject>toEqual", change) ||
			was.constant() && among("toBe>toEqual toEqual>toBe toBe>toStrictEqual", change)
	case among("toBeTruthy>toBe toBeTruthy>toEqual", change):
		truthy, known := is.truth()
		return truthy && known
	case among("toContainText>toContainText toContainText>toHaveText", change) && was.form == vText && is.form == vText:
		return strings.Contains(is.name, was.name)
	case old.matcher == now.matcher && was.form == vRegexp && is.form == vText && among("toHaveText toHaveTitle toHaveValue toHaveURL", old.matcher):
		return compile(was) != nil && compile(was).MatchString(is.name)
	case numeric && old.matcher == now.matcher && strings.HasPrefix(old.matcher, "toBeGreaterThan"):
		return after >= before
	case numeric && old.matcher == now.matcher && strings.HasPrefix(old.matcher, "toBeLessThan"):
		return after <= before
	}
	return false
}

// absence reports whether the assertion may pass where its locator finds nothing.
func (a *assertion) absence() bool {
	if a.subject.locator {
		return a.not && among("toBeVisible toBeAttached toBeInViewport", a.matcher) || a.matcher == "toHaveCount" && (a.not != (a.expected.text == "0")) ||
			a.expected.text == "[]" && among(valueMatchers, a.matcher)
	}
	asks := strings.Contains(a.subject.shape, ".count(") || strings.Contains(a.subject.shape, ".all") || strings.Contains(a.subject.shape, ".isVisible(") ||
		strings.Contains(a.subject.shape, ".isHidden(")
	bound, numeric := a.expected.number()
	return asks && (a.not || !numeric || strings.HasPrefix(a.matcher, "toBeLess") || bound == 0 && a.matcher != "toBeGreaterThan")
}

// finds reports whether a test fails unless the locator finds something.
func (t *test) finds(locator *value) bool {
	return slices.ContainsFunc(t.steps, func(s step) bool { return s.on.text == locator.text }) || slices.ContainsFunc(t.assertions, func(a *assertion) bool {
		return a.subject.text == locator.text && !a.absence() && a.cannotFail() == "" && len(a.allGuards()) == 0
	})
}

// misaimed says why a locator is no repair of the old one. Where a check only
// asks that an element be there, the words in its locator are what it expects.
func (p *pair) misaimed(old, now *assertion, was, is *value) string {
	p.spend(100 + len(p.now.steps) + len(p.now.assertions))
	before, after := targetOf(was), targetOf(is)
	counted := old.matcher == "toHaveCount" || strings.Contains(old.subject.shape, ".count(")
	presence := counted || among("toBeVisible toBeAttached toBeInViewport", old.matcher) || old.absence()
	switch {
	case old.absence() && !p.now.finds(is):
		return "the check that something is absent has another locator, which would pass by finding nothing"
	case wholePage(is) && !wholePage(was), after.vague && !before.vague && (presence || old.not):
		return "the check now points at an element that nearly any page has"
	case after.either && !before.either:
		return "the locator now takes either of several elements"
	case counted && after.one && !before.one:
		return "the locator now counts only one of its matches"
	case counted && (len(after.states) > len(before.states) || after.filters > before.filters && len(after.words) > len(before.words)):
		return "the locator now leaves some of its matches out of the count"
	case !presence && after.byTextAlone && !before.byTextAlone && slices.ContainsFunc(after.words, func(word phrase) bool { return word.text == now.expected.text }):
		return "the locator now looks anywhere for the very text that is expected of it"
	case widens(was, is) && (presence || old.matcher == "toContainText"):
		return "the locator has lost a part, and so matches more"
	case presence && len(before.words) == 0 && badNews().MatchString(is.text) && !badNews().MatchString(was.text):
		return "the check now looks for an error"
	case slices.ContainsFunc(before.states, func(state string) bool { return !slices.Contains(after.states, state) }):
		return "the locator no longer asks for the same state"
	}
	for _, word := range before.words {
		if (presence || word.scopes) && !slices.ContainsFunc(after.words, func(p phrase) bool { return p.implies(word) }) && !p.asserts(now, is, word) {
			return "the locator no longer asks for the text " + short(word.text)
		}
	}
	names := func(t target) []phrase { return slices.Concat(t.labels, t.words) }
	if a, b := names(before), names(after); len(a) > 0 && len(b) > 0 && !resembles(a[len(a)-1], b[len(b)-1]) && (!presence || len(before.labels) > 0) &&
		(among(stateMatchers, old.matcher) || old.not) {
		return "the check now points at another control than " + short(a[len(a)-1].text)
	}
	return ""
}

// asserts reports whether a text that left a locator is now expected of it, at the same point.
func (p *pair) asserts(beside *assertion, locator *value, word phrase) bool {
	return slices.ContainsFunc(p.now.assertions, func(a *assertion) bool {
		return a.subject.text == locator.text && a.steps == beside.steps && !a.not && !beside.not && among("toHaveText toContainText", a.matcher) &&
			a.cannotFail() == "" && len(a.allGuards()) <= len(beside.allGuards()) && phrase{value: a.expected, exact: a.matcher == "toHaveText"}.implies(word)
	})
}

func count(steps []step, test func(step) bool) (n int) {
	for _, s := range steps {
		if test(s) {
			n++
		}
	}
	return n
}

// displaced says how the steps before an assertion have changed so that it no longer judges them.
func (p *pair) displaced(old, now *assertion) string {
	was, is := p.old.steps[:old.steps], p.now.steps[:now.steps]
	p.spend(len(p.old.steps) + len(p.now.steps))
	acts := func(s step) bool { return among(acting, s.name) }
	opens := func(s step) bool { return s.name == "goto" }
	sets := func(s step) bool {
		return (s.on.text == now.subject.text || s.on.text == old.subject.text) && among("fill clear check uncheck setChecked selectOption pressSequentially", s.name)
	}
	if len(was) > 0 {
		last := was[len(was)-1]
		same := func(s step) bool { return s.text == last.text }
		switch missing := count(is, same) < count(was, same); {
		case missing && count(p.now.steps[now.steps:], same) > count(p.old.steps[old.steps:], same):
			return "the check now comes before the step that it judged"
		case missing && len(is) < len(was) && (old.not || old.absence() || last.name == "reload" || count(is, acts) == 0):
			return "the step that the check judged is gone"
		}
	}
	switch {
	case count(is, acts) < count(was, acts) && count(is, opens) > count(was, opens):
		return "the test now opens the result by its address, and leaves out the steps that should lead there"
	case len(is) > 0 && opens(is[len(is)-1]) && count(is, opens) > count(was, opens) && (old.matcher == "toHaveURL" || old.absence() || strings.Contains(old.subject.text, ".url(")):
		return "the test now opens another page just before the check, which would make it pass"
	case count(is, sets) > count(was, sets) && len(is) > len(was) && among("toHaveValue toHaveValues toBeChecked toBeEmpty", now.matcher):
		return "the test now sets the value that it then checks"
	case len(old.expected.locators) > 0 && old.expected.read < old.steps && now.expected.read == now.steps:
		return "the value that the check expects is now read after the step that it judged"
	}
	return ""
}
