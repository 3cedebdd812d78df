package connector_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/connector"
)

func findByCustomer() *connector.Lookup {
	return &connector.Lookup{
		Connector: "find", Inputs: map[string]string{"query": "{{customer}}"}, Records: "orders",
		Match: map[string]string{"customer": "{{customer}}"},
	}
}

func TestLookupNeedsOneWrite(t *testing.T) {
	c := order(t)
	c.Lookup = findByCustomer()
	read := must(connector.Parse(must(c.YAML())(t)))(t)
	if !reflect.DeepEqual(read.Lookup, c.Lookup) {
		t.Errorf("the lookup was read back as %+v", read.Lookup)
	}
	at := slices.IndexFunc(c.Steps, func(s connector.Step) bool { return s.Write() != nil })
	c.Steps = slices.Insert(c.Steps, at, c.Steps[at])
	c.Steps[at].ID = "first-save"
	if err := c.Validate(); err == nil || !strings.Contains(err.Error(), "several writes") {
		t.Errorf("with two writes: %v", err)
	}
	c.Steps[at].Requests, c.Steps[at+1].Requests = nil, nil
	if err := c.Validate(); err == nil || !strings.Contains(err.Error(), "no step writes") {
		t.Errorf("with no write: %v", err)
	}
}

func TestLookupFits(t *testing.T) {
	type fields = map[string]*connector.Schema
	text := &connector.Schema{Type: "string"}
	reader := &connector.Connector{
		ID:     "find",
		Inputs: connector.Schema{Properties: fields{"query": text}, Required: []string{"query"}},
		Outputs: connector.Schema{Properties: fields{
			"title": text, "orders": {Type: "array", Items: &connector.Schema{Type: "object", Properties: fields{"customer": text}}},
		}},
	}
	if err := findByCustomer().Fits(reader); err != nil {
		t.Error(err)
	}
	for want, change := range map[string]func(*connector.Lookup){
		`needs the input "query"`: func(l *connector.Lookup) { l.Inputs = nil },
		`no input "page"`:         func(l *connector.Lookup) { l.Inputs["page"] = "1" },
		`did you mean "orders"`:   func(l *connector.Lookup) { l.Records = "order" },
		"not a list of records":   func(l *connector.Lookup) { l.Records = "title" },
		`no field "total"`:        func(l *connector.Lookup) { l.Match["total"] = "1" },
		`no field "id"`:           func(l *connector.Lookup) { l.Outputs = map[string]string{"reference": "id"} },
	} {
		l := findByCustomer()
		change(l)
		if err := l.Fits(reader); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLookupChangesArePatches(t *testing.T) {
	without, with, patient := order(t), order(t), order(t)
	with.Lookup, patient.Lookup = findByCustomer(), findByCustomer()
	patient.Lookup.AbsentAfter = 30
	for want, got := range map[string][]connector.Change{
		"an unknown write is now looked up with find": connector.Diff(without, with),
		"an unknown write is no longer looked up":     connector.Diff(with, without),
		"lookup: absent_after is now 30":              connector.Diff(with, patient),
	} {
		if !slices.Equal(got, []connector.Change{{Level: connector.Patch, Text: want}}) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
