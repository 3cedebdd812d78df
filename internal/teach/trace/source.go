package trace

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/net/html"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/doc"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/sheet"
	"github.com/clickwright/clickwright/internal/lane/wire"
)

// maxAlike is how many places a value may have been taken from, for a plan to require that they agree.
const maxAlike = 6

// A wanted is a value of a request, as each visit sent it.
type wanted struct {
	by     *call
	name   string
	values []string
}

// telling reports whether finding the values somewhere shows that they come from there.
func (w wanted) telling() bool { return !steady(w.values) || distinctive(w.values[0]) }

// A lead is a source that may be the value's, with the call whose reply it reads.
type lead struct {
	connector.WireSource
	from *call
	leaf leaf
}

func (t *tracer) gives(l lead, w wanted) bool {
	return t.every(func(i int, k *wire.Known) bool {
		k.Cookies = func() string { return w.by.seen[i].Message.Header.Get("Cookie") }
		// A call has only what was stored before it. The first visit may have signed in.
		for _, stored := range t.Visits[i].Stored[:max(1, 2-i)] {
			k.Stored = t.storage(stored)
			value, ok := k.Find(l.WireSource)
			if text, _ := doc.Text(value); ok && text == w.values[i] {
				return true
			}
		}
		return false
	})
}

func (t *tracer) storage(all []browser.Storage) []browser.Item {
	return wire.StoredAt(all, guard.Segments(t.calls[0].sent[0].URL)[0])
}

// source returns the placeholder for the source of the values, or nothing. It tries those first that cost a call least.
func (t *tracer) source(w wanted) string {
	if slices.Contains(w.values, "") && !steady(w.values) {
		return ""
	}
	inJSON := func(keep func(leaf) bool) func(wanted) []lead {
		return func(w wanted) []lead { return t.inJSON(w, keep) }
	}
	for _, find := range []func(wanted) []lead{
		t.ofSteps, inJSON(func(l leaf) bool { return l.picked && !l.guessed }), t.stored, t.inPages, inJSON(func(l leaf) bool { return l.picked }),
		inJSON(func(l leaf) bool { return !l.inList }), t.inTexts, inJSON(func(leaf) bool { return distinctive(w.values[0]) }),
	} {
		leads := slices.DeleteFunc(find(w), func(l lead) bool { return !t.gives(l, w) })
		if len(leads) == 0 {
			continue
		}
		first := leads[0]
		for _, other := range leads[1:] {
			if other.From == connector.InJSON && other.from == first.from {
				first.Also = append(first.Also, other.At)
			}
		}
		if len(first.Also) < maxAlike {
			t.sourced = append(t.sourced, w.values[0])
			return t.use(first, w.name)
		}
	}
	return t.made(w)
}

// use adds the source to the plan, and returns its placeholder.
func (t *tracer) use(l lead, name string) string {
	if l.from != nil {
		l.from.needed = true
		t.pinRecord(l.from, l.leaf)
	}
	at := slices.IndexFunc(t.plan.Sources, func(s connector.WireSource) bool {
		return s.From == l.From && s.Of == l.Of && s.At == l.At && slices.Equal(s.Also, l.Also)
	})
	if at < 0 {
		if name = connector.Slug(name); !guard.LooksWorded(name) {
			name = "value"
		}
		l.Name = unique(name, func(name string) bool {
			return slices.ContainsFunc(t.plan.Sources, func(s connector.WireSource) bool { return s.Name == name })
		})
		at, t.plan.Sources = len(t.plan.Sources), append(t.plan.Sources, l.WireSource)
	}
	return connector.Placeholder(connector.SourcePrefix + t.plan.Sources[at].Name)
}

// ofSteps returns the options and the rows that steps chose in a page's HTML.
func (t *tracer) ofSteps(w wanted) (leads []lead) {
	for _, step := range t.steps {
		page := t.played[step.ID]
		if page == nil || page.index >= w.by.index || steady(w.values) {
			continue
		}
		if step.Do == connector.Select {
			leads = append(leads, lead{WireSource: connector.WireSource{From: connector.InChoice, Of: step.ID}})
		}
		for n, _ := t.known[0].Play(page.id, step); n != nil && len(picks(step)) > 0; n = n.Parent {
			for _, attr := range n.Attr {
				leads = append(leads, lead{WireSource: connector.WireSource{From: connector.InRow, Of: step.ID, At: attr.Key}})
			}
		}
	}
	return leads
}

func (t *tracer) stored(w wanted) (leads []lead) {
	if !distinctive(w.values[0]) && !strings.EqualFold(w.name, "Authorization") {
		return nil
	}
	for pair := range strings.SplitSeq(w.by.seen[0].Message.Header.Get("Cookie"), "; ") {
		name, _, _ := strings.Cut(pair, "=")
		leads = append(leads, lead{WireSource: connector.WireSource{From: connector.InCookie, At: name}})
	}
	return append(leads, t.inStorage()...)
}

