package runner

import (
	"os"
	"syscall"
)

// isolations are the ways to try, in order. A container often refuses the first.
var isolations = []bool{true, false}

// attributes give the process a group of its own, which Ctrl-C does not reach, and if isolated no network and no sight of other processes.
func attributes(isolated bool) *syscall.SysProcAttr {
	a := &syscall.SysProcAttr{Setpgid: true}
	if isolated {
		a.Cloneflags = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID | syscall.CLONE_NEWIPC
		a.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		a.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	}
	return a
}

func killGroup(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }
