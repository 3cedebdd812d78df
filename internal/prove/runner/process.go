package runner

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A process is Playwright's runner, with the processes that it starts.
type process struct {
	cmd *exec.Cmd
	// lifeline is its standard input, at whose end it stops them all.
	lifeline io.Closer
	report   io.Reader
	said     clipped
	isolated bool
}

// start isolates the process where the kernel allows that.
func start(setting *Setting, s *scratch) (p *process, err error) {
	for _, isolated := range isolations {
		p = &process{cmd: exec.Command(setting.Tools.Node, filepath.Join(s.work, "main.cjs")), isolated: isolated}
		p.cmd.Dir, p.cmd.Env, p.cmd.SysProcAttr = s.out, s.environment(setting), attributes(isolated)
		p.cmd.Stderr, p.cmd.WaitDelay = &p.said, time.Second
		if p.lifeline, err = p.cmd.StdinPipe(); err != nil {
			break
		}
		if p.report, err = p.cmd.StdoutPipe(); err != nil {
			break
		}
		if err = p.cmd.Start(); err == nil {
			return p, nil
		}
	}
	return nil, fmt.Errorf("starting %s: %w", setting.Tools.Node, err)
}

// stop asks first, so that what has been reported still comes.
func (p *process) stop() {
	_ = p.lifeline.Close()
	time.AfterFunc(2*time.Second, func() { _ = p.cmd.Process.Signal(os.Kill) })
}

// wait also ends the workers of a runner that was killed before it could.
func (p *process) wait() error {
	defer killGroup(p.cmd.Process.Pid)
	return p.cmd.Wait()
}

// Isolates reports whether the kernel lets tests be cut off from the network and from other processes.
func Isolates(tools Tools) bool {
	probe := exec.Command(tools.Node, "--version")
	probe.SysProcAttr = attributes(true)
	return isolations[0] && probe.Run() == nil
}
