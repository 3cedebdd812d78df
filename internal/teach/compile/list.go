package compile

import (
	"fmt"
	"slices"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/act"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/record"
)

func (c *compiler) list(played *record.Step) *connector.List {
	list := *record.ListOf(played.Step) // all that is known of an optional list that was not there
	if played.List != nil {
		list = *played.List
	}
	list.NotEmpty = filter(list.NotEmpty, func(line string) bool { return !c.private(line) })
	if c.private(list.Source) {
		list.Source = ""
	}
	c.picks(list.Rows, nil)
	if list.Next != nil && !played.Paged {
		c.Connector.Notes = append(c.Connector.Notes, fmt.Sprintf("The list %s had one page, so nothing has shown that %s finds the next. Teach it with an example that has two.", played.Name, played.Next))
	}
	return &list
}

// pager gives a list's step the POST that turns its pages. Its cursors, page numbers and view state
// are the site's, and so is the search that it repeats: only what names its deed has to stay.
func (c *compiler) pager(i int, e *record.Exchange, why string) error {
	step, played := &c.steps[i], &c.rec.Steps[i]
	fed := slices.ContainsFunc(played.Exchanges, func(other *record.Exchange) bool { return other.Feeds && other.Content.URL == e.Content.URL })
	clicked := step.List.Next != nil && (e.Navigation || !slices.ContainsFunc(played.Exchanges, func(other *record.Exchange) bool { return other.Feeds }))
	switch {
	case fed || clicked || act.FromSource(step.List, e.Content.URL):
	case played.Safe != nil:
		c.ambient(e, connector.Background, "it brings no rows")
		return nil
	default:
		failure := run.Fail(run.Invalid, "going through the list sent %s, which brought no rows and may be a write. If it does not matter, mark the step safe: true, and calls will drop it", e.Content)
		failure.MayHaveWritten = true
		return failure
	}
	shape := connector.Request{Class: connector.Read, Why: why, Method: e.Content.Method, Encoding: e.Content.Encoding, Optional: true}
	shape.URL = c.pattern(e.Content.URL, func(_ int, segment string) bool {
		return idLike(segment) || c.bindWithin(segment, distinctive) != segment
	})
	pairs, _ := guard.Addressed(&shape, c.rec.Lesson.URL, e.Content)
	for _, pair := range pairs {
		field := connector.Field{Name: pair.Name, In: pair.In, From: connector.FromSite}
		if guard.NamesDeed(pair.Name) && guard.LooksWorded(pair.Value) && !c.private(pair.Value) && !c.rec.CarriesInput(guard.Content{Pairs: []guard.Pair{pair}}) && pair.Name != "query" && pair.Name != "/query" {
			field.From, field.Value = connector.FromConstant, pair.Value
		}
		shape.Fields = append(shape.Fields, field)
	}
	if !slices.ContainsFunc(step.Requests, func(known connector.Request) bool { return guard.Resembles(&known, c.rec.Lesson.URL, e.Content) }) {
		step.Requests = append(step.Requests, shape)
	}
	return nil
}
