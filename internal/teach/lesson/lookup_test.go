package lesson_test

import (
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/teach/lesson"
)

const withLookup = `id: add
url: http://shop.example/
inputs: {number: A-1}
steps:
  - {do: extract, name: reference, target: p}
  - {do: extract, name: rows, target: tr, fields: {a: td}}
lookup:
  connector: find
  inputs: {query: "{{number}}"}
  records: orders
  match: {number: "{{number}}"}
  outputs: {reference: id}
  absent_after: 30
`

func TestLookupIsRead(t *testing.T) {
	l, err := lesson.Parse([]byte(withLookup))
	if err != nil || l.Lookup.Match["number"] != "{{number}}" || l.Lookup.AbsentAfter != 30 {
		t.Errorf("Parse = %+v, %v", l, err)
	}
}

func TestLookupMistakes(t *testing.T) {
	for _, tc := range [][3]string{
		{"connector: find", "connector: add", "line 8: a connector cannot be its own lookup"},
		{"connector: find", "connector: Find it", `line 8: "Find it" is not the id`},
		{`query: "{{number}}"`, `query: "{{password}}"`, "line 9: {{password}} is a secret"},
		{"records:", "record:", `line 10: unknown field "record" (did you mean "records"?)`},
		{`{number: "{{number}}"}`, `{number: "{{numbr}}"}`, "line 11: {{numbr}} is not an input"},
		{`{number: "{{number}}"}`, `{number: A-1}`, "line 11: match must hold an input"},
		{"{reference: id}", "{receipt: id}", `line 12: "receipt" is not an output`},
		{"{reference: id}", "{rows: id}", `line 12: the output "rows" is not text`},
		{"after: 30", "after: 30s", "line 13: lookup.absent_after must be a whole number"},
		{"after: 30", "after: -1", "line 13: absent_after is in seconds"},
	} {
		if _, err := lesson.Parse([]byte(strings.Replace(withLookup, tc[0], tc[1], 1))); err == nil || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("with %s: got %v, want %s", tc[1], err, tc[2])
		}
	}
}

func FuzzLookup(f *testing.F) {
	f.Add(withLookup[strings.Index(withLookup, "lookup:"):])
	f.Add("lookup: [a]")
	f.Fuzz(func(t *testing.T, text string) {
		l, err := lesson.Parse([]byte(withLookup[:strings.Index(withLookup, "lookup:")] + text))
		if err == nil && l.Lookup != nil && len(l.Lookup.Match) == 0 {
			t.Errorf("a lookup that matches every record was accepted: %+v", l.Lookup)
		}
	})
}
