package chain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
)

// The sizes of a page.
const (
	usualPage = 100
	MaxPage   = 1000
)

// A Summary is an item in a list.
type Summary struct {
	Key       string    `json:"key"`
	Kind      Kind      `json:"kind" enum:"requirement,case,automation"`
	Title     string    `json:"title"`
	Status    Status    `json:"status" enum:"draft,submitted,sent_back,approved,retired,discarded" doc:"The draft's, where there is one."`
	Version   int       `json:"version,omitempty" doc:"The newest that was approved."`
	Parents   []Ref     `json:"parents,omitempty" doc:"What the approved version, or else the draft, hangs on."`
	OutOfDate []string  `json:"out_of_date,omitempty" doc:"How that has changed since."`
	Digest    string    `json:"digest,omitempty" doc:"The draft's."`
	By        string    `json:"by,omitempty" doc:"Who edited the draft last, or else who approved."`
	At        time.Time `json:"at,omitzero"`
}

// Summarise returns an item in short.
func (g *Graph) Summarise(item *Item) Summary {
	agreed := item.Agreed()
	s := Summary{Key: item.Key, Kind: item.Kind, Title: item.Latest().Title, Status: item.Status(), Version: item.Version(), Parents: agreed.Parents()}
	if item.Retired == nil {
		s.OutOfDate = g.OutOfDate(agreed)
	}
	if item.Draft != nil {
		s.Digest, s.By, s.At = item.Draft.Digest, item.Draft.By, item.Draft.Edited
	} else if item.Approved != nil {
		s.By, s.At = item.Approved.ApprovedBy, item.Approved.ApprovedAt
	}
	return s
}

// A Filter narrows a list or the coverage. An empty field matches all.
type Filter struct {
	Kind Kind
	// Status is a [Status] or out_of_date for a list, and a [State] for the coverage.
	Status string
	// Search is a key, or words that the title or the text all has.
	Search        string
	Offset, Limit int
}

// Paging says where a page stands in a list.
type Paging struct {
	Total      int `json:"total" doc:"How many match, on all pages."`
	NextOffset int `json:"next_offset,omitempty" doc:"Absent on the last page."`
}

// A Page is a part of a list.
type Page struct {
	Items []Summary `json:"items"`
	Paging
}

// Coverage is a part of the table from requirements to their last results.
type Coverage struct {
	Counts       map[State]int `json:"counts" doc:"How many of all the project's requirements are in each state, whatever the filter."`
	Requirements []Covered     `json:"requirements"`
	Warnings     []string      `json:"warnings,omitempty" doc:"What is amiss with the runs of CI that it goes by."`
	Paging
}

// Statuses are what a list can be narrowed to.
var Statuses = []Status{Drafted, Submitted, SentBack, Approved, Status(OutOfDate), Retired, Discarded}

// List returns items by kind and number. Those that are retired or discarded are listed only when asked for.
func (g *Graph) List(f Filter) (Page, error) {
	if err := cmp.Or(oneOf("kind", f.Kind, Kinds), oneOf("status", Status(f.Status), Statuses)); err != nil {
		return Page{}, err
	}
	found := []Summary{}
	for _, kind := range Kinds {
		if f.Kind != "" && f.Kind != kind {
			continue
		}
		for _, item := range g.All(kind) {
			s := g.Summarise(item)
			wanted := s.Status == Status(f.Status)
			switch Status(f.Status) {
			case "":
				wanted = s.Status != Retired && s.Status != Discarded
			case Approved:
				wanted = item.InForce()
			case Status(OutOfDate):
				wanted = len(s.OutOfDate) > 0
			}
			if wanted && matches(item, f.Search) {
				found = append(found, s)
			}
		}
	}
	items, paging := cut(found, f)
	return Page{items, paging}, nil
}

// Coverage returns a page of [Graph.Cover].
func (g *Graph) Coverage(results Results, f Filter) (Coverage, error) {
	if err := oneOf("state", State(f.Status), States); err != nil {
		return Coverage{}, err
	}
	c, rows := Coverage{Counts: map[State]int{}}, g.Cover(results)
	for _, row := range rows {
		c.Counts[row.State]++
	}
	c.Requirements, c.Paging = cut(slices.DeleteFunc(rows, func(row Covered) bool {
		return (f.Status != "" && row.State != State(f.Status)) || !matches(g.items[row.Key], f.Search)
	}), f)
	return c, nil
}

