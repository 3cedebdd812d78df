package rules

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// A Project is where a test lives that its team runs itself. Such a test may
// import the files beside it, which are then read too, and read its own settings.
type Project struct {
	// File is the test's path. Setting it lets the test name any file of this machine, so only its owner may.
	File string
	// Packages may be imported unread, beside those that are made for tests.
	Packages []string
}

const (
	maxNeighbours = 300
	// lineSpan is more than the lines of any file. Those of the nth neighbour are counted from n times this.
	lineSpan = 1 << 20

	// testPackages make or read data, take pictures or label a report. None asserts for the test.
	testPackages = "@faker-js/faker faker chance uuid nanoid @axe-core/playwright dotenv allure-playwright allure-js-commons " +
		"date-fns dayjs luxon moment lodash zod ajv ajv-formats otpauth otplib csv-parse cheerio crypto-js jose " +
		"@percy/playwright @chromatic-com/playwright @argos-ci/playwright"
)

// machineSetting knows the variables that are the machine's or another program's, and no setting of a test.
var machineSetting = lazily(`^(HOME|PATH|SHELL|USERPROFILE|NODE_OPTIONS|DATABASE_URL|(GITHUB|GH|NPM)_TOKEN|(OPENAI|ANTHROPIC|GOOGLE)_API_KEY|(AWS|SSH|CLICKWRIGHT)_.*)$`)

// root returns the nearest folder with Playwright's config or a package.json, and the config if there is one.
func (p *Project) root() (folder, config string) {
	for dir := filepath.Dir(p.File); ; dir = filepath.Dir(dir) {
		for _, ending := range []string{"ts", "js", "mts", "mjs", "cts", "cjs"} {
			if config = filepath.Join(dir, "playwright.config."+ending); exists(config) {
				return dir, config
			}
		}
		if exists(filepath.Join(dir, "package.json")) {
			return dir, ""
		} else if dir == filepath.Dir(dir) {
			return filepath.Dir(p.File), ""
		}
	}
}

func exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// resolve returns the project's file that an import names, by tsconfig's paths too. It is empty for a package.
func resolve(from, name string) (path string) {
	esbuild.Build(esbuild.BuildOptions{
		Stdin:  &esbuild.StdinOptions{Contents: "import " + strconv.Quote(name), ResolveDir: filepath.Dir(from)},
		Bundle: true, Platform: esbuild.PlatformNode, Packages: esbuild.PackagesExternal, AbsWorkingDir: filepath.Dir(from),
		Plugins: []esbuild.Plugin{{Name: "path", Setup: func(build esbuild.PluginBuild) {
			build.OnLoad(esbuild.OnLoadOptions{Filter: ".*"}, func(found esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
				path = found.Path
				return esbuild.OnLoadResult{Contents: new(string)}, nil
			})
		}}},
	})
	if slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "node_modules") {
		return ""
	}
	return path
}

// configured returns the hosts of each baseURL in Playwright's config.
func (p *Project) configured(config string) []string {
	r := newReader(Options{Project: p})
	r.configuring, r.files = true, []string{p.File}
	_ = r.withinLimits(func() { r.neighbour(1, config) }) // a config that cannot be read names no host
	return r.Hosts
}

// fromProject returns what an import gives in a project, or nil if the project has no such thing.
func (r *reader) fromProject(line int, name string) *value {
	named := func(known string) bool { return name == known || strings.HasPrefix(name, known+"/") }
	if slices.ContainsFunc(r.Project.Packages, named) {
		return r.unread(name, foreign)
	} else if slices.ContainsFunc(strings.Fields(testPackages), named) {
		return r.unread(name, 0)
	}
	from := r.files[line/lineSpan]
	key := [2]string{filepath.Dir(from), name}
	if _, known := r.resolved[key]; !known {
		r.spend(2000)
		r.resolved[key] = resolve(from, name)
	}
	if path := r.resolved[key]; path != "" {
		return r.neighbour(line, path)
	}
	return nil
}

