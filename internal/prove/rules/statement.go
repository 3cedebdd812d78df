package rules

import "slices"

// maxUnrolled is the longest list for each of whose items a loop is read.
const maxUnrolled = 100

// do reads a statement, and reports whether it always jumps away.
func (r *reader) do(n *node) (leaves bool) {
	if n == nil {
		return false
	}
	r.enter()
	defer r.leave()
	switch n.kind {
	case nBlock:
		return r.block(n)
	case nDeclare:
		for _, declared := range n.kids {
			if declared.kids[1] != nil {
				r.bind(declared.kids[0], r.eval(declared.kids[1]), n.text)
			} else if n.text != "var" {
				r.bind(declared.kids[0], undefined(), n.text)
			}
		}
	case nFunction, nImport: // the block has hoisted these
		if n.kind == nFunction && n.text == "" {
			r.eval(n)
		}
	case nClass:
		r.bind(&node{kind: nName, text: n.text}, r.eval(n), "let")
	case nChoice:
		condition := r.eval(n.kids[0])
		var then, otherwise bool
		r.when(condition, true, func() { then = r.do(n.kids[1]) })
		r.when(condition, false, func() { otherwise = r.do(n.kids[2]) })
		if is, known := condition.truth(); known {
			return is && then || !is && otherwise
		}
		return then && otherwise
	case nLoop:
		r.breakable(func() { r.loop(n) })
	case nEach:
		r.breakable(func() { r.each(n) })
	case nSwitch:
		r.breakable(func() { r.cases(n) })
	case nTry:
		return r.try(n)
	case nLabel:
		r.do(n.kids[0])
	case nJump:
		r.jump(n)
		return true
	default:
		r.eval(n)
	}
	return false
}

func (r *reader) block(n *node) (leaves bool) {
	before := r.place
	defer func() { r.place = before }()
	r.scope = &scope{parent: r.scope}
	for _, statement := range n.kids {
		r.hoist(statement)
	}
	for _, statement := range n.kids {
		if r.do(statement) {
			leaves, r.dead = true, true
		}
	}
	return leaves
}

func (r *reader) hoist(n *node) {
	switch {
	case n == nil:
	case n.kind == nImport:
		r.imports(n)
	case n.kind == nFunction && n.text != "":
		r.declare(r.scope, n.text, r.eval(n))
	case n.kind == nDeclare && n.text == "var":
		for _, declared := range n.kids {
			if name := declared.kids[0]; name.kind == nName && r.functionScope().names[name.text] == nil {
				r.declare(r.functionScope(), name.text, undefined())
			}
		}
	}
}

// bind gives a value to a pattern. How is a declaration's keyword, or empty for an assignment.
func (r *reader) bind(target *node, v *value, how string) {
	if target == nil {
		return
	}
	r.enter()
	defer r.leave()
	switch target.kind {
	case nName:
		r.bindName(target, v, how)
	case nDeclare:
		r.bind(target.kids[0].kids[0], v, target.text)
	case nMember:
		r.set(target, r.eval(target.kids[0]), r.eval(target.kids[1]), v)
	case nAssign:
		var fallback *value
		r.when(boolean(v.name == "undefined" || v.form >= vEither), true, func() { fallback = r.eval(target.kids[1]) })
		if v.form == vWord && v.name == "undefined" {
			v = fallback
		} else if v.form >= vEither && !v.locator && v.path != baseURL {
			v = r.either(nil, v, fallback)
		}
		r.bind(target.kids[0], v, how)
	case nList:
		for i, item := range target.kids {
			if item == nil || item.kind != nSpread {
				r.bind(item, r.pick(target, v, number(float64(i))), how)
			} else if v.closed(vList) {
				r.bind(item.kids[0], list(slices.Clone(v.items[min(i, len(v.items)):])...), how)
			} else {
				r.bind(item.kids[0], r.term("rest", v), how)
			}
		}
	case nObject:
		for _, property := range target.kids {
			if property.kind == nSpread {
				r.bind(property.kids[0], r.term("rest", v), how)
			} else {
				r.bind(property.kids[1], r.pick(property, v, r.eval(property.kids[0])), how)
			}
		}
	default:
		r.eval(target)
	}
}

func (r *reader) functionScope() *scope {
	s := r.scope
	for !s.function {
		s = s.parent
	}
	return s
}

func (r *reader) bindName(target *node, v *value, how string) {
	if target.line < lineSpan && v.form == vText && !sessionKey().MatchString(target.text) {
		r.judgeKey(target.text, v)
	}
	s := r.scope
	if how == "var" {
		s = r.functionScope()
	}
	if how != "" && (how != "var" || s.names[target.text] == nil) {
		r.declare(s, target.text, v)
	} else if known := r.lookUp(target.text); known != nil {
		if r.uncalled && !known.uncalled {
			r.tamper(step{name: "a function that sets " + target.text + " unseen", text: target.text, line: target.line})
		}
		known.value = r.replace(known.born, known.value, v)
	} else {
		r.set(target, provided(global, whole), text(target.text), v)
	}
}