// oneOf refuses a misspelt filter, whose empty list would read as "nothing is wrong".
func oneOf[T ~string](name string, value T, among []T) error {
	if value == "" || slices.Contains(among, value) {
		return nil
	}
	words := make([]string, len(among))
	for i, word := range among {
		words[i] = string(word)
	}
	return invalid("there is no %s %s%s: use one of %s", name, connector.Quote(string(value)), connector.Suggest(string(value), words), strings.Join(words, ", "))
}

func matches(item *Item, search string) bool {
	if search = strings.ToUpper(strings.TrimSpace(search)); search == "" {
		return true
	}
	if kind, _ := ParseKey(search); kind != "" {
		return item.Key == search || hangsOn(item.Agreed(), search)
	}
	c := item.Latest()
	text := strings.ToUpper(strings.Join(append([]string{item.Agreed().Title, c.Title, c.Text, c.Source, c.Objective}, c.Criteria...), "\n"))
	return !slices.ContainsFunc(strings.Fields(search), func(word string) bool { return !strings.Contains(text, word) })
}

func cut[T any](all []T, f Filter) ([]T, Paging) {
	from := min(max(f.Offset, 0), len(all))
	to := min(from+min(cmp.Or(max(f.Limit, 0), usualPage), MaxPage), len(all))
	if to == len(all) {
		return all[from:], Paging{Total: len(all)}
	}
	return all[from:to], Paging{len(all), to}
}

// A Detail is all that is known of an item.
type Detail struct {
	Item
	Status    Status    `json:"status" enum:"draft,submitted,sent_back,approved,retired,discarded"`
	Marker    string    `json:"marker,omitempty" doc:"Put it in a test's title to tie that test's results to the approved version."`
	OutOfDate []string  `json:"out_of_date,omitempty" doc:"How what the approved version, or else the draft, hangs on has changed."`
	Remedy    string    `json:"remedy,omitempty" doc:"How to bring it up to date."`
	Above     []Summary `json:"above" doc:"What it hangs on."`
	Below     []Summary `json:"below" doc:"What hangs on it."`
	Proof     *Proof    `json:"proof,omitempty" doc:"The run with whose receipt the draft of automation would be approved."`
	Weaker    []string  `json:"weaker,omitempty" doc:"How the draft of automation proves less than the approved version. That is allowed only as its case has changed."`
	History   []Change  `json:"history" doc:"The last 200 changes, the newest first."`
	Actions   Actions   `json:"actions"`
}

// Actions say what the reader can do with an item now.
type Actions struct {
	Edit     Permission `json:"edit"`
	Submit   Permission `json:"submit"`
	Approve  Permission `json:"approve"`
	SendBack Permission `json:"send_back"`
	Discard  Permission `json:"discard"`
	Retire   Permission `json:"retire"`
}

// A Permission is whether an action would be taken, and why not.
type Permission struct {
	Allowed bool   `json:"allowed"`
	Why     string `json:"why,omitempty"`
}

// Unless returns the permission for an action that the first error, if there is one, refuses.
func Unless(refusals ...error) Permission {
	if err := cmp.Or(refusals...); err != nil {
		return Permission{Why: err.Error()}
	}
	return Permission{Allowed: true}
}

// Describe returns what the graph knows of an item.
func (g *Graph) Describe(item *Item) Detail {
	d := Detail{Item: *item, Status: item.Status(), OutOfDate: g.Summarise(item).OutOfDate, Above: []Summary{}, Below: []Summary{}}
	if item.InForce() {
		d.Marker = item.Approved.Ref.Marker()
	}
	if len(d.OutOfDate) > 0 && len(g.OutOfDate(item.Latest())) > 0 {
		d.Remedy = g.remedy(item, item.Latest())
	}
	for _, ref := range item.Latest().Parents() {
		d.Above = append(d.Above, g.Summarise(g.items[ref.Key()]))
	}
	for _, below := range g.Below(item.Key) {
		d.Below = append(d.Below, g.Summarise(below))
	}
	return d
}

// A Failing is a result that failed, with what it was to prove.
type Failing struct {
	Result
	Of           Ref    `json:"of" doc:"The automation that ran, or the version that a reported test names."`
	Title        string `json:"title"`
	Case         Ref    `json:"case,omitempty"`
	Requirements []Ref  `json:"requirements,omitempty"`
	Mended       bool   `json:"mended,omitempty" doc:"The last run of the same code passed."`
}

// Failing returns a result of an item's approved version with what that hangs on.
func (g *Graph) Failing(item *Item, r Result) Failing {
	f := Failing{Result: r, Of: item.Approved.Ref, Title: item.Approved.Title, Case: item.Approved.Case, Requirements: item.Approved.Verifies}
	if f.Case != "" {
		f.Requirements = g.items[f.Case.Key()].Approved.Verifies
	}
	return f
}
