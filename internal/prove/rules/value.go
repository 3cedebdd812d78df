package rules

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A value is what an expression comes to, as far as reading can tell: a
// constant, a thing of the file's own, or a term that says how it was got.
type value struct {
	form form
	// name is a constant's text, or a term's operator, member or method.
	name string
	// of is the object of a member or a method, or what a promise gives.
	of *value
	// items are a list's, a term's operands, or the choices of an either.
	items  []*value
	fields map[string]*value
	// extra is what a list or an object gained in ways that cannot be followed.
	extra []*value
	// path names what Playwright or the language provides, such as test.describe.
	path     string
	fixtures []*value // the objects that a test function was extended with
	closure  *closure
	class    *class
	// call and get are the behaviour of a native.
	call     func(n *node, args []*value) *value
	get      func(n *node, name string) *value
	promises []*promise
	locator  bool
	// line is where a text is written.
	line int
	// summary is set where the value cannot change.
	summary
	summing bool
}

type form int

const (
	vWord form = iota // undefined, null, true, false
	vText
	vNumber
	vRegexp
	vList
	vObject
	vFunction
	vNative
	vPromise
	vEither
	vTerm   // an operator, or something given
	vMember // of.name
	vCall   // of.name(items)
)

// A summary is a value at one moment. Two that were got in the same way have
// the same text, whatever the variables and helpers between were called.
type summary struct {
	text string
	// shape is the text with each of the locators left out.
	shape    string
	locators []*value
	traits   traits
	// read is how many steps the test had taken when this was last read from the application.
	read int
}

// Traits pass from a value to whatever is made from it.
type traits int

const (
	observed traits = 1 << iota // it depends on the application
	picked                      // it was taken by a name that is computed
	secret
	foreign // it comes from a file that was not read
	whole   // it is process, globalThis or test, whose members must each be seen
)

const (
	maxText    = 600
	maxChoices = 16
)

func constant(form form, name string) *value {
	text := name
	if form == vText {
		text = strconv.Quote(name)
	}
	return &value{form: form, name: name, summary: summary{text: bounded(text), shape: bounded(text)}}
}

func undefined() *value        { return constant(vWord, "undefined") }
func text(s string) *value     { return constant(vText, s) }
func boolean(is bool) *value   { return constant(vWord, strconv.FormatBool(is)) }
func number(n float64) *value  { return constant(vNumber, strconv.FormatFloat(n, 'f', -1, 64)) }
func list(of ...*value) *value { return &value{form: vList, items: of} }
func object() *value           { return &value{form: vObject, fields: map[string]*value{}} }

// given returns something that the test did not make.
func given(name string, is traits) *value {
	return &value{form: vTerm, name: name, summary: summary{text: name, shape: name, traits: is}}
}

func provided(path string, is traits) *value {
	v := given(path, is)
	v.path = path
	return v
}

func native(call func(n *node, args []*value) *value) *value {
	v := given("function", 0)
	v.form, v.call = vNative, call
	return v
}

func bounded(text string) string {
	if len(text) > maxText {
		return fmt.Sprintf("…%x", sha256.Sum256([]byte(text)))
	}
	return text
}

func (v *value) constant() bool { return v.form <= vRegexp }
func (v *value) nullish() bool  { return v.form == vWord && (v.name == "undefined" || v.name == "null") }
func (v *value) callable() bool { return v.form == vFunction || v.form == vNative }

// closed reports whether v is a list or an object of which every part is known.
func (v *value) closed(form form) bool { return v.form == form && len(v.extra) == 0 }

func (v *value) number() (float64, bool) {
	n, err := strconv.ParseFloat(v.name, 64)
	return n, v.form == vNumber && err == nil
}

// truth says whether v counts as true, where that is known.
func (v *value) truth() (is, known bool) {
	switch v.form {
	case vWord:
		return v.name == "true", true
	case vText:
		return v.name != "", true
	case vNumber:
		return v.name != "0" && v.name != "NaN", true
	case vEither:
		is, known = v.items[0].truth()
		for _, choice := range v.items[1:] {
			other, sure := choice.truth()
			known = known && sure && other == is
		}
		return is, known
	}
	return true, v.form <= vPromise || v.locator || v.path == "page"
}

// choices are the values that v may be.
func (v *value) choices() []*value {
	if v.form == vEither {
		return v.items
	}
	return []*value{v}
}

