package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

func TestThePinnedPlaywrightIsTheOneThatIsTested(t *testing.T) {
	var lock struct {
		Packages map[string]struct{ Version, Integrity string }
	}
	sure(0, json.Unmarshal(sure(os.ReadFile(console+"/package-lock.json")), &lock))
	for _, p := range packages {
		if locked := lock.Packages["node_modules/"+p.name]; locked.Version != Version || locked.Integrity != p.integrity {
			t.Errorf("the console has %s as %+v: pin the same here", p.name, locked)
		}
	}
}

func TestFindSaysWhatIsMissing(t *testing.T) {
	old := t.TempDir()
	sure(0, os.MkdirAll(filepath.Join(old, packages[0].name), 0o700))
	sure(0, writeJSON(filepath.Join(old, packages[0].name, "package.json"), map[string]string{"version": "1.2.3"}))
	for _, tc := range []struct{ variable, value, said string }{
		{ModulesVariable, "", "is not installed: run `clickwright test install`"},
		{ModulesVariable, old, "is version 1.2.3 and not " + Version},
		{"PATH", old, "tests need Node.js 20"},
	} {
		t.Setenv(tc.variable, tc.value)
		if _, err := Find(t.Context(), old); run.StatusOf(err) != run.Unavailable || !strings.Contains(err.Error(), tc.said) {
			t.Errorf("got %v; want %q", err, tc.said)
		}
	}
}
