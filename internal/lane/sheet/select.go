package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/clickwright/clickwright/internal/lane/match"
)

var (
	nthPart  = regexp.MustCompile(`^nth=(-?\d+)$`)
	textPart = regexp.MustCompile(`^(?:internal:)?text="([^"\\]*)"(i?)$`)
	rolePart = regexp.MustCompile(`^role=(\w+)(?:\[name="([^"\\]*)"\])?$`)
)

// Select returns the shown elements within root that a split selector matches.
// It reads CSS, role=, text= and nth=, and refuses the rest.
func (s *Sheet) Select(root *html.Node, parts []string) ([]*html.Node, error) {
	found := []*html.Node{root}
	for _, part := range parts {
		if nth := nthPart.FindStringSubmatch(part); nth != nil {
			i, _ := strconv.Atoi(nth[1])
			if i < 0 {
				i += len(found)
			}
			if i < 0 || i >= len(found) {
				return nil, nil
			}
			found = found[i : i+1]
			continue
		}
		matches, err := s.matcher(part)
		if err != nil {
			return nil, err
		}
		var within []*html.Node
		seen := map[*html.Node]bool{}
		for _, outer := range found {
			for n := range Elements(outer) {
				if !seen[n] && matches(n) && Shown(n) {
					seen[n], within = true, append(within, n)
				}
			}
		}
		found = within
	}
	return found, nil
}

func (s *Sheet) matcher(part string) (func(*html.Node) bool, error) {
	if role := rolePart.FindStringSubmatch(part); role != nil {
		return func(n *html.Node) bool { return Role(n) == role[1] && (role[2] == "" || s.Name(n) == role[2]) }, nil
	}
	if text := textPart.FindStringSubmatch(part); text != nil {
		has := func(n *html.Node) bool {
			return Text(n) == text[1] || (text[2] == "i" && match.Shows(Text(n), text[1]))
		}
		return func(n *html.Node) bool { return has(n) && !slices.ContainsFunc(slices.Collect(Elements(n)), has) }, nil
	}
	css, err := cascadia.ParseGroup(strings.ReplaceAll(strings.TrimPrefix(part, "css="), ":has-text(", ":contains("))
	if err != nil {
		return nil, fmt.Errorf("the selector %s needs a browser", part)
	}
	return css.Match, nil
}

// Value returns what an extract reads from the element: that attribute, or a field's value, or its text.
func Value(n *html.Node, attribute string) (value string, ok bool) {
	switch kind := Kind(n); {
	case attribute != "":
		return Attr(n, attribute), Has(n, attribute)
	case kind == "checkbox" || kind == "radio":
		return strconv.FormatBool(Has(n, "checked")), true
	case kind == "textarea":
		return Source(n), true
	case kind == "select":
		var labels []string
		for _, option := range Selected(n) {
			labels = append(labels, OptionLabel(option))
		}
		return strings.Join(labels, ", "), true
	case n.Data == "input":
		return Attr(n, "value"), true
	}
	return Text(n), true
}

// Selected returns the options that a select starts with.
func Selected(n *html.Node) []*html.Node {
	options := Options(n)
	marked := slices.DeleteFunc(slices.Clone(options), func(option *html.Node) bool { return !Has(option, "selected") })
	size, _ := strconv.Atoi(Attr(n, "size"))
	switch first := slices.IndexFunc(options, func(option *html.Node) bool { return !Has(option, "disabled") }); {
	case Has(n, "multiple"):
		return marked
	case len(marked) > 0:
		return marked[len(marked)-1:]
	case first >= 0 && size <= 1:
		return options[first : first+1]
	}
	return nil
}
