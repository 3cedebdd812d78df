package connector_test

import (
	"slices"
	"testing"

	"github.com/clickwright/clickwright/internal/connector"
)

func TestDiffAndNextVersion(t *testing.T) {
	type doc = connector.Connector
	const patch, minor, major = "1.4.3", "1.5.0", "2.0.0"
	text := &connector.Schema{Type: "string"}
	for _, tc := range []struct {
		change        func(c *doc)
		version, says string
	}{
		{func(c *doc) { c.Steps[3].Target.Name = "Submit" }, patch, `step save: target name changed from "Save" to "Submit"`},
		{func(c *doc) { c.Steps = c.Steps[1:] }, patch, "step open was removed: go to /admin/orders/add/"},
		{func(c *doc) { c.Steps[1], c.Steps[2] = c.Steps[2], c.Steps[1] }, patch, "step customer now comes after lines"},
		{func(c *doc) { c.Steps[2].Steps[0].Optional = true }, patch, "step quantity: optional is now true"},
		{func(c *doc) { c.SignIn.Steps[1].Value = "Tab" }, patch, `sign-in step log-in: value changed from "Enter" to "Tab"`},
		{func(c *doc) { c.Steps[3].Write().Fields[0].Name = "token" }, patch, `step save: request POST /admin/orders/add/: field "token" is new: from site`},
		{
			func(c *doc) { c.Ambient = []connector.Request{{Class: connector.Read, Method: "POST", URL: "/q"}} },
			patch, "ambient request POST /q is new: read",
		},
		{func(c *doc) { c.Wire = connector.Wire{Proven: true} }, patch, "calls can now take the wire lane"},
		{func(c *doc) { c.Inputs.Properties["customer"].Description = "" }, patch, `input customer: description is no longer "Customer"`},
		{func(c *doc) { c.Inputs.Properties["due_date"].Examples = []any{"a"} }, patch, `input due_date: examples is now ["a"]`},

		{func(c *doc) { c.Inputs.Properties["note"] = text }, minor, "input note is new, and optional"},
		{func(c *doc) { c.Outputs.Properties["total"] = text }, minor, "output total is new"},
		{func(c *doc) { c.Inputs.Required = []string{"lines"} }, minor, "input customer is now optional"},
		{func(c *doc) { c.Inputs.Properties["customer"].MaxLength = 30 }, minor, "input customer: maxLength changed from 20 to 30"},

		{func(c *doc) { c.Inputs.Properties["customer"].MaxLength = 10 }, major, "input customer: maxLength changed from 20 to 10"},
		{func(c *doc) { c.Inputs.Properties["customer"].Format = "email" }, major, `input customer: format is now "email"`},
		{func(c *doc) { c.Inputs.Properties["gift_wrap"].Default = true }, major, "input gift_wrap: default changed from false to true"},
		{func(c *doc) { delete(c.Inputs.Properties, "due_date") }, major, "input due_date was removed"},
		{func(c *doc) { c.Inputs.Required = append(c.Inputs.Required, "due_date") }, major, "input due_date is now required"},
		{
			func(c *doc) { c.Inputs.Properties["lines"].Items.Properties["quantity"] = text },
			major, `input lines[].quantity: type changed from "integer" to "string"`,
		},
		{func(c *doc) { c.Outputs.Properties = nil }, major, "output reference was removed"},
		{func(c *doc) { c.Outputs.Required = nil }, major, "output reference is now optional"},
		{func(c *doc) { c.Operation = "order" }, major, `operation changed from "add-order" to "order"`},
		{func(c *doc) { c.Steps[3].Requests = nil }, major, "a call no longer changes the site's data"},
	} {
		next := order(t)
		tc.change(next)
		changes := connector.Diff(order(t), next)
		if !slices.ContainsFunc(changes, func(c connector.Change) bool { return c.Text == tc.says }) {
			t.Errorf("Diff = %v\nwant %s", changes, tc.says)
		}
		if got := connector.NextVersion("1.4.2", order(t), next); got != tc.version {
			t.Errorf("%s: NextVersion = %s, want %s", tc.says, got, tc.version)
		}
	}
}

func TestAReadThatBecomesAWriteIsMajor(t *testing.T) {
	read := order(t)
	read.Steps[3].Requests[0].Class = connector.Read
	if got := connector.Bump(read, order(t)); got != connector.Major {
		t.Errorf("Bump = %s", got)
	}
}

func TestTheNumberAloneIsNoChange(t *testing.T) {
	next := order(t)
	next.Version = ""
	if changes := connector.Diff(order(t), next); len(changes) > 0 {
		t.Errorf("Diff = %v", changes)
	}
	if got := connector.NextVersion("", nil, next); got != "1.0.0" {
		t.Errorf("the first version is %s", got)
	}
}
