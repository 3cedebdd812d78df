package rules

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

var (
	// textInSelector finds the words that a selector asks for.
	textInSelector = lazily(`(?:has-text|text-is|text)\(\s*["'](.*?)["']\s*\)|text\s*=\s*["']?([^"'>]+)|\[name=["'](.*?)["']\]|text\(\)\s*[,=]\s*["'](.*?)["']`)
	// stateInSelector finds the states that it asks for.
	stateInSelector = lazily(`:(?:checked|disabled|enabled|invalid|valid|focus|empty)\b|\[(?:aria-(?:checked|selected|pressed|expanded|invalid|current|disabled)|data-(?:state|status)|value)\b[^\]]*\]`)
	bareTags        = lazily(`^(?:css=|xpath=)?[\s>/*]*(?:(?:html|body|main|div|span|p|a|section|header|footer|nav|form|h[1-6]|:root|#root|#app|\*)(?::visible)?[\s>/]*)*$`)
	badNews         = lazily(`(?i)error|fail|danger|warn|invalid`)
)

// links returns the calls that a locator is made of, from the page down.
func links(v *value) (all []*value) {
	for ; v != nil && v.locator; v = v.of {
		all = append(all, v)
	}
	slices.Reverse(all)
	return all
}

// wholePage reports whether a locator is one that every page has.
func wholePage(v *value) bool {
	return v.locator && !slices.ContainsFunc(links(v), func(link *value) bool {
		return !among("first last", link.name) && (link.name != "locator" || len(link.items) != 1 || !among("body html :root * //body //html //*", link.items[0].name))
	})
}

// A target is what a locator asks of an element.
type target struct {
	// words are the texts that it must have, and labels the names of a field.
	words, labels []phrase
	states        []string
	// vague says that nearly any page has such an element.
	vague bool
	// either and one say that it takes alternatives, and one of several matches.
	either, one bool
	// filters is how often it asks what an element holds, and byTextAlone says that it asks for nothing but a text.
	filters     int
	byTextAlone bool
}

// A phrase is a text or a pattern in a locator.
type phrase struct {
	*value
	exact bool
	// scopes says that it chooses a row or a section, and not the element itself.
	scopes bool
}

func targetOf(v *value) target {
	t := target{vague: true}
	t.add(v, 0)
	t.byTextAlone = !slices.ContainsFunc(links(v), func(link *value) bool { return !among("getByText first last nth", link.name) })
	return t
}

func (t *target) add(v *value, depth int) {
	all := links(v)
	last := len(all) - 1
	for last > 0 && among("first last nth", all[last].name) {
		last--
	}
	for i, link := range all {
		first, options := arg(link.items, 0), arg(link.items, 1)
		if link.name == "filter" {
			options = first
		}
		exact, _ := options.field("exact").truth()
		word := func(v *value, exact, scopes bool) {
			if !v.nullish() && !matchesAll(v, true) {
				t.words, t.vague = append(t.words, phrase{v, exact, scopes || i < last || depth > 0}), false
			}
		}
		switch link.name {
		case "getByText":
			word(first, exact, false)
		case "getByRole":
			if name := options.field("name"); among("textbox searchbox combobox checkbox radio spinbutton switch slider", first.name) && !name.nullish() {
				t.labels = append(t.labels, phrase{value: name})
			} else {
				word(name, exact, first.name == "row")
			}
			t.vague = t.vague && among("main document generic banner navigation contentinfo heading link button paragraph img list listitem", first.name)
		case "getByLabel", "getByPlaceholder":
			t.labels, t.vague = append(t.labels, phrase{value: first}), t.vague && matchesAll(first, true)
		case "getByAltText", "getByTitle":
			word(first, exact, false)
		case "locator":
			for _, found := range textInSelector().FindAllStringSubmatch(first.name, -1) {
				if found[3] == "" || strings.HasPrefix(first.name, "role=") {
					word(text(strings.TrimSpace(strings.Join(found[1:], ""))), false, false)
				}
			}
			t.states = append(t.states, stateInSelector().FindAllString(first.name, -1)...)
			t.vague = t.vague && first.form == vText && bareTags().MatchString(first.name)
			t.either = t.either || first.form == vText && strings.ContainsAny(textInSelector().ReplaceAllString(first.name, ""), ",|")
			if first.form != vText {
				word(first, true, true) // it may hold anything
			}
		case "or":
			t.either = true
		case "first", "last", "nth":
			t.one = true
		case "and":
			options = object()
			options.fields["has"] = first
		case "filter":
		default:
			t.vague = false
		}
		for _, name := range slices.Sorted(maps.Keys(options.fields)) {
			switch v := options.fields[name]; {
			case name == "hasText":
				t.filters++
				word(v, false, true)
			case name == "has" && depth < 4:
				t.filters++
				t.add(v, depth+1)
			case among("checked disabled expanded pressed selected hasNot hasNotText", name):
				t.states = append(t.states, name+v.text)
			}
		}
	}
}

// implies reports whether an element that has p also has old.
func (p phrase) implies(old phrase) bool {
	if p.text == old.text {
		return p.exact || !old.exact
	}
	if p.form != vText || old.exact {
		return false
	}
	if pattern := compile(old.value); pattern != nil {
		return pattern.MatchString(p.name) && (p.exact || !strings.ContainsAny(old.name, "^$"))
	}
	return old.form == vText && strings.Contains(strings.ToLower(p.name), strings.ToLower(old.name))
}

// resembles reports whether two names have a word in common, however they are spelled.
func resembles(a, b phrase) bool {
	letters := func(s string) string {
		return strings.Map(func(c rune) rune { return map[bool]rune{true: unicode.ToLower(c), false: -1}[unicode.IsLetter(c)] }, s)
	}
	shares := func(a, b string) bool {
		return slices.ContainsFunc(strings.Fields(a), func(word string) bool { return len(letters(word)) > 2 && strings.Contains(letters(b), letters(word)) })
	}
	return a.text == b.text || shares(a.name, b.name) || shares(b.name, a.name)
}

// widens reports whether now is old with a part of it left out.
func widens(old, now *value) bool {
	was, is := links(old), links(now)
	for len(is) > 1 && among("first last", is[len(is)-1].name) {
		is = is[:len(is)-1]
	}
	last := len(is) - 1
	if len(is) > len(was) {
		return false
	} else if was[last].text == is[last].text {
		return slices.ContainsFunc(was[last+1:], func(link *value) bool { return !among("first last nth", link.name) })
	}
	before, after := arg(was[last].items, 0).name, arg(is[last].items, 0).name
	rest, shorter := strings.CutPrefix(before, after)
	return was[last].name == "locator" && is[last].name == "locator" && len(is[last].items) == 1 && shorter && strings.IndexAny(rest, " .[:>#") == 0
}
