package rules

import (
	"fmt"
	"path/filepath"
	"slices"
)

// A reader follows a file as Playwright would run it, with terms for whatever only the application knows.
// It takes both sides of every condition, and at the end reads the functions that nothing called.
type reader struct {
	Options
	findings []Finding
	tests    []*test
	// test is the one being read. Outside all of them it is outside.
	test, outside *test
	suite         *suite

	// files are the test's and then its neighbours', in the order of their lines.
	files      []string
	root       string
	neighbours map[string]*value
	resolved   map[[2]string]string
	// guessing says that no host was given, begun that the test has opened an address, and configuring that this is Playwright's config.
	guessing, begun, configuring bool

	place
	// exits are the returns and breaks that may have been taken before this point.
	exits    []guard
	closures []*closure
	ran      map[*node]bool
	line     int
	// spent and depth hold the reading within its limits.
	spent, depth int
}

// A place is what surrounds the code that is being read.
type place struct {
	scope  *scope
	frame  *frame
	guards []guard
	// dead code cannot run, page code runs in the browser, and timed code after a timer.
	dead, page, timed bool
	// serving code answers a route, where a delay stands for a slow server.
	serving bool
	// uncalled code is in a function that no call was seen of. The language may still call it, as it does toString.
	uncalled bool
}

// A guard is a reason why code may not run, or why its failure may not count.
type guard struct {
	kind   guardKind
	reason *value
	// sure says that the code runs all the same.
	sure bool
	// ends is the jump that an exit is: return, break or continue.
	ends string
}

// The kinds read on from "the check is now".
type guardKind string

const (
	inCondition guardKind = "in a condition"
	inLoop      guardKind = "in a loop"
	inCallback  guardKind = "in a callback that may never be called"
	inRetry     guardKind = "in a block that is tried until it passes"
	inTry       guardKind = "in a try"
	swallowed   guardKind = "where its failure is caught"
	afterExit   guardKind = "after a return, a break or a continue"
)

const (
	maxSpent = 6_000_000
	maxDepth = 600
)

// tooIntricate ends a reading that is past its limits.
type tooIntricate struct{}

func (r *reader) spend(work int) {
	if r.spent += work; r.spent > maxSpent {
		panic(tooIntricate{})
	}
}

func (r *reader) enter() {
	if r.depth++; r.depth > maxDepth {
		panic(tooIntricate{})
	}
	r.spend(1)
}

func (r *reader) leave() { r.depth-- }

func read(source []byte, o Options) (*reader, error) {
	code, err := Decode(source)
	if err != nil {
		return nil, err
	}
	tree, err := parseFile(code, 0)
	if err != nil {
		return nil, err
	}
	r, path := newReader(o), ""
	if o.Project != nil {
		if path, err = filepath.Abs(o.Project.File); err != nil {
			return nil, err
		}
		// Its neighbours are found by their real paths.
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		r.Project = &Project{File: path, Packages: o.Project.Packages}
		var config string
		if r.root, config = r.Project.root(); config != "" && r.guessing {
			r.Hosts = r.Project.configured(config)
		}
	}
	return r, r.withinLimits(func() {
		r.begin(path, tree)
		r.findSecrets(code, 0)
		r.readTree(tree)
	})
}

func newReader(o Options) *reader {
	o.Hosts = slices.Clone(o.Hosts)
	r := &reader{
		Options: o, outside: new(test), suite: new(suite), ran: map[*node]bool{}, line: 1,
		neighbours: map[string]*value{}, resolved: map[[2]string]string{}, guessing: len(o.Hosts) == 0,
	}
	r.test, r.scope, r.frame = r.outside, &scope{function: true}, new(frame)
	return r
}

func (r *reader) withinLimits(do func()) (err error) {
	defer func() {
		if cause := recover(); cause == (tooIntricate{}) {
			err = unreadable(r.line, "the test nests too deeply or repeats too much to be checked: make it simpler, or split it")
		} else if cause != nil {
			panic(cause)
		}
	}()
	do()
	return nil
}

func (r *reader) readTree(tree *node) {
	r.do(tree)
	for i := 0; i < len(r.tests); i++ {
		r.runTest(r.tests[i])
	}
	r.findLeftOut()
	r.test, r.dead, r.uncalled = r.outside, true, true
	delegates := r.outside.delegates
	for i := 0; i < len(r.closures); i++ {
		// A neighbour serves many tests, and this one answers only for what it uses.
		if c := r.closures[i]; !r.ran[c.node] && c.node.line < lineSpan {
			r.page = c.page
			r.invoke(c, given("this", observed), nil, func(int) *value { return given("argument", observed) })
		}
	}
	r.outside.delegates = delegates
	r.judgeAssertions()
}

func (r *reader) report(rule string, line int, format string, args ...any) {
	r.spend(10)
	r.findings = append(r.findings, finding(rule, max(line, 1), fmt.Sprintf(format, args...)))
}

// under reads code behind a guard.
func (r *reader) under(g guard, dead bool, do func()) {
	r.spend(len(r.guards))
	before := r.place
	r.guards, r.dead = append(slices.Clip(r.guards), g), r.dead || dead
	do()
	r.place = before
}

// when reads code that runs only if a condition is as wanted.
func (r *reader) when(condition *value, wanted bool, do func()) {
	is, known := condition.truth()
	if !wanted {
		condition = r.term("!", condition)
	}
	r.under(guard{kind: inCondition, reason: r.term("if", condition), sure: known}, known && is != wanted, do)
}

// guarding returns every guard on this point.
func (r *reader) guarding() []guard {
	r.spend(len(r.guards) + len(r.exits))
	return slices.Concat(r.guards, r.exits)
}

// doubts returns why this point may not be reached, leaving out what was so already at an earlier one.
func (r *reader) doubts(earlier []guard) (reasons []*value) {
	for _, g := range r.guarding() {
		if r.spend(len(earlier)); !g.sure && !slices.Contains(earlier, g) {
			reasons = append(reasons, g.reason)
		}
	}
	return reasons
}

type scope struct {
	parent   *scope
	names    map[string]*variable
	function bool
}

type variable struct {
	value *value
	// born are the guards on its declaration.
	born     []guard
	uncalled bool
	// against is what its first use breaches.
	against []Finding
}

func (r *reader) lookUp(name string) *variable {
	for s := r.scope; s != nil; s = s.parent {
		if r.spend(1); s.names[name] != nil {
			return s.names[name]
		}
	}
	return nil
}

func (r *reader) declare(s *scope, name string, v *value) {
	if s.names == nil {
		s.names = map[string]*variable{}
	}
	s.names[name] = &variable{value: v, born: r.guarding(), uncalled: r.uncalled}
}

// replace returns what a variable or a field holds after an assignment that may not happen.
func (r *reader) replace(born []guard, old, assigned *value) *value {
	if r.dead {
		return old
	}
	if reasons := r.doubts(born); len(reasons) > 0 {
		return r.either(reasons, old, assigned)
	}
	return assigned
}
