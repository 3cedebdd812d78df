//go:build !linux

package runner

import "syscall"

var isolations = []bool{false}

func attributes(bool) *syscall.SysProcAttr { return nil }

// killGroup leaves the workers to end as they lose their runner.
func killGroup(int) {}
