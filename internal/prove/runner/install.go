package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

const (
	// Version is the one Playwright that tests are run with, since the harness knows some of its inner parts.
	Version = "1.66.1"
	// ModulesVariable names a node_modules folder that has it, in place of the one that [Install] makes.
	ModulesVariable = "CLICKWRIGHT_PLAYWRIGHT"

	oldestNode     = 20
	installCommand = "clickwright test install"
)

// packages are all of Playwright, each with the digest that npm checks it against, and the one that it needs.
var packages = [...]struct{ name, integrity, needs string }{
	{"@playwright/test", "sha512-JDVkFvGJAOGyod8pCw6ts/Xz/IWaL0zo9VFLMRwZhrHocq2jEohmLJo1urZBTISHj2OGodaJX9y+O5Jpi85TgA==", "playwright"},
	{"playwright", "sha512-dc9JMi1mUPTn0lNKkxLZQBFbFV3pU2xJjjCKx6mNi20ipII36WjWGsf+Yh/J7HrL5dxl4QtR3G892K/FLabMPw==", "playwright-core"},
	{"playwright-core", "sha512-lP5efAl+gYWinAxY57w9Nmrx84KG5xTxwNkMp+wygEFVXHLLjSIoVqRqW0DgJlLcTdr4qOKjyiyMb3tLHxJBAg==", ""},
}

// Tools are the programs that run a test.
type Tools struct {
	// Node is the program itself, as a version manager's stand-in would not work in a clean environment.
	Node, NodeVersion string
	Modules           string
}

func lacking(format string, args ...any) error {
	return &run.Failure{Status: run.Unavailable, Message: fmt.Sprintf(format, args...), Complete: true}
}

func home(dataFolder string) string { return filepath.Join(dataFolder, "playwright", Version) }

// Find returns the tools for a data folder, or an error that says what is missing and how to get it.
func Find(ctx context.Context, dataFolder string) (Tools, error) {
	tools, err := findNode(ctx)
	if err != nil {
		return tools, err
	}
	given := os.Getenv(ModulesVariable)
	if tools.Modules, err = checkModules(cmp.Or(given, filepath.Join(home(dataFolder), "node_modules"))); err != nil && given != "" {
		return tools, lacking("%s is %s, where %v: unset it, and run `%s`", ModulesVariable, given, err, installCommand)
	} else if err != nil {
		return tools, lacking("Playwright %s is not installed: run `%s` on the machine that runs the tests", Version, installCommand)
	}
	return tools, nil
}

func findNode(ctx context.Context) (tools Tools, err error) {
	const advice = "install it from nodejs.org or with your package manager, so that node is on the PATH"
	program, err := exec.LookPath("node")
	if err != nil {
		return tools, lacking("tests need Node.js %d or later, and none was found: %s", oldestNode, advice)
	}
	asking, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	said, err := exec.CommandContext(asking, program, "-p", "process.versions.node + ' ' + process.execPath").Output()
	if ctx.Err() != nil {
		return tools, context.Cause(ctx)
	}
	var major, minor int
	tools.NodeVersion, tools.Node, _ = strings.Cut(strings.TrimSpace(string(said)), " ")
	if err == nil {
		_, err = fmt.Sscanf(tools.NodeVersion, "%d.%d", &major, &minor)
	}
	if err != nil {
		return tools, lacking("%s does not work as Node.js (%v): %s", program, err, advice)
	}
	// Before 20.7, a permission flag could not be given twice.
	if major < oldestNode || (major == oldestNode && minor < 7) {
		return tools, lacking("tests need Node.js %d.7 or later, and %s is %s: %s", oldestNode, program, tools.NodeVersion, advice)
	}
	return tools, nil
}

// checkModules returns the folder's real path, which is the one that Node's permissions go by.
func checkModules(folder string) (string, error) {
	for _, p := range packages {
		var manifest struct{ Version string }
		data, err := os.ReadFile(filepath.Join(folder, p.name, "package.json"))
		if err != nil || json.Unmarshal(data, &manifest) != nil {
			return "", fmt.Errorf("there is no package %s", p.name)
		}
		if manifest.Version != Version {
			return "", fmt.Errorf("%s is version %s and not %s", p.name, manifest.Version, Version)
		}
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(folder)
}

// Install puts Playwright in the data folder with npm, unless it is there, and returns its folder. It runs no script, and fetches no browser.
func Install(ctx context.Context, dataFolder string) (string, error) {
	folder := home(dataFolder)
	if _, err := findNode(ctx); err != nil {
		return "", err
	}
	if _, err := checkModules(filepath.Join(folder, "node_modules")); err == nil {
		return folder, nil
	}
	npm, err := exec.LookPath("npm")
	if err != nil {
		return "", lacking("Playwright is installed with npm, and none was found: install it beside Node.js")
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return "", err
	}
	// What is broken off halfway must not be taken for an installation.
	draft, err := os.MkdirTemp(filepath.Dir(folder), "draft-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	type object = map[string]any
	manifest := object{"name": "clickwright-tests", "private": true, "dependencies": object{packages[0].name: Version}}
	locked := object{"": manifest}
	for _, p := range packages {
		entry := object{"version": Version, "integrity": p.integrity}
		if locked["node_modules/"+p.name] = entry; p.needs != "" {
			entry["dependencies"] = object{p.needs: Version}
		}
	}
	if err := errors.Join(writeJSON(filepath.Join(draft, "package.json"), manifest),
		writeJSON(filepath.Join(draft, "package-lock.json"), object{"name": manifest["name"], "lockfileVersion": 3, "packages": locked})); err != nil {
		return "", err
	}
	command := exec.CommandContext(ctx, npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error")
	command.Dir = draft
	if said, err := command.CombinedOutput(); err != nil {
		return "", lacking("npm could not install Playwright %s (%v): %.1000s", Version, err, bytes.TrimSpace(said))
	}
	if err := os.RemoveAll(folder); err != nil {
		return "", err
	}
	return folder, os.Rename(draft, folder)
}

func writeJSON(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o600)
}
