package redact

import (
	"html"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
)

// maxDepth reaches a URL in a script's string in an HTML attribute.
const maxDepth = 3

// A view is a text with one kind of escape undone. Searching views finds a value
// whichever of its characters an encoder chose to escape, and however it spelt them.
type view struct {
	text   string
	parent *view
	edits  []edit
	depth  int
}

// An edit says that the view's bytes from start to end stand for its parent's from from to to.
type edit struct{ start, end, from, to int }

// An escape begins with its lead. Its read returns what the start of a text
// stands for and how many bytes that took, or no bytes if it is no escape.
type escape struct {
	lead byte
	read func(text string) (plain string, length int)
}

// Each is undone apart from the others, as a secret may hold what looks like another's escape.
var escapes = []escape{{'%', readPercent}, {'&', readEntity}, {'\\', readBackslash}, {'<', readInlineTag}}

func views(text string) []*view {
	all := []*view{{text: text}}
	for i := 0; i < len(all) && all[i].depth < maxDepth; i++ {
		for _, e := range escapes {
			next := all[i].undo(e)
			if next != nil && !slices.ContainsFunc(all, func(v *view) bool { return v.text == next.text }) {
				all = append(all, next)
			}
		}
	}
	return all
}

// undo returns nil if the text has no such escape.
func (v *view) undo(e escape) *view {
	var out strings.Builder
	var edits []edit
	done := 0
	for i := 0; ; {
		skip := strings.IndexByte(v.text[i:], e.lead)
		if skip < 0 {
			break
		}
		i += skip
		plain, length := e.read(v.text[i:])
		if length == 0 {
			i++
			continue
		}
		out.WriteString(v.text[done:i])
		edits = append(edits, edit{out.Len(), out.Len() + len(plain), i, i + length})
		out.WriteString(plain)
		i += length
		done = i
	}
	if edits == nil {
		return nil
	}
	out.WriteString(v.text[done:])
	return &view{text: out.String(), parent: v, edits: edits, depth: v.depth + 1}
}

// source returns where a span of the view is in the original text.
func (v *view) source(span Span) Span {
	for ; v.parent != nil; v = v.parent {
		span.Start, _ = v.origin(span.Start)
		_, span.End = v.origin(span.End - 1)
	}
	return span
}

// origin returns the parent's bytes that one of the view's came from.
func (v *view) origin(i int) (from, to int) {
	last := sort.Search(len(v.edits), func(n int) bool { return v.edits[n].start > i }) - 1
	if last < 0 {
		return i, i + 1
	}
	e := v.edits[last]
	if i < e.end {
		return e.from, e.to
	}
	return e.to + i - e.end, e.to + i - e.end + 1
}

func hexAt(text string, from, digits int) (rune, bool) {
	if len(text) < from+digits {
		return 0, false
	}
	n, err := strconv.ParseUint(text[from:from+digits], 16, 31)
	return rune(n), err == nil
}

func readPercent(text string) (string, int) {
	if n, ok := hexAt(text, 1, 2); ok {
		return string([]byte{byte(n)}), 3
	}
	return "", 0
}

func readEntity(text string) (string, int) {
	const longest = 12
	end := strings.IndexByte(text[:min(len(text), longest)], ';') + 1
	if end == 0 || strings.Contains(text[1:end], "&") {
		return "", 0
	}
	if plain := html.UnescapeString(text[:end]); plain != text[:end] {
		return plain, end
	}
	return "", 0
}

func readBackslash(text string) (string, int) {
	switch c := at(text, 1); {
	case c == 'u':
		first, ok := hexAt(text, 2, 4)
		if second, paired := hexAt(text, 8, 4); ok && paired && utf16.IsSurrogate(first) && text[6:8] == `\u` {
			return string(utf16.DecodeRune(first, second)), 12
		} else if ok {
			return string(first), 6
		}
	case c == 'x':
		if n, ok := hexAt(text, 2, 2); ok {
			return string(n), 4
		}
	case oneOf(c, "nrt"):
		return string("\n\r\t"[strings.IndexByte("nrt", c)]), 2
	case c > ' ' && c < 0x7f && !isAlnum(c):
		return string(c), 2
	}
	return "", 0
}

var inlineTag = regexp.MustCompile(`^(?i:</?(?:b|i|u|em|strong|span|mark|wbr)(?:\s[^<>]*)?/?>|<!-- ?-->)`)

// readInlineTag drops the markup that can stand in the middle of a word.
func readInlineTag(text string) (string, int) {
	return "", len(inlineTag.FindString(text[:min(len(text), 200)]))
}
