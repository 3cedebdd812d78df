package export

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

// A helper that lacks another fails only when it runs, which may be after a write.
func TestEachHelperBringsAllThatItRefersTo(t *testing.T) {
	t.Parallel()
	for _, form := range allForms {
		l := helpers(form)
		marks := map[string]string{}
		for _, p := range l.parts {
			if _, twice := marks[p.name]; twice {
				t.Errorf("%s has two of %s", form, p.name)
			}
			marks[p.name] = "FREE_" + p.name
		}
		for name := range l.imports {
			marks[name] = "FREE_" + name
		}
		for i, names := range freeNames(t, form, marks) {
			for _, name := range names {
				if p := l.parts[i]; name != p.name && !slices.Contains(p.needs, name) || marks[name] == "" {
					t.Errorf("%s: %s refers to %s, and does not bring it", form, p.name, name)
				}
			}
		}
	}
}

// freeNames returns the names that each helper takes from outside it, as its language reads it. tsc finds those that TypeScript has nowhere.
func freeNames(t *testing.T, form Form, marks map[string]string) (free [][]string) {
	t.Helper()
	var codes []string
	for _, p := range helpers(form).parts {
		codes = append(codes, p.code)
	}
	if form == Python {
		const script = `import builtins, json, symtable, sys
def free(table):
    own = [s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global() and not hasattr(builtins, s.get_name())]
    return own + [name for child in table.get_children() for name in free(child)]
print(json.dumps([[name for name in free(symtable.symtable(code, "helper", "exec")) if name[0] != "_"] for code in sys.argv[1:]]))`
		if err := json.Unmarshal(interpret(t, form, script, codes...), &free); err != nil {
			t.Fatal(err)
		}
		return free
	}
	marked := regexp.MustCompile(`FREE_(\w+)`)
	for _, code := range codes {
		var names []string
		for _, found := range marked.FindAllSubmatch(api.Transform(code, api.TransformOptions{Loader: api.LoaderTS, Define: marks}).Code, -1) {
			names = append(names, string(found[1]))
		}
		free = append(free, names)
	}
	return free
}
