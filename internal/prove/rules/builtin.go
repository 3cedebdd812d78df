package rules

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
)

// callBuiltIn works out what the language's own functions give. It returns nil for any other.
func (r *reader) callBuiltIn(n *node, f *value, args []*value) *value {
	first := arg(args, 0)
	switch f.path {
	case "setTimeout", "setInterval", "window.setTimeout", "window.setInterval":
		r.judgeTimer(n, args)
		return given("timer", 0)
	case "Promise.resolve":
		return promised(first)
	case "Promise.all":
		if !first.closed(vList) {
			return promised(r.term("all", first), promisesIn(first)...)
		}
		results := list()
		for _, item := range first.items {
			results.items = append(results.items, promised(item).of)
		}
		return promised(results, promisesIn(first)...)
	case "Promise.race", "Promise.any", "Promise.allSettled":
		return promised(r.term(f.name, first, given("", observed)), behind(swallowed, first))
	case "Object.freeze":
		return first
	case "Object.keys", "Object.values", "Object.entries":
		return r.entries(f.name, first)
	case "Object.assign":
		for _, from := range args[min(1, len(args)):] {
			for _, name := range slices.Sorted(maps.Keys(from.fields)) {
				r.set(n, first, text(name), from.fields[name])
			}
			if !from.closed(vObject) {
				r.set(n, first, given("any", 0), from)
			}
		}
		return first
	case "String":
		if first.constant() {
			return text(first.name)
		}
	case "String.fromCharCode", "String.fromCodePoint":
		var letters []rune
		for _, code := range args {
			letter, ok := code.number()
			if letters = append(letters, rune(letter)); !ok {
				return nil
			}
		}
		return r.folded(string(letters))
	case "atob":
		if plain, err := base64.StdEncoding.DecodeString(first.name); first.form == vText && err == nil {
			return r.folded(string(plain))
		}
	case "RegExp":
		return r.newBuiltIn(n, f, args)
	case "path.join", "path.resolve":
		for _, part := range args[min(1, len(args)):] {
			if f.name == "resolve" && strings.HasPrefix(part.name, "/") {
				first = text("")
			}
			first = r.binary("+", r.binary("+", first, text("/")), part)
		}
		return first
	}
	return nil
}

func (r *reader) entries(part string, v *value) *value {
	if !v.closed(vObject) {
		return r.term(part, v)
	}
	made := list()
	for _, name := range slices.Sorted(maps.Keys(v.fields)) {
		r.spend(1)
		key, field := text(name), v.fields[name]
		made.items = append(made.items, map[string]*value{"keys": key, "values": field, "entries": list(key, field)}[part])
	}
	return made
}

func (r *reader) newBuiltIn(n *node, class *value, args []*value) *value {
	first, second := arg(args, 0), arg(args, 1)
	switch class.path {
	case "Promise":
		var results, reasons []*value
		born := r.guarding()
		resolve := native(func(n *node, args []*value) *value {
			doubts := r.doubts(born)
			if r.timed && len(doubts) == 1 && !r.dead && !r.serving {
				r.reportSleep(n.line, "a timer's promise")
			}
			results, reasons = append(results, arg(args, 0)), append(reasons, doubts...)
			return undefined()
		})
		r.apply(n, first, undefined(), []*value{resolve, given("reject", 0)})
		return promised(r.term("promised", slices.Concat(results, reasons)...))
	case "RegExp":
		if first.form == vText && len(args) == 1 {
			return constant(vRegexp, "/"+first.name+"/")
		} else if first.form == vText && second.form == vText {
			return constant(vRegexp, "/"+first.name+"/"+second.name)
		}
		return r.term("RegExp", args...)
	case "URL":
		return r.term("URL", args...)
	case "Set", "Map":
		made := list()
		made.extra = []*value{r.term(class.path, args...)}
		return made
	}
	return nil
}

