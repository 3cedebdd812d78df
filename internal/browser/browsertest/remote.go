// Package browsertest starts a Chromium for tests to connect to, as they would to one on another machine.
package browsertest

import (
	"bufio"
	"errors"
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
	profile, errProfile := browser.TempFolder("browser")
	// It ends when these pipes close, even if the test is killed. A signal would reach only the script that starts it.
	theirIn, ourOut, errIn := os.Pipe()
	ourIn, theirOut, errOut := os.Pipe()
	command := exec.Command(program, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--disable-dev-shm-usage",
		"--remote-debugging-pipe", "--remote-debugging-port=0", "--user-data-dir="+profile)
	command.ExtraFiles = []*os.File{theirIn, theirOut}
	said, errSaid := command.StderrPipe()
	if err := errors.Join(errProfile, errIn, errOut, errSaid, command.Start(), theirIn.Close(), theirOut.Close()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _, _, _ = ourOut.Close(), ourIn.Close(), command.Wait(), os.RemoveAll(profile) })
	for lines := bufio.NewScanner(said); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "DevTools listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, said) }()
			return address
		}
	}
	t.Fatal("Chromium named no address")
	return ""
}
