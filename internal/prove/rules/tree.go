package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// A node is a piece of syntax. Patterns have the form of the expressions that they look like.
type node struct {
	kind kind
	text string
	kids []*node // an absent part is nil
	line int
	// These are of a function.
	async, arrow, generator bool
	digest                  string
}

type kind int

const (
	nName     kind = iota
	nText          // a string, without its quotes and escapes
	nNumber        //
	nRegexp        //
	nKeyword       // true, null, this, super, import…
	nTemplate      // the parts
	nList          // the items
	nObject        // properties and spreads
	nProperty      // key, value; text has "static" and "get"
	nSpread        // value
	nMember        // object, key
	nCall          // function, arguments
	nNew           // class, arguments
	nUnary         // operand; text is the operator
	nBinary        // left, right
	nAssign        // target, value
	nChoice        // condition, then, else
	nSequence      // the expressions
	nFunction      // parameters, body; text is its name
	nClass         // parent, properties
	nBlock         // the statements
	nDeclare       // assignments; text is var, let, const or function
	nLoop          // start, condition, step, body
	nEach          // target, collection, body; text is of or in
	nSwitch        // value, cases
	nCase          // value, block
	nTry           // body, error, catch, finally
	nJump          // value or label; text is return, throw, break or continue
	nLabel         // statement
	nImport        // properties from what is exported to a name; text is the module
)

// contains reports whether n or a node below it passes the test.
func (n *node) contains(test func(*node) bool) bool {
	return n != nil && (test(n) || slices.ContainsFunc(n.kids, func(kid *node) bool { return kid.contains(test) }))
}

// A builder turns the parser's many types into nodes that know their lines.
type builder struct {
	code         string
	marks        []mark
	cursor, line int
	// exports are assignments to the file's exports, for its end.
	exports []*node
}

// exports is a name that no code can have, of the object that takes a file's exports. An import to exports+name passes that name on.
const exports = "export "

func (b *builder) leaf(kind kind, token []byte) *node {
	return &node{kind: kind, text: string(token), line: b.find(string(token))}
}

func (b *builder) node(kind kind, text string, kids ...*node) *node {
	n := &node{kind: kind, text: text, kids: kids, line: b.line}
	if at := slices.IndexFunc(kids, func(kid *node) bool { return kid != nil }); at >= 0 {
		n.line = kids[at].line
	}
	return n
}

// keyed returns a node that is at the line of its keyword.
func (b *builder) keyed(kind kind, keyword string, value js.INode) *node {
	n := b.leaf(kind, []byte(keyword))
	n.kids = []*node{b.of(value)}
	return n
}

func (b *builder) block(list []js.IStmt) *node {
	kids := make([]*node, len(list))
	for i, statement := range list {
		kids[i] = b.of(statement)
	}
	return b.node(nBlock, "", kids...)
}

