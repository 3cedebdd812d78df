package rules

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
)

// A closure is a function of the file, with the names that it can see.
type closure struct {
	node                  *node
	scope                 *scope
	page, getter, running bool
}

// A frame is one call of a function.
type frame struct {
	born             []guard
	results, reasons []*value
}

// A promise holds back the failure of the assertions made in it until something awaits it.
type promise struct {
	awaited bool
	// guards are those on the await.
	guards []guard
	// inner are the promises that this one passes on, behind its guards.
	inner []*promise
}

func promised(v *value, promises ...*promise) *value {
	if v.form == vPromise {
		v, promises = v.of, slices.Concat(promises, v.promises)
	}
	return &value{form: vPromise, of: v, promises: promises}
}

// behind returns a promise that passes on those in v, through a guard.
func behind(kind guardKind, v *value) *promise {
	return &promise{guards: []guard{{kind: kind, reason: given(string(kind), observed)}}, inner: promisesIn(v)}
}

func promisesIn(v *value) (all []*promise) {
	for _, part := range append([]*value{v}, slices.Concat(v.items, v.extra)...) {
		all = append(all, part.promises...)
	}
	return all
}

func (r *reader) await(v *value) *value {
	if v.form == vEither && slices.ContainsFunc(v.items, func(choice *value) bool { return choice.form == vPromise }) {
		return r.across(v, r.await)
	}
	if v.form != vPromise {
		return v
	}
	if !r.dead {
		r.settle(v.promises, r.guarding())
	}
	return v.of
}

func (r *reader) settle(promises []*promise, guards []guard) {
	r.enter()
	defer r.leave()
	for _, p := range promises {
		if r.spend(1); !p.awaited {
			p.awaited, p.guards = true, slices.Concat(p.guards, guards)
			r.settle(p.inner, p.guards)
		}
	}
}

// digest tells functions apart by their syntax.
func (r *reader) digest(to io.Writer, n *node) {
	if r.spend(1); n != nil {
		_, _ = fmt.Fprintf(to, "%d%q%d", n.kind, n.text, len(n.kids)) // a hash takes all
		for _, kid := range n.kids {
			r.digest(to, kid)
		}
	}
}

func (r *reader) function(n *node) *value {
	if n.digest == "" {
		hash := sha256.New()
		r.digest(hash, n)
		n.digest = fmt.Sprintf("function %.4x", hash.Sum(nil))
	}
	v := given(n.digest, 0)
	v.form, v.fields, v.closure = vFunction, map[string]*value{}, &closure{node: n, scope: &scope{parent: r.scope}, page: r.page}
	if n.text != "" {
		r.declare(v.closure.scope, n.text, v)
	}
	r.closures = append(r.closures, v.closure)
	return v
}

// invoke reads a call. Unknown gives the arguments, where they are not known.
func (r *reader) invoke(c *closure, this *value, args []*value, unknown func(i int) *value) *value {
	if c.running {
		return r.term("again", append([]*value{given(c.node.digest, observed)}, args...)...)
	}
	for i := len(args); unknown != nil && i < len(c.node.kids[0].kids); i++ {
		args = append(slices.Clip(args), unknown(i))
	}
	before, exits, from := r.place, len(r.exits), len(r.test.assertions)
	c.running, r.ran[c.node] = true, true
	r.scope, r.frame = &scope{parent: c.scope, function: true}, &frame{born: r.guarding()}
	if !c.node.arrow {
		r.declare(r.scope, "this", this)
		r.declare(r.scope, "arguments", list(args...))
	}
	if c.node.generator {
		r.guards = append(slices.Clip(r.guards), guard{kind: inCallback, reason: given("generator", observed)})
	}
	r.bind(c.node.kids[0], list(args...), "let")
	if !r.do(c.node.kids[1]) {
		r.frame.results = append(r.frame.results, undefined())
	}
	result := r.either(r.frame.reasons, r.frame.results...)
	r.place, r.exits, c.running = before, r.exits[:exits:exits], false
	if c.node.generator {
		return given(c.node.digest, observed)
	} else if !c.node.async {
		return result
	}
	own := new(promise)
	for _, a := range r.test.assertions[from:] {
		r.spend(1)
		a.needs = append(a.needs, own)
	}
	if result.form == vEither {
		own.inner = promisesIn(result)
	}
	return promised(result, own)
}

func (r *reader) call(n *node) *value {
	callee := n.kids[0]
	if callee.kind != nMember {
		f := r.eval(callee)
		return r.apply(n, f, provided(global, whole), slices.Concat(r.spread(n.kids[1:])))
	}
	receiver, key := r.eval(callee.kids[0]), r.eval(callee.kids[1])
	args := slices.Concat(r.spread(n.kids[1:]))
	if !key.constant() {
		return r.apply(n, r.pick(callee, receiver, key), receiver, args)
	}
	if receiver.form == vEither {
		return r.across(receiver, func(choice *value) *value { return r.send(n, choice, key.name, args) })
	}
	return r.send(n, receiver, key.name, args)
}

// send reads a call of a method.
func (r *reader) send(n *node, receiver *value, name string, args []*value) *value {
	if receiver.fields[name] == nil {
		rest := args[min(1, len(args)):]
		if this := arg(args, 0); among("call apply bind", name) && receiver.form == vMember && this.form == vList {
			receiver = r.suffixed(vMember, this, receiver.name, nil) // a method that is borrowed
		}
		switch name {
		case "call":
			return r.apply(n, receiver, arg(args, 0), rest)
		case "apply":
			return r.apply(n, receiver, arg(args, 0), slices.Concat(arg(rest, 0).items, arg(rest, 0).extra))
		case "bind":
			return native(func(n *node, more []*value) *value {
				return r.apply(n, receiver, arg(args, 0), slices.Concat(rest, more))
			})
		}
	}
	f := r.member(n, receiver, name)
	if f.nullish() {
		f = r.suffixed(vMember, receiver, name, nil)
	}
	return r.apply(n, f, receiver, args)
}

