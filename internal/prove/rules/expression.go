package rules

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// maxFolded is the longest text that is worked out, in bytes.
const maxFolded = 64 << 10

func (r *reader) eval(n *node) *value {
	if n == nil {
		return undefined()
	}
	r.enter()
	defer r.leave()
	r.line = n.line
	switch n.kind {
	case nName:
		if known := r.lookUp(n.text); known != nil {
			for _, f := range known.against {
				r.report(f.Rule, n.line, "%s", f.Message)
			}
			known.against = nil
			return known.value
		}
		return r.global(n, n.text)
	case nText:
		return r.folded(n.text)
	case nNumber:
		if parsed, err := strconv.ParseFloat(strings.TrimSuffix(n.text, "n"), 64); err == nil {
			return number(parsed)
		}
		return given(n.text, 0)
	case nRegexp:
		return constant(vRegexp, n.text)
	case nKeyword:
		return r.keyword(n)
	case nTemplate:
		joined := text("")
		for _, part := range n.kids {
			joined = r.binary("+", joined, r.eval(part))
		}
		return joined
	case nList:
		made := list()
		made.items, made.extra = r.spread(n.kids)
		return made
	case nObject:
		return r.object(n)
	case nMember:
		return r.pick(n.kids[1], r.eval(n.kids[0]), r.eval(n.kids[1]))
	case nCall:
		return r.call(n)
	case nNew:
		class := r.eval(n.kids[0])
		return r.construct(n, class, slices.Concat(r.spread(n.kids[1:])))
	case nUnary:
		return r.unary(n)
	case nBinary:
		return r.operate(n.text, r.eval(n.kids[0]), n.kids[1])
	case nAssign:
		var v *value
		if n.text == "=" {
			v = r.eval(n.kids[1])
		} else {
			v = r.operate(strings.TrimSuffix(n.text, "="), r.eval(n.kids[0]), n.kids[1])
		}
		r.bind(n.kids[0], v, "")
		return v
	case nChoice:
		var then, otherwise *value
		condition := r.eval(n.kids[0])
		r.when(condition, true, func() { then = r.eval(n.kids[1]) })
		r.when(condition, false, func() { otherwise = r.eval(n.kids[2]) })
		if is, known := condition.truth(); known {
			return map[bool]*value{true: then, false: otherwise}[is]
		}
		return r.either([]*value{r.term("if", condition)}, then, otherwise)
	case nFunction:
		return r.function(n)
	case nClass:
		return r.defineClass(n)
	}
	last := undefined()
	for _, kid := range n.kids {
		last = r.eval(kid)
	}
	return last
}

func (r *reader) folded(s string) *value {
	if r.spend(len(s) / 100); len(s) > maxFolded {
		return given(bounded(s), 0)
	}
	r.findInText(s)
	v := text(s)
	v.line = r.line
	return v
}

func (r *reader) keyword(n *node) *value {
	switch n.text {
	case "true", "false", "null":
		return constant(vWord, n.text)
	case "import":
		return r.loader()
	case "with":
		r.report(Capability, n.line, "with hides what a name stands for")
	case "this", "super":
		if known := r.lookUp(n.text); known != nil {
			return known.value
		}
		return provided(global, whole)
	}
	return given(n.text, 0)
}

// spread returns the items of a list or a call. Those from the first spread of unknown length on are the rest.
func (r *reader) spread(nodes []*node) (items, rest []*value) {
	for _, n := range nodes {
		v := r.eval(n)
		added := []*value{v}
		if n != nil && n.kind == nSpread && v.closed(vList) {
			added = v.items
		} else if n != nil && n.kind == nSpread {
			rest, added = append(rest, r.term("...", v)), nil
		}
		if r.spend(len(added)); rest == nil {
			items = append(items, added...)
		} else {
			rest = append(rest, added...)
		}
	}
	return items, rest
}

func (r *reader) object(n *node) *value {
	made := object()
	for _, property := range n.kids {
		key := r.eval(property.kids[0])
		if property.kind == nSpread {
			r.merge(made, key)
			continue
		}
		v := r.eval(property.kids[1])
		if property.text == "get" {
			v.closure.getter = true
		}
		if r.configuring && key.name == "baseURL" {
			r.judgeAddress(property, v)
		}
		if key.constant() && key.name != "__proto__" {
			made.fields[key.name] = v
		} else {
			r.merge(made, r.term(":", key, v))
		}
	}
	return made
}

func (r *reader) merge(into, from *value) {
	if r.spend(len(from.fields) + len(from.extra)); from.form == vObject {
		maps.Copy(into.fields, from.fields)
		into.extra = append(into.extra, from.extra...)
	} else if !from.constant() {
		into.extra = append(into.extra, r.term("...", from))
	}
}

func (r *reader) unary(n *node) *value {
	operand := n.kids[0]
	if n.text == "typeof" && operand.kind == nName && r.lookUp(operand.text) == nil {
		return given("typeof "+operand.text, observed)
	}
	v := r.eval(operand)
	is, known := v.truth()
	amount, numeric := v.number()
	switch {
	case n.text == "await":
		return r.await(v)
	case n.text == "typeof" && v.typeName() != "":
		return text(v.typeName())
	case n.text == "void":
		return undefined()
	case n.text == "!" && known:
		return boolean(!is)
	case n.text == "-" && numeric:
		return number(-amount)
	case n.text == "++" || n.text == "--":
		r.bind(operand, r.binary(n.text[:1], v, number(1)), "")
		return r.term(n.text, v)
	case n.text == "delete":
		r.bind(operand, undefined(), "")
	}
	return r.term(n.text, v)
}