func (b *builder) of(syntax js.INode) *node {
	switch s := syntax.(type) {
	case *js.Var:
		return b.leaf(nName, s.Name())
	case *js.LiteralExpr:
		return b.literal(*s)
	case *js.ImportMetaExpr:
		return &node{kind: nKeyword, text: "import.meta", line: b.find("import")}
	case *js.NewTargetExpr:
		return b.node(nKeyword, "new.target")
	case *js.GroupExpr:
		return b.of(s.X)
	case *js.TemplateExpr:
		return b.template(s)
	case *js.ArrayExpr:
		var kids []*node
		for _, item := range s.List {
			kids = append(kids, b.spread(item.Spread, b.of(item.Value)))
		}
		return b.node(nList, "", kids...)
	case *js.ObjectExpr:
		var kids []*node
		for _, p := range s.List {
			if method, ok := p.Value.(*js.MethodDecl); ok {
				kids = append(kids, b.method(method))
			} else if p.Spread {
				kids = append(kids, b.spread(true, b.of(p.Value)))
			} else {
				kids = append(kids, b.property(p.Name, p.Value, p.Init))
			}
		}
		return b.node(nObject, "", kids...)
	case *js.BindingArray:
		return b.parameters(js.Params{List: s.List, Rest: s.Rest})
	case *js.BindingObject:
		var kids []*node
		for _, p := range s.List {
			kids = append(kids, b.property(p.Key, p.Value.Binding, p.Value.Default))
		}
		if s.Rest != nil {
			kids = append(kids, b.spread(true, b.of(s.Rest)))
		}
		return b.node(nObject, "", kids...)
	case *js.DotExpr:
		return b.node(nMember, "", b.of(s.X), b.leaf(nText, []byte(s.Y.String())))
	case *js.IndexExpr:
		return b.node(nMember, "", b.of(s.X), b.of(s.Y))
	case *js.CallExpr:
		return b.call(nCall, s.X, &s.Args)
	case *js.NewExpr:
		return b.call(nNew, s.X, s.Args)
	case *js.UnaryExpr:
		return b.node(nUnary, s.Op.String(), b.of(s.X))
	case *js.YieldExpr:
		return b.node(nUnary, "yield", b.of(s.X))
	case *js.BinaryExpr:
		op, kind := s.Op.String(), nBinary
		if strings.HasSuffix(op, "=") && !slices.Contains([]string{"==", "===", "!=", "!==", "<=", ">="}, op) {
			kind = nAssign
		}
		return b.node(kind, op, b.of(s.X), b.of(s.Y))
	case *js.CondExpr:
		return b.node(nChoice, "", b.of(s.Cond), b.of(s.X), b.of(s.Y))
	case *js.CommaExpr:
		var kids []*node
		for _, item := range s.List {
			kids = append(kids, b.of(item))
		}
		return b.node(nSequence, "", kids...)
	case *js.ArrowFunc:
		n := b.function(s.Params, s.Body, s.Async, false)
		n.arrow = true
		return n
	case *js.FuncDecl:
		name := b.name(s.Name)
		n := b.function(s.Params, s.Body, s.Async, s.Generator)
		n.text = name
		return n
	case *js.ClassDecl:
		return b.class(s)
	}
	return b.statement(syntax)
}

func (b *builder) statement(syntax js.INode) *node {
	switch s := syntax.(type) {
	case *js.ExprStmt:
		return b.node(nSequence, "", b.of(s.Value))
	case *js.BlockStmt:
		if s != nil {
			return b.block(s.List)
		}
	case *js.VarDecl:
		var kids []*node
		for _, item := range s.List {
			kids = append(kids, b.node(nAssign, "=", b.of(item.Binding), b.of(item.Default)))
		}
		return b.node(nDeclare, s.TokenType.String(), kids...)
	case *js.IfStmt:
		return b.node(nChoice, "", b.of(s.Cond), b.of(s.Body), b.of(s.Else))
	case *js.WhileStmt:
		return b.node(nLoop, "", nil, b.of(s.Cond), nil, b.of(s.Body))
	case *js.DoWhileStmt:
		body := b.of(s.Body)
		return b.node(nLoop, "do", nil, b.of(s.Cond), nil, body)
	case *js.ForStmt:
		return b.node(nLoop, "", b.of(s.Init), b.of(s.Cond), b.of(s.Post), b.of(s.Body))
	case *js.ForInStmt:
		return b.node(nEach, "in", b.of(s.Init), b.of(s.Value), b.of(s.Body))
	case *js.ForOfStmt:
		return b.node(nEach, "of", b.of(s.Init), b.of(s.Value), b.of(s.Body))
	case *js.SwitchStmt:
		kids := []*node{b.of(s.Init)}
		for _, clause := range s.List {
			kids = append(kids, b.node(nCase, "", b.of(clause.Cond), b.block(clause.List)))
		}
		return b.node(nSwitch, "", kids...)
	case *js.TryStmt:
		return b.node(nTry, "", b.of(s.Body), b.of(s.Binding), b.of(s.Catch), b.of(s.Finally))
	case *js.ReturnStmt:
		// An arrow function's short body has no keyword to find.
		return b.node(nJump, "return", b.of(s.Value))
	case *js.ThrowStmt:
		return b.keyed(nJump, "throw", s.Value)
	case *js.BranchStmt:
		n := b.keyed(nJump, s.Type.String(), nil)
		if s.Label != nil {
			n.kids[0] = b.leaf(nText, s.Label)
		}
		return n
	case *js.LabelledStmt:
		return b.keyed(nLabel, string(s.Label), s.Value)
	case *js.WithStmt:
		return b.node(nBlock, "", b.leaf(nKeyword, []byte("with")), b.of(s.Cond), b.of(s.Body))
	case *js.ImportStmt:
		return b.imports(s)
	case *js.ExportStmt:
		return b.export(s)
	}
	return nil
}

