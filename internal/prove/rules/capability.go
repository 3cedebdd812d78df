package rules

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// The paths of some things that are provided.
const (
	global     = "globalThis"
	playwright = "@playwright/test"
	baseURL    = "process.env.BASE_URL"
	chromium   = "process.env.CHROMIUM_PATH"
)

const (
	// language is what every script has, and what tells nothing of the application.
	language = "Object Array String Number Boolean BigInt Symbol Math JSON Date RegExp Promise Map Set WeakMap WeakSet Intl Error TypeError " +
		"RangeError URL URLSearchParams TextEncoder TextDecoder Uint8Array ArrayBuffer DataView Buffer console crypto performance " +
		"parseInt parseFloat isNaN isFinite encodeURIComponent decodeURIComponent encodeURI decodeURI atob btoa structuredClone " +
		"setTimeout setInterval clearTimeout clearInterval NaN Infinity"
	// makesCode is refused in the page too, as a function might be run in either place.
	makesCode = "eval Function module exports arguments"
	nodeOnly  = "WebSocket EventSource WebAssembly Reflect Proxy Atomics SharedArrayBuffer Worker BroadcastChannel Deno Bun"
	// reflection leads from any value to Function, or changes what others rely on.
	reflection = "__proto__ __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ getPrototypeOf setPrototypeOf " +
		"defineProperty defineProperties getOwnPropertyDescriptor getOwnPropertyDescriptors prepareStackTrace"
	escapes = "browserType newCDPSession newBrowserCDPSession launchPersistentContext launchServer connectOverCDP setEngine"
)

func (r *reader) global(n *node, name string) *value {
	switch {
	case name == "undefined":
		return undefined()
	case name == "__dirname":
		return text(".")
	case name == "require":
		return r.loader()
	case name == "process":
		return provided(name, whole)
	case (name == global || name == "global") && !r.page:
		return provided(global, whole)
	case name == global:
		return provided(global, observed)
	case among(makesCode, name):
		r.report(Capability, n.line, "%s can run code that cannot be checked", name)
	case name == "fetch" && !r.page:
		r.report(Capability, n.line, "a browser test has no use for Node's fetch: use the request fixture")
	case among(nodeOnly, name) && !r.page:
		r.report(Capability, n.line, "a browser test has no use for Node's %s", name)
	case name == "performance" && r.page:
		return provided(name, observed)
	case among(language, name):
		return provided(name, 0)
	case among("test expect", name) && !r.page:
		r.report(Import, n.line, "%s is not imported from %s", name, playwright)
		return r.member(n, provided(playwright, 0), name)
	}
	return provided(name, observed)
}

// providedMember returns a member of what has a path.
func (r *reader) providedMember(n *node, v *value, name string) *value {
	path := v.path + "." + name
	switch {
	case v.path == global:
		return r.global(n, name)
	case v.path == playwright && among("test default", name):
		return provided("test", whole)
	case among(playwright+" test", v.path) && name == "expect":
		return provided("expect", 0)
	case v.path == playwright && !among("devices request mergeTests mergeExpects errors defineConfig", name):
		if name[:min(1, len(name))] != strings.ToUpper(name[:min(1, len(name))]) || strings.HasPrefix(name, "_") { // the others are types
			r.report(Capability, n.line, "a test uses the browser that it is given, and has no use for %s", short(name))
		}
		return given(name, observed)
	case path == "process.env":
		return provided(path, whole)
	case path == baseURL || path == chromium:
		return provided(path, 0)
	case strings.HasPrefix(path, "process.env.CLICKWRIGHT_SECRET_") && v.path == "process.env":
		return given(path, secret)
	case r.Project != nil && v.path == "process.env" && !machineSetting().MatchString(name):
		return given(path, map[bool]traits{true: observed | secret, false: observed}[secretKey().MatchString(name)])
	case r.Project != nil && path == "process.platform":
		return given(path, observed)
	case r.Project != nil && path == "process.cwd":
		return native(func(*node, []*value) *value { return text(".") })
	case v.path == "process.env" && r.Project != nil, v.path == "process" || v.path == "require":
		r.report(Capability, n.line, "a browser test has no use for %s", short(path))
		return given(path, foreign)
	case v.path == "process.env":
		r.report(Capability, n.line, "a test may not use %s: it has only the variables BASE_URL, CHROMIUM_PATH and CLICKWRIGHT_SECRET_NAME", short(path))
		return given(path, foreign)
	case path == "buffer.Buffer" || path == "url.URL":
		return provided(name, 0)
	}
	plain := *v
	plain.traits &^= whole
	member := r.suffixed(vMember, &plain, name, nil)
	member.path, member.fixtures = bounded(path), v.fixtures
	if path == playwright+".request" {
		member.traits |= observed
	}
	return member
}