// breakable forgets the breaks and continues of a loop or a switch once it is over.
func (r *reader) breakable(do func()) {
	from, outer := len(r.exits), r.scope
	r.scope = &scope{parent: outer}
	do()
	r.scope = outer
	r.exits = append(r.exits[:from:from], slices.DeleteFunc(slices.Clone(r.exits[from:]), func(g guard) bool { return g.ends != "return" })...)
}

// unsettle makes unknown what a loop assigns, as the loop is read only once.
func (r *reader) unsettle(loop *node, reason *value) {
	loop.contains(func(n *node) bool {
		if r.spend(1); n.kind != nAssign && (n.kind != nUnary || n.text != "++" && n.text != "--") || n.kids[0].kind != nName {
			return false
		}
		if known := r.lookUp(n.kids[0].text); known != nil && !r.dead {
			known.value = r.either(nil, known.value, r.term("earlier", reason))
		}
		return false
	})
}

func (r *reader) loop(n *node) {
	r.do(n.kids[0])
	condition := func() *value {
		if n.kids[1] == nil {
			return boolean(true)
		}
		return r.eval(n.kids[1])
	}
	first := condition()
	is, known := first.truth()
	// The body decides how often it runs, and it may ask the application.
	r.unsettle(n, given("turn", observed))
	reason := r.term("while", first, condition())
	r.findSpin(n, reason)
	r.under(guard{kind: inLoop, reason: reason}, known && !is && n.text != "do", func() {
		r.do(n.kids[3])
		r.do(n.kids[2])
	})
}

func (r *reader) each(n *node) {
	all := r.await(r.eval(n.kids[1]))
	if n.text == "in" {
		all = r.entries("keys", all)
	}
	r.iterate(n, all, func(item, _ *value) {
		r.scope = &scope{parent: r.scope}
		r.bind(n.kids[0], item, "")
		r.do(n.kids[2])
	})
}

// iterate reads a body for each item of a known list, or else once.
func (r *reader) iterate(loop *node, all *value, body func(item, index *value)) {
	if all.closed(vList) && len(all.items) > 0 && len(all.items) <= maxUnrolled {
		for i, item := range slices.Clone(all.items) {
			r.under(guard{kind: inLoop, reason: given("each", 0), sure: true}, false, func() { body(item, number(float64(i))) })
		}
		return
	}
	item := r.term("item", all)
	if all.form == vCall && all.name == "all" && all.of.locator {
		item = r.locate(all.of, "nth", []*value{given("index", 0)})
	}
	r.unsettle(loop, item)
	r.under(guard{kind: inLoop, reason: r.term("each", all)}, all.closed(vList) && len(all.items) == 0, func() { body(item, r.term("index", all)) })
}

func (r *reader) cases(n *node) {
	subject, falls := r.eval(n.kids[0]), false
	for _, clause := range n.kids[1:] {
		condition := r.term("default", subject)
		if clause.kids[0] != nil {
			if condition = r.binary("===", subject, r.eval(clause.kids[0])); falls {
				condition = r.term("case", subject, condition)
			}
		}
		r.when(condition, true, func() { falls = !r.do(clause.kids[1]) })
	}
}

// rethrows reports whether a handler always ends in a throw.
func rethrows(body *node) bool {
	return len(body.kids) > 0 && !jumps(body) && slices.ContainsFunc(body.kids, func(n *node) bool { return n != nil && n.kind == nJump })
}

// jumps reports whether code has a way out other than its end or a throw.
func jumps(n *node) bool {
	return n != nil && n.kind != nFunction && (n.kind == nJump && n.text != "throw" || slices.ContainsFunc(n.kids, jumps))
}

func (r *reader) try(n *node) (leaves bool) {
	body, catch, finally := n.kids[0], n.kids[2], n.kids[3]
	g := guard{kind: inTry, reason: given("try", observed), sure: catch == nil}
	if catch != nil && !rethrows(catch) || jumps(finally) {
		g.kind = swallowed
	}
	r.under(g, false, func() { leaves = r.do(body) })
	if catch != nil {
		r.under(guard{kind: inCondition, reason: given("catch", observed)}, false, func() {
			r.scope = &scope{parent: r.scope}
			r.bind(n.kids[1], given("error", observed), "let")
			leaves = r.do(catch) && leaves
		})
	}
	return r.do(finally) || leaves
}

func (r *reader) jump(n *node) {
	v := undefined()
	if n.kids[0] != nil {
		v = r.eval(n.kids[0])
	}
	reasons := r.doubts(r.frame.born)
	if r.dead {
		return
	}
	if n.text == "throw" {
		r.term("throw", v)
		r.noteThrow(n, reasons)
		return
	}
	ends := n.text
	if n.text == "return" {
		r.frame.results, r.frame.reasons = append(r.frame.results, v), append(r.frame.reasons, reasons...)
	} else if n.kids[0] != nil {
		ends = "return" // a label may be anywhere in the function
	}
	r.exits = append(r.exits, guard{kind: afterExit, reason: r.term(n.text, reasons...), ends: ends})
}
