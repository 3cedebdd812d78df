package wire

import (
	"context"
	"net/url"
	"reflect"
	"slices"

	"golang.org/x/net/html"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/lane/sheet"
	"github.com/clickwright/clickwright/internal/run"
)

// Read plays steps that only look on a page's HTML, and returns their outputs. It is for the page
// that followed the lesson's write, which no rehearsal reaches.
func Read(steps []connector.Step, values connector.Values, text string) (map[string]any, error) {
	p, err := parsePage(&url.URL{}, "", text)
	if err != nil {
		return nil, err
	}
	v := &visitor{Job: &lane.Job{Values: values}, page: p, outputs: map[string]any{}}
	for _, step := range steps {
		if !step.Do.Looks() || (step.List != nil && step.List.Next != nil) {
			return nil, handOver("the step %s acts after the write, where no rehearsal can prove it", step.ID)
		}
		if err := v.look(context.Background(), step); err != nil {
			return nil, run.At(step.ID, err)
		}
	}
	return v.outputs, nil
}

func (v *visitor) look(ctx context.Context, step connector.Step) error {
	var (
		output any
		err    error
	)
	switch {
	case step.Do == connector.Expect:
		err = v.expect(step)
	case step.List != nil:
		output, err = v.list(ctx, step)
	default:
		output, err = v.value(step)
	}
	if step.Optional && run.StatusOf(err) == run.Drift {
		return nil
	}
	if err == nil && step.Do == connector.Extract {
		v.outputs[step.Name] = output
	}
	return err
}

func (v *visitor) expect(step connector.Step) error {
	text, within := v.Values.Render(step.Value), []*html.Node{v.page.sheet.Root}
	if step.Target != nil {
		var err error
		if within, err = v.page.all(*step.Target, v.Values); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(within, func(n *html.Node) bool { return match.Shows(sheet.Text(n), text) }) {
		return run.Mismatch(run.Drift, "the text "+guard.Quote(text), "no such text on the page")
	}
	return nil
}

func (v *visitor) value(step connector.Step) (string, error) {
	n, err := v.page.find(*step.Target, v.Values)
	if err != nil {
		return "", err
	}
	text, ok := sheet.Value(n, step.Attribute)
	if !ok {
		return "", run.Mismatch(run.Drift, "the attribute "+step.Attribute, "none")
	}
	value, failure := lane.Kept(step, text)
	if failure != nil {
		return "", failure
	}
	return value, nil
}

func (v *visitor) list(ctx context.Context, step connector.Step) ([]any, error) {
	var all, first, last []any
	for pages := 1; ; pages++ {
		rows, err := v.rows(step.List)
		if err != nil {
			return nil, err
		}
		if pages > 1 && reflect.DeepEqual(rows, last) {
			return nil, run.Mismatch(run.Drift, "the next page of the list", "the same rows")
		}
		var failure *run.Failure
		if last = rows; pages == 1 {
			all, first = append([]any{}, rows...), rows
		} else if all, failure = lane.Join(all, first, rows); failure != nil {
			return nil, failure
		}
		if step.List.Next == nil || len(rows) == 0 {
			return all, nil
		}
		next, err := v.page.all(*step.List.Next, v.Values)
		if err != nil {
			return nil, err
		}
		if len(next) == 0 {
			if failure := lane.Unfinished(step.List, v.page.sheet.Signs()); failure != nil {
				return nil, failure
			}
		}
		if len(next) == 0 || sheet.Spent(next[0]) {
			return all, nil
		}
		if failure := lane.TooLong(pages, len(all)); failure != nil {
			return nil, failure
		}
		link := sheet.Closest(next[0], linkSelector)
		if link == nil {
			return nil, handOver("a script turns the pages of the list")
		}
		address, err := v.page.resolve(sheet.Attr(link, "href"))
		if err == nil {
			err = v.request(ctx, connector.Step{ID: step.ID}, nil, v.message("GET", address))
		}
		if err != nil {
			return nil, err
		}
	}
}

func (v *visitor) rows(list *connector.List) ([]any, error) {
	page := v.page.sheet
	found, err := v.page.matches(page.Root, list.Rows, v.Values)
	if err != nil {
		return nil, err
	}
	cells := make(lane.Cells, len(found))
	for i, row := range found {
		for _, column := range list.Columns {
			values, err := v.cell(row, column)
			if err != nil {
				return nil, err
			}
			cells[i] = append(cells[i], values)
		}
	}
	rows, failure := lane.Rows(list, cells)
	if failure == nil && len(rows) == 0 && !lane.IsEmpty(list, page.Signs()) {
		failure = lane.NoRows(list)
	}
	if failure != nil {
		return nil, failure
	}
	return rows, nil
}

func (v *visitor) cell(row *html.Node, column connector.Column) (values []string, err error) {
	roots := []*html.Node{row}
	if column.Header != "" {
		roots = v.page.sheet.Under(row, column.Header)
	}
	for _, root := range roots {
		found := []*html.Node{root}
		if column.Selector != "" {
			if found, err = v.page.matches(root, column.Selector, v.Values); err != nil {
				return nil, err
			}
		}
		for _, n := range found {
			value, _ := sheet.Value(n, "")
			values = append(values, value)
		}
	}
	return values, nil
}
