package export

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

var allForms = []Form{Test, JavaScript, Python}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// compiled returns TypeScript or JavaScript as a compiler prints it, without types or comments.
func compiled(t *testing.T, code string, loader api.Loader) string {
	t.Helper()
	result := api.Transform(code, api.TransformOptions{Loader: loader, MinifyWhitespace: true})
	if len(result.Errors) > 0 {
		t.Fatalf("%s, in: %s", result.Errors[0].Text, result.Errors[0].Location.LineText)
	}
	return string(result.Code)
}

// interpret runs code with the real interpreter of its form, and returns what it printed.
func interpret(t *testing.T, form Form, code string, args ...string) []byte {
	t.Helper()
	program, file := "node", "code.mjs"
	switch form {
	case Python:
		program, file = "python3", "exported.py"
	case Test:
		code = compiled(t, code, api.LoaderTS)
	default:
	}
	file = filepath.Join(t.TempDir(), file)
	if err := os.WriteFile(file, []byte(code), 0o600); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, append([]string{file}, args...)...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%s", form, err, &stderr)
	}
	return out
}

// evaluate returns the value of each call or expression in that form. One that throws gives "failed". A comment goes before each, if there are any.
func evaluate(t *testing.T, form Form, values []expr, comments ...string) (results []any) {
	t.Helper()
	w := newPrinter(form)
	w.line(0, w.either("const results = [];", "import json, re\nresults = []"))
	for i, value := range values {
		if i < len(comments) {
			w.comment(0, comments[i])
		}
		w.line(0, w.either("try { results.push(", "try: results.append(")+w.fit(value, 0, 0)+w.either("); } catch { results.push('failed'); }", ")\nexcept AssertionError: results.append('failed')"))
	}
	w.line(0, w.either("console.log(JSON.stringify(results));", "print(json.dumps(results))"))
	parts, imports := helpers(form).closure(w.used)
	head := ""
	for module, names := range imports {
		switch {
		case form == Python && module == "":
			head += "import " + strings.Join(names, ", ") + "\n"
		case form == Python:
			head += "from " + module + " import " + strings.Join(names, ", ") + "\n"
		default:
			head += "import { " + strings.Join(names, ", ") + " } from '" + module + "';\n"
		}
	}
	if err := json.Unmarshal(interpret(t, form, head+strings.Join(parts, "\n\n")+"\n\n"+w.out.String()), &results); err != nil || len(results) != len(values) {
		t.Fatalf("%s: %d results of %d: %v", form, len(results), len(values), err)
	}
	return results
}

var awkward = []string{
	`'`, `"`, "`", `\`, `\\`, `"""`, `'''`, "${", "${process.exit(3)}", "{0}", "{", "}", "%s", "%", "\n", "\r", "\r\n", "\t", "\x00", "\x1b", "\x7f", "\u0085", "\u2028", "\u2029",
	"\u202e", "\ufeff", "\u00a0", "\U000e0001", "*/", "/*", "//", "#", "<!--", "</script>", `\u0041`, `\N{DASH}`, "é", "請", "👩‍🔧", " ", "a", "7", "@ts-nocheck", "coding: utf-7", ">>", "$", "$&",
}

func pick(random *rand.Rand, from []string, most int) string {
	var text strings.Builder
	for range random.IntN(most + 1) {
		text.WriteString(from[random.IntN(len(from))])
	}
	return text.String()
}
