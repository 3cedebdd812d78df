//go:build unix

package browser

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// inherit gives Chromium its pipes as descriptors 3 and 4. Its own process
// group keeps Ctrl-C from reaching it while a write is still being confirmed.
func inherit(cmd *exec.Cmd, in, out *os.File) error {
	cmd.ExtraFiles = []*os.File{in, out}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return nil
}

func kill(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

func ended(pid int) bool { return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }
