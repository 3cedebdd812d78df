package lane

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/lane/sheet"
	"github.com/clickwright/clickwright/internal/run"
)

// TooLong returns the failure of a list that goes on after that many pages and rows, or nil. Part of a list is no answer.
func TooLong(pages, rows int) *run.Failure {
	const maxPages, maxRows = 1000, 50_000
	if pages < maxPages && rows < maxRows {
		return nil
	}
	return run.Fail(run.Refused, "the list is longer than %d pages or %d rows", maxPages, maxRows)
}

// Kept returns what an extract keeps of its element's text.
func Kept(step connector.Step, text string) (string, *run.Failure) {
	if step.Pattern == "" {
		return text, nil
	}
	pattern, err := regexp.Compile(step.Pattern)
	if err != nil {
		return "", run.Fail(run.Invalid, "the pattern cannot be read: %v", err)
	}
	found := pattern.FindStringSubmatch(text)
	if found == nil {
		return "", run.Mismatch(run.Drift, "text that matches "+step.Pattern, guard.Quote(text))
	}
	return found[min(1, len(found)-1)], nil
}

// Cells are what a lane found of a list: for each row and column, every value that matched.
type Cells [][][]string

var placeholderRow = regexp.MustCompile(`(?i)^(no|0|nothing)\b.{0,40}\b(found|results?|match\w*|records?|data|items?|entries)\b`)

// Rows turns one page of a list into objects. It returns none, and no failure, where the page has no row with a value.
func Rows(list *connector.List, cells Cells) ([]any, *run.Failure) {
	// A header, a subtotal or a spacer has nothing in any column.
	cells = slices.DeleteFunc(slices.Clone(cells), func(row [][]string) bool { return len(slices.Concat(row...)) == 0 })
	if len(cells) == 1 {
		if only := slices.Concat(cells[0]...); len(only) == 1 && placeholderRow.MatchString(only[0]) {
			return nil, nil
		}
	}
	var rows []any
	for i, found := range cells {
		row := map[string]any{}
		for j, column := range list.Columns {
			values := slices.Compact(slices.Clone(found[j]))
			if len(values) > 1 || (len(values) == 0 && !column.Sparse) {
				return nil, run.Mismatch(run.Drift, "one value for "+describeColumn(column), fmt.Sprintf("%d in row %d", len(values), i+1))
			}
			row[column.Name] = strings.Join(values, "")
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func describeColumn(column connector.Column) string {
	if column.Header != "" {
		return fmt.Sprintf("%s in the column %q", column.Name, column.Header)
	}
	return fmt.Sprintf("%s (%s)", column.Name, column.Selector)
}

// ShowsEmpty reports whether the page says that it has nothing to list, in words other than those that it always shows.
func ShowsEmpty(signs sheet.Signs, always []string) bool {
	return len(guard.New(always, signs.Emptiness())) > 0 && unobstructed(signs)
}

// IsEmpty reports whether a list with no rows is known to be empty: the page says so, or the site has served its table with only the headers.
func IsEmpty(list *connector.List, signs sheet.Signs) bool {
	bare := slices.ContainsFunc(signs.BareTables, func(headers []string) bool {
		return !slices.ContainsFunc(list.Columns, func(column connector.Column) bool {
			return column.Header == "" || !slices.Contains(headers, column.Header)
		})
	})
	return ShowsEmpty(signs, list.NotEmpty) || (list.Served && bare && unobstructed(signs) && len(signs.Alerts) == 0)
}

func unobstructed(signs sheet.Signs) bool {
	// An error about something else means that the list may not have been got at all.
	otherError := slices.ContainsFunc(signs.Errors, func(message string) bool {
		return len(sheet.Signs{Lines: []string{message}}.Emptiness()) == 0
	})
	return !signs.Password && !otherError
}

// NoRows is the failure of a list that has no rows on a page that does not say so.
func NoRows(list *connector.List) *run.Failure {
	var columns []string
	for _, column := range list.Columns {
		columns = append(columns, describeColumn(column))
	}
	return run.Mismatch(run.Drift, fmt.Sprintf("rows (%s) with %s, or a word that there are none", list.Rows, strings.Join(columns, ", ")), "neither")
}

// Choose returns the index of the one option with that label, or the refusal that lists the closest.
func Choose(wanted string, labels []string) (int, *run.Failure) {
	found := match.Option(wanted, labels)
	if len(found) == 1 {
		return found[0], nil
	}
	seen := fmt.Sprintf("%d of them", len(found))
	if len(found) == 0 {
		seen = "no such option"
		if closest := match.Closest(wanted, labels, 5); len(closest) > 0 {
			seen += fmt.Sprintf("; the closest are %q", closest)
		}
	}
	failure := run.Mismatch(run.Refused, "one option "+guard.Quote(wanted), seen)
	failure.Offered = append([]string{}, labels...)
	return 0, failure
}

// Unfinished returns the failure of a list whose taught pager is gone while another leads on, or nil.
func Unfinished(list *connector.List, signs sheet.Signs) *run.Failure {
	if signs.Onward == "" {
		return nil
	}
	return run.Mismatch(run.Drift, list.Next.String()+", or the end of the list", "another way on, "+guard.Quote(signs.Onward))
}

// Join returns the rows so far with those of the next page. "Load more" and "Show all" give the earlier rows again.
func Join(all, first, page []any) ([]any, *run.Failure) {
	begins := func(rows []any) bool { return len(page) >= len(rows) && reflect.DeepEqual(page[:len(rows)], rows) }
	switch {
	case begins(all):
		return page, nil
	case begins(first):
		return nil, run.Mismatch(run.Drift, "the next page of the list", "its first again")
	}
	return slices.Concat(all, page), nil
}
