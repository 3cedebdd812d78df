package chain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// MaxItems is how many items a project may have.
const MaxItems = 20_000

// A Graph is a project's items.
type Graph struct {
	items map[string]*Item
	// last is the highest number of each kind.
	last map[Kind]int
	// below has the keys of the items whose approved version or draft has hung on a key.
	below map[string][]string
}

// NewGraph returns the graph of those items.
func NewGraph(items ...*Item) *Graph {
	g := &Graph{items: map[string]*Item{}, last: map[Kind]int{}, below: map[string][]string{}}
	for _, item := range items {
		g.Put(item)
	}
	return g
}

// Put adds an item, or replaces the one with its key.
func (g *Graph) Put(item *Item) {
	_, number := ParseKey(item.Key)
	g.items[item.Key], g.last[item.Kind] = item, max(g.last[item.Kind], number)
	for _, parent := range slices.Concat(item.Agreed().Parents(), item.Latest().Parents()) {
		if !slices.Contains(g.below[parent.Key()], item.Key) {
			g.below[parent.Key()] = append(g.below[parent.Key()], item.Key)
		}
	}
}

// Item returns nil where there is none. The key may be in any letter case.
func (g *Graph) Item(key string) *Item { return g.items[strings.ToUpper(strings.TrimSpace(key))] }

// All returns the items of a kind, by number.
func (g *Graph) All(kind Kind) (all []*Item) {
	for number := 1; number <= g.last[kind]; number++ {
		if item := g.items[fmt.Sprint(kind.Prefix(), number)]; item != nil {
			all = append(all, item)
		}
	}
	return all
}

// Below returns the items whose approved version or draft hangs on that one, by number.
func (g *Graph) Below(key string) (below []*Item) {
	for _, other := range g.below[key] {
		if item := g.items[other]; hangsOn(item.Agreed(), key) || hangsOn(item.Latest(), key) {
			below = append(below, item)
		}
	}
	slices.SortFunc(below, func(a, b *Item) int { return cmp.Or(cmp.Compare(len(a.Key), len(b.Key)), cmp.Compare(a.Key, b.Key)) })
	return below
}

func hangsOn(c Content, key string) bool {
	return slices.ContainsFunc(c.Parents(), func(r Ref) bool { return r.Key() == key })
}

// AutomationOf returns a case's automation, or nil. A case has one for good, so that no second can stand in for a stricter first.
func (g *Graph) AutomationOf(key string) *Item {
	if below := g.Below(key); len(below) > 0 {
		return below[0]
	}
	return nil
}

// OutOfDate returns the ways in which what the content hangs on is no longer what is in force.
func (g *Graph) OutOfDate(c Content) (reasons []string) {
	for _, ref := range c.Parents() {
		switch parent := g.items[ref.Key()]; {
		case !parent.InForce():
			reasons = append(reasons, ref.Key()+" is retired")
		case parent.Approved.Ref != ref:
			reasons = append(reasons, fmt.Sprintf("%s has changed from version %d to %d", parent.Key, ref.Version(), parent.Version()))
		default:
			reasons = append(reasons, g.OutOfDate(parent.Approved.Content)...)
		}
	}
	return reasons
}

// Since returns when a version that the content hangs on last replaced another. A run before that proves nothing of it.
func (g *Graph) Since(c Content) (since time.Time) {
	for _, ref := range c.Parents() {
		parent := g.items[ref.Key()].Approved
		if parent.Ref.Version() > 1 && parent.ApprovedAt.After(since) {
			since = parent.ApprovedAt
		}
		if earlier := g.Since(parent.Content); earlier.After(since) {
			since = earlier
		}
	}
	return since
}

// Fit returns why a draft cannot go on to be approved while what it hangs on is as it is, or nil.
func (g *Graph) Fit(item *Item) error {
	reasons := g.OutOfDate(item.Draft.Content)
	if len(reasons) == 0 {
		return nil
	}
	return invalid("the draft of %s is out of date, as %s: %s", item.Key, strings.Join(reasons, ", and "), g.remedy(item, item.Draft.Content))
}

// remedy says how to bring content that is out of date up to date.
func (g *Graph) remedy(item *Item, c Content) string {
	if item.Kind == Automation {
		switch parent := g.items[c.Case.Key()]; {
		case !parent.InForce():
			return "retire or discard it too"
		case len(g.OutOfDate(parent.Approved.Content)) > 0:
			return "bring " + parent.Key + " up to date first"
		}
		return fmt.Sprintf("check it against the case, and run `clickwright automation edit %s --case %s`", item.Key, c.Case.Key())
	}
	var flags string
	for _, ref := range c.Verifies {
		if g.items[ref.Key()].InForce() {
			flags += " --verifies " + ref.Key()
		}
	}
	if flags == "" {
		return "have it verify another requirement, or retire or discard it too"
	}
	return fmt.Sprintf("check it against what is in force, and run `clickwright case edit %s%s`", item.Key, flags)
}
