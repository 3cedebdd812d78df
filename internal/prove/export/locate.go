package export

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/match"
)

var (
	// fieldRoles are named by a label, which may end in a star, and contentRoles by their own text.
	fieldRoles   = []string{"textbox", "searchbox", "spinbutton", "combobox", "listbox", "checkbox", "switch", "radio", "radiogroup", "group", "slider"}
	contentRoles = []string{
		"button", "link", "option", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "treeitem", "heading", "cell", "gridcell", "columnheader", "rowheader", "row", "img",
	}
	fieldTags = []string{"input", "textarea", "select"}
)

// A place is where a target is. kin are the elements that can be found without waiting, and one is the target among them.
type place struct{ scope, kin, one expr }

func visible(elements expr) expr { return method(elements, "filter").with("visible", true) }

func (t *translator) locate(target *connector.Target) place {
	if target.Selector != "" {
		return t.selector(target.Selector, page)
	}
	at := place{scope: page}
	if target.Frame != nil {
		at.scope = t.frame(target.Frame)
	}
	if target.Rank != nil {
		return t.ranked(target, at)
	}
	by := func(evidence connector.Evidence) bool { return slices.Contains(target.By, evidence) }
	at.kin = t.kin(target, at.scope, by)
	if at.one = at.kin; by(connector.ByColumn) {
		at.one = helper("inColumn", at.one, target.Column)
	}
	if by(connector.ByRow) {
		found := helper("inRow", at.one, t.text(target.Row.Is))
		if target.Row.Column != "" {
			found.args = append(found.args, target.Row.Column)
		}
		at.one = found
	}
	if by(connector.ByNth) {
		if target.Nth < 1 || target.Nth > target.Of {
			t.refuse("its target is number %d of %d", target.Nth, target.Of)
		}
		at.one = helper("nthOf", at.one, target.Nth, target.Of)
	}
	return at
}

// kin returns the elements that have the target's evidence, but for its column, its row and its place.
func (t *translator) kin(target *connector.Target, scope expr, by func(connector.Evidence) bool) (found expr) {
	narrow := func(more expr) {
		if found != nil {
			more = method(found, "and", more)
		}
		found = more
	}
	isField, isFile := slices.Contains(fieldTags, target.Tag) || slices.Contains(fieldRoles, target.Role), target.Type == "file"
	named, name := by(connector.ByName), t.text(target.Name)
	_, fixed := name.(string)
	// A role finds only what is shown, and a file input is often hidden.
	shown := by(connector.ByRole) || isFile
	switch role := method(scope, "getByRole", target.Role); {
	case isFile && named && target.Label != "":
		found, named = method(scope, "getByLabel", helper("wholly", target.Label)), false
	case isFile:
		found, named = method(scope, "locator", cmp.Or(target.CSS, "input[type=file]")), false
	case by(connector.ByRole) && named && fixed && slices.Contains(contentRoles, target.Role):
		found, named = role.with("name", name).with("exact", true), false
	case by(connector.ByRole) && named && (isField || slices.Contains(contentRoles, target.Role)):
		found, named = role.with("name", helper("wholly", name)), false
	case by(connector.ByRole) && named:
		found, named = method(role.with("name", helper("wholly", name)), "or", method(role, "filter").with("hasText", helper("wholly", name))), false
	case by(connector.ByRole):
		found = role
	case named && isField && target.Name == target.Placeholder:
		found, named = method(scope, "getByPlaceholder", name).with("exact", true), false
	case named && isField:
		found, named = method(scope, "getByLabel", helper("wholly", name)), false
	case named && fixed && target.Tag == "iframe":
		found, named = method(scope, "locator", fmt.Sprintf("iframe[title=%s], iframe[aria-label=%[1]s]", cssText(name.(string)))), false
	}
	css := attributes(target, by)
	if by(connector.ByCSS) {
		if !by(connector.ByRole) || isFile || target.CSS != "[role="+cssText(target.Role)+"]" {
			narrow(method(scope, "locator", target.CSS))
		}
	} else if found == nil || css != "" {
		css = cmp.Or(map[bool]string{true: cssName(target.Tag)}[by(connector.ByTag)]+css, "*")
	}
	if css != "" {
		narrow(method(scope, "locator", css))
	}
	if named && fixed && t.step.Do == connector.Select && !slices.Contains([]string{"label", "iframe"}, target.Tag) && (by(connector.ByCSS) || by(connector.ByID)) {
		found = method(found, "filter").with("hasText", name) // Playwright counts the text of its closed list too
	} else if named {
		found = helper("called", found, name)
	}
	if after := helper("introducedBy", found, target.Label); by(connector.ByLabel) && isField {
		found = method(method(found, "and", method(scope, "getByLabel", helper("wholly", target.Label))), "or", after)
	} else if by(connector.ByLabel) {
		found = after
	}
	if by(connector.BySection) {
		found = helper("under", found, t.text(target.Section))
	}
	if !shown || by(connector.ByNth) && !isFile {
		found = visible(found)
	}
	if by(connector.ByBelow) {
		found = helper("leadingTo", found, target.Below)
	}
	return found
}

