// Package layout holds the order in which packages may import each other.
package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/clickwright/clickwright/"

// layers is the table in docs/architecture.md. A folder imports only from those below its own line.
var layers = [][]string{
	{"cmd"},
	{"internal/cli"},
	{"internal/api"},
	{"internal/mcp", "internal/eval"},
	{"internal/decide"},
	{"internal/app"},
	{"internal/agent", "internal/revise"},
	{"internal/prove"},
	{"internal/heal"},
	{"internal/teach"},
	{"internal/lane"},
	{"internal/govern"},
	{"internal/jobs"},
	{"internal/store", "internal/telemetry", "internal/describe"},
	{"internal/browser"},
	{"internal/connector", "internal/run", "internal/demo", "internal/table", "internal/console"},
}

// forbidden are imports that point down and still must not be made.
var forbidden = map[string][]string{
	"internal/mcp":        {"internal/decide"},
	"internal/heal":       {"internal/store", "internal/jobs"},
	"internal/agent":      {"internal/store", "internal/jobs"},
	"internal/browser":    {"internal/connector", "internal/run"},
	"internal/lane":       {"internal/store", "internal/jobs"},
	"internal/lane/match": {"internal/browser"},
	"internal/teach":      {"internal/store", "internal/jobs"},
}

func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

func layerOf(path string) (depth int, folder string) {
	for depth, folders := range layers {
		if at := slices.IndexFunc(folders, func(folder string) bool { return within(path, folder) }); at >= 0 {
			return depth, folders[at]
		}
	}
	return -1, ""
}

func TestImportsPointDown(t *testing.T) {
	root, files := os.DirFS("../.."), 0
	check := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		depth, folder := layerOf(path)
		if depth < 0 {
			t.Errorf("%s is in no layer: add its folder here and to docs/architecture.md", path)
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		files++
		for _, spec := range file.Imports {
			name, _ := strconv.Unquote(spec.Path.Value)
			imported, ours := strings.CutPrefix(name, module)
			if itsDepth, itsFolder := layerOf(imported); ours && itsFolder != folder && itsDepth <= depth {
				t.Errorf("%s imports %s, which is not below it", path, imported)
			}
			for importer, banned := range forbidden {
				if ours && within(path, importer) && slices.ContainsFunc(banned, func(folder string) bool { return within(imported, folder) }) {
					t.Errorf("%s imports %s, which %s must not know of", path, imported, importer)
				}
			}
		}
		return nil
	}
	for _, top := range []string{"cmd", "internal"} {
		if err := fs.WalkDir(root, top, check); err != nil {
			t.Fatal(err)
		}
	}
	if files == 0 {
		t.Fatal("no source file was found")
	}
}
