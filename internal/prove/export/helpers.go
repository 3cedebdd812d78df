package export

import (
	"embed"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed runtime/*.ts runtime/*.py
var runtime embed.FS

// A library is the helpers of one form, taken from the files in runtime/.
type library struct {
	parts []part
	// imports has the module of each name that is imported. It is empty for a Python module that is imported whole.
	imports map[string]string
}

// A part is one declaration, with its comment.
type part struct {
	name, code string
	needs      []string
}

// The files of runtime/ that every form has: those with a twin in Python, and those that run in the browser.
var (
	twinned   = []string{"steps", "fields", "widgets", "lists", "text"}
	inBrowser = []string{"page", "controls"}
)

func filesWith(own string) []string { return slices.Concat(twinned, []string{own}, inBrowser) }

var (
	testHelpers       = sync.OnceValue(func() library { return readTypeScript(filesWith("test")...).linked() })
	javaScriptHelpers = sync.OnceValue(func() library { return readTypeScript(filesWith("script")...).untyped().linked() })
	pythonHelpers     = sync.OnceValue(func() library { return readPython().linked() })
)

func helpers(form Form) library {
	return map[Form]func() library{Test: testHelpers, JavaScript: javaScriptHelpers, Python: pythonHelpers}[form]()
}

// OneTimeCode returns the TypeScript of the function oneTimeCode, which makes the current code of a seed and needs no import.
func OneTimeCode() string {
	p, _ := testHelpers().part("oneTimeCode")
	return p.code
}

func source(name string) string {
	text, _ := runtime.ReadFile("runtime/" + name) // it is embedded
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// readTypeScript relies on a blank line between declarations, and none within one.
func readTypeScript(files ...string) library {
	imported := regexp.MustCompile(`(?m)^import \{ (.*) \} from '([^.].*)';$`)
	declared := regexp.MustCompile(`(?m)^export ((?:async function|function|const|type|interface) (\w+))`)
	l := library{imports: map[string]string{}}
	for _, file := range files {
		text := source(file + ".ts")
		for _, found := range imported.FindAllStringSubmatch(text, -1) {
			for name := range strings.SplitSeq(found[1], ", ") {
				l.imports[strings.TrimPrefix(name, "type ")] = found[2]
			}
		}
		for code := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
			if found := declared.FindStringSubmatch(code); found != nil {
				l.parts = append(l.parts, part{name: found[2], code: declared.ReplaceAllString(code, "$1")})
			}
		}
	}
	return l
}

// untyped takes the types out, which stand only after a parameter, a constant or a function's head. A test holds it against a compiler.
func (l library) untyped() library {
	const one = `(?:string|number|boolean|void|unknown|never|object|null|[A-Z][a-z]\w*)(?:<[^():=;{]*>)?(?:\[\])*`
	annotation := regexp.MustCompile(`([\w)}])\??: ` + one + `(?: \| ` + one + `)*([,)]| =| \{)`)
	typeOnly := regexp.MustCompile(`(?m)^(type|interface) `)
	parts := slices.DeleteFunc(l.parts, func(p part) bool { return typeOnly.MatchString(p.code) })
	for i := range parts {
		for range 2 { // the bracket that ends one annotation may begin the next
			parts[i].code = annotation.ReplaceAllString(parts[i].code, "$1$2")
		}
	}
	l.parts = parts
	return l
}

// readPython relies on two blank lines between declarations.
func readPython() library {
	imported := regexp.MustCompile(`(?m)^(?:from (\w\S*) )?import (.*)$`)
	declared := regexp.MustCompile(`(?m)^(?:def )?(\w+)(?:\(|:| =)`)
	l := library{imports: map[string]string{}}
	for _, file := range slices.Concat(twinned, []string{"script"}) {
		blocks := strings.Split(strings.TrimSpace(source(file+".py")), "\n\n\n")
		for _, found := range imported.FindAllStringSubmatch(blocks[0], -1) {
			for name := range strings.SplitSeq(found[2], ", ") {
				l.imports[name] = found[1]
			}
		}
		for _, code := range blocks[1:] {
			l.parts = append(l.parts, part{name: declared.FindStringSubmatch(code)[1], code: code})
		}
	}
	for _, p := range readTypeScript(inBrowser...).untyped().parts {
		name := strings.ToUpper(snake(p.name))
		comment, code, _ := strings.Cut(p.code, " */\n")
		l.parts = append(l.parts, part{name: name, code: "#" + strings.TrimPrefix(comment, "/**") + "\n" + name + ` = r"""` + code + `"""`})
	}
	return l
}

// linked finds the names that each part refers to. A plain word counts only where it is called, mapped or looked into, as it may be
// one of a message. A test holds that against the languages' own scopes.
func (l library) linked() library {
	prose := regexp.MustCompile(`(?m)^\s*(/\*\*.*\*/| \*.*|""".*""")$|(^| )(//|#) .*| r"""[^\x00]*`)
	word := regexp.MustCompile(`(\.\.\.|\.|@|\bin )?\b([A-Za-z]\w*)([(\[]|\.\w|\])?`)
	mapped := regexp.MustCompile(`\bmap\((\w+)`)
	for i, p := range l.parts {
		for _, found := range word.FindAllStringSubmatch(mapped.ReplaceAllString(prose.ReplaceAllString(p.code, ""), " $1("), -1) {
			name, worded := found[2], found[2] == strings.ToLower(found[2]) && !strings.Contains(found[2], "_")
			if found[1] != "." && (!worded || found[1] != "" || found[3] != "") {
				l.parts[i].needs = append(l.parts[i].needs, name)
			}
		}
	}
	return l
}

func (l library) part(name string) (part, bool) {
	at := slices.IndexFunc(l.parts, func(p part) bool { return p.name == name })
	if at < 0 {
		return part{}, false
	}
	return l.parts[at], true
}

func (l library) waits(name string) bool {
	p, _ := l.part(name)
	return strings.Contains(p.code, "async function "+name+"(")
}

// closure returns the code of the parts that those names lead to, and the names to import, by module.
func (l library) closure(used map[string]bool) (code []string, imports map[string][]string) {
	reached := map[string]bool{}
	var reach func(name string)
	reach = func(name string) {
		if !reached[name] {
			reached[name] = true
			p, _ := l.part(name)
			for _, next := range p.needs {
				reach(next)
			}
		}
	}
	for name, is := range used {
		if is {
			reach(name)
		}
	}
	for _, p := range l.parts {
		if reached[p.name] {
			code = append(code, p.code)
		}
	}
	imports = map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(l.imports)) {
		if reached[name] {
			imports[l.imports[name]] = append(imports[l.imports[name]], name)
		}
	}
	return code, imports
}
