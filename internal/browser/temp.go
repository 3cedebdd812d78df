package browser

import (
	"fmt"
	"os"
	"path/filepath"
)

// TempFolder makes a temporary folder, and removes those of its kind that programs left when they were killed.
func TempFolder(kind string) (string, error) {
	prefix := "clickwright-" + kind + "-"
	found, _ := filepath.Glob(filepath.Join(os.TempDir(), prefix+"*"))
	for _, folder := range found {
		var owner int
		if _, err := fmt.Sscanf(filepath.Base(folder), prefix+"%d-", &owner); err == nil && ended(owner) {
			_ = os.RemoveAll(folder) // another user's stays
		}
	}
	return os.MkdirTemp("", fmt.Sprintf("%s%d-", prefix, os.Getpid()))
}
