package demo_test

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/demo"
)

var lessonNames = []string{"submit-invoice", "find-invoices", "file-claim"}

func examples(name string) values {
	_, rest, _ := strings.Cut(string(demo.Lesson(name, "")), "inputs:")
	block, _, _ := strings.Cut(rest, "steps:")
	found := values{}
	for line := range strings.Lines(block) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), ": "); ok {
			found[key] = value
		}
	}
	return found
}

func inputs(name string, n int) values {
	texts := values{}
	for key, value := range demo.Inputs(name, n) {
		texts[key] = fmt.Sprint(value)
	}
	return texts
}

func TestLessonsNameWhatThePagesShow(t *testing.T) {
	s := start(t, demo.Options{})
	c := s.signedIn(t, alder)
	first := c.get("/claims/new")
	var shown strings.Builder
	for _, p := range []page{
		s.visitor(t).get("/"), c.get("/invoices"), c.get("/invoices/new"), c.get("/claims"),
		first, first.submit("/claims/new/2", shipment), review(c),
	} {
		shown.WriteString(p.body)
	}
	for _, name := range lessonNames {
		lesson := string(demo.Lesson(name, s.server.URL))
		for _, line := range []string{"id: demo-" + name, `url: "` + s.server.URL + `"`, "account: demo"} {
			if !strings.Contains(lesson, line) {
				t.Errorf("%s lacks %s", name, line)
			}
		}
		for _, m := range regexp.MustCompile(`(?:label=|name=")([^"]+)"`).FindAllStringSubmatch(lesson, -1) {
			if !strings.Contains(shown.String(), ">"+m[1]+"<") {
				t.Errorf("%s targets %q, which no page shows", name, m[1])
			}
		}
	}
	if demo.Lesson("other", "") != nil || demo.Inputs("other", 0) != nil {
		t.Error("an unknown lesson is not nil")
	}
}

func TestInputsDiffer(t *testing.T) {
	for _, name := range lessonNames {
		example, seen := examples(name), map[string]bool{}
		for n := -3; n <= 10_000; n++ {
			in := inputs(name, n)
			if !slices.Equal(slices.Sorted(maps.Keys(in)), slices.Sorted(maps.Keys(example))) {
				t.Fatalf("%s takes %v, not %v", name, example, in)
			}
			for key, value := range in {
				if value == example[key] && value != "true" {
					t.Fatalf("%s %d repeats the example's %s", name, n, key)
				}
			}
			if amount, ok := demo.Inputs(name, n)["amount"].(float64); ok && (amount <= 0 || amount >= 1000) {
				t.Fatalf("%s %d has the amount %v", name, n, amount)
			}
			if seen[fmt.Sprint(in)] {
				t.Fatalf("%s %d repeats %v", name, n, in)
			}
			seen[fmt.Sprint(in)] = true
		}
	}
}

func TestThePortalAcceptsExamplesAndInputs(t *testing.T) {
	s := start(t, demo.Options{})
	option := func(p page, label string) string { return p.find(`<option value="(\w+)">` + label + `<`)[0] }
	cases := func(name string) []values {
		all := []values{examples(name)}
		for _, n := range []int{-1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9999} {
			all = append(all, inputs(name, n))
		}
		return all
	}
	for _, tenant := range demo.Tenants {
		c := s.signedIn(t, tenant)
		for _, in := range cases("submit-invoice") {
			p := c.get("/invoices/new")
			p.submit("/invoices/new", in.with(values{
				"number": in["invoice_number"], "cost_center": option(p, in["cost_center"]), "early_payment": "",
			})).confirmed()
		}
		for _, in := range cases("find-invoices") {
			c.get("/invoices?q=" + url.QueryEscape(in["query"])).has(200).lacks("No invoices found")
		}
		for _, in := range cases("file-claim") {
			p := c.get("/claims/new")
			in["carrier"] = option(p, in["carrier"])
			p = p.submit("/claims/new/2", in)
			in["damage_type"] = option(p, in["damage_type"])
			p.submit("/claims/new/3", in).submit("/claims", nil).confirmed()
		}
	}
}
