package runner

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/run"
)

//go:embed harness/*.cjs
var harness embed.FS

const compiledFile = "test.spec.cjs"

// A scratch is the folder of one run. The test can read its work and write to its out, and has no way to the door's socket as a file.
type scratch struct{ root, work, out, downloads string }

func newScratch() (*scratch, error) {
	root, err := browser.TempFolder("test")
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, fmt.Errorf("making the test's folder: %w", err)
	}
	s := &scratch{root: root, work: filepath.Join(root, "work"), out: filepath.Join(root, "out"), downloads: filepath.Join(root, "out", "downloads")}
	return s, errors.Join(os.MkdirAll(filepath.Join(s.work, "node_modules", "@playwright"), 0o700), os.MkdirAll(s.downloads, 0o700))
}

func (s *scratch) remove() { _ = os.RemoveAll(s.root) }

// compile takes the types out, as the rules did. Playwright's own compiler would need a thread, which Node's permissions do not hold.
func compile(code string) ([]byte, error) {
	result := esbuild.Transform(code, esbuild.TransformOptions{
		Loader: esbuild.LoaderTS, Format: esbuild.FormatCommonJS, Target: esbuild.ES2022,
		Sourcefile: run.TestFile, Sourcemap: esbuild.SourceMapInline, SourcesContent: esbuild.SourcesContentExclude,
	})
	if len(result.Errors) == 0 {
		return result.Code, nil
	}
	problem := run.Problem{Message: result.Errors[0].Text}
	if at := result.Errors[0].Location; at != nil {
		problem.Line = at.Line
	}
	return nil, &run.Failure{Status: run.Invalid, Message: fmt.Sprintf("the test cannot be loaded: line %d: %s", problem.Line, problem.Message), Problems: []run.Problem{problem}}
}

// furnish writes the harness, the test, and the harness's setting, of which types.d.ts has the form.
func (s *scratch) furnish(setting *Setting, compiled []byte, d *door) error {
	scripts, _ := fs.Sub(harness, "harness")
	modules := setting.Tools.Modules
	readable := []string{s.work, s.out}
	for _, p := range packages {
		readable = append(readable, filepath.Join(modules, p.name))
	}
	library, _ := json.Marshal(filepath.Join(modules, packages[0].name))
	write := func(content []byte, name ...string) error {
		return os.WriteFile(filepath.Join(s.work, filepath.Join(name...)), content, 0o600)
	}
	return errors.Join(
		os.CopyFS(s.work, scripts),
		write(compiled, compiledFile),
		// With these, neither Node nor Playwright looks in the folders above.
		write([]byte("{}"), "package.json"), write([]byte("{}"), "tsconfig.json"),
		write(fmt.Appendf(nil, "module.exports = require(%s);\n", library), "node_modules", "@playwright", "test.js"),
		writeJSON(filepath.Join(s.work, "setting.json"), map[string]any{
			"url": setting.URL, "modules": modules, "source": run.TestFile, "compiled": compiledFile,
			"readable": readable, "writable": s.out, "downloads": s.downloads, "door": d.address(), "key": d.key, "heapMB": heapMB,
			"testMS": setting.Limits.Test.Milliseconds(), "actionMS": setting.Limits.Action.Milliseconds(), "expectMS": setting.Limits.Expect.Milliseconds(),
		}),
	)
}

// environment is all that the test's processes are told.
func (s *scratch) environment(setting *Setting) []string {
	env := []string{"BASE_URL=" + setting.URL, "PW_DISABLE_TS_ESM=1", "PLAYWRIGHT_NO_COPY_PROMPT=1", "FORCE_COLOR=0"}
	for _, name := range []string{"HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"} {
		env = append(env, name+"="+s.out)
	}
	for _, name := range []string{"TZ", "SystemRoot"} { // Windows opens no socket without the second
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	for name, value := range setting.Secrets {
		env = append(env, SecretVariable(name)+"="+value)
	}
	return env
}