// attributes returns the evidence that CSS can test.
func attributes(target *connector.Target, by func(connector.Evidence) bool) (css string) {
	address := map[bool]string{true: "src", false: "href"}[target.Tag == "iframe"]
	for _, test := range []struct {
		evidence connector.Evidence
		css      string
	}{
		{connector.ByID, "#" + cssName(target.ID)},
		{connector.ByField, "[name=" + cssText(target.Field) + "]"},
		{connector.ByType, map[bool]string{true: ":is([type=text], :not([type]))", false: "[type=" + cssText(target.Type) + "]"}[target.Type == "text"]},
		{connector.ByPlaceholder, "[placeholder=" + cssText(target.Placeholder) + "]"},
		{connector.ByTestID, fmt.Sprintf(":is([data-testid=%s], [data-test=%[1]s])", cssText(target.TestID))},
		{connector.ByHref, fmt.Sprintf(":is([%s$=%s], [%[1]s*=%[3]s], [%[1]s*=%[4]s])", address, cssText(target.Href), cssText(target.Href+"?"), cssText(target.Href+"#"))},
	} {
		if by(test.evidence) {
			css += test.css
		}
	}
	return css
}

func cssText(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\a `, "\r", `\d `, "\f", `\c `).Replace(text) + `"`
}

func cssName(text string) string {
	var out strings.Builder
	for i, r := range text {
		if r == '_' || unicode.IsLetter(r) || (i > 0 && (r == '-' || unicode.IsDigit(r))) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\%06x`, r)
		}
	}
	return out.String()
}

// ranked finds the control of one item among those that differ from it only in their numbers.
func (t *translator) ranked(target *connector.Target, at place) place {
	words := strings.FieldsFunc(target.Name, func(r rune) bool { return !unicode.IsLetter(r) })
	name := t.pattern(`^[^A-Za-z]*`+strings.Join(words, `[^A-Za-z]*`)+`[^A-Za-z]*$`, true)
	switch letters := strings.Map(dropDigit, target.Field); {
	case strings.ContainsAny(letters, `"\`):
		t.refuse("the name of its field holds a quotation mark")
	case letters != "":
		at.kin = method(at.scope, "locator", `xpath=//*[translate(@name, "0123456789", "")="`+letters+`"]`)
	case target.Role != "":
		at.kin = method(at.scope, "getByRole", target.Role).with("name", name)
	case words != nil && slices.Contains(fieldTags, target.Tag):
		at.kin = method(at.scope, "getByLabel", name)
	default:
		at.kin = method(at.scope, "locator", cssName(target.Tag)+map[bool]string{true: "[type=" + cssText(target.Type) + "]"}[target.Type != "" && target.Type != "text"])
	}
	if target.Type != "file" {
		at.kin = visible(at.kin)
	}
	if at.one = at.kin; target.Field == "" && target.Column != "" {
		at.one = helper("inColumn", at.one, target.Column)
	}
	at.one = helper("lineOf", at.one, index).with("first", target.Rank.Nth).with("count", target.Rank.Of).with("advances", target.Rank.Advances)
	return at
}

