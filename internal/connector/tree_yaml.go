package connector

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// numberForm is JSON's. YAML's own would read 007 as 7, and 0x1F or 1_000 as numbers.
	numberForm = regexp.MustCompile(`^(-?)(0|[1-9][0-9]*)(?:\.([0-9]+))?(?:[eE]([-+]?[0-9]+))?$`)
	yamlError  = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
)

// A slip is a usual reason that a line is not YAML.
type slip struct {
	form   *regexp.Regexp
	advice string
}

// pasted are what copying from a web page or a chat leaves. Such a line may parse, and break the next.
var pasted = []slip{
	{regexp.MustCompile("^```"), "this is a Markdown fence: remove it, and the one at the end"},
	{regexp.MustCompile(`^[ -]*(\w+:)?\x{A0}`), "this line has a no-break space where YAML takes only a plain one"},
	{regexp.MustCompile(`^\s*(//|/\*)`), "JSON has no comments, and those of YAML start with #"},
}

// slips are signs to trust only on a line that does not parse, the most telling first.
var slips = []slip{
	{regexp.MustCompile(`^ *\t`), "a tab indents this line: YAML takes only spaces"},
	{regexp.MustCompile(`:\s+\{\{`), `a value that starts with a placeholder needs quotes, as in "{{name}}"`},
	{regexp.MustCompile(`:\s+#\S`), `YAML reads # as the start of a comment: put the value in quotes, as in "#save"`},
	{regexp.MustCompile(`:\s+"[^"]*\\[^"\\nt]`), `a backslash in double quotes starts an escape: use single quotes, as in '\d+'`},
	{regexp.MustCompile(`:\s+"[^"]*="`), `double quotes end at the next double quote: use single ones outside, as in 'role=button[name="Save"]'`},
	{regexp.MustCompile(`[“”‘’]`), "YAML takes only straight quotes, and this line has curly ones"},
	{regexp.MustCompile(`:\s+[^\s"'{\[][^,]*[\[{]|:\s+\[[^\]]*=`), "a value with brackets or braces in it needs quotes"},
	{regexp.MustCompile(`:\s+[^\s"'{\[][^,]*:(\s|,|}|$)`), `a value with a colon in it needs quotes, as in "label=Name:"`},
	{regexp.MustCompile(":\\s+[@`%>|*]\\s*\\S"), "a value that starts with this sign needs quotes"},
}

type yamlReader struct {
	*builder
	lines []string
}

func (b *builder) fromYAML(text []byte) *Node {
	r := yamlReader{builder: b, lines: strings.Split(string(text), "\n")}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var root *Node
	for !r.stopped {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			line, message, ok := jsonMistake(text)
			if !ok {
				line, message = r.explain(err)
			}
			r.stop(line, "%s", message)
			break
		}
		switch next := r.value(document.Content[0], 0); {
		case next.Kind == NullNode:
		case root != nil:
			r.stop(document.Line, "a second document starts here: keep one in a file")
		default:
			root = next
		}
	}
	return root
}

// explain finds the line behind a syntax error. The parser names the start of
// the enclosing block, so this looks on from there for a line with a known slip
// that does not parse by itself.
func (r *yamlReader) explain(err error) (line int, message string) {
	message = err.Error()
	if parts := yamlError.FindStringSubmatch(message); parts != nil {
		line, _ = strconv.Atoi(parts[1])
		message = parts[2]
	}
	line = max(line, 1)
	const reach, longest = 1000, 2000
	for i := range min(len(r.lines), line+reach) {
		text := r.lines[i]
		if len(text) > longest || strings.HasPrefix(strings.TrimSpace(text), "#") {
			continue
		}
		fits := func(s slip) bool { return s.form.MatchString(text) }
		if at := slices.IndexFunc(pasted, fits); at >= 0 {
			return i + 1, pasted[at].advice
		}
		if i+1 < line {
			continue
		}
		if at := slices.IndexFunc(slips, fits); at >= 0 && yaml.Unmarshal([]byte(text), new(yaml.Node)) != nil {
			return i + 1, slips[at].advice
		}
	}
	return line, "this is not valid YAML: " + message + "; check the indentation and the quotes from here on"
}

func (r *yamlReader) value(y *yaml.Node, depth int) *Node {
	n := &Node{Kind: NullNode, Line: y.Line}
	if !r.admit(y.Line, depth, len(y.Value)) {
		return n
	}
	if y.Style&yaml.TaggedStyle != 0 && y.Tag != "!!str" {
		r.mistakes.Add(y.Line, "", "YAML reads %s as a tag: put the value in quotes", Quote(y.Tag))
	}
	switch y.Kind {
	case yaml.AliasNode:
		n = r.value(y.Alias, depth+1)
		n.Line = y.Line
	case yaml.SequenceNode:
		n.Kind = ListNode
		for _, item := range y.Content {
			n.Items = append(n.Items, r.value(item, depth+1))
			n.Items[len(n.Items)-1].ItemCut = cut(item, item)
		}
	case yaml.MappingNode:
		if name, ok := barePlaceholder(y); ok {
			n.Kind, n.Text = TextNode, Placeholder(name)
			break
		}
		n.Kind = MapNode
		r.pairs(n, y.Content, depth+1)
	default:
		n.Kind, n.Text = TextNode, y.Value
		if y.Style == 0 {
			n.Kind = plainKind(y.Value)
		}
	}
	return n
}

func (r *yamlReader) pairs(n *Node, content []*yaml.Node, depth int) {
	var merged []*Node
	for i := 0; i+1 < len(content) && r.admit(content[i].Line, depth, len(content[i].Value)); i += 2 {
		key, item := content[i], r.value(content[i+1], depth)
		switch {
		case key.Kind != yaml.ScalarNode:
			r.mistakes.Add(key.Line, "", "a key must be plain text: put a value with braces or brackets in quotes")
		case key.Tag == "!!merge" && item.Kind == MapNode:
			merged = append(merged, item.Items...)
		default:
			item.Key, item.Line, item.Cut = key.Value, key.Line, cut(key, content[i+1])
			n.Items = append(n.Items, item)
		}
	}
	r.dropRepeats(n)
	own := map[string]bool{}
	for _, item := range n.Items {
		own[item.Key] = true
	}
	for _, item := range merged {
		if !own[item.Key] {
			own[item.Key] = true
			n.Items = append(n.Items, item)
		}
	}
}

// cut returns the comment after an unquoted value, if it reads more like the rest of that value.
func cut(key, value *yaml.Node) string {
	if value.Kind != yaml.ScalarNode || value.Style != 0 {
		return ""
	}
	for _, comment := range []string{value.LineComment, key.LineComment} {
		if len(comment) > 1 && comment[1] != ' ' && comment[1] != '\t' {
			return strings.TrimSpace(comment)
		}
	}
	return ""
}

// barePlaceholder recognises an unquoted {{name}}, which YAML reads as a map
// whose key is a map. It can mean nothing else here.
func barePlaceholder(y *yaml.Node) (name string, ok bool) {
	for range 2 {
		if y.Kind != yaml.MappingNode || len(y.Content) != 2 || y.Content[1].Tag != "!!null" || y.Content[1].Value != "" {
			return "", false
		}
		y = y.Content[0]
	}
	return y.Value, y.Kind == yaml.ScalarNode
}

func plainKind(text string) NodeKind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return NullNode
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return BoolNode
	}
	if numberForm.MatchString(text) {
		return NumberNode
	}
	return TextNode
}