// keepWhole refuses a value that has taken in one whose members must each be seen.
func (r *reader) keepWhole(v *value) {
	if v.traits&whole != 0 {
		v.traits &^= whole
		r.report(Capability, r.line, "process, globalThis, require or test is handed on whole, so its use cannot be checked: name the member that you need")
	}
}

func (r *reader) judgeMember(n *node, v *value, name string) {
	ofTest := v.path == "test" || strings.HasPrefix(v.path, "test.") || v.path == "testInfo"
	switch {
	case ofTest && name == "only":
		r.report(Focused, n.line, "only keeps the other tests from running: take it out")
	case ofTest && among("skip fixme", name):
		r.report(Skipped, n.line, "%s leaves a test or a step out, and that proves nothing: mend it, or take it out", name)
	case ofTest && name == "fail":
		r.report(Skipped, n.line, "fail makes a failing test count as passed: assert what should happen")
	case v.fields[name] != nil && name != "constructor":
	case name == "waitForTimeout":
		r.reportSleep(n.line, name)
	case name == "pause" && v.path == "page":
		r.reportSleep(n.line, "page.pause")
	case r.page:
	case name == "constructor" || among(reflection, name) || name == "compile" && v.form == vRegexp:
		r.report(Capability, n.line, "%s reaches into the language itself, which a browser test has no use for", name)
	case among(escapes, name) && (r.Project == nil || !among("newCDPSession browserType", name)), v.name == "browserType" && name != "name":
		r.report(Capability, n.line, "a test uses the browser that it is given, and has no use for %s", name)
	case strings.HasPrefix(name, "_") && v.handle() && v.path != playwright:
		r.report(Capability, n.line, "%s is private to Playwright", short(name))
	}
}

// handle reports whether v is one of Playwright's objects, and not data.
func (v *value) handle() bool {
	return v.locator || v.path != "" && v.traits&foreign == 0 || v.form == vCall && among("context browser page mainFrame newPage newContext", v.name)
}

func (r *reader) judgeAssignment(n *node, v, key, assigned *value) {
	change := r.term("=", given(r.sum(v).text, 0), key, assigned)
	switch {
	case r.page:
		if key.name == "location" || key.name == "href" && strings.HasSuffix(v.path, "location") ||
			among("src action", key.name) && !strings.HasPrefix(assigned.name, "data:") && assigned.form == vText {
			r.judgeAddress(n, assigned)
		}
		r.tamper(step{name: "a script that changes the page", text: change.text, line: n.line})
	case v.form == vTerm && v.name == "URL" && among("host hostname href", key.name):
		if key.name != "href" {
			assigned = r.binary("+", text("//"), assigned)
		}
		r.judgeAddress(n, assigned)
	case v.handle() || assigned.callable() && v.traits&observed != 0:
		r.report(Capability, n.line, "a test may not change what Playwright or the language provides, as it does with %s", short(v.text))
	default:
		r.tamper(step{name: "a change to " + v.text, text: change.text, line: n.line})
	}
}

