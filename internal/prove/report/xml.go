package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html/charset"

	"github.com/clickwright/clickwright/internal/connector"
)

// maxTag bounds one tag with its attributes, in bytes, as each attribute takes many times its size.
const maxTag = 4 << 20

// An element is one of the XML, with its name in lower case and the start of its text.
type element struct {
	name     string
	attrs    map[string]string
	text     string
	children []*element
	// retried says that its text names a file which Playwright keeps of a failed try.
	retried bool
}

// An xmlReader makes the elements of a text.
type xmlReader struct {
	decoder  *xml.Decoder
	text     []byte
	elements int
}

// readXML returns the root of JUnit XML. Decoded is for a text that had a byte order mark, whose declaration no longer holds.
func readXML(text []byte, decoded bool) (*element, error) {
	r := &xmlReader{decoder: xml.NewDecoder(bytes.NewReader(text)), text: text}
	r.decoder.CharsetReader = charset.NewReaderLabel
	if decoded {
		r.decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	}
	var document element
	if err := r.read(&document, 0); err != nil {
		return nil, err
	}
	if len(document.children) == 0 {
		return nil, invalid("it is XML with no element")
	}
	return document.children[0], nil
}

// read fills an element, up to its end tag.
func (r *xmlReader) read(e *element, depth int) error {
	for {
		token, err := r.token()
		if err != nil || token == nil {
			return err
		}
		switch token := token.(type) {
		case xml.EndElement:
			return nil
		case xml.CharData:
			if len(e.text) < maxExcerpt && len(bytes.TrimSpace(token)) > 0 {
				e.text += string(token[:min(len(token), maxExcerpt+1)])
			}
			e.retried = e.retried || (e.name == "system-out" && namesRetry(token))
		case xml.StartElement:
			child, err := r.open(token, e, depth)
			if err == nil {
				err = r.read(child, depth+1)
			}
			if err != nil {
				return err
			}
			e.children = append(e.children, child)
		}
	}
}

// token returns nil at the end of the text. Its errors repeat nothing of it.
func (r *xmlReader) token() (xml.Token, error) {
	line, _ := r.decoder.InputPos()
	rest := r.text[min(r.decoder.InputOffset(), int64(len(r.text))):]
	if len(rest) > maxTag && rest[0] == '<' && bytes.IndexByte(rest[:maxTag], '>') < 0 && rest[1] != '!' {
		return nil, invalid("line %d has a tag of more than %d MiB", line, maxTag>>20)
	}
	token, err := r.decoder.Token()
	switch syntax, _ := errors.AsType[*xml.SyntaxError](err); {
	case err == nil || errors.Is(err, io.EOF):
		return token, nil
	case syntax == nil:
		return nil, invalid("it declares an encoding or a version of XML that cannot be read: save it as XML 1.0 in UTF-8")
	case strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return nil, invalid("it breaks off at line %d: the runner may have been stopped while it wrote", syntax.Line)
	case syntax.Msg == "invalid UTF-8":
		return nil, invalid("line %d is not UTF-8: save the file as UTF-8", syntax.Line)
	case strings.HasPrefix(syntax.Msg, "illegal character code"):
		return nil, invalid("line %d is not valid XML: it has an %s", syntax.Line, syntax.Msg)
	default:
		return nil, invalid("line %d is not valid XML", syntax.Line)
	}
}

func (r *xmlReader) open(start xml.StartElement, parent *element, depth int) (*element, error) {
	const maxElements = 5 * maxTests
	e := &element{name: strings.ToLower(start.Name.Local)}
	line, _ := r.decoder.InputPos()
	switch r.elements++; {
	case depth == 0 && len(parent.children) > 0:
		return nil, invalid("it goes on at line %d, after its report: give each report as a file of its own", line)
	case depth == 0 && e.name != "testsuites" && e.name != "testsuite":
		return nil, invalid("it is XML, but not JUnit's, which begins with testsuites or testsuite and not with %s", connector.Quote(e.name))
	case depth == maxDepth:
		return nil, invalid("line %d is nested more than %d deep", line, maxDepth)
	case r.elements > maxElements:
		return nil, invalid("it has more than %d elements: push each shard's report", maxElements)
	}
	for _, a := range start.Attr {
		if !slices.Contains(attributesRead, a.Name.Local) {
			continue
		}
		if _, twice := e.attrs[a.Name.Local]; twice {
			return nil, invalid("line %d gives %s twice", line, a.Name.Local)
		}
		if e.attrs == nil {
			e.attrs = map[string]string{}
		}
		e.attrs[a.Name.Local] = a.Value
	}
	return e, nil
}

var attributesRead = []string{
	"id", "name", "classname", "hostname", "timestamp", "time", "tests", "failures", "errors", "status", "result", "type", "message", "value", "failure",
}

var failedTry = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`error-context\.md]]|[/\\]test-failed-|-retry\d+[/\\]`)
})

func namesRetry(output []byte) bool {
	for line := range bytes.Lines(output) {
		if bytes.HasPrefix(line, []byte("[[ATTACHMENT|")) && failedTry().Match(line) {
			return true
		}
	}
	return false
}

// child returns the first with one of the names, or else an empty element.
func (e *element) child(names ...string) *element {
	if at := slices.IndexFunc(e.children, func(c *element) bool { return slices.Contains(names, c.name) }); at >= 0 {
		return e.children[at]
	}
	return &element{}
}
