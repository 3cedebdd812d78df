package runner

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTheFolderOfAKilledRunIsRemovedByTheNext(t *testing.T) {
	temp := sure(filepath.EvalSymlinks(t.TempDir()))
	t.Setenv("TMPDIR", temp)
	running := sure(newScratch())
	sure(0, os.MkdirAll(filepath.Join(temp, "clickwright-test-1073741824-1", "work"), 0o700)) // no process has that id
	sure(newScratch()).remove()
	if left := sure(filepath.Glob(filepath.Join(temp, "*"))); !slices.Equal(left, []string{running.root}) {
		t.Errorf("left are %q; want only %s", left, running.root)
	}
}