// judgeCall looks at a call of anything that is neither the file's nor understood.
func (r *reader) judgeCall(n *node, f *value, args []*value) {
	name := f.name
	if _, err := strconv.Atoi(name); f.traits&picked != 0 && (f.form != vMember || err == nil) {
		r.report(Capability, n.line, "what is called here was taken by a computed name, so it cannot be checked: write the name out")
	}
	if f.traits&foreign != 0 {
		r.test.delegates = true
	}
	r.judgeCredentials(n, f, args)
	if r.page {
		if among("fetch open sendBeacon WebSocket EventSource", name) && f.path != "" || strings.Contains(f.path, "location.") && among("assign replace", name) {
			r.judgeAddress(n, arg(args, 0))
		}
		if !among(looking, name) && !among("forEach map filter find some every then", name) || strings.Contains(f.path, "location.replace") {
			r.tamper(step{name: "a script that changes the page", text: r.term(r.sum(f).text, args...).text, line: n.line})
		}
		return
	}
	if f.form != vMember {
		return
	}
	switch {
	case strings.HasPrefix(f.path, "testInfo.errors.") && among("pop shift splice fill", name):
		r.report(Capability, n.line, "a test may not take back its own errors")
	case name == "goto" && f.of.traits&foreign == 0, name == "goto" && f.of.name == "page", requests(f.of) && among(fetching, name):
		r.judgeAddress(n, arg(args, 0))
		r.judgeOptions(n, arg(args, 1))
	case name == "setContent":
		for _, found := range loadedByMarkup().FindAllStringSubmatch(arg(args, 0).name, maxChoices) {
			r.judgeAddress(n, text(found[1]))
		}
	case among("setInputFiles setFiles", name) && !f.of.locator && len(args) > 1 && args[0].form == vText && f.of.handle():
		r.judgeFile(n, args[1])
	case among("setInputFiles setFiles saveAs routeFromHAR", name):
		r.judgeFile(n, arg(args, 0))
	case among("newContext newPage continue fallback fetch fulfill addScriptTag addStyleTag screenshot pdf storageState attach "+
		"setExtraHTTPHeaders setHTTPCredentials start stop", name):
		for _, options := range args {
			r.judgeOptions(n, options)
		}
	}
}

// judgeOptions looks at the settings of a context, a request or the like.
func (r *reader) judgeOptions(n *node, options *value) {
	for _, options := range options.choices() {
		for _, name := range slices.Sorted(maps.Keys(options.fields)) {
			v := options.fields[name]
			if v.form == vList && len(v.items) == 2 && v.items[1].form == vObject {
				v = v.items[0] // a fixture with its options
			}
			switch {
			case v.nullish():
			case name == "baseURL" || name == "url":
				r.judgeAddress(n, v)
			case among("path dir storageState", name):
				r.judgeFile(n, v)
			case among("contextOptions recordHar recordVideo", name) && !v.summing:
				v.summing = true
				r.judgeOptions(n, v)
				v.summing = false
			case name == "launchOptions" && !onlyChoosesChromium(v), among("proxy connectOptions clientCertificates", name):
				r.report(Capability, n.line, "a test uses the browser that it is given, and may not set %s", name)
			}
		}
		r.findCredentialsIn(options, 0)
	}
}

func onlyChoosesChromium(options *value) bool {
	for _, options := range options.choices() {
		for name, v := range options.fields {
			if name != "executablePath" || slices.ContainsFunc(v.choices(), func(v *value) bool { return v.path != chromium && !v.nullish() }) {
				return false
			}
		}
		if !options.closed(vObject) && !options.nullish() {
			return false
		}
	}
	return true
}

func (r *reader) judgeFile(n *node, file *value) {
	files := []*value{file}
	if file.form == vList {
		files = file.items
	}
	for _, file := range files {
		for _, name := range r.spellings(file) {
			if name = path.Clean(strings.ReplaceAll(name, `\`, "/")); path.IsAbs(name) || strings.HasPrefix(name+"/", "../") || strings.Index(name, ":") == 1 {
				r.report(Capability, n.line, "a test may use no file outside its own folder: give an upload as a buffer")
			}
		}
	}
}
