package locale

import (
	"slices"
	"strings"
)

// A Spelling is a layout taken apart, for code in other languages that has to write or read it.
type Spelling struct {
	// Layout is that of a date without its options, and Order is such as DMY.
	Layout, Order string
	// Names has the words for each of MMMM, MMM, dddd, ddd and Do that the layout holds. The week begins on Sunday.
	Names map[string][]string
	// Months has every name that each month is read by, in lower case with spaces between, if the layout names it.
	Months []string

	// The rest is of a number: its marks, its least number of decimals, and whether it groups by two.
	Point, Group string
	Decimals     int
	Lakhs        bool
}

// Spell takes a layout apart.
func Spell(layout string) (Spelling, error) {
	f, err := parse(layout)
	if n, isNumber := f.(number); err != nil || isNumber {
		return Spelling{Point: n.point, Group: n.group, Decimals: n.least, Lakhs: n.lakhs}, err
	}
	d := f.(date)
	s := Spelling{Order: d.order(), Names: map[string][]string{}}
	s.Layout, _, _ = strings.Cut(layout, " @")
	for token, names := range d.language.names {
		for _, name := range names {
			if d.has(token) {
				s.Names[token] = append(s.Names[token], d.cased(name))
			}
		}
	}
	for day := 1; day <= 31 && d.has("Do"); day++ {
		s.Names["Do"] = append(s.Names["Do"], d.language.ordinal(day))
	}
	for month := 0; month < 12 && (d.has("MMMM") || d.has("MMM")); month++ {
		var names []string
		for _, variant := range languages {
			for _, token := range []string{"MMMM", "MMM"} {
				name := strings.ToLower(strings.TrimSuffix(variant.names[token][month], "."))
				if base(variant.tag) == base(d.language.tag) && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
		s.Months = append(s.Months, strings.Join(names, " "))
	}
	return s, nil
}
