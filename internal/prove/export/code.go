package export

// An expr is a value in any of the three languages. Beside the types below, it is a string, an int or a bool.
// Names are spelled as in JavaScript. Text from a connector is only ever a string, a key of data, or a regex.
type expr any

type (
	// A name is a variable of the file's, or a constant of the helpers'.
	name string
	// A regex is in the syntax that JavaScript and Python share.
	regex string
	// A joined is texts, one after another.
	joined []expr
	list   []expr
	// An object's keys are names. Those of data are a connector's own, and stay as they are.
	object []entry
	data   []entry
	entry  struct {
		key   string
		value expr
	}
	// A member is a value of data.
	member struct {
		of  expr
		key string
	}
	// A call is of a helper, or of a method of Playwright's if it is on something. Python takes the options by keyword.
	call struct {
		on      expr
		name    string
		args    []expr
		options object
	}
	lambda struct {
		parameter name
		body      expr
	}
	// An idiom is what the languages say in ways of their own, with %s for each argument. test, if set, replaces js in a test.
	idiom struct {
		js, test, python string
		args             []expr
	}
)

// A statement is one of the types below, or an expr.
type statement any

type (
	// A define makes a constant, and an assign changes a variable or a member.
	define struct {
		name  name
		value expr
	}
	assign struct{ to, value expr }
	when   struct {
		condition expr
		body      []statement
	}
	// An each has the variables index and item.
	each struct {
		of   expr
		body []statement
	}
	step struct {
		title string
		body  []statement
	}
	// An inTest is left out of scripts.
	inTest struct {
		comment string
		check   expr
	}
)

// The variables of every file.
const (
	page    name = "page"
	inputs  name = "inputs"
	outputs name = "outputs"
	secrets name = "secrets"
	baseURL name = "BASE_URL"
	index   name = "index"
	item    name = "item"
)

func helper(name string, args ...expr) call { return call{name: name, args: args} }

func method(on expr, name string, args ...expr) call { return call{on: on, name: name, args: args} }

// with adds an option, unless it has the zero value.
func (c call) with(key string, value expr) call {
	c.options = c.options.with(key, value)
	return c
}

func (o object) with(key string, value expr) object {
	if items, isList := value.(list); isList && items == nil {
		return o
	}
	switch value {
	case nil, "", 0, false:
		return o
	}
	return append(o[:len(o):len(o)], entry{key, value})
}

// assertion is one of Playwright's, which waits.
func assertion(about expr, matcher string, args ...expr) call {
	return method(helper("expect", about), matcher, args...).with("timeout", name("TIMEOUT"))
}

func orElse(value, fallback expr) expr {
	return idiom{js: "(%s ?? %s)", python: "(%s or %s)", args: []expr{value, fallback}}
}

func listOf(texts []string) (items list) {
	for _, text := range texts {
		items = append(items, text)
	}
	return items
}

// join leaves out empty texts, and makes one of neighbouring ones.
func join(parts ...expr) expr {
	var all joined
	for _, part := range parts {
		text, isText := part.(string)
		last, follows := "", false
		if len(all) > 0 {
			last, follows = all[len(all)-1].(string)
		}
		if isText && follows {
			all[len(all)-1] = last + text
		} else if !isText || text != "" {
			all = append(all, part)
		}
	}
	switch len(all) {
	case 0:
		return ""
	case 1:
		return all[0]
	}
	return all
}
