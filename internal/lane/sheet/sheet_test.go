package sheet

import (
	"reflect"
	"slices"
	"testing"

	"golang.org/x/net/html"

	"github.com/clickwright/clickwright/internal/connector"
)

func parse(t *testing.T, page string) *Sheet {
	t.Helper()
	s, err := Parse(page)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func ids(nodes []*html.Node) (all []string) {
	for _, n := range nodes {
		all = append(all, Attr(n, "id"))
	}
	return all
}

func TestLinesAreWhatAPersonSees(t *testing.T) {
	s := parse(t, `<title>a</title><h1>One <b>tw</b>o</h1>three<br>four<script>b</script><template>c</template><p hidden>d<p style="display: none">e
<p class="x d-none">f<p class="d-none d-md-block">five</p><dialog>g</dialog><select><option>h</select><textarea>i</textarea>`)
	if got, want := Lines(s.Root), []string{"One two", "three", "four", "five"}; !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestFindByName(t *testing.T) {
	s := parse(t, `<label for=a>Title</label><input id=a><label>Body <textarea id=b>Title</textarea></label>
<span id=n>Due</span><input id=c aria-labelledby=n aria-label=Other><input id=d placeholder=Find><input hidden aria-label=Title>
<input id=e type=submit><button id=f><img alt=Print></button><button>Print all</button><a id=g href=/>Title</a>`)
	for _, tc := range [][3]string{
		{"textbox", "Title", "a"}, {"textbox", "body", "b"}, {"textbox", "Due", "c"}, {"textbox", "Find", "d"},
		{"button", "Submit", "e"}, {"button", "Print", "f"}, {"link", "Title", "g"},
	} {
		target := connector.Target{By: []connector.Evidence{connector.ByRole, connector.ByName}, Role: tc[0], Name: tc[1]}
		if got := ids(s.Find(target, nil)); !slices.Equal(got, tc[2:]) {
			t.Errorf("%s is %q; want %s", target, got, tc[2])
		}
	}
}

func TestRowShowsTheWholeValue(t *testing.T) {
	target := connector.Target{By: []connector.Evidence{connector.ByRole, connector.ByRow}, Role: "button", Row: &connector.Row{Column: "Name", Is: "{{name}}"}}
	for cells, want := range map[string]int{
		`<td>Ann Lee<td>`: 1,
		`<td><a href=/7>Ann Lee</a> <small>since 2020</small><td>`: 1,
		`<td><mark>Ann</mark> Lee<td>`:                             1,
		`<td>Ann Leeds<td>`:                                        0,
		`<td>Bo Rask<td>Ann Lee`:                                   0,
		`<td><mark>Ann Lee</mark> Jones<td>`:                       0,
		`<td><b>Ann Lee</b>ds<td>`:                                 0,
		`<td>Jo<b>Ann Lee</b><td>`:                                 0,
		`<td>Ann Lee<mark>ds</mark><td>`:                           0,
		`<td>Bo Rask<span hidden>Ann Lee</span><td>`:               0,
		`<td><select><option>Ann Lee</select><td>`:                 0,
	} {
		s := parse(t, `<table><tr><th>Name ▲<th>Sponsor<th><tr>`+cells+`<td><button>Delete</button></table>`)
		if got := s.Find(target, connector.Values{"name": "Ann Lee"}); len(got) != want {
			t.Errorf("%s: found %d; want %d", cells, len(got), want)
		}
	}
}

func TestColumn(t *testing.T) {
	for _, tc := range []struct{ name, rows, want string }{
		{"plain", `<tr><th>A<th>B<tr><td><td id=x>`, "B"},
		{"after a wide cell", `<tr><th>A<th>B<th>C<tr><td colspan=2><td id=x>`, "C"},
		{"under two header rows", `<thead><tr><th colspan=2>All<tr><th>A<th>B<tbody><tr><td><td id=x>`, "B"},
		{"beside a tall cell", `<tr><th>A<th>B<th>C<tr><td rowspan=2><td><td><tr><td id=x><td>`, "B"},
		{"no headers", `<tr><td>A<td>B<tr><td><td id=x>`, ""},
	} {
		s := parse(t, "<table>"+tc.rows+"</table>")
		if got := s.Column(s.ByID("x")); got != tc.want {
			t.Errorf("%s: the column is %q; want %q", tc.name, got, tc.want)
		}
	}
}

func TestSelect(t *testing.T) {
	s := parse(t, `<ul><li id=a>One <a id=b href=/>Open</a><li id=c>Two<li hidden>Three</ul>`)
	for _, tc := range []struct{ parts, want []string }{
		{[]string{"li"}, []string{"a", "c"}},
		{[]string{"li", "nth=-1"}, []string{"c"}},
		{[]string{"li", "nth=2"}, nil},
		{[]string{`li:has-text("one")`, `role=link[name="Open"]`}, []string{"b"}},
	} {
		if got, err := s.Select(s.Root, tc.parts); err != nil || !slices.Equal(ids(got), tc.want) {
			t.Errorf("%q is %q, %v; want %q", tc.parts, ids(got), err, tc.want)
		}
	}
	if _, err := s.Select(s.Root, []string{"xpath=//li"}); err == nil {
		t.Error("a selector that needs a browser was taken")
	}
}

func TestSigns(t *testing.T) {
	got := parse(t, `<body class=has-errors><h1>Notes</h1><p role=alert>Look</p><p class=flash>Done</p><p class=error hidden>Old</p>
<div class=field-error><input name=a value=1 aria-invalid=true><ul class=errorlist><li class=error>Too long</ul></div>
<input type=hidden name=b><select name=c><option>X<option selected>Y</select><button class=btn-danger>Delete</button>`).Signs()
	got.Lines = nil
	want := Signs{
		Errors: []string{"Too long"}, Alerts: []string{"Look"}, Notices: []string{"Look", "Done"}, Titles: []string{"Notes"},
		Invalid: true, Fields: map[string]string{"a": "1", "c": "Y"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestEmptiness(t *testing.T) {
	for line, empty := range map[string]bool{
		"No orders found.": true, "0 results": true, "Your search did not match anything": true, "Your basket is empty": true,
		"10 results": false, "No. 5 Mill Lane": false, "No permission to view orders": false, "No connection to the server": false, "No file selected": false,
	} {
		if got := (Signs{Lines: []string{line}}).Emptiness(); (len(got) > 0) != empty {
			t.Errorf("%q says that a list is empty: %t", line, !empty)
		}
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(`<table><thead><tr><th colspan=9999>A<tr><td><button>x</button><table><tr><td></table></table>`)
	f.Add(`<div role=table><div role=row><i role=cell><label><select aria-labelledby="a b"></select><svg><tr><td>`)
	f.Fuzz(func(t *testing.T, page string) {
		s, err := Parse(page)
		if err != nil {
			return
		}
		s.Signs()
		for _, n := range s.All() {
			if el := s.describe(n, true); slices.Contains(Lines(n), "") || el.Tag != n.Data {
				t.Errorf("<%s> is described as %+v, with the lines %q", n.Data, el, Lines(n))
			}
		}
	})
}
