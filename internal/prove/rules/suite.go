package rules

import (
	"maps"
	"slices"
	"strings"
)

// A test is one of the file's tests, with what its hooks, its fixtures and its body do.
type test struct {
	title    string
	line     int
	call     *node
	body     *value
	fixtures []*value
	suite    *suite
	born     []guard
	dead     bool

	assertions []*assertion
	expects    []*expectCall
	// own is the first assertion that is not of a fixture or an earlier hook.
	own   int
	steps []step
	// tampers change the application or what it shows by other means than a user has.
	tampers []step
	// delegates says that it calls code of another file, which may assert.
	delegates bool
}

// A step is one thing that a test does.
type step struct {
	name, text string
	on         *value
	line       int
}

// A suite is a file or a describe.
type suite struct {
	parent        *suite
	title         string
	before, after []*value
	used          []*value
}

// callTest reads a call of Playwright's test, expect or a member of those. It returns nil for any other.
func (r *reader) callTest(n *node, f *value, args []*value) *value {
	root, rest, _ := strings.Cut(f.path, ".")
	body := arg(args, len(args)-1)
	switch {
	case root == "expect" || root == "assert":
		return r.callExpect(n, f, args)
	case f.path == playwright+".mergeTests":
		merged := provided("test", whole)
		for _, base := range args {
			merged.fixtures = append(merged.fixtures, base.fixtures...)
		}
		return merged
	case root != "test":
		return nil
	case rest == "info":
		return provided("testInfo", observed)
	case rest == "extend":
		r.judgeOptions(n, arg(args, 0))
		extended := provided("test", whole)
		extended.fixtures = append(slices.Clip(f.fixtures), arg(args, 0))
		return extended
	case rest == "use" || rest == "describe.configure":
		r.judgeOptions(n, arg(args, 0))
		r.noteSettings(n, arg(args, 0))
		r.suite.used = append(r.suite.used, arg(args, 0))
	case strings.HasPrefix(rest, "step"):
		return promised(r.apply(n, arg(args, 1), undefined(), []*value{provided("testInfo", observed)}))
	case strings.HasPrefix(rest, "describe"):
		outer := r.suite
		r.suite = &suite{parent: outer, title: outer.title}
		if len(args) > 1 {
			r.suite.title += r.title(args[0]) + " › "
		}
		r.apply(n, body, undefined(), nil)
		r.suite = outer
	case among("beforeEach beforeAll", rest):
		r.suite.before = append(r.suite.before, r.hook(n, body))
	case among("afterEach afterAll", rest):
		r.suite.after = append(r.suite.after, r.hook(n, body))
	case len(args) > 1 && (rest == "" || body.callable()):
		r.spend(100)
		r.tests = append(r.tests, &test{
			title: r.suite.title + r.title(args[0]), line: n.line, call: n, body: body, fixtures: f.fixtures, suite: r.suite,
			born: r.guarding(), dead: r.dead || r.test != r.outside,
		})
	}
	return undefined()
}

// findLeftOut refuses a test that is switched off by a condition. One in a loop is off only if it is so for every item.
func (r *reader) findLeftOut() {
	runs := map[*node]bool{}
	for _, t := range r.tests {
		runs[t.call] = runs[t.call] || !t.dead
	}
	for call, does := range runs {
		if !does && call.line < lineSpan {
			r.report(Skipped, call.line, "this test can never run, and so proves nothing: mend it, or take it out")
		}
	}
}

func (r *reader) title(v *value) string {
	if v.constant() {
		return v.name
	}
	return r.sum(v).text
}

// hook keeps the guards under which a hook was added.
func (r *reader) hook(n *node, body *value) *value {
	guards, dead := r.guarding(), r.dead
	return native(func(_ *node, args []*value) *value {
		before := r.place
		r.guards, r.dead = slices.Concat(r.guards, guards), r.dead || dead
		defer func() { r.place = before }()
		return r.await(r.apply(n, body, undefined(), args))
	})
}

func (r *reader) runTest(t *test) {
	before, n := r.place, &node{line: t.line}
	r.test, r.guards, r.exits, r.dead = t, t.born, nil, t.dead
	var suites []*suite
	for s := t.suite; s != nil; s = s.parent {
		suites = append(suites, s)
	}
	layers := slices.Clone(t.fixtures)
	for _, s := range slices.Backward(suites) {
		layers = append(layers, s.used...)
	}
	args := []*value{r.fixtures(layers, map[*value]*value{}), provided("testInfo", observed)}
	for _, layer := range layers {
		for _, name := range slices.Sorted(maps.Keys(layer.fields)) {
			if auto, _ := arg(layer.fields[name].items, 1).field("auto").truth(); auto {
				r.member(n, args[0], name)
			}
		}
	}
	for _, s := range slices.Backward(suites) {
		for _, hook := range s.before {
			hook.call(n, args)
		}
	}
	t.own = len(t.assertions)
	r.await(r.apply(n, t.body, undefined(), args))
	for _, s := range suites {
		for _, hook := range s.after {
			hook.call(n, args)
		}
	}
	r.place, r.test = before, r.outside
}

// fixtures returns the first argument of a test. Each layer may build on those before it, and made has what is set up already.
func (r *reader) fixtures(layers []*value, made map[*value]*value) *value {
	all := given("fixtures", observed)
	all.get = func(n *node, name string) *value {
		for i, layer := range slices.Backward(layers) {
			if r.spend(1); layer.fields[name] == nil {
				continue
			}
			fixture := layer.fields[name]
			if fixture.form == vList && len(fixture.items) == 2 && fixture.items[1].form == vObject {
				fixture = fixture.items[0]
			}
			if !fixture.callable() {
				return fixture
			}
			if made[fixture] == nil {
				made[fixture] = given(name, observed)
				use := native(func(_ *node, args []*value) *value {
					made[fixture] = r.await(arg(args, 0))
					return undefined()
				})
				others := r.fixtures(layers, made)
				later := others.get
				others.get = func(n *node, wanted string) *value {
					if wanted == name {
						return r.fixtures(layers[:i], made).get(n, name)
					}
					return later(n, wanted)
				}
				r.await(r.apply(n, fixture, undefined(), []*value{others, use, provided("testInfo", observed)}))
			}
			return made[fixture]
		}
		return r.builtInFixture(name)
	}
	return all
}

func (r *reader) builtInFixture(name string) *value {
	switch {
	case name == "baseURL":
		return provided(baseURL, 0)
	case name == "playwright":
		return provided(playwright, 0)
	case among("page context browser request", name):
		return provided(name, observed)
	case among("browserName isMobile headless viewport locale", name):
		return given(name, 0)
	}
	return given(name, observed|foreign)
}