func (b *builder) export(s *js.ExportStmt) *node {
	assign := func(name string, v *node) *node {
		return b.node(nAssign, "=", b.node(nMember, "", b.node(nName, exports), b.node(nText, name)), v)
	}
	var passed []*node
	for _, alias := range s.List {
		name := strings.Trim(string(alias.Binding), `"'`)
		from := cmp.Or(strings.Trim(string(alias.Name), `"'`), name)
		if s.Module != nil {
			passed = append(passed, b.node(nProperty, "", b.node(nText, from), b.node(nName, exports+name)))
		} else if name != "" {
			b.exports = append(b.exports, assign(name, b.node(nName, from)))
		}
	}
	if s.Module != nil {
		n := b.quoted(nImport, s.Module, 1)
		n.kids = passed
		return n
	}
	n := b.of(s.Decl)
	switch {
	case n == nil:
	case (n.kind == nFunction || n.kind == nClass) && n.text != "":
		b.exports = append(b.exports, assign(map[bool]string{true: "default", false: n.text}[s.Default], b.node(nName, n.text)))
	case s.Default:
		return assign("default", n)
	default:
		for _, name := range declared(n) {
			b.exports = append(b.exports, assign(name, b.node(nName, name)))
		}
	}
	return n
}

// declared returns the names that a declaration or a pattern binds.
func declared(n *node) (names []string) {
	switch {
	case n == nil:
	case n.kind == nName:
		return []string{n.text}
	case n.kind == nAssign:
		return declared(n.kids[0])
	case n.kind == nProperty:
		return declared(n.kids[1])
	default:
		for _, kid := range n.kids {
			names = append(names, declared(kid)...)
		}
	}
	return names
}

func (b *builder) imports(s *js.ImportStmt) *node {
	var kids []*node
	if s.List != nil {
		kids = []*node{} // it had only types
	}
	add := func(exported string, name []byte) {
		kids = append(kids, b.node(nProperty, "", b.node(nText, strings.Trim(exported, `"'`)), b.leaf(nName, name)))
	}
	if s.Default != nil {
		add("default", s.Default)
	}
	for _, alias := range s.List {
		if alias.Name != nil {
			add(string(alias.Name), alias.Binding)
		} else if alias.Binding != nil {
			add(string(alias.Binding), alias.Binding)
		}
	}
	n := b.quoted(nImport, s.Module, 1)
	n.kids = kids
	return n
}

func (b *builder) literal(l js.LiteralExpr) *node {
	switch {
	case l.TokenType == js.StringToken:
		return b.quoted(nText, l.Data, 1)
	case l.TokenType == js.RegExpToken:
		return b.leaf(nRegexp, l.Data)
	case js.IsNumeric(l.TokenType):
		return b.leaf(nNumber, l.Data)
	}
	return b.leaf(nKeyword, l.Data)
}

// quoted returns a string or a part of a template, which opens with one byte and closes with so many.
func (b *builder) quoted(kind kind, token []byte, closing int) *node {
	n := b.leaf(kind, token)
	n.text = unescape(n.text[1:max(1, len(n.text)-closing)])
	return n
}

