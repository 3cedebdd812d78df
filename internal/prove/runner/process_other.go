//go:build !linux

package runner

import "syscall"

var isolations = []bool{false}

func attributes(bool) *syscall.SysProcAttr { return nil }