func (v *value) field(name string) *value {
	if field := v.fields[name]; field != nil {
		return field
	}
	return undefined()
}

func arg(args []*value, i int) *value {
	if i >= 0 && i < len(args) {
		return args[i]
	}
	return undefined()
}

func (r *reader) sum(v *value) summary {
	r.spend(1)
	if v.form == vPromise {
		return r.sum(v.of)
	} else if v.form != vList && v.form != vObject {
		return v.summary
	} else if v.summing {
		return summary{text: "itself", shape: "itself"}
	}
	v.summing = true
	defer func() { v.summing = false }()
	if v.form == vList {
		return r.join("[", slices.Concat(v.items, v.extra), "]")
	}
	var fields []*value
	for _, name := range slices.Sorted(maps.Keys(v.fields)) {
		fields = append(fields, &value{form: vTerm, summary: r.join(name+": ", []*value{v.fields[name]}, "")})
	}
	return r.join("{", append(fields, v.extra...), "}")
}

func (r *reader) join(before string, parts []*value, after string) (all summary) {
	r.enter()
	defer r.leave()
	var texts, shapes []string
	for _, part := range parts {
		s := r.sum(part)
		r.spend(len(s.text) / 100)
		texts, shapes = append(texts, s.text), append(shapes, s.shape)
		all.locators = append(all.locators, s.locators...)
		all.traits, all.read = all.traits|s.traits, max(all.read, s.read)
	}
	all.text, all.shape = bounded(before+strings.Join(texts, ", ")+after), bounded(before+strings.Join(shapes, ", ")+after)
	if len(all.locators) > maxChoices {
		all.shape, all.locators = all.text, nil
	}
	return all
}

// term returns the unknown result of an operator.
func (r *reader) term(name string, operands ...*value) *value {
	v := &value{form: vTerm, name: name, items: operands, summary: r.join(name+"(", operands, ")")}
	r.keepWhole(v)
	return v
}

// suffixed returns a member of v, or with arguments what its method gives.
func (r *reader) suffixed(form form, v *value, name string, args []*value) *value {
	after := given("."+name, 0).summary
	if form == vCall {
		after = r.join("."+name+"(", args, ")")
	}
	s := r.sum(v)
	s.text, s.shape, s.traits = bounded(s.text+after.text), bounded(s.shape+after.shape), s.traits|after.traits
	s.locators, s.read = slices.Concat(s.locators, after.locators), max(s.read, after.read)
	if len(s.locators) > maxChoices {
		s.shape, s.locators = s.text, nil
	}
	made := &value{form: form, name: name, of: v, items: args, summary: s}
	r.keepWhole(made)
	return made
}

// either returns one of the choices, which the reasons decide between.
func (r *reader) either(reasons []*value, choices ...*value) *value {
	var distinct []*value
	for _, choice := range choices {
		for _, v := range choice.choices() {
			r.spend(len(distinct))
			if !slices.ContainsFunc(distinct, func(known *value) bool { return known == v || v.constant() && known.text == v.text }) {
				distinct = append(distinct, v)
			}
		}
	}
	switch {
	case len(distinct) == 0:
		return undefined()
	case len(distinct) == 1:
		return distinct[0]
	case len(distinct) > maxChoices:
		return r.term("either", slices.Concat(reasons, choices)...)
	}
	return &value{form: vEither, items: distinct, summary: r.join("either(", slices.Concat(reasons, choices), ")")}
}

// across gives each of an either's choices to do, and keeps what decided between them.
func (r *reader) across(v *value, do func(choice *value) *value) *value {
	var results []*value
	for _, choice := range v.items {
		if !choice.nullish() {
			results = append(results, do(choice))
		}
	}
	reason := &value{form: vTerm, summary: v.summary}
	reason.traits &^= whole
	if len(results) == 1 && results[0].constant() {
		results = append(results, undefined())
	}
	return r.either([]*value{reason}, results...)
}

// among reports whether a word is in a set that is written with spaces between.
func among(set, word string) bool {
	for from := 0; word != ""; from++ {
		at := strings.Index(set[from:], word)
		if at < 0 {
			break
		}
		from += at
		if end := from + len(word); (from == 0 || set[from-1] == ' ') && (end == len(set) || set[end] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
	return false
}
