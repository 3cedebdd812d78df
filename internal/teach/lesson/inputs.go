package lesson

import (
	"fmt"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
)

const unsupported = "not supported by this version"

func (p *parser) inputs(top section) {
	for _, n := range top.items("inputs", connector.MapNode, MaxInputs, "a map from each name to an example, such as {quantity: 12}") {
		path := "inputs." + n.Key
		if connector.IsSignInSecret(n.Key) {
			p.mistakes.Add(n.Line, path, "%q names a secret: keep it in the account, or give the input another name", n.Key)
		} else if problem := badName("input", n.Key); problem != "" {
			p.mistakes.Add(n.Line, path, "%s", problem)
		}
		if problem := badExample(n); problem != "" {
			p.mistakes.Add(n.Line, path, "%s", problem)
			continue
		}
		p.lesson.Inputs = append(p.lesson.Inputs, inputOf(n))
	}
}

func badName(kind, name string) string {
	if connector.IsName(name) {
		return ""
	}
	example := strings.ReplaceAll(connector.Slug(name), "-", "_")
	if !connector.IsName(example) {
		example = "due_date"
	}
	return fmt.Sprintf("the %s name %s must be at most 64 letters, digits, _ and -, and start with a letter, such as %q",
		kind, connector.Quote(name), example)
}

func badExample(n *connector.Node) string {
	input := "input " + connector.Quote(n.Key)
	switch {
	case n.Kind == connector.ListNode:
		return input + " is a list, and list inputs are " + unsupported
	case n.Get("name") != nil && n.Get("content") != nil:
		return input + " is a file, and file inputs are " + unsupported
	case n.Kind == connector.MapNode:
		return input + " is an object, and object inputs are " + unsupported + ": give an example value, such as 12 or Cobalt Labs"
	case n.Kind == connector.NullNode && n.Cut == "":
		return input + " needs an example value, which the lesson is played with"
	case n.Kind == connector.NumberNode && strings.ContainsAny(n.Text, "eE"):
		// 12e4 is as likely a part number as 120000.
		return input + " reads as a number with an exponent: write its digits out, or put it in quotes if it is text"
	default:
		return notText(n)
	}
}

func inputOf(n *connector.Node) Input {
	input := Input{Name: n.Key, Type: "string", Text: n.Text, Line: n.Line}
	switch _, err := time.Parse(time.DateOnly, n.Text); {
	case n.Kind == connector.BoolNode:
		input.Type, input.Text = "boolean", strings.ToLower(n.Text)
	case n.Kind == connector.NumberNode && strings.Contains(n.Text, "."):
		input.Type = "number"
	case n.Kind == connector.NumberNode:
		input.Type = "integer"
	case err == nil:
		input.Format = "date"
	}
	return input
}
