package act

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/run"
)

// Shown returns nil if the page shows the text now, within the target if there is one, or else an error that is [Pending].
func (h *Hands) Shown(ctx context.Context, text string, within *connector.Target) (Matches, error) {
	h.hasty = true
	defer func() { h.hasty = false }()
	var (
		found Matches
		err   error
	)
	if within == nil {
		found.Doc, err = h.document(ctx, nil)
	} else if found, err = h.Candidates(ctx, *within); found.Handles == nil {
		found.Handles = []int{}
	}
	if err != nil {
		return found, err
	}
	var texts []string
	if err := found.Doc.Call(ctx, &texts, "texts", found.Handles); err != nil {
		return found, err
	}
	if at := slices.IndexFunc(texts, func(shown string) bool { return match.Shows(shown, text) }); at >= 0 {
		if within != nil {
			found.Handles = found.Handles[at : at+1]
		}
		return found, nil
	}
	seen := "no such text on the page"
	if within != nil && len(texts) == 0 {
		seen = "no " + within.String()
	} else if within != nil {
		seen = guard.Quote(strings.Join(texts, " "))
	}
	return found, NotYet(run.Mismatch(run.Drift, "the text "+guard.Quote(text), seen))
}

// Value returns what the extract reads from the element now, or an error that is [Pending].
func (h *Hands) Value(ctx context.Context, step connector.Step, spot Spot) (string, error) {
	var text *string
	if err := spot.Call(ctx, &text, "valueOf", step.Attribute); err != nil {
		return "", err
	}
	if text == nil {
		return "", NotYet(run.Mismatch(run.Drift, "the attribute "+step.Attribute, "none"))
	}
	value, failure := lane.Kept(step, *text)
	if failure != nil {
		return "", NotYet(failure)
	}
	return value, nil
}

// Cells returns the list as the page has it now.
func (h *Hands) Cells(ctx context.Context, list *connector.List) (lane.Cells, error) {
	found, err := h.SelectAll(ctx, list.Rows)
	if err != nil {
		return nil, err
	}
	columns := make([]map[string]any, len(list.Columns))
	for i, column := range list.Columns {
		columns[i] = map[string]any{"header": column.Header}
		if column.Selector != "" {
			columns[i]["parts"] = match.Selector(column.Selector, h.Values)
		}
	}
	var swept struct {
		Rows    lane.Cells
		Missing int
	}
	err = found.Doc.Call(ctx, &swept, "sweep", found.Parts, columns, list.Next != nil)
	if err == nil && swept.Missing > 0 {
		return nil, Unlikely(run.Mismatch(run.Drift, fmt.Sprintf("the %d rows that the list says it has", len(swept.Rows)+swept.Missing), strconv.Itoa(len(swept.Rows))))
	}
	return swept.Rows, err
}

// Page returns the rows that the page has now, or an error that is [Pending]. It returns none only where the page says so.
func (h *Hands) Page(ctx context.Context, list *connector.List) ([]any, error) {
	// Looked at first: a reply that ends while the page is being read has not been drawn yet.
	busy := h.Tab.Activity(3 * time.Second)
	cells, err := h.Cells(ctx, list)
	if err != nil {
		return nil, err
	}
	rows, failure := lane.Rows(list, cells)
	if failure != nil {
		return nil, Unlikely(failure)
	}
	if len(rows) > 0 {
		return rows, nil
	}
	if err := h.Drawn(ctx); err != nil {
		return nil, err
	}
	signs, err := h.Signs(ctx)
	if err != nil {
		return nil, err
	}
	// Many pages say "No records" until the records come.
	if again, err := h.Cells(ctx, list); err != nil || busy.Fetches > 0 || !reflect.DeepEqual(again, cells) || !lane.IsEmpty(list, signs) {
		return nil, errors.Join(err, NotYet(lane.NoRows(list)))
	}
	return []any{}, nil
}

// Turn goes through the pages after the first, whose rows are given, and returns all the rows.
func (h *Hands) Turn(ctx context.Context, list *connector.List, page []any) ([]any, error) {
	all, first := page, page
	for pages := 1; list.Next != nil && len(page) > 0; pages++ {
		if failure := lane.TooLong(pages, len(all)); failure != nil {
			return nil, failure
		}
		more, err := h.clickNext(ctx, list)
		if err != nil || !more {
			return all, err
		}
		last := page
		err = h.Until(ctx, Patient, func() (err error) {
			if page, err = h.Page(ctx, list); err == nil && reflect.DeepEqual(page, last) {
				return NotYet(run.Mismatch(run.Drift, "the next page of the list", "the same rows"))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		var failure *run.Failure
		if all, failure = lane.Join(all, first, page); failure != nil {
			return nil, failure
		}
	}
	return all, nil
}

func (h *Hands) clickNext(ctx context.Context, list *connector.List) (more bool, err error) {
	err = h.Until(ctx, Patient, func() error {
		found, err := h.Candidates(ctx, *list.Next)
		if err != nil {
			return err
		}
		if more = len(found.Handles) > 0; !more {
			signs, err := h.Signs(ctx)
			if failure := lane.Unfinished(list, signs); err == nil && failure != nil {
				return Unlikely(failure)
			}
			return err
		}
		spot := Spot{found.Doc, found.Handles[0], found.Frame} // a pager is often shown above and below
		if err := spot.Call(ctx, &more, "leadsOn"); err != nil || !more {
			return err
		}
		return h.click(ctx, spot, "left", 1)
	})
	return more, err
}

// Open loads the URL in the current window.
func (h *Hands) Open(ctx context.Context, address string) error {
	err := h.Tab.Navigate(ctx, address)
	if failed := (browser.NavigationError{}); errors.As(err, &failed) {
		// An error status with no page is the site's answer, which the gate has seen.
		if why := failed.Error(); why == "net::ERR_HTTP_RESPONSE_CODE_FAILURE" || why == "net::ERR_INVALID_AUTH_CREDENTIALS" {
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return guard.Unreachable(address, failed)
	}
	return err
}

// Trouble returns the failure of a load that is no write, or nil if it has not failed.
func Trouble(load browser.Load) *run.Failure {
	if load.Status == 0 && load.Failure != nil {
		return guard.Unreachable(load.URL, load.Failure)
	}
	return guard.Trouble(load.URL, load.Status, load.Header)
}
