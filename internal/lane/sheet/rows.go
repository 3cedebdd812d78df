package sheet

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/clickwright/clickwright/internal/lane/match"
)

var (
	rowSelector    = cascadia.MustCompile("tr, [role=row]")
	cellSelector   = cascadia.MustCompile("td, th, [role=cell], [role=gridcell], [role=rowheader], [role=columnheader]")
	headerSelector = cascadia.MustCompile("th, [role=columnheader]")
	tableSelector  = cascadia.MustCompile("table, [role=table], [role=grid], [role=treegrid]")
	itemSelector   = cascadia.MustCompile("li, article, [role=listitem]")
	stressSelector = cascadia.MustCompile("mark, em, b, strong")
	joined         = regexp.MustCompile(`[\pL\d]\x00[\pL\d]`)
	sortArrows     = strings.NewReplacer("▲", "", "▼", "", "△", "", "▽", "", "↑", "", "↓", "", "⇅", "", "↕", "")
)

func children(n *html.Node, selector cascadia.Matcher) []*html.Node {
	return slices.DeleteFunc(slices.Collect(n.ChildNodes()), func(child *html.Node) bool {
		return child.Type != html.ElementNode || !selector.Match(child)
	})
}

// A place is a cell in one column, and how many rows it reaches down.
type place struct {
	cell *html.Node
	rows int
}

func span(cell *html.Node, attribute string) int {
	count, err := strconv.Atoi(Attr(cell, attribute))
	if err == nil && count == 0 && attribute == "rowspan" {
		return math.MaxInt // to the end of its group
	}
	return min(max(count, 1), 1000)
}

// columns returns the cell that stands in each column of the row. It may span columns, or reach down from a row above.
func (s *Sheet) columns(row *html.Node) []*html.Node {
	if known, ok := s.grid[row]; ok || row.Parent == nil {
		return known
	}
	var above []place
	for each := range row.Parent.ChildNodes() {
		if each.Type != html.ElementNode {
			continue
		}
		var own, places []place
		for _, cell := range children(each, cellSelector) {
			own = append(own, slices.Repeat([]place{{cell, span(cell, "rowspan")}}, span(cell, "colspan"))...)
		}
		for _, upper := range above {
			if upper.rows > 1 {
				places = append(places, place{upper.cell, upper.rows - 1})
			} else if len(own) > 0 {
				places, own = append(places, own[0]), own[1:]
			}
		}
		above, s.grid[each] = slices.Concat(places, own), nil
		for _, p := range above {
			s.grid[each] = append(s.grid[each], p.cell)
		}
	}
	return s.grid[row]
}

func (s *Sheet) headersOf(row *html.Node) []string {
	table := Closest(row, tableSelector)
	if table == nil {
		return nil
	}
	head := cascadia.Query(table, rowSelector)
	if head != nil && head.Parent.Data == "thead" {
		rows := children(head.Parent, rowSelector)
		head = rows[len(rows)-1]
	}
	if head == nil || head == row {
		return nil
	}
	headers, known := s.headers[head]
	if known {
		return headers
	}
	for _, cell := range s.columns(head) {
		if head.Parent.Data != "thead" && !headerSelector.Match(cell) && Text(cell) != "" {
			headers = nil
			break
		}
		headers = append(headers, match.Collapse(sortArrows.Replace(Text(cell))))
	}
	s.headers[head] = headers
	return headers
}

// Column returns the header that the element stands under, if it is in a table that has headers.
func (s *Sheet) Column(n *html.Node) string {
	cell := Closest(n, cellSelector)
	if cell == nil {
		return ""
	}
	return at(s.headersOf(cell.Parent), slices.Index(s.columns(cell.Parent), cell))
}

// Under returns the row's cells that stand under that header alone.
func (s *Sheet) Under(row *html.Node, header string) []*html.Node {
	headers, all := s.headersOf(row), s.columns(row)
	return slices.DeleteFunc(slices.Compact(slices.Clone(all)), func(cell *html.Node) bool {
		for i, each := range all {
			if each == cell && at(headers, i) != header {
				return true
			}
		}
		return false
	})
}

func at(list []string, i int) string {
	if i < 0 || i >= len(list) {
		return ""
	}
	return list[i]
}

// Row returns the row or card that the element is in, or nil.
func Row(n *html.Node) *html.Node {
	if row := Closest(n, rowSelector); row != nil {
		return row
	}
	own := Text(n)
	for at, depth := n, 0; depth < 7 && at.Parent != nil && at.Data != "main" && at.Data != "body"; at, depth = at.Parent, depth+1 {
		if (itemSelector.Match(at) || hasTwin(at)) && Text(at) != own {
			return at
		}
	}
	return nil
}

func hasTwin(n *html.Node) bool {
	class := func(n *html.Node) string { return at(strings.Fields(Attr(n, "class")), 0) }
	for other := range n.Parent.ChildNodes() {
		if other != n && other.Type == html.ElementNode && other.Data == n.Data && class(n) != "" && class(other) == class(n) {
			return true
		}
	}
	return false
}

// values returns every whole value that the row shows: each cell, and each piece of text within it.
func (s *Sheet) values(row *html.Node) []match.Cell {
	cells := children(row, cellSelector)
	if len(cells) == 0 {
		cells = []*html.Node{row}
	}
	var found []match.Cell
	for _, cell := range cells {
		column := s.Column(cell)
		for _, n := range append([]*html.Node{cell}, slices.Collect(Elements(cell))...) {
			if !Shown(n) || textless[n.Data] || n.Data == "option" || (n != cell && isFragment(n)) {
				continue
			}
			found = append(found, match.Cell{Column: column, Text: Text(n)})
			for child := range n.ChildNodes() {
				if child.Type == html.TextNode && len(children(n, stressSelector)) == 0 {
					found = append(found, match.Cell{Column: column, Text: match.Collapse(child.Data)})
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(cell match.Cell) bool { return cell.Text == "" })
}

// isFragment reports whether the element is a search's mark on part of a value.
func isFragment(n *html.Node) bool {
	if n.Data == "mark" || strings.Contains(Attr(n, "class"), "highlight") {
		return true
	}
	beside := func(sibling *html.Node) string {
		if sibling == nil || sibling.Type != html.TextNode {
			return ""
		}
		return sibling.Data
	}
	own := Source(n)
	return joined.MatchString(beside(n.PrevSibling)+"\x00"+own) || joined.MatchString(own+"\x00"+beside(n.NextSibling))
}

// Marks returns the attribute values within the element's row, where the row's id is to be found.
func Marks(n *html.Node) []string {
	row := Row(n)
	if row == nil {
		return nil
	}
	var marks []string
	for _, each := range append([]*html.Node{row}, slices.Collect(Elements(row))...) {
		for _, attr := range each.Attr {
			marks = append(marks, attr.Val)
		}
	}
	return marks
}