func dropDigit(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}

var (
	plainRole = regexp.MustCompile(`^role=([a-z]+)(?:\[name="([^"\\]*)"\])?$`)
	// A part that ends in a frame's tag is one, and a part that ends in no tag may be.
	frameTag = regexp.MustCompile(`(?:^|[\s>=/])i?frame(?:[#.\[:].*)?$`)
	anyTag   = regexp.MustCompile(`^(?:text|label|role|nth)=|(?:^|[\s>/])[a-z][\w-]*(?:[#.:][^\s]*|\[.*\])?$`)
)

// selector translates a lesson's own, part by part, within the scope.
func (t *translator) selector(template string, scope expr) place {
	at := place{scope: scope, one: scope}
	parts := match.Split(template)
	for i, part := range parts {
		if number, isNth := strings.CutPrefix(part, "nth="); isNth {
			nth, err := strconv.Atoi(number)
			if err != nil || i == 0 {
				t.refuse("its selector has %s, where only a fixed number after another part can be exported", connector.Quote(part))
			}
			at.one = method(visible(at.one), "nth", nth)
		} else {
			at.one = t.part(part, at.one)
		}
		last := i
		for last > 0 && strings.HasPrefix(parts[last], "nth=") {
			last--
		}
		switch {
		case i+1 == len(parts) || strings.HasPrefix(parts[i+1], "nth="):
		case frameTag.MatchString(parts[last]):
			at.one = method(visible(at.one), "contentFrame")
			at.scope = at.one
		case !anyTag.MatchString(parts[last]) && scope == expr(page):
			at.one = helper("within", at.one)
		}
	}
	if end := parts[len(parts)-1]; !strings.HasPrefix(end, "role=") && !strings.HasPrefix(end, "nth=") && t.step.Do != connector.Upload {
		at.one = visible(at.one)
	}
	at.kin = at.one
	return at
}

func (t *translator) part(part string, scope expr) expr {
	engine, body, _ := strings.Cut(part, "=")
	quoted := match.OpenQuote(body[:min(1, len(body))]) != 0
	if found := plainRole.FindStringSubmatch(part); found != nil && strings.Contains(part, "[") {
		return method(scope, "getByRole", found[1]).with("name", t.text(found[2])).with("exact", true)
	} else if found != nil {
		return method(scope, "getByRole", found[1])
	}
	switch isRegex := strings.HasPrefix(body, "/") && strings.Count(body, "/") > 1 && len(connector.Placeholders(body)) == 0; {
	case engine == "label" && isRegex:
		return method(scope, "locator", "internal:"+part)
	case engine == "label" && quoted && len(body) > 1:
		return method(scope, "getByLabel", t.text(strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`).Replace(body[1:len(body)-1]))).with("exact", true)
	case engine == "label":
		return method(scope, "getByLabel", t.text(body))
	case engine == "text" && !quoted && !isRegex:
		return method(scope, "getByText", t.text(body))
	case strings.HasPrefix(part, "internal:has"):
		part = ":scope >> " + part
	}
	return method(scope, "locator", t.escaped(part, func(before string, value expr) expr {
		switch quote := match.OpenQuote(before); {
		case engine == "xpath" || strings.HasPrefix(part, "//"):
			return helper("inXpath", value, strings.Trim(string(quote), "\x00"))
		case quote != 0:
			return helper("inQuotes", value)
		}
		return helper("inCss", value)
	}))
}
