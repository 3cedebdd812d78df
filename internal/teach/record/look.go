package record

import (
	"context"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/act"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/run"
)

func (r *recorder) look(ctx context.Context, step *Step) error {
	var (
		identity *Identity
		output   any
		err      error
		acted    []*Exchange // the requests of the last action
	)
	r.locked(func() { acted = slices.Clone(r.current.Exchanges) })
	switch {
	case step.Do == connector.Expect:
		identity, err = r.expect(ctx, step)
	case len(step.Fields) > 0:
		output, err = r.list(ctx, step)
	default:
		var spot act.Spot
		if spot, identity, err = r.identify(ctx, step); err == nil {
			output, err = r.hands.Value(ctx, connector.Step{Attribute: step.Attribute, Pattern: step.Pattern}, spot)
		}
	}
	if err != nil {
		return err
	}
	for _, e := range acted {
		r.readReply(ctx, e)
	}
	signOut, err := r.hands.OffersSignOut(ctx)
	r.locked(func() {
		step.Identity, step.SignOutShown = identity, signOut
		if step.Do == connector.Extract {
			r.recording.Outputs[step.Name] = output
			trace(step, output, acted)
		}
	})
	return err
}

// trace notes which replies the output came in.
func trace(step *Step, output any, exchanges []*Exchange) {
	longest, _ := output.(string)
	if rows, _ := output.([]any); len(rows) > 0 {
		first, _ := rows[0].(map[string]any)
		for _, value := range first {
			if text, _ := value.(string); len(text) > len(longest) {
				longest = text
			}
		}
	}
	for _, e := range exchanges {
		e.Feeds = e.Feeds || (longest != "" && strings.Contains(html.UnescapeString(e.body), longest))
	}
	if step.List != nil {
		step.List.Served = slices.ContainsFunc(exchanges, func(e *Exchange) bool { return e.Feeds && e.Navigation }) &&
			!slices.ContainsFunc(exchanges, func(e *Exchange) bool { return e.Feeds && !e.Navigation })
	}
}

func (r *recorder) expect(ctx context.Context, step *Step) (*Identity, error) {
	var within *connector.Target
	if step.Target != "" {
		within = &connector.Target{Selector: step.Target}
	}
	found, err := r.hands.Shown(ctx, r.hands.Values.Render(step.Value), within)
	if err != nil || within == nil {
		return nil, err
	}
	return identify(ctx, act.Spot{Doc: found.Doc, Handle: found.Handles[0], Frame: found.Frame}, offeredCSS(step.Target, found))
}

func (r *recorder) list(ctx context.Context, step *Step) ([]any, error) {
	list, err := r.columns(ctx, step)
	if err != nil {
		return nil, err
	}
	signs, err := r.hands.Signs(ctx)
	if err != nil {
		return nil, err
	}
	list.NotEmpty = signs.Emptiness()
	rows, err := r.hands.Page(ctx, list)
	if err != nil {
		return nil, err
	}
	if step.Next != "" {
		r.begin(step)
	}
	// The pager keeps the lesson's selector, as the rows do: the element is another on each page.
	all, err := r.hands.Turn(ctx, list, rows)
	r.locked(func() { step.List, step.Paged = list, len(all) > len(rows) })
	return all, err
}

// columns learns where each field of the list is: under which header, and whether every row has it.
func (r *recorder) columns(ctx context.Context, step *Step) (*connector.List, error) {
	found, err := r.hands.SelectAll(ctx, step.Target)
	if err != nil {
		return nil, err
	}
	if len(found.Handles) == 0 {
		return nil, act.NotYet(run.Mismatch(run.Drift, "rows that match "+step.Target, "none; a list has to be taught with an example that finds some"))
	}
	list := &connector.List{Rows: step.Target}
	if step.Next != "" {
		list.Next = &connector.Target{Selector: step.Next}
	}
	for _, field := range step.Fields {
		column := connector.Column{Name: field.Name, Selector: field.Target}
		var learned *struct{ Header, Selector string }
		if err := found.Doc.Call(ctx, &learned, "learnColumn", found.Handles, match.Selector(field.Target, r.hands.Values)); err != nil {
			return nil, err
		}
		if learned != nil {
			column.Header, column.Selector = learned.Header, learned.Selector
		}
		list.Columns = append(list.Columns, column)
	}
	cells, err := r.hands.Cells(ctx, list)
	if err != nil {
		return nil, err
	}
	cells = slices.DeleteFunc(cells, func(row [][]string) bool { return len(slices.Concat(row...)) == 0 })
	for i, field := range step.Fields {
		lacking := 0
		for _, row := range cells {
			if len(row[i]) == 0 {
				lacking++
			}
		}
		if lacking == len(cells) {
			return nil, act.NotYet(run.Mismatch(run.Drift, fmt.Sprintf("%s (%s) within the rows", field.Name, field.Target), fmt.Sprintf("it in none of %d", len(found.Handles))))
		}
		list.Columns[i].Sparse = lacking > 0
	}
	return list, nil
}
