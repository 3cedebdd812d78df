package demo

import (
	"net/url"
	"slices"
	"strconv"
)

const pageSize = 10

// A listing is one page of a list.
type listing[T any] struct {
	Rows               []T
	Query              string
	Total, Page, Pages int
	Previous, Next     string // links, empty at the ends
}

// paginate returns the page that u asks for, or the nearest that exists, of the
// records that match. The newest comes first.
func paginate[T any](u *url.URL, query string, records []T, match func(T) bool) listing[T] {
	var found []int
	for i, record := range slices.Backward(records) {
		if match(record) {
			found = append(found, i)
		}
	}
	l := listing[T]{Query: query, Total: len(found), Pages: max(1, (len(found)+pageSize-1)/pageSize)}
	asked, _ := strconv.Atoi(u.Query().Get("page")) // no number means the first page
	l.Page = min(max(asked, 1), l.Pages)
	for _, i := range found[(l.Page-1)*pageSize : min(l.Page*pageSize, len(found))] {
		l.Rows = append(l.Rows, records[i])
	}

	link := func(page int) string {
		params := url.Values{"page": {strconv.Itoa(page)}}
		if query != "" {
			params.Set("q", query)
		}
		return u.Path + "?" + params.Encode()
	}
	if l.Page > 1 {
		l.Previous = link(l.Page - 1)
	}
	if l.Page < l.Pages {
		l.Next = link(l.Page + 1)
	}
	return l
}
