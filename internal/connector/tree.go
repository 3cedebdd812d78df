package connector

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The bounds of a document, with its aliases written out.
const (
	maxDepth = 32
	maxNodes = 200_000
)

// A NodeKind is the kind of value that a [Node] holds, in the words of a message.
type NodeKind string

// The kinds of node.
const (
	NullNode   NodeKind = "nothing"
	TextNode   NodeKind = "text"
	NumberNode NodeKind = "a number"
	BoolNode   NodeKind = "true or false"
	ListNode   NodeKind = "a list"
	MapNode    NodeKind = "a map"
)

// A Node is one value of a YAML or JSON file, with its line.
type Node struct {
	Kind NodeKind
	Line int
	// Key is its name in the map that holds it.
	Key string
	// Text is a single value as it was written, so 1.50 keeps its last digit.
	Text string
	// Cut is what YAML took for a comment although no space follows the #, as in `target: #save`.
	Cut string
	// ItemCut is the same for an item of a list.
	ItemCut string
	// Items are the values of a list or a map, in the order of the file.
	Items []*Node
}

// Get returns the value of a map's key, or nil.
func (n *Node) Get(key string) *Node {
	for _, item := range n.Items {
		if n.Kind == MapNode && item.Key == key {
			return item
		}
	}
	return nil
}

// Single reports whether the node is a text, a number, true or false.
func (n *Node) Single() bool { return n.Kind == TextNode || n.Kind == NumberNode || n.Kind == BoolNode }

// ReadTree reads a YAML or JSON file of at most limit bytes, in UTF-8 or in
// UTF-16 with a byte-order mark. The node is nil where the mistakes leave nothing to read.
func ReadTree(data []byte, limit int) (*Node, Mistakes) {
	b := builder{room: 2 * limit}
	if len(data) > limit {
		b.mistakes.Add(0, "", "the file is larger than %d MiB", limit>>20)
		return nil, b.mistakes
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if line := badLine(text); err != nil || line > 0 {
		b.mistakes.Add(line, "", "the text is not UTF-8: save the file as UTF-8")
		return nil, b.mistakes
	}

	var root *Node
	// YAML's parser is no JSON parser: it refuses \/, surrogate pairs and some tabs.
	if json.Valid(text) {
		root = b.fromJSON(text)
	} else {
		root = b.fromYAML(text)
	}
	if b.stopped {
		return nil, b.mistakes
	}
	if root == nil || root.Kind == NullNode {
		b.mistakes.Add(1, "", "the file is empty")
		return nil, b.mistakes
	}
	return root, b.mistakes
}

// badLine returns the first line that is not text in UTF-8, or 0.
func badLine(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return number
		}
	}
	return 0
}

// A builder makes the tree of one file, within its bounds.
type builder struct {
	mistakes Mistakes
	stopped  bool
	nodes    int
	room     int // bytes of text that may still be added
}

func (b *builder) stop(line int, format string, args ...any) {
	if !b.stopped {
		b.mistakes.Add(line, "", format, args...)
	}
	b.stopped = true
}

// admit counts one more value, and reports whether the document is still within its bounds.
func (b *builder) admit(line, depth, size int) bool {
	b.nodes++
	b.room -= size
	switch {
	case depth > maxDepth:
		b.stop(line, "values are nested more than %d deep", maxDepth)
	case b.nodes > maxNodes || b.room < 0:
		b.stop(line, "the file holds too many values, counting what each alias stands for")
	}
	return !b.stopped
}

// dropRepeats keeps the first of each key of a map, and reports the others.
func (b *builder) dropRepeats(n *Node) {
	first := map[string]int{}
	kept := n.Items[:0]
	for _, item := range n.Items {
		if line, repeated := first[item.Key]; repeated {
			b.mistakes.Add(item.Line, item.Key, "%s is given twice, first on line %d", Quote(item.Key), line)
			continue
		}
		first[item.Key] = item.Line
		kept = append(kept, item)
	}
	n.Items = kept
}

// A jsonReader reads valid JSON by tokens, which keeps the order and the lines that a map would lose.
type jsonReader struct {
	*builder
	text    []byte
	decoder *json.Decoder
	at      int64
	line    int
}

func (b *builder) fromJSON(text []byte) *Node {
	r := jsonReader{builder: b, text: text, decoder: json.NewDecoder(bytes.NewReader(text)), line: 1}
	r.decoder.UseNumber()
	return r.value(0)
}

func (r *jsonReader) token() json.Token {
	token, err := r.decoder.Token()
	end := r.decoder.InputOffset()
	r.line += bytes.Count(r.text[r.at:end], []byte("\n"))
	r.at = end
	if err != nil {
		r.stop(r.line, "this is not valid JSON: %v", err)
	}
	return token
}

func (r *jsonReader) value(depth int) *Node {
	token := r.token()
	n := &Node{Kind: NullNode, Line: r.line}
	if !r.admit(n.Line, depth, 0) {
		return n
	}
	switch token := token.(type) {
	case string:
		n.Kind, n.Text = TextNode, token
	case json.Number:
		n.Kind, n.Text = NumberNode, token.String()
	case bool:
		n.Kind, n.Text = BoolNode, "false"
		if token {
			n.Text = "true"
		}
	case json.Delim:
		n.Kind = ListNode
		if token == '{' {
			n.Kind = MapNode
		}
		r.items(n, depth+1)
	}
	return n
}

func (r *jsonReader) items(n *Node, depth int) {
	for !r.stopped && r.decoder.More() {
		if n.Kind == ListNode {
			n.Items = append(n.Items, r.value(depth))
			continue
		}
		key, _ := r.token().(string)
		line := r.line
		item := r.value(depth)
		item.Key, item.Line = key, line
		n.Items = append(n.Items, item)
	}
	r.token()
	if n.Kind == MapNode {
		r.dropRepeats(n)
	}
}

// jsonMistake explains a file that opens as JSON does and is not JSON.
func jsonMistake(text []byte) (line int, message string, ok bool) {
	rest, braced := strings.CutPrefix(strings.TrimSpace(string(text)), "{")
	if !braced || !strings.HasPrefix(strings.TrimSpace(rest), `"`) {
		return 0, "", false
	}
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(text, new(json.RawMessage)), &syntax) {
		return 0, "", false
	}
	before := text[:max(0, min(int(syntax.Offset), len(text))-1)]
	return bytes.Count(before, []byte("\n")) + 1, "this is not valid JSON: " + syntax.Error(), true
}
