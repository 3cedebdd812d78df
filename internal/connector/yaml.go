package connector

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// oldYAML matches the texts that a YAML 1.1 reader takes for something else.
var oldYAML = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|<<|=|[-+]?[0-9_]+(:[0-9_.]+)+)$`)

// YAML returns the document as a file to keep in git. The same connector always
// gives the same bytes, and [Parse] reads them back unchanged.
func (c *Connector) YAML() ([]byte, error) {
	// Going through JSON keeps the two forms' names and order the same.
	data, err := json.Marshal(c)
	if err != nil {
		return nil, fmt.Errorf("write connector %s: %w", c.ID, err)
	}
	var b builder
	root := b.fromJSON(data)
	if b.stopped {
		return nil, fmt.Errorf("write connector %s: %w", c.ID, b.mistakes)
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(toYAML(root, "")); err != nil {
		return nil, fmt.Errorf("write connector %s: %w", c.ID, err)
	}
	if err := encoder.Close(); err != nil {
		return nil, fmt.Errorf("write connector %s: %w", c.ID, err)
	}
	return out.Bytes(), nil
}

// toYAML converts n, which stands in the map or list called within.
func toYAML(n *Node, within string) *yaml.Node {
	y := &yaml.Node{Kind: yaml.ScalarNode}
	switch n.Kind {
	case NullNode:
		y.Value = "null"
	case NumberNode, BoolNode:
		y.Value = n.Text
	case TextNode:
		return textToYAML(n.Text)
	case ListNode:
		y.Kind = yaml.SequenceNode
	case MapNode:
		y.Kind = yaml.MappingNode
	}
	for _, item := range n.Items {
		if n.Kind == MapNode {
			y.Content = append(y.Content, textToYAML(item.Key))
		}
		y.Content = append(y.Content, toYAML(item, n.Key))
	}
	if oneLine(n, within) {
		y.Style = yaml.FlowStyle
	}
	return y
}

// oneLine picks what reads best on one line: a short list, and an entry that is a row of a table.
func oneLine(n *Node, within string) bool {
	const widest = 70
	width := 0
	for _, item := range n.Items {
		if !item.Single() {
			return false
		}
		width += len(item.Text) + len(", ")
	}
	if n.Kind == MapNode {
		return within == "fields" || within == "columns" || n.Key == "row"
	}
	// A line for each note or control keeps a diff to the one that changed.
	return n.Kind == ListNode && width <= widest && n.Key != "notes" && n.Key != "form"
}

// textToYAML returns text as a value on one line that every YAML reader takes for that text.
func textToYAML(text string) *yaml.Node {
	y := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	hidden := strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
	if hidden || plainKind(text) != TextNode || oldYAML.MatchString(text) {
		y.Style = yaml.DoubleQuotedStyle
	}
	return y
}
