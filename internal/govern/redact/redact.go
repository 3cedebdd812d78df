// Package redact takes secrets and personal data out of text.
//
// [Personal] knows e-mail addresses, phone numbers, card numbers and IBANs by
// their form. A [Redactor] also knows one account's secrets. Both look through
// the escapes of URLs, HTML and JSON, and leave the rest of the text as it was.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// The marks that stand where something was taken out.
const (
	Secret = "[secret]"
	Email  = "[email]"
	Phone  = "[phone]"
	Card   = "[card]"
	IBAN   = "[iban]"
)

// A Span is the bytes of a text from Start up to End, and the mark that replaces them.
type Span struct {
	Start, End int
	Mark       string
}

// Personal replaces e-mail addresses, phone numbers, card numbers and IBANs with marks.
func Personal(text string) string { return replace(text, find(text, personal)) }

// Value returns a copy of decoded JSON with [Field] applied to each text in it.
func Value(value any) any { return Walk(value, Field) }

// find returns what any of the finders sees in any reading of the text, in order and without overlaps.
func find(text string, finders ...func(string) []Span) []Span {
	var spans []Span
	for _, v := range views(text) {
		for _, finder := range finders {
			for _, span := range finder(v.text) {
				spans = append(spans, v.source(span))
			}
		}
	}
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	merged := spans[:0]
	for _, span := range spans {
		if last := len(merged) - 1; last >= 0 && span.Start < merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

func replace(text string, spans []Span) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, span := range spans {
		out.WriteString(text[done:span.Start])
		out.WriteString(span.Mark)
		done = span.End
	}
	return out.String() + text[done:]
}

// at returns the byte at an index, or 0 outside the text.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
