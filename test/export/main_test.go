// Package export runs exports in all three forms with real Playwright, and holds what they say against what the site stored.
package export

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/prove/export"
	"github.com/clickwright/clickwright/internal/prove/rules"
)

// scripts/test installs both.
const (
	modules = "../../web/console/node_modules"
	python  = "../../.cache/python/bin/python"
)

var (
	shared *app.App
	// chromium starts the browser without an emulated GPU, which would cost more than the pages do.
	chromium string
)

func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "export-"))
	shared = must(app.Open(context.Background(), dir, slog.New(slog.DiscardHandler)))
	chromium = filepath.Join(dir, "chromium")
	must(0, os.WriteFile(chromium, fmt.Appendf(nil, "#!/bin/sh\nexec %q --disable-gpu --disable-software-rasterizer \"$@\"\n", must(browser.Find(false))), 0o700))
	code := m.Run()
	_, _ = shared.Close(), os.RemoveAll(dir)
	os.Exit(code)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type object = map[string]any

// play exports a connector or a run, and runs the file with those inputs. It returns the outputs, or else what the failure said.
func play(t *testing.T, s *shop, id string, form export.Form, inputs object) (outputs object, failure string) {
	t.Helper()
	request, from, dir := app.ExportRequest{As: form}, shared.Export, t.TempDir()
	if app.IsRunID(id) {
		from = shared.ExportRun
	}
	if form == export.Test {
		request.Inputs = inputs
	}
	file, err := from(t.Context(), app.Local, id, request)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(file.Code, password) || strings.Contains(file.Code, seed) {
		t.Errorf("%s holds a secret", file.Name)
	}
	write := func(name string, content []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}
	if err := os.Symlink(must(filepath.Abs(modules)), filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	args := []string{"node", write(file.Name, []byte(file.Code))}
	for name, value := range inputs {
		text, isText := value.(string)
		if given, isFile := value.(object); isFile {
			text = write(given["name"].(string), must(base64.StdEncoding.DecodeString(given["content"].(string))))
		} else if !isText {
			text = string(must(json.Marshal(value)))
		}
		args = append(args, "--"+strings.ReplaceAll(name, "_", "-"), text)
	}
	switch form {
	case export.Python:
		args[0] = must(filepath.Abs(python))
	case export.Test:
		args = []string{"node", "node_modules/@playwright/test/cli.js", "test", "--reporter=json", "--retries=2"}
		if findings := must(rules.Check([]byte(file.Code), rules.Options{Hosts: []string{s.host()}, Secrets: []string{password}})); len(findings) > 0 {
			t.Errorf("the test breaks the rules: %v", findings)
		}
	default:
	}
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), args[0], args[1:]...)
	command.Dir, command.Stdout, command.Stderr = dir, &stdout, &stderr
	command.Env = append(os.Environ(), "CHROMIUM_PATH="+chromium, "BASE_URL=", "CLICKWRIGHT_SECRET_PASSWORD="+password, "CLICKWRIGHT_SECRET_TOTP="+seed)
	err = command.Run()
	printed := stdout.Bytes()
	if form == export.Test {
		printed, failure = attached(printed)
	}
	if err != nil {
		if len(printed) > 0 {
			t.Errorf("%s failed, and printed %s", form, printed)
		}
		return nil, fmt.Sprint(err, "\n", failure, &stderr)
	}
	if err := json.Unmarshal(printed, &outputs); err != nil && len(printed) > 0 {
		t.Fatalf("%s printed %s: %v", form, printed, err)
	}
	return outputs, ""
}

// attached returns the outputs in the runner's report of one test, and its errors.
func attached(printed []byte) (outputs []byte, failure string) {
	var report struct {
		Errors []struct{ Message string }
		Suites []struct {
			Specs []struct {
				Tests []struct {
					Results []struct {
						Errors      []struct{ Message string }
						Attachments []struct {
							Name string
							Body []byte
						}
					}
				}
			}
		}
	}
	if err := json.Unmarshal(printed, &report); err != nil || len(report.Suites) == 0 {
		return nil, fmt.Sprint(err, report.Errors)
	}
	result := report.Suites[0].Specs[0].Tests[0].Results[0]
	for _, attachment := range result.Attachments {
		if attachment.Name == "outputs" {
			outputs = attachment.Body
		}
	}
	return outputs, fmt.Sprint(result.Errors)
}
