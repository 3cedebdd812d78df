package rules

import (
	"slices"
	"strconv"
	"strings"
)

// harmless are Node's modules that reach nothing outside the test.
const harmless = "assert assert/strict buffer crypto path url"

// loader returns require or import.
func (r *reader) loader() *value {
	v := native(func(n *node, args []*value) *value {
		if name := arg(args, 0); name.form == vText {
			return r.load(n.line, name.name)
		}
		r.report(Capability, n.line, "a module is loaded by a computed name, so it cannot be checked")
		return given("module", observed|foreign)
	})
	v.path, v.text, v.traits = "require", "require", whole
	return v
}

// ofNode reports whether a module is one of Node's own.
func ofNode(name string) bool {
	module, _, _ := strings.Cut(name, "/")
	return strings.HasPrefix(name, "node:") || among("child_process cluster dgram dns fs http http2 https inspector module net os process "+
		"readline repl stream timers tls util v8 vm wasi worker_threads zlib", module)
}

func (r *reader) load(line int, name string) *value {
	bare := strings.TrimPrefix(name, "node:")
	module, _, _ := strings.Cut(bare, "/")
	switch {
	case name == playwright || name == "playwright/test":
		return provided(playwright, 0)
	case among(harmless, bare):
		return provided(module, 0)
	case module == "timers":
		r.reportSleep(line, strconv.Quote(name))
	case ofNode(name):
		r.report(Capability, line, "a browser test has no use for Node's module %q", short(name))
	case r.Project == nil:
		r.report(Import, line, "%q cannot be checked or run: a test is one file, so move what it needs into this one", short(name))
	default:
		if v := r.fromProject(line, name); v != nil {
			return v
		} else if strings.HasPrefix(name, ".") {
			r.report(Import, line, "there is no file %q", short(name))
		} else {
			r.report(Import, line, "%q is no file of the project, and a package cannot be checked: allow it by name if you trust it", short(name))
		}
	}
	return r.unread(name, foreign)
}

// unread returns a module that is not read. A foreign one may assert for the test.
func (r *reader) unread(name string, is traits) *value {
	v := given(name, observed|is)
	// A team's own fixtures are still Playwright's test.
	v.get = func(n *node, name string) *value {
		if among("test it expect", name) {
			return r.member(n, provided(playwright, 0), strings.Replace(name, "it", "test", 1))
		}
		return r.suffixed(vMember, v, name, nil)
	}
	return v
}

// imports binds the names of an import, or passes on those of an export from another module.
func (r *reader) imports(n *node) {
	from := len(r.findings)
	module := r.load(n.line, n.text)
	// What a neighbour imports counts against the test only where the test comes to use it.
	var against []Finding
	if n.line >= lineSpan && len(n.kids) > 0 && module.traits&foreign != 0 && !strings.HasPrefix(n.kids[0].kids[1].text, exports) {
		against, r.findings = slices.Clone(r.findings[from:]), r.findings[:from]
	}
	for _, named := range n.kids {
		v, exported, name := module, named.kids[0].text, named.kids[1]
		switch {
		case exported == "default" && module.path == playwright:
			v = r.member(name, module, "test")
		case exported != "*" && (exported != "default" || module.get != nil && module.of != nil):
			v = r.member(name, module, exported)
		}
		own := r.lookUp(exports).value
		if passed, passes := strings.CutPrefix(name.text, exports); passed == "*" {
			own.items = append(own.items, v)
		} else if passes {
			own.fields[passed] = v
		} else {
			r.declare(r.scope, name.text, v)
			r.scope.names[name.text].against = against
		}
	}
}
