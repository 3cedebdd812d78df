package cli

import (
	"reflect"
	"unsafe"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// releaseProgram unmaps the pages of the program's code and constants, of which starting up touches many that nothing needs again.
// They stay in the system's file cache, from which those in use come back. Nothing writes to either mapping, so nothing is lost.
func releaseProgram() {
	code, constants := reflect.ValueOf(releaseProgram).Pointer(), uintptr(unsafe.Pointer(unsafe.StringData("a constant")))
	self, err := procfs.Self()
	if err != nil {
		return
	}
	mappings, _ := self.ProcMaps() // without them, the pages stay
	for _, m := range mappings {
		holds := func(address uintptr) bool { return m.StartAddr <= address && address < m.EndAddr }
		if (holds(code) || holds(constants)) && m.Inode != 0 && !m.Perms.Write {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.StartAddr, m.EndAddr-m.StartAddr, unix.MADV_DONTNEED)
		}
	}
}