func (t *tracer) inStorage() (leads []lead) {
	for _, item := range t.storage(t.Visits[len(t.Visits)-1].Stored[0]) {
		leads = append(leads, lead{WireSource: connector.WireSource{From: connector.InStorage, Of: item.Name}})
		data, _ := doc.Parse([]byte(item.Value))
		for path := range doc.Leaves(data) {
			leads = append(leads, lead{WireSource: connector.WireSource{From: connector.InStorage, Of: item.Name, At: path}})
		}
	}
	return leads
}

func controlName(n *html.Node) string { return cmp.Or(sheet.Attr(n, "name"), "#"+sheet.Attr(n, "id")) }

// inPages returns the controls and meta tags that have the value, those of its own name first.
func (t *tracer) inPages(w wanted) (leads []lead) {
	for _, c := range slices.Backward(t.calls[:w.by.index]) {
		for _, n := range t.known[0].Elements(c.id) {
			l := lead{WireSource: connector.WireSource{From: connector.InControl, Of: c.id, At: controlName(n)}, from: c}
			named := sameName(strings.TrimPrefix(l.At, "#"), w.name)
			if n.Data == "meta" {
				l.From = connector.InMeta
			}
			switch {
			case l.At == "#" || (n.Data != "meta" && sheet.Kind(n) == ""):
			case named:
				leads = slices.Insert(leads, 0, l)
			case w.telling() && (sheet.Attr(n, "value") == w.values[0] || sheet.Attr(n, "content") == w.values[0]):
				leads = append(leads, l)
			}
		}
	}
	return leads
}

// inJSON returns the leaves that have the value. If some have its name too, it returns only those.
func (t *tracer) inJSON(w wanted, keep func(leaf) bool) []lead {
	var named, others []lead
	for _, c := range t.calls[:w.by.index] {
		for _, l := range c.leaves {
			found := lead{connector.WireSource{From: connector.InJSON, Of: c.id, At: l.path}, c, l}
			switch {
			case l.text != w.values[0] || !keep(l) || (steady(w.values) && !t.meant(c, l)):
			case sameName(l.path, w.name):
				named = append(named, found)
			case w.telling():
				others = append(others, found)
			}
		}
	}
	if named = slices.DeleteFunc(named, func(l lead) bool { return !t.gives(l, w) }); len(named) > 0 {
		return named
	}
	return others
}

// wording matches the end of what stands before a value, back to where another value might be.
var wording = regexp.MustCompile(`[^\d\n,;]{3,}$`)

// inTexts returns the words after which a page, or a reply that is no JSON, has the value.
func (t *tracer) inTexts(w wanted) (leads []lead) {
	const longest, places = 60, 20
	for _, c := range slices.Backward(t.calls[:w.by.index]) {
		if _, isJSON := t.known[0].JSON(c.id); isJSON || !w.telling() || w.values[0] == "" {
			continue
		}
		pieces := strings.SplitN(t.known[0].Text(c.id), w.values[0], places)
		for _, before := range pieces[:len(pieces)-1] {
			before = strings.ToValidUTF8(wording.FindString(before[max(0, len(before)-longest):]), "")
			for length := 24; before != "" && length <= longest+12; length += 12 {
				prefix := strings.ToValidUTF8(before[max(0, len(before)-length):], "")
				leads = append(leads, lead{WireSource: connector.WireSource{From: connector.InText, Of: c.id, At: prefix}, from: c})
			}
		}
	}
	return leads
}

var milliseconds = regexp.MustCompile(`^[12]\d{12}$`)

// made returns the placeholder of a value that the page makes anew: a random id, or the time that keeps a read from being cached.
func (t *tracer) made(w wanted) string {
	all := func(fits func(string) bool) bool {
		return !steady(w.values) && !slices.ContainsFunc(w.values, func(value string) bool { return !fits(value) })
	}
	random := all(func(value string) bool {
		id, err := uuid.Parse(value)
		return err == nil && id.Version() == 4 && id.String() == value
	})
	// One that any reply or any storage has may be a record's.
	for i, visit := range t.Visits {
		random = random && !t.lost && !slices.ContainsFunc(visit.Exchanges, func(e *Exchange) bool {
			return e.Reply != nil && !e.Held && strings.Contains(string(e.Reply.Body), w.values[i])
		}) && !slices.ContainsFunc(t.storage(visit.Stored[0]), func(item browser.Item) bool { return strings.Contains(item.Value, w.values[i]) })
	}
	switch {
	case random:
		t.random = append(t.random, w.values[0])
		return t.use(lead{WireSource: connector.WireSource{From: connector.NewUUID, At: string(rune('a' + slices.Index(t.random, w.values[0])))}}, w.name)
	case guard.Safe(w.by.sent[0]) && len(w.name) <= 2 && all(milliseconds.MatchString):
		return t.use(lead{WireSource: connector.WireSource{From: connector.Now}}, "now")
	}
	return ""
}
