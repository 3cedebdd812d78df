package wire

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/doc"
	"github.com/clickwright/clickwright/internal/lane/guard"
)

var (
	references = map[rune]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;", '\'': "&#39;"}
	// editorsOwn is what an editor of markup treats in its own way: a reference, an address, and the mark of a list or a heading.
	editorsOwn = regexp.MustCompile(`&#?\w+;|://|^([^\pL\pN]|\d+[.)] )`)
	// componentMarks are those that Go escapes and a script's encodeURIComponent does not.
	componentMarks = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
	jsonNumber     = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d*[1-9])?$`)
)

// Escaped returns an input as a page writes it, unless the page might treat it otherwise.
func Escaped(escape connector.Escape, text string) (string, bool) {
	ascii := !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
	switch escape {
	case "":
		return text, true
	case "json":
		quoted := doc.Quote(text)
		return quoted[1 : len(quoted)-1], true
	case "url":
		return componentMarks.Replace(url.QueryEscape(text)), true
	case "upper": // languages differ over ß and its like
		return strings.ToUpper(text), ascii || !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLower(r) && unicode.ToUpper(r) == r })
	case "lower":
		return strings.ToLower(text), ascii || !strings.ContainsAny(text, "İΣ")
	}
	var out strings.Builder
	for _, r := range text {
		if strings.ContainsRune(string(escape), r) {
			out.WriteString(references[r])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String(), !editorsOwn.MatchString(text)
}

// source returns the value of the placeholder of that name, and whether it is a source's.
func (k *Known) source(sources []connector.WireSource, name string) (value any, isSource bool, err error) {
	at := slices.IndexFunc(sources, func(s connector.WireSource) bool { return connector.SourcePrefix+s.Name == name })
	if at < 0 {
		return nil, false, nil
	}
	value, ok := k.Find(sources[at])
	switch from := sources[at].From; {
	case ok:
		return value, true, nil
	case from == connector.InStorage || from == connector.InCookie:
		return nil, true, signedOut("the %s has no %s, so the account has to sign in", from, sources[at].Name)
	case len(connector.Placeholders(sources[at].At)) > 0:
		return nil, true, outside("the site does not list exactly one %s for these inputs", sources[at].Name)
	}
	return nil, true, handOver("the site no longer gives %s where it did", sources[at].Name)
}

// Render fills a template with inputs and sources.
func (k *Known) Render(sources []connector.WireSource, template string, escape connector.Escape) (string, error) {
	if !strings.Contains(template, "{{") {
		return template, nil
	}
	values := connector.Values{}
	for _, name := range connector.Placeholders(template) {
		value, isSource, err := k.source(sources, name)
		text, ok := doc.Text(value)
		if !isSource {
			text, ok = Escaped(escape, k.Values[name])
		}
		if err != nil || !ok {
			return "", cmp.Or(err, outside("the page may write %s in its own way", name))
		}
		values[name] = text
	}
	return values.Render(template), nil
}

// sends reports whether the field is in this call's request.
func (k *Known) sends(field connector.WireField) bool {
	return (field.When == "" || k.Values[field.When] == "true") && (field.Unless == "" || k.Values[field.Unless] == "false")
}

// literal returns a field of a JSON body as it is written there.
func (k *Known) literal(sources []connector.WireSource, field connector.WireField, text string) (string, error) {
	switch field.Kind {
	case connector.NumberKind:
		// A script holds 15 digits, and writes no zero that it can spare.
		if !jsonNumber.MatchString(text) || len(text) > 15 {
			return "", outside("the page may write the number in %s in its own way", field.Name)
		}
		return text, nil
	case connector.BooleanKind:
		return map[bool]string{true: "true", false: "false"}[text == "true"], nil
	case connector.CopyKind:
		name, _ := connector.Sole(field.Value)
		value, _, _ := k.source(sources, name) // it has been rendered
		if _, isText := value.(string); !isText {
			copied, err := json.Marshal(value)
			return string(copied), err
		}
	default:
	}
	return doc.Quote(text), nil
}

// Build returns the request for this call. Its header has only what the plan says.
func (k *Known) Build(base string, sources []connector.WireSource, r connector.WireRequest) (*guard.Message, error) {
	address, err := k.address(base, sources, r.URL)
	if err != nil {
		return nil, err
	}
	m := &guard.Message{Method: r.Method, URL: address, Header: http.Header{}}
	var query, form []entry
	members := map[string]string{}
	for _, field := range r.Fields {
		inJSON := field.In == connector.InBody && r.Encoding == "json"
		if !k.sends(field) {
			if _, set := members[field.Name]; inJSON && !set {
				members[field.Name] = ""
			}
			continue
		}
		text, err := k.Render(sources, field.Value, field.Escape)
		switch {
		case err != nil:
		case field.In == connector.InQuery:
			query = append(query, entry{name: field.Name, value: text})
		case field.In == connector.InHeader && !httpguts.ValidHeaderFieldValue(text):
			err = outside("the header %s cannot hold its value", field.Name)
		case field.In == connector.InHeader:
			m.Header.Set(field.Name, text)
		case inJSON:
			members[field.Name], err = k.literal(sources, field, text)
		case field.Kind == connector.FileKind:
			input, _ := connector.Sole(field.Value)
			form = append(form, fileEntry(field.Name, input, k.Values))
		case r.Page || r.Encoding == "multipart":
			form = append(form, entry{name: field.Name, value: lineEnds.Replace(text)})
		default:
			form = append(form, entry{name: field.Name, value: text})
		}
		if err != nil {
			return nil, err
		}
	}
	// Not every server takes a plus in a query for a space.
	address.RawQuery = strings.ReplaceAll(urlEncoded(query), "+", "%20")
	switch r.Encoding {
	case "json":
		m.Body, err = doc.Rewrite([]byte(r.Body), members)
	case "form":
		m.Body = []byte(urlEncoded(form))
	case "multipart":
		err = multipartEncode(m, form)
	case "text":
		for _, e := range form {
			m.Body = append(m.Body, e.value...)
		}
	}
	return m, err
}

// address fills each segment of a URL by itself, so that no value can lead to another path.
func (k *Known) address(base string, sources []connector.WireSource, template string) (*url.URL, error) {
	if strings.HasPrefix(template, "/") {
		template = guard.Segments(base)[0] + template
	}
	segments := strings.Split(template, "/")
	for i, segment := range segments {
		if !strings.Contains(segment, "{{") {
			continue
		}
		text, err := k.Render(sources, segment, "")
		if err != nil || i < 3 || strings.Trim(text, ".") == "" || strings.Contains(text, "/") {
			return nil, cmp.Or(err, outside("%s cannot stand in an address", guard.Quote(text)))
		}
		segments[i] = url.PathEscape(text)
	}
	address, err := url.Parse(strings.Join(segments, "/"))
	if err != nil {
		return nil, handOver("%s makes no address", template)
	}
	return address, nil
}
