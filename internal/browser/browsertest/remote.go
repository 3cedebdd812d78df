// Package browsertest starts a Chromium for tests to connect to, as they would to one on another machine.
package browsertest

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/browser"
)

// Remote returns the WebSocket address of a new Chromium, which ends with the test.
func Remote(t *testing.T) string {
	t.Helper()
	program, err := browser.Find(false)
	if err != nil {
		t.Fatal(err)
	}
	// Its helpers may still write to the profile as the test ends, which t.TempDir would take for a failure.
	profile, err := os.MkdirTemp("", "remote-browser-")
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(program, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--disable-dev-shm-usage",
		"--remote-debugging-port=0", "--user-data-dir="+profile)
	said, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _, _ = command.Process.Kill(), command.Wait(), os.RemoveAll(profile) })
	for lines := bufio.NewScanner(said); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "DevTools listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, said) }()
			return address
		}
	}
	t.Fatal("Chromium named no address")
	return ""
}