func unescape(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		if out.WriteString(before); !found || after == "" {
			return out.String()
		}
		if digits, rest, ok := strings.Cut(after, "}"); ok && strings.HasPrefix(digits, "u{") {
			code, _ := strconv.ParseInt(digits[2:], 16, 32) // esbuild wrote it
			out.WriteRune(rune(code))
			text = rest
		} else if after[0] == '0' {
			out.WriteByte(0)
			text = after[1:]
		} else if letter, _, rest, err := strconv.UnquoteChar(`\`+after[:min(len(after), 5)], 0); err == nil {
			out.WriteRune(letter)
			text = after[min(len(after), 5)-len(rest):]
		} else {
			out.WriteByte(after[0])
			text = after[1:]
		}
	}
}

func (b *builder) template(t *js.TemplateExpr) *node {
	tag := b.of(t.Tag)
	var kids []*node
	for _, part := range t.List {
		kids = append(kids, b.quoted(nText, part.Value, len("${")), b.of(part.Expr))
	}
	n := b.node(nTemplate, "", append(kids, b.quoted(nText, t.Tail, 1))...)
	if tag != nil {
		return b.node(nCall, "", tag, n)
	}
	return n
}

func (b *builder) spread(is bool, n *node) *node {
	if is {
		return b.node(nSpread, "", n)
	}
	return n
}

func (b *builder) name(v *js.Var) string {
	if v == nil {
		return ""
	}
	return b.of(v).text
}

func (b *builder) key(name js.ClassElementName) *node {
	switch {
	case name.Private != nil:
		return b.leaf(nText, name.Private.Name())
	case name.Computed != nil:
		return b.of(name.Computed)
	case js.IsNumeric(name.Literal.TokenType), name.Literal.TokenType == js.StringToken:
		return b.literal(name.Literal)
	}
	return b.leaf(nText, name.Literal.Data)
}

func (b *builder) property(name *js.PropertyName, value js.INode, fallback js.IExpr) *node {
	before := b.cursor
	key := b.key(js.ClassElementName{PropertyName: *name})
	if v, ok := value.(*js.Var); ok && name.IsIdent(v.Name()) {
		b.cursor = before // the one word is both
	}
	return b.node(nProperty, "", key, b.defaulted(value, fallback))
}

func (b *builder) defaulted(target js.INode, fallback js.IExpr) *node {
	if fallback == nil {
		return b.of(target)
	}
	return b.node(nAssign, "=", b.of(target), b.of(fallback))
}

func (b *builder) parameters(p js.Params) *node {
	var kids []*node
	for _, item := range p.List {
		kids = append(kids, b.defaulted(item.Binding, item.Default))
	}
	if p.Rest != nil {
		kids = append(kids, b.spread(true, b.of(p.Rest)))
	}
	return b.node(nList, "", kids...)
}

func (b *builder) function(p js.Params, body js.BlockStmt, async, generator bool) *node {
	n := b.node(nFunction, "", b.parameters(p), b.block(body.List))
	n.async, n.generator = async, generator
	return n
}

func (b *builder) method(m *js.MethodDecl) *node {
	n := b.node(nProperty, "", b.key(m.Name), b.function(m.Params, m.Body, m.Async, m.Generator))
	if m.Static {
		n.text = "static"
	}
	if m.Get {
		n.text += "get"
	}
	return n
}

func (b *builder) class(c *js.ClassDecl) *node {
	name := b.name(c.Name)
	kids := []*node{b.of(c.Extends)}
	for _, item := range c.List {
		switch {
		case item.StaticBlock != nil:
			kids = append(kids, b.of(item.StaticBlock))
		case item.Method != nil:
			kids = append(kids, b.method(item.Method))
		case item.Static:
			kids = append(kids, b.node(nProperty, "static", b.key(item.Name), b.of(item.Init)))
		default:
			kids = append(kids, b.node(nProperty, "", b.key(item.Name), b.of(item.Init)))
		}
	}
	return b.node(nClass, name, kids...)
}

func (b *builder) call(kind kind, function js.IExpr, args *js.Args) *node {
	kids, line := []*node{b.of(function)}, b.line
	if args != nil {
		for _, arg := range args.List {
			kids = append(kids, b.spread(arg.Rest, b.of(arg.Value)))
		}
	}
	return &node{kind: kind, kids: kids, line: line}
}
