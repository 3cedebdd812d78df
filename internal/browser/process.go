package browser

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"
)

// A process is a running Chromium, spoken to through a pair of pipes. It opens
// no port, and it exits when the pipes close, so it cannot outlive this program.
type process struct {
	cmd     *exec.Cmd
	pipes   *chromedp.PipeConn
	profile string
	stderr  tail
	exited  chan struct{}
}

// ErrNoDisplay reports that a window was asked for where none can be shown.
var ErrNoDisplay = errors.New("there is no display to open a window on: run this on a machine with a screen, and leave HEADFUL unset on one without")

// Language is what sites are asked for, so that a connector meets the same words on every machine.
const Language = "en-US"

func flags(profile string, window bool) []string {
	list := []string{
		"--remote-debugging-pipe", "--user-data-dir=" + profile, "--no-startup-window",
		"--no-first-run", "--no-default-browser-check", "--enable-automation", "--mute-audio",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-extensions",
		"--disable-breakpad", "--disable-dev-shm-usage", "--disable-quic", "--disable-popup-blocking",
		"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--lang=" + Language, "--accept-lang=" + Language + ",en", "--password-store=basic", "--use-mock-keychain",
		// A page kept in the back-forward cache could send later what it was not let send now, and a
		// prerendered one loads unasked. A page that answers a write comes from this program, which
		// Chromium would count as the public internet and cut off from a site on a private address.
		"--disable-back-forward-cache",
		"--disable-features=Prerender2,LocalNetworkAccessChecks,HttpsUpgrades,Translate,OptimizationHints,MediaRouter,PaintHolding," +
			// What a click starts would wait for a frame to be drawn, and a script that is streamed is parsed even if it is compiled already.
			"DeferRendererTasksAfterInput,ScriptStreaming,RenderDocument",
		// A tab keeps nothing on the disk, so scripts and styles stay at hand in its memory, and compiled.
		"--enable-features=MemoryCacheStrongReference,FastMemoryCacheWithDevTools,InMemoryCodeCache",
	}
	if !window {
		list = append(list, "--headless", "--disable-gpu", "--hide-scrollbars",
			"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4")
	}
	if !Sandboxed() {
		list = append(list, "--no-sandbox")
	}
	return append(list, trustFlags()...)
}

// Sandboxed reports whether Chromium's sandbox is on. It refuses to run with one as root.
func Sandboxed() bool { return os.Geteuid() != 0 }

func startProcess(path string, window bool) (*process, error) {
	adoptOrphans()
	profile, err := TempFolder("browser") // it holds no cookies, which stay in memory
	if err != nil {
		return nil, fmt.Errorf("making the browser's profile: %w", err)
	}
	theirIn, ourOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ourIn, theirOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &process{
		cmd:     exec.Command(path, flags(profile, window)...),
		pipes:   chromedp.NewPipeConn(ourIn, ourOut),
		profile: profile,
		exited:  make(chan struct{}),
	}
	p.cmd.Stderr = &p.stderr
	p.cmd.WaitDelay = time.Second
	if err = inherit(p.cmd, theirIn, theirOut); err == nil {
		err = p.cmd.Start()
	}
	_, _ = theirIn.Close(), theirOut.Close()
	if err != nil {
		_, _ = p.pipes.Close(), os.RemoveAll(profile)
		return nil, fmt.Errorf("starting %s: %w", path, err)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) stop() {
	_ = p.pipes.Close()
	select {
	case <-p.exited:
	case <-time.After(2 * time.Second):
		kill(p.cmd)
		<-p.exited
	}
	_ = os.RemoveAll(p.profile)
}

// whyDead turns what a browser that would not start printed into one line.
func (p *process) whyDead() error {
	name, said := filepath.Base(p.cmd.Path), p.stderr.String()
	switch {
	case strings.Contains(said, "sandbox"):
		return fmt.Errorf("%s cannot start its sandbox: allow unprivileged user namespaces, or install Chromium's sandbox helper (chromium-sandbox)", name)
	case strings.Contains(said, "Missing X server"):
		return ErrNoDisplay
	}
	lines := strings.Split(strings.TrimSpace(said), "\n")
	return fmt.Errorf("%s did not start as a browser (%s): set CHROMIUM_PATH to a working Chromium", p.cmd.Path, cmp.Or(lines[len(lines)-1], "it printed nothing"))
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-4096):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