func (r *reader) apply(n *node, f, this *value, args []*value) *value {
	r.enter()
	defer r.leave()
	switch {
	case f.form == vEither:
		return r.across(f, func(choice *value) (result *value) {
			r.when(r.term("is", given(f.text, f.traits&observed), given(choice.text, 0)), true, func() { result = r.apply(n, choice, this, args) })
			return result
		})
	case f.closure != nil:
		return r.invoke(f.closure, this, args, nil)
	case f.call != nil:
		return f.call(n, args)
	}
	r.line = n.line
	if result := r.callTest(n, f, args); result != nil {
		return result
	}
	if result := r.callBuiltIn(n, f, args); result != nil {
		return result
	}
	r.judgeCall(n, f, args)
	if f.form == vMember {
		return r.method(n, f.of, f.name, args)
	}
	result := r.term("call", append([]*value{f}, r.handOver(n, f, args)...)...)
	if f.traits&foreign != 0 {
		result.traits &^= secret
	}
	return result
}

// handOver reads the functions that are given to unknown code, and returns the arguments with what each gives in its place.
func (r *reader) handOver(n *node, to *value, args []*value) []*value {
	args = slices.Clone(args)
	from := r.term("from", to)
	for i, f := range args {
		if from.traits&foreign != 0 && f.traits&whole != 0 {
			args[i] = given(f.text, 0)
		} else if f.callable() {
			r.under(guard{kind: inCallback, reason: r.term("called", from, given("", observed))}, false, func() {
				args[i] = r.term("=>", r.await(r.callBack(n, f, func(int) *value { return from })))
			})
		}
	}
	return args
}

func (r *reader) callBack(n *node, f *value, unknown func(i int) *value) *value {
	if f.closure != nil {
		return r.invoke(f.closure, given("this", observed), nil, unknown)
	}
	return r.apply(n, f, undefined(), []*value{unknown(0)})
}

// A class has what each of its instances is given.
type class struct {
	parent  *value
	methods map[string]*value
	// setters set the fields.
	setters []*value
}

func (r *reader) defineClass(n *node) *value {
	outer := r.scope
	defer func() { r.scope = outer }()
	v, c := given("class", 0), &class{parent: r.eval(n.kids[0]), methods: map[string]*value{}}
	v.form, v.fields, v.class = vFunction, map[string]*value{}, c
	if c.parent.class != nil {
		maps.Copy(c.methods, c.parent.class.methods)
		maps.Copy(v.fields, c.parent.fields)
		delete(c.methods, "constructor")
	}
	r.scope = &scope{parent: outer}
	r.declare(r.scope, n.text, v)
	r.declare(r.scope, "this", v)
	r.declare(r.scope, "super", r.super(c.parent))
	for _, part := range n.kids[1:] {
		if part.kind == nBlock {
			r.do(part)
			continue
		}
		key, init := part.kids[0], part.kids[1]
		static := part.text == "static" || part.text == "staticget"
		if !static && (init == nil || init.kind != nFunction || init.arrow) {
			field := &node{kind: nMember, line: key.line, kids: []*node{{kind: nKeyword, text: "this"}, key}}
			set := &node{kind: nAssign, text: "=", line: key.line, kids: []*node{field, init}}
			c.setters = append(c.setters, r.function(&node{kind: nFunction, line: key.line, kids: []*node{{kind: nList}, set}}))
			continue
		}
		name, member := r.eval(key).name, r.eval(init)
		if member.closure != nil {
			member.closure.getter = part.text == "get" || part.text == "staticget"
		}
		map[bool]map[string]*value{true: v.fields, false: c.methods}[static][name] = member
	}
	return v
}

func (r *reader) super(parent *value) *value {
	this := func() *value { return r.keyword(&node{text: "this"}) }
	v := native(func(n *node, args []*value) *value { return r.initialise(n, parent, this(), args) })
	v.get = func(n *node, name string) *value {
		if parent.class == nil || parent.class.methods[name] == nil {
			return r.member(n, parent, name)
		}
		return native(func(n *node, args []*value) *value { return r.apply(n, parent.class.methods[name], this(), args) })
	}
	return v
}

func (r *reader) construct(n *node, class *value, args []*value) *value {
	if class.form == vEither {
		return r.across(class, func(choice *value) *value { return r.construct(n, choice, args) })
	}
	if made := r.newBuiltIn(n, class, args); made != nil {
		return made
	}
	if class.form != vFunction {
		return r.apply(n, class, undefined(), args)
	}
	this := object()
	if class.class != nil {
		r.spend(len(class.class.methods))
		maps.Copy(this.fields, class.class.methods)
	}
	return r.initialise(n, class, this, args)
}

func (r *reader) initialise(n *node, class, this *value, args []*value) *value {
	r.enter()
	defer r.leave()
	// What an object is given while it is made is not in doubt.
	born := r.test.born
	r.test.born = r.guarding()
	defer func() { r.test.born = born }()
	if class.closure != nil {
		r.invoke(class.closure, this, args, nil)
		return this
	} else if class.class == nil {
		if !class.nullish() {
			this.extra = append(this.extra, r.apply(n, class, this, args))
		}
		return this
	}
	constructor := class.class.methods["constructor"]
	if constructor == nil {
		r.initialise(n, class.class.parent, this, args)
	}
	for _, setter := range class.class.setters {
		r.invoke(setter.closure, this, nil, nil)
	}
	if constructor != nil {
		r.apply(n, constructor, this, args)
	}
	return this
}
