//go:build unix

// Package examples runs what is in the folder examples.
package examples

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/cli"
)

// TestMain makes the test binary the program itself where it has that name, which saves building it.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "clickwright" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestCIProof(t *testing.T) {
	const example = "../../examples/ci-proof"
	dir, bin := t.TempDir(), t.TempDir()
	err := errors.Join(
		os.CopyFS(filepath.Join(dir, "tests"), os.DirFS(example+"/tests")),
		os.Symlink(must(filepath.Abs("../../web/console/node_modules")), filepath.Join(dir, "node_modules")),
		os.Symlink(must(os.Executable()), filepath.Join(bin, "clickwright")))
	for _, name := range []string{"run.sh", "package.json", "playwright.config.ts", "requirements.yaml", "cases.yaml"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), must(os.ReadFile(filepath.Join(example, name))), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	script := exec.CommandContext(t.Context(), "sh", filepath.Join(dir, "run.sh"))
	script.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "CHROMIUM_PATH="+must(browser.Find(false)))
	output, err := script.CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`TC-1@1 +passed .* AUT-1@1 +run_`,
		`TC-2@1 +no automation`,
		`shard 2/2 is missing`,
		`TC-2@1 +incomplete`,
		`TC-2@1 +passed .* reported by CI on main`,
		`Of 2 requirements: 2 passed\.`,
	} {
		at := regexp.MustCompile(want).FindIndex(output)
		if at == nil {
			t.Fatalf("%s does not come next", want)
		}
		output = output[at[1]:]
	}
}