// operate reads the right side only as far as the left lets it run.
func (r *reader) operate(op string, left *value, n *node) *value {
	if op != "&&" && op != "||" && op != "??" {
		return r.binary(op, left, r.eval(n))
	}
	goesOn := left
	if op == "??" {
		if goesOn = r.term("nullish", left); left.form < vEither {
			goesOn = boolean(left.nullish())
		}
	}
	var right *value
	r.when(goesOn, op != "||", func() { right = r.eval(n) })
	is, known := goesOn.truth()
	switch settles, sure := right.truth(); {
	case known && is == (op != "||"):
		return right
	case known, left.path == baseURL && op != "&&" && !r.configuring: // the runner always sets it
		return left
	case sure && right.form == vWord && settles == (op == "||") && op != "??":
		return right // x || true
	case op != "??" && right.form == vTerm && right.name == "!" && right.items[0] == left:
		return boolean(op == "||") // x || !x
	}
	return r.either([]*value{given(op, 0)}, left, right)
}

func (r *reader) binary(op string, a, b *value) *value {
	x, numeric := a.number()
	y, ok := b.number()
	if numeric && ok {
		if result, ok := map[string]float64{"+": x + y, "-": x - y, "*": x * y, "/": x / y}[op]; ok {
			return number(result)
		}
		if result, ok := map[string]bool{"<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y}[op]; ok {
			return boolean(result)
		}
	}
	both := a.constant() && b.constant()
	switch {
	case op == "+" && both && (a.form == vText || b.form == vText):
		return r.folded(a.name + b.name)
	case op == "+" && b.form == vText && b.name == "":
		return a
	case op == "+" && a.form == vText && a.name == "":
		return b
	case among("=== !==", op) && (both || a == b), among("== !=", op) && (both && a.form == b.form && a.form != vWord || a == b):
		return boolean((a.text == b.text) == (op[0] == '='))
	case op == ">=" && ok && y <= 0 && a.counts():
		return boolean(true)
	}
	v := r.term(op, a, b)
	if op == "-" && clock(a.text) && clock(b.text) {
		v.traits |= observed // how long the application took
	}
	return v
}

// counts reports whether v cannot be negative.
func (v *value) counts() bool { return v.form >= vMember && among("length count size", v.name) }

// typeName returns what typeof gives for something that Playwright read, where that never varies.
func (v *value) typeName() string {
	switch {
	case v.form != vCall || !v.of.locator && v.of.path != "page":
	case among("isVisible isHidden isEnabled isDisabled isChecked isEditable", v.name):
		return "boolean"
	case among("title url content", v.name):
		return "string"
	case v.name == "count":
		return "number"
	}
	return ""
}

// pick returns v[key].
func (r *reader) pick(n *node, v, key *value) *value {
	if key.form == vEither && !slices.ContainsFunc(key.items, func(choice *value) bool { return !choice.constant() }) {
		return r.across(key, func(choice *value) *value { return r.member(n, v, choice.name) })
	}
	if key.constant() {
		return r.member(n, v, key.name)
	}
	if !r.page && (v.traits&whole != 0 && v.path != "" || among("expect page testInfo test.describe "+playwright, v.path)) {
		r.report(Capability, n.line, "a member of %s is taken by a computed name, so it cannot be checked: write the name out", v.path)
		return given("unknown", observed|foreign)
	}
	taken := r.term("[]", v, key)
	taken.traits |= picked
	return taken
}

func (r *reader) member(n *node, v *value, name string) *value {
	r.judgeMember(n, v, name)
	index, err := strconv.Atoi(name)
	switch {
	case v.form == vEither:
		return r.across(v, func(choice *value) *value { return r.member(n, choice, name) })
	case v.get != nil:
		return v.get(n, name)
	case v.path != "":
		return r.providedMember(n, v, name)
	case v.fields[name] != nil && v.fields[name].closure != nil && v.fields[name].closure.getter:
		return r.invoke(v.fields[name].closure, v, nil, nil)
	case v.fields[name] != nil && len(v.extra) > 0 && v.fields[name].constant():
		return r.either(nil, v.fields[name], r.term("changed", v.extra...))
	case v.fields[name] != nil:
		return v.fields[name]
	case v.closed(vObject):
		return undefined()
	case v.closed(vList) && name == "length":
		return number(float64(len(v.items)))
	case v.closed(vList) && err == nil:
		return arg(v.items, index)
	}
	return r.suffixed(vMember, v, name, nil)
}

// set reads v[key] = assigned.
func (r *reader) set(n *node, v, key, assigned *value) {
	for _, v := range v.choices() {
		switch {
		case r.dead && (v.form == vObject || v.form == vList):
		case v.fields != nil && key.constant() && key.name != "__proto__":
			v.fields[key.name] = r.replace(r.test.born, v.field(key.name), assigned)
		case v.form == vObject || v.form == vList:
			r.grow(v, "=", key, assigned)
		default:
			r.judgeAssignment(n, v, key, assigned)
		}
	}
}

// grow notes a change to a list or an object that cannot be followed.
func (r *reader) grow(v *value, how string, with ...*value) {
	if change := r.term(how, slices.Concat(with, r.doubts(nil))...); !r.dead {
		v.extra = append(v.extra, change)
	}
}