// neighbour reads one of the project's files, once, and returns what it exports.
func (r *reader) neighbour(line int, path string) *value {
	if known := r.neighbours[path]; known != nil {
		return known
	}
	code, tree, err := r.open(path)
	if err != nil && filepath.Ext(path) == ".json" {
		return given(filepath.Base(path), observed) // data, of which nothing is known
	} else if err != nil {
		r.report(Import, line, "%s cannot be checked: %v", short(filepath.Base(path)), err)
		return r.unread(path, foreign)
	}
	before, exits, test := r.place, r.exits, r.test
	defer func() { r.place, r.exits, r.test = before, exits, test }()
	r.place, r.exits, r.test = place{scope: &scope{function: true}, frame: new(frame)}, nil, r.outside

	own, common := r.begin(path, tree), object()
	common.fields["exports"] = own
	r.declare(r.scope, "module", common)
	r.declare(r.scope, "exports", own)
	r.neighbours[path] = r.exported(own)
	r.findSecrets(code, (len(r.files)-1)*lineSpan)
	r.do(tree)
	if replaced := common.fields["exports"]; replaced != own {
		r.neighbours[path] = replaced
	}
	return r.neighbours[path]
}

func (r *reader) open(path string) (code string, tree *node, err error) {
	if len(r.files) > maxNeighbours {
		return "", nil, unreadable(0, "the test imports more than %d files", maxNeighbours)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 2*MaxSize {
		return "", nil, unreadable(0, "it is no file of at most %d KiB", MaxSize>>10)
	}
	source, err := os.ReadFile(path)
	if err == nil {
		code, err = Decode(source)
	}
	if err != nil {
		return "", nil, err
	}
	if filepath.Ext(path) == ".json" {
		code = "module.exports = " + code
	}
	tree, err = parseFile(code, len(r.files)*lineSpan)
	return code, tree, err
}

// begin sets up the scope of a file, and returns the object that takes its exports.
func (r *reader) begin(path string, tree *node) *value {
	r.files = append(r.files, path)
	own := object()
	r.declare(r.scope, exports, own)
	if r.Project == nil {
		return own
	}
	if dir, err := filepath.Rel(r.root, filepath.Dir(path)); err == nil {
		r.declare(r.scope, "__dirname", text(filepath.ToSlash(dir)))
	}
	if strings.Contains(filepath.Ext(path), "ts") {
		dropTypeImports(tree)
	}
	return own
}

// dropTypeImports takes out the imports of which no name is used as a value, as TypeScript does.
func dropTypeImports(tree *node) {
	uses := map[string]int{}
	tree.contains(func(n *node) bool {
		if n.kind == nName {
			uses[n.text]++
		}
		return false
	})
	tree.kids = slices.DeleteFunc(tree.kids, func(n *node) bool {
		return n != nil && n.kind == nImport && n.kids != nil && !ofNode(n.text) && !slices.ContainsFunc(n.kids, func(named *node) bool {
			return uses[named.kids[1].text] > 1 || strings.HasPrefix(named.kids[1].text, exports)
		})
	})
}

// exported returns a file as its importers see it. Own's items are the modules that it exports whole.
func (r *reader) exported(own *value) *value {
	v := given("module", 0)
	v.of = own
	v.get = func(n *node, name string) *value {
		if found := r.export(n, own, name); found != nil {
			return found
		} else if name == "default" {
			return v
		}
		return given(name, observed|foreign) // a type, or not there yet as two files import each other
	}
	return v
}

func (r *reader) export(n *node, own *value, name string) (found *value) {
	if r.spend(1); own.fields[name] != nil || own.summing || name == "default" {
		return own.fields[name]
	}
	own.summing = true
	defer func() { own.summing = false }()
	for _, all := range own.items {
		if all.of != nil && all.get != nil {
			found = r.export(n, all.of, name)
		} else if all.path == playwright && among("test expect request devices", name) {
			found = r.member(n, all, name)
		}
		if found != nil {
			break
		}
	}
	return found
}

// placed gives each finding its own file's line. The test's own come first.
func (r *reader) placed(findings []Finding) []Finding {
	findings = ordered(hidden(findings, r.Secrets))
	for i, f := range findings {
		if at := f.Line / lineSpan; at > 0 {
			findings[i].File, findings[i].Line = r.files[at], max(f.Line%lineSpan, 1)
		}
	}
	return findings
}
