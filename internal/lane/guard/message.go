package guard

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/clickwright/clickwright/internal/connector"

	"github.com/clickwright/clickwright/internal/lane/doc"
)

// A Message is a request that a lane is about to send.
type Message struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
	// Charset is that of a form's fields. It is empty for UTF-8.
	Charset string
	// Unreadable says that Body is not the whole body.
	Unreadable bool
	// File says that Body is a file input, and has no fields whatever it looks like.
	File bool
	// AfterRead says that the same sender has just read from the site, and has a connection that is known to work.
	AfterRead bool
}

// Content is a message taken apart.
type Content struct {
	Method string `json:"method"`
	// URL has no query.
	URL      string `json:"url"`
	Encoding string `json:"encoding,omitempty"`
	Pairs    []Pair `json:"pairs,omitempty"`
}

// A Pair is one value of a request's query, headers or body.
type Pair struct {
	In    connector.Place `json:"in,omitempty"`
	Name  string          `json:"name"`
	Value string          `json:"value"`
	// Kind is that of a JSON value other than text: number, boolean or null.
	Kind string `json:"kind,omitempty"`
}

// choosingHeader matches the headers that say what a request does, or for whom.
var choosingHeader = regexp.MustCompile(`(?i)^(soapaction|next-action|x-amz-target|x-(http-)?method(-override)?|(x-)?(tenant|org|organi[sz]ation|company|account|workspace)(-id)?)$`)

// Content takes the message apart. A body that is not what its header says is one text.
func (m *Message) Content() Content {
	bare := url.URL{Scheme: m.URL.Scheme, Host: m.URL.Host, Path: m.URL.Path, RawPath: m.URL.RawPath}
	if bare.Path == "" {
		bare.Path = "/"
	}
	content := Content{Method: m.Method, URL: bare.String(), Pairs: m.formPairs(m.URL.RawQuery, connector.InQuery)}
	for _, name := range slices.Sorted(maps.Keys(m.Header)) {
		if choosingHeader.MatchString(name) {
			content.Pairs = append(content.Pairs, Pair{In: connector.InHeader, Name: strings.ToLower(name), Value: m.Header.Get(name)})
		}
	}
	if len(m.Body) == 0 {
		return content
	}
	var (
		body []Pair
		err  error
	)
	media, parameters, _ := mime.ParseMediaType(m.Header.Get("Content-Type"))
	switch start := bytes.TrimSpace(m.Body); {
	case media == "multipart/form-data":
		content.Encoding = "multipart"
		body, err = m.multipartPairs(parameters["boundary"])
	case m.File:
	// Scripts send JSON under any content type.
	case len(start) > 0 && (start[0] == '{' || start[0] == '[') && json.Valid(start):
		content.Encoding = "json"
		body, err = jsonPairs(start)
	case media == "application/x-www-form-urlencoded":
		content.Encoding, body = "form", m.formPairs(string(m.Body), connector.InBody)
	}
	if err != nil || content.Encoding == "" {
		content.Encoding, body = "text", []Pair{{Name: "body", Value: string(m.Body)}}
		if !utf8.Valid(m.Body) {
			body[0].Value = filePair("", m.Body)
		}
	}
	content.Pairs = append(content.Pairs, body...)
	return content
}

func (m *Message) decode(text string) string {
	if charset, err := htmlindex.Get(m.Charset); err == nil {
		text, _ = charset.NewDecoder().String(text)
	}
	return text
}

// formPairs keeps the order and the repeats that url.ParseQuery would lose.
func (m *Message) formPairs(query string, in connector.Place) []Pair {
	unescape := func(text string) string {
		if plain, err := url.QueryUnescape(text); err == nil {
			return m.decode(plain)
		}
		return text
	}
	var pairs []Pair
	for part := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(part, "="); part != "" {
			pairs = append(pairs, Pair{In: in, Name: unescape(name), Value: unescape(value)})
		}
	}
	return pairs
}

func (m *Message) multipartPairs(boundary string) ([]Pair, error) {
	var pairs []Pair
	for parts := multipart.NewReader(bytes.NewReader(m.Body), boundary); ; {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) && len(pairs) > 0 {
			return pairs, nil
		}
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		value := m.decode(string(data))
		if part.FileName() != "" {
			value = filePair(m.decode(part.FileName()), data)
		}
		pairs = append(pairs, Pair{Name: m.decode(part.FormName()), Value: value})
	}
}

// jsonPairs names each leaf by its JSON pointer. An empty list or object is an empty value.
func jsonPairs(data []byte) ([]Pair, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var document any
	if err := decoder.Decode(&document); err != nil {
		return nil, err
	}
	var pairs []Pair
	for pointer, value := range doc.Leaves(document) {
		leaf := Pair{Name: pointer, Kind: "null"}
		switch value := value.(type) {
		case string:
			leaf.Value, leaf.Kind = value, ""
		case json.Number:
			leaf.Value, leaf.Kind = value.String(), "number"
		case bool:
			leaf.Value, leaf.Kind = strconv.FormatBool(value), "boolean"
		}
		if pointer != "" {
			pairs = append(pairs, leaf)
		}
	}
	return pairs, nil
}

// Segments returns the URL's origin, and then each segment of its path, unescaped.
func Segments(address string) []string {
	scheme, rest, _ := strings.Cut(address, "://")
	segments := strings.Split(rest, "/")
	for i, segment := range segments {
		if plain, err := url.PathUnescape(segment); err == nil {
			segments[i] = plain
		}
	}
	segments[0] = scheme + "://" + segments[0]
	return segments
}

// Path returns the URL without its origin.
func (c Content) Path() string { return "/" + strings.Join(Segments(c.URL)[1:], "/") }

func (c Content) String() string { return c.Method + " " + c.Path() }

// CarriesAny reports whether the request has one of the values in it, of those that are too long to be there by chance.
func (c Content) CarriesAny(values connector.Values) bool {
	for _, value := range values {
		if len(value) > 3 && c.Carries(value) {
			return true
		}
	}
	return false
}

// Carries reports whether any value of the request has text in it.
func (c Content) Carries(text string) bool {
	return text != "" && slices.ContainsFunc(c.Pairs, func(pair Pair) bool { return strings.Contains(pair.Value, text) })
}