// method reads a call of a method that the file does not define.
func (r *reader) method(n *node, v *value, name string, args []*value) *value {
	if made := r.textMethod(v, name, args); made != nil {
		return made
	}
	first := arg(args, 0)
	switch {
	case among("then catch finally", name):
		return r.chain(n, promised(v), name, args)
	case among("forEach map flatMap filter find findIndex some every", name) && first.callable():
		return r.mapped(n, v, name, first)
	case v.closed(vList) && name == "push" && len(r.doubts(nil)) == 0 && !r.dead:
		v.items = append(slices.Clip(v.items), args...)
		return number(float64(len(v.items)))
	case v.form == vList && among("push pop shift unshift splice sort reverse fill copyWithin add set delete clear", name):
		r.grow(v, name, r.handOver(n, v, args)...)
		if len(v.extra) > 0 {
			v.extra[len(v.extra)-1].promises = promisesIn(list(args...))
		}
		return r.suffixed(vCall, v, name, nil)
	}
	return r.browserMethod(n, v, name, args)
}

func (r *reader) textMethod(v *value, name string, args []*value) *value {
	all := func(values []*value) (texts []string, ok bool) {
		for _, v := range values {
			if r.spend(1 + len(v.name)/100); v.form != vText && v.form != vNumber {
				return nil, false
			}
			texts = append(texts, v.name)
		}
		return texts, true
	}
	with, ok := all(args)
	if !ok {
		return nil
	}
	if items, ok := all(v.items); ok && v.closed(vList) && name == "join" {
		between := append(with, ",")[0]
		r.spend(len(items) * len(between) / 10)
		return r.folded(strings.Join(items, between))
	} else if ok && v.closed(vList) && name == "reverse" && !r.dead {
		v.items = slices.Clone(v.items)
		slices.Reverse(v.items)
		return v
	}
	change := map[string]func(string) string{"toLowerCase": strings.ToLower, "toUpperCase": strings.ToUpper, "trim": strings.TrimSpace}[name]
	switch {
	case v.form != vText:
	case change != nil:
		return r.folded(change(v.name))
	case name == "concat":
		return r.folded(v.name + strings.Join(with, ""))
	case name == "replace" && len(with) == 2 && !strings.Contains(with[1], "$"):
		return r.folded(strings.Replace(v.name, with[0], with[1], 1))
	case name == "split" && len(with) == 1:
		made := list()
		for part := range strings.SplitSeq(v.name, with[0]) {
			r.spend(1)
			made.items = append(made.items, text(part))
		}
		return made
	}
	return nil
}

// mapped reads a list's method that calls f for each item.
func (r *reader) mapped(n *node, all *value, name string, f *value) *value {
	results, body := list(), n
	if f.closure != nil {
		body = f.closure.node
	}
	r.iterate(body, all, func(item, index *value) {
		results.items = append(results.items, r.apply(n, f, undefined(), []*value{item, index}))
	})
	if name == "forEach" {
		return undefined() // and so the promises are lost
	} else if name == "map" && all.closed(vList) && len(all.items) == len(results.items) {
		return results
	}
	made := r.suffixed(vCall, all, name, []*value{results})
	made.promises = promisesIn(results)
	return made
}

// chain reads then, catch and finally.
func (r *reader) chain(n *node, p *value, name string, args []*value) *value {
	next, handler := p, arg(args, 1)
	if name == "catch" {
		handler = arg(args, 0)
	} else if f := arg(args, 0); !f.nullish() {
		result := promised(r.apply(n, f, undefined(), []*value{p.of}), p.promises...)
		if next = promised(p.of, result.promises...); name == "then" {
			next = result
		}
	}
	if handler.nullish() {
		return next
	}
	kind, caught := swallowed, given("catch", observed)
	if handler.closure != nil && rethrows(handler.closure.node.kids[1]) {
		kind = inTry
	}
	var instead *value
	r.under(guard{kind: inCondition, reason: caught}, false, func() {
		instead = promised(r.apply(n, handler, undefined(), []*value{given("error", observed)}))
	})
	return promised(r.either([]*value{caught}, next.of, instead.of), append(instead.promises, behind(kind, next))...)
}
