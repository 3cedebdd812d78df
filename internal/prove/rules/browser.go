package rules

import (
	"maps"
	"slices"
	"strings"
)

// Playwright's methods, by what they do.
const (
	locating = "locator frameLocator getByRole getByText getByLabel getByPlaceholder getByAltText getByTitle getByTestId"
	refining = "filter first last nth or and contentFrame owner describe visible"
	acting   = "click dblclick tap fill clear type press pressSequentially insertText check uncheck setChecked selectOption " +
		"setInputFiles setFiles dragTo dragAndDrop hover focus blur"
	opening = "goto reload goBack goForward"
	reading = "textContent innerText innerHTML inputValue getAttribute count all allTextContents allInnerTexts title content " +
		"isVisible isHidden isEnabled isDisabled isChecked isEditable boundingBox"
	inPage   = "evaluate evaluateAll evaluateHandle $eval $$eval waitForFunction addInitScript"
	fetching = "get post put patch delete head fetch"
	// tampering makes the page show or hear what the application did not give it.
	tampering = "route routeFromHAR routeWebSocket fulfill abort continue fallback setContent addInitScript addScriptTag addStyleTag " +
		"exposeFunction exposeBinding addCookies setStorageState setExtraHTTPHeaders dispatchEvent setOffline " +
		"install setFixedTime setSystemTime fastForward runFor pauseAt"
	// looking is what a script in the page may call and still change nothing.
	looking = "querySelector querySelectorAll getElementById getElementsByTagName getElementsByClassName getElementsByName closest matches " +
		"contains getAttribute hasAttribute getBoundingClientRect getComputedStyle getPropertyValue getItem checkValidity checkVisibility " +
		"scrollIntoView scrollTo scrollBy from keys values entries item at trim includes startsWith endsWith indexOf slice split join " +
		"replace replaceAll match test toLowerCase toUpperCase toString parse stringify now round floor ceil abs min max " +
		"Number String Boolean parseInt parseFloat"
)

func (r *reader) locate(on *value, name string, args []*value) *value {
	v := r.suffixed(vCall, on, name, args)
	v.locator, v.shape, v.locators = true, "locator", []*value{v}
	v.traits |= observed
	return v
}

// browserMethod reads a call of what may be Playwright's.
func (r *reader) browserMethod(n *node, v *value, name string, args []*value) *value {
	ours := r.sum(v).traits&(observed|foreign) != 0
	switch {
	case r.page || !ours:
	case name == "innerText":
		name = "textContent" // a repair may swap them
	case name == "describe" && v.locator:
		return v
	case among(locating, name), v.locator && among(refining, name):
		return r.locate(v, name, args)
	case among(inPage, name):
		return r.evaluate(n, v, name, args)
	}
	serving := r.serving
	r.serving = serving || among("route routeWebSocket", name)
	made := r.suffixed(vCall, v, name, r.handOver(n, v, args))
	r.serving = serving
	if r.page || !ours {
		return made
	}
	if r.sum(v).traits&secret == 0 {
		made.traits &^= secret // the reply to a sign-in is not its password
	}
	if delay, _ := arg(args, len(args)-1).field("delay").number(); delay >= longDelay && among(acting, name) && !among("type pressSequentially", name) {
		r.reportSleep(n.line, "so long a delay")
	}
	taken := step{name: name, text: made.text, on: v, line: n.line}
	forced, _ := arg(args, len(args)-1).field("force").truth()
	switch method := arg(args, 1).field("method"); {
	case among(tampering, name), forced && among(acting, name):
		r.tamper(taken)
	case requests(v) && (among("post put patch delete", name) || name == "fetch" && !method.nullish()):
		r.tamper(taken)
	}
	if (among(acting, name) && (name != "type" || len(args) > 0) || among(opening, name)) && !r.dead {
		r.test.steps = append(r.test.steps, taken)
	}
	if !among(looking, name) {
		made.read = len(r.test.steps)
	}
	if (v.path != "" || v.locator) && among(reading, name) {
		return promised(made)
	}
	return made
}

// requests reports whether v may be Playwright's client for HTTP.
func requests(v *value) bool {
	return v.name == "request" && v.form != vCall || v.name == "newContext" && v.of != nil && v.of.name == "request"
}

func (r *reader) tamper(s step) { r.test.tampers = append(r.test.tampers, s) }

// evaluate reads a function that runs in the page.
func (r *reader) evaluate(n *node, on *value, name string, args []*value) *value {
	var first []*value
	if name[0] == '$' {
		on, args = r.locate(on, "locator", []*value{arg(args, 0)}), args[min(1, len(args)):]
	}
	if on.locator || on.path == "" && on.name != "newPage" && !strings.Contains(strings.ToLower(on.name), "frame") && len(args) == 1 {
		first = []*value{r.term("element", on)}
	}
	f := arg(args, 0)
	if name == "addInitScript" || f.closure == nil {
		r.judgeOptions(n, f)
		r.tamper(step{name: name, text: r.term(name, args...).text, line: n.line})
	}
	if f.form == vText {
		r.readScript(n, f.name)
	}
	if f.closure == nil {
		return promised(r.suffixed(vCall, on, name, args))
	}
	r.page = true
	result := r.await(r.invoke(f.closure, given("window", observed), slices.Concat(first, args[1:]), func(int) *value { return r.term("argument", on) }))
	r.page = false
	if is, known := result.truth(); name == "waitForFunction" && known && !is {
		r.reportSleep(n.line, "a condition that is never true")
	}
	if result.form >= vEither {
		stamped := *result
		stamped.read, stamped.path, result = len(r.test.steps), "", &stamped
	}
	return promised(result)
}

// readScript reads a script that the page is given as text.
func (r *reader) readScript(n *node, code string) {
	r.spend(5000 + 50*len(code))
	tree, err := parseFile(code, 0)
	if err != nil {
		return // the page will refuse it too
	}
	tree.contains(func(part *node) bool {
		part.line = n.line
		return false
	})
	before, exits := r.place, r.exits
	r.scope, r.frame, r.page = &scope{function: true}, new(frame), true
	r.declare(r.scope, exports, object())
	r.do(tree)
	r.place, r.exits = before, exits
}

// noteSettings keeps the settings that could make a test pass by themselves.
func (r *reader) noteSettings(n *node, settings *value) {
	for _, name := range slices.Sorted(maps.Keys(settings.fields)) {
		if !among("viewport locale timezoneId colorScheme actionTimeout navigationTimeout timeout mode testIdAttribute acceptDownloads", name) {
			r.tamper(step{name: name, text: name + r.sum(settings.fields[name]).text, line: n.line})
		}
	}
	if !settings.closed(vObject) {
		r.tamper(step{name: "test.use", text: r.term("", settings.extra...).text + settings.text, line: n.line})
	}
}
