package match

import (
	"slices"
	"testing"

	"github.com/clickwright/clickwright/internal/connector"
)

func TestPick(t *testing.T) {
	type by = []connector.Evidence
	button := func(handle int, name, id string, cells ...Cell) Element {
		return Element{Target: connector.Target{Role: "button", Name: name, ID: id}, Handle: handle, Cells: cells}
	}
	page := []Element{
		button(1, "Save", "top"), button(2, "Save", "bottom"), button(3, "Save as", ""),
		button(4, "Delete", "first", Cell{"Name", "Ann Leeds"}, Cell{"Sponsor", "Ann Lee"}),
		button(5, "Delete", "", Cell{"Name", "Ann Lee"}),
		button(6, "Delete", "taught", Cell{"Name", "Bo Rask"}), button(7, "Delete", "", Cell{"Name", "Bo Rask"}),
		button(8, "Delete", "", Cell{"Name", "ANN LEE"}),
	}
	named := by{connector.ByRole, connector.ByName}
	placed := by{connector.ByName, connector.ByNth}
	inRow := connector.Target{By: by{connector.ByName, connector.ByRow}, Name: "Delete", ID: "taught", Row: &connector.Row{Column: "Name", Is: "{{name}}"}}
	for _, tc := range []struct {
		name   string
		target connector.Target
		value  string
		want   []int
	}{
		{"twins", connector.Target{By: named, Role: "button", Name: "Save"}, "", []int{1, 2}},
		{"twins and an id", connector.Target{By: named, Role: "button", Name: "Save", ID: "bottom"}, "", []int{2}},
		{"an id does not stand for the name", connector.Target{By: named, Role: "button", Name: "Send", ID: "bottom"}, "", nil},
		{"another role", connector.Target{By: named, Role: "link", Name: "Save"}, "", nil},
		{"a place", connector.Target{By: placed, Name: "Save", Nth: 2, Of: 2}, "", []int{2}},
		{"a place among another number", connector.Target{By: placed, Name: "Save", Nth: 2, Of: 3}, "", nil},
		{"the whole value in its column", inRow, "Ann  Lee", []int{5}},
		{"case tells two apart", inRow, "ANN LEE", []int{8}},
		{"case tells neither", inRow, "ann lee", []int{5, 8}},
		{"the example's id breaks no tie between rows", inRow, "Bo Rask", []int{6, 7}},
		{"part of a value", inRow, "Ann", nil},
		{"no value", inRow, "", nil},
	} {
		var got []int
		for _, el := range Pick(tc.target, connector.Values{"name": tc.value}, page) {
			got = append(got, el.Handle)
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: picked %v; want %v", tc.name, got, tc.want)
		}
	}
}

func TestOption(t *testing.T) {
	labels := []string{"North", "North Annex", "us", "US", "Twin", "Twin"}
	for wanted, want := range map[string][]int{"North": {0}, " north  annex": {1}, "Annex": nil, "US": {3}, "Us": {2, 3}, "Twin": {4, 5}, "": nil} {
		if got := Option(wanted, labels); !slices.Equal(got, want) {
			t.Errorf("Option(%q) = %v; want %v", wanted, got, want)
		}
	}
}

func TestClosest(t *testing.T) {
	got := Closest("Warehose", []string{"Marketing", "Warehouse East", "Warehouse", "Warehouse"}, 2)
	if want := []string{"Warehouse", "Warehouse East"}; !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}
