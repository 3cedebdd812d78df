package trace

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/doc"
	"github.com/clickwright/clickwright/internal/lane/guard"
)

var (
	volatile = regexp.MustCompile(`\d{4}-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d\d:\d\d|\d{9,}|\w@\w|\b20\d\d\b`)
	idName   = regexp.MustCompile(`(^|[^a-zA-Z])(?i:id|pk|uuid|key)s?\]?$|[a-z](Id|ID)s?$`)
	timeName = regexp.MustCompile(`(?i)(^|[^a-z])(year|month|week|day|quarter|date)$`)
	// verdictName matches the members in which a reply says how things went.
	verdictName = regexp.MustCompile(`(?i)^(is_?)?(ok|success(ful)?|succeeded|status|result|outcome|accepted|approved|valid|saved|failed|pending|__typename)$|(errors?|warnings?)$`)
	stateText   = regexp.MustCompile(`^([a-z_-]+|[A-Z]+_[A-Z_]+|OK|0|2\d\d)$`)
	countName   = regexp.MustCompile(`(?i)total|count|^(hits|found)$`)
	labelNames  = []string{"name", "slug", "key", "code", "label", "title", "type"}
)

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// distinctive reports whether a value is unlikely to turn up by chance, and unlikely to last.
func distinctive(text string) bool {
	return !strings.ContainsAny(text, " \n/") && ((len(text) >= 6 && hasDigit(text)) || len(text) >= 24) || guard.LooksIssued(text) && !strings.HasPrefix(text, "/")
}

func isVerdict(path string, value any) bool {
	text, _ := doc.Text(value)
	// These may as well be a part of an address, or a booking's own code.
	if name := strings.ToLower(doc.Last(path)); name == "state" || name == "code" {
		return stateText.MatchString(text)
	}
	return verdictName.MatchString(doc.Last(path)) && (text == "" || guard.LooksWorded(text) || len(text) <= 3)
}

// sameName reports whether two names differ at most in how they are spelt: unit_price and unitPrice.
func sameName(a, b string) bool {
	bare := strings.NewReplacer("_", "", "-", "", "]", "")
	last := func(name string) string { return bare.Replace(name[strings.LastIndexAny(name, "/[")+1:]) }
	return last(a) != "" && strings.EqualFold(last(a), last(b))
}

// A leaf is a value of a JSON reply, at a path that does not depend on the order of any list.
type leaf struct {
	path, text string
	value      any
	// record is the path of the item that an input's label picked last, and by that input.
	record, by string
	// picked says that an input decides what it is about, and guessed that a list on its way had to be entered by other means.
	picked, guessed, inList bool
}

// leaves returns those within a value. Each list is entered by an input's label, or else by an item's own name.
func (t *tracer) leaves(value any, at leaf, path string) (all []leaf) {
	if text, isLeaf := doc.Text(value); isLeaf {
		at.path, at.text, at.value = path, text, value
		return []leaf{at}
	}
	members, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(members)) {
		all = append(all, t.leaves(members[key], at, doc.Join(path, key))...)
	}
	items, _ := value.([]any)
	for _, item := range items {
		inner := at
		inner.inList = true
		labelled := false
		for key, label := range doc.Leaves(item) {
			text, _ := doc.Text(label)
			for _, name := range t.inputsOf(text) {
				picked := inner
				picked.record = doc.Join(path, strings.TrimPrefix(key, "/")+"="+connector.Placeholder(name))
				if picked.picked, picked.by = true, name; strings.Count(key, "/") <= 2 && !hasDigit(key) {
					all, labelled = append(all, t.leaves(item, picked, picked.record)...), true
				}
			}
		}
		if hop := ownName(item, len(items)); hop != "" && !labelled {
			inner.guessed = inner.guessed || hop != "*" || !at.picked
			all = append(all, t.leaves(item, inner, doc.Join(path, hop))...)
		}
	}
	return all
}

// inputsOf returns the inputs that have this text in the first visit.
func (t *tracer) inputsOf(text string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(t.Connector.Inputs.Properties)) {
		if t.Visits[0].Values[name] == text && t.Connector.Inputs.Properties[name].Type != "boolean" {
			names = append(names, name)
		}
	}
	return names
}

// ownName returns the segment that picks an item by what it calls itself, or as the only one.
func ownName(item any, among int) string {
	members, _ := item.(map[string]any)
	for _, key := range labelNames {
		if name, _ := members[key].(string); guard.LooksWorded(name) && !strings.Contains(name, " ") {
			return key + "=" + name
		}
	}
	if among == 1 {
		return "*"
	}
	return ""
}
