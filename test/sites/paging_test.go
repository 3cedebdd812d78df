package sites

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

// The pager has only numbers, and after the last of them a link to all the rows.
func TestNumberedPager(t *testing.T) {
	t.Parallel()
	s, count := newSite(t), 2
	s.page("GET /{$}", func(r *http.Request) string {
		page, _ := strconv.Atoi(r.FormValue("page"))
		body, pager := "<table><tr><th>Crate", ""
		for i := range count {
			if i == page || r.FormValue("all") != "" {
				body += fmt.Sprintf("<tr class=crate><td>Crate %c", 'A'+i)
			}
			if i == page {
				pager += fmt.Sprintf("<b>%d</b> ", i+1)
			} else {
				pager += fmt.Sprintf(`<a href="/?page=%d">%d</a> `, i, i+1)
			}
		}
		if r.FormValue("all") != "" || count == 0 {
			return body + "</table>"
		}
		return body + `</table><nav>` + pager + `<a href="/?all=1">Show all</a></nav>`
	})
	s.teach(t, `
steps:
  - {do: extract, name: crates, target: tr.crate, fields: {name: td}, next: "nav b + a"}`, run.Wire)
	onBothLanes(t, "more pages than were taught", func(t *testing.T, lane run.Lane) {
		s.change(func() { count = 3 })
		s.check(t, s.call(t, lane, `{}`), want{status: run.OK, outputs: `{"crates":[{"name":"Crate A"},{"name":"Crate B"},{"name":"Crate C"}]}`})
	})
	onBothLanes(t, "only the headers", func(t *testing.T, lane run.Lane) {
		s.change(func() { count = 0 })
		s.check(t, s.call(t, lane, `{}`), want{status: run.OK, outputs: `{"crates":[]}`})
	})
}
