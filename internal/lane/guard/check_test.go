package guard

import (
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

var orderShape = &connector.Request{Class: connector.Write, Method: "POST", URL: "/customers/*/orders", Encoding: "form", Fields: []connector.Field{
	{Name: "1", In: connector.InPath, From: connector.FromRow, Step: "open"},
	{Name: "csrf", From: connector.FromSite},
	{Name: "note", From: connector.FromInput, Value: "{{note}}", Step: "note"},
	{Name: "subject", From: connector.FromInput, Value: "Order of {{count}} boxes"},
	{Name: "depot", From: connector.FromControl, Step: "depot"},
	{Name: "gift", From: connector.FromControl, Step: "gift"},
	{Name: "rush", From: connector.FromControl, Step: "rush"},
	{Name: "op", From: connector.FromConstant, Value: "save"},
}}

const order = "POST /customers/42/orders csrf=x&note=By+noon&subject=Order+of+1200+boxes&depot=3&gift=on&op=save"

func orderFacts(note string) Facts {
	return Facts{
		Values: connector.Values{"note": note, "count": "1200"},
		Marks:  map[string][]string{"open": {"row", "/customers/42"}},
		Controls: map[string]Control{
			"note": {Name: "note", Shown: note, Value: note}, "depot": {Name: "depot", Shown: "Leeds", Value: "3"},
			"gift": {Name: "gift", Value: "on", Box: true, Checked: true}, "rush": {Name: "rush", Value: "on", Box: true},
		},
		Form: map[string]string{"nonce": "hidden", "plan": "hidden", "coupon": "text"},
	}
}

func TestCheck(t *testing.T) {
	for _, tc := range []struct {
		name, from, to string
		status         run.Status
		says           string
	}{
		{"as taught", "", "", "", ""},
		{"another token", "csrf=x", "csrf=y", "", ""},
		{"another case", "By+noon", "BY+NOON", "", ""},
		{"another format within fixed text", "1200", "1,200", "", ""},
		{"a new empty field", "op=", "promo=&op=", "", ""},
		{"a new hidden token", "op=", "nonce=8f14e45fceea167a5a36&op=", "", ""},
		{"an unticked box that says so", "op=", "rush=0&op=", "", ""},

		{"cut short", "By+noon", "By+no", run.Refused, `about to send "By no"`},
		{"added to", "By+noon", "By+noon+tomorrow", run.Refused, "note"},
		{"another number", "1200", "120", run.Refused, "subject"},
		{"other fixed text", "Order+of", "Return+of", run.Refused, "subject"},
		{"emptied", "By+noon", "", run.Drift, "note"},
		{"left out", "note=By+noon&", "", run.Drift, "no such field"},
		{"a second value", "op=", "note=Never&op=", run.Drift, `also note="Never"`},
		{"a second value in the query", "orders ", "orders?note=Never ", run.Drift, `also note="Never"`},
		{"another option", "depot=3", "depot=4", run.Drift, `the value of "Leeds"`},
		{"a tick lost", "&gift=on", "", run.Drift, "a tick"},
		{"a tick gained", "op=", "rush=on&op=", run.Drift, "no tick"},
		{"another deed", "op=save", "op=delete", run.Drift, `"delete"`},
		{"no deed", "&op=save", "", run.Drift, "no such field"},
		{"a new hidden word", "op=", "plan=premium&op=", run.Drift, "plan"},
		{"a token in a shown field", "op=", "coupon=8f14e45fceea167a5a36&op=", run.Drift, "coupon"},
		{"another row", "/42/", "/4/", run.Drift, "the id of the row"},
		{"no row", "/42/", "//", run.Drift, "the id of the row"},
		{"another endpoint", "/orders", "/refunds", run.Drift, "/refunds"},
		{"a longer path", "/orders", "/orders/7", run.Drift, "/orders/7"},
		{"another host", " /customers", " https://other.example/customers", run.Drift, "other.example"},
		{"another method", "POST", "DELETE", run.Drift, "DELETE"},
	} {
		failure := Check(orderShape, base, message(strings.Replace(order, tc.from, tc.to, 1)).Content(), orderFacts("By noon"))
		if (failure == nil) != (tc.status == "") || (failure != nil && (failure.Status != tc.status || !strings.Contains(failure.Error(), tc.says))) {
			t.Errorf("%s: got %#v; want %q with %q", tc.name, failure, tc.status, tc.says)
		}
	}
}

func TestCheckFollowsARenamedControl(t *testing.T) {
	facts := orderFacts("By noon")
	facts.Controls["note"] = Control{Name: "f_81", Shown: "By noon", Value: "By noon"}
	if failure := Check(orderShape, base, message(strings.Replace(order, "note=", "f_81=", 1)).Content(), facts); failure != nil {
		t.Error(failure)
	}
}

// Where the labels are numbers too, one option's label is another's value.
func TestCheckDoesNotTakeALabelForTheValueOfAFormsOption(t *testing.T) {
	facts := orderFacts("By noon")
	facts.Controls["depot"], facts.Form["depot"] = Control{Name: "depot", Shown: "3", Value: "2"}, "select-one"
	if Check(orderShape, base, message(order).Content(), facts) == nil {
		t.Error(`depot=3 passed for the option "3", whose value is 2`)
	}
}

func TestCheckPassesAnInputOnlyWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		note := rapid.StringMatching(`[a-z&=+%"{}é][a-z&=+%"{}é \n]{0,20}[a-z]`).Draw(t, "note")
		check := func(sent string) *run.Failure {
			m := message(strings.Replace(order, "By+noon", url.QueryEscape(sent), 1))
			return Check(orderShape, base, m.Content(), orderFacts(note))
		}
		if failure := check(note); failure != nil {
			t.Fatal(failure)
		}
		if cut := note[:rapid.IntRange(0, len(note)-1).Draw(t, "length")]; check(cut) == nil || check(note+"x") == nil {
			t.Fatalf("%q or %q passed", cut, note+"x")
		}
	})
}

func TestCheckLetsNoUntaughtValueThrough(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.OneOf(rapid.SampledFrom([]string{"note", "depot", "op", "subject", "note2"}), rapid.StringMatching(`x[a-z0-9]{0,5}`)).Draw(t, "name")
		extra := "&" + name + "=" + rapid.StringMatching(`[a-z0-9]{1,40}`).Draw(t, "value")
		if Check(orderShape, base, message(order+extra).Content(), orderFacts("By noon")) == nil {
			t.Fatalf("%s passed", extra)
		}
	})
}
