package rules

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	esbuild "github.com/evanw/esbuild/pkg/api"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clickwright/clickwright/internal/run"
)

// MaxSize is the largest test file, in bytes.
const MaxSize = 128 << 10

const (
	maxSigns     = 20_000
	maxArrows    = 2000
	maxReadTwice = 12
)

// readTwice finds a ? (b) : c => d, which may be an arrow function with a type. Each one inside another doubles the time to parse.
var readTwice = lazily(`\?\s*\([^()]*\)\s*:[^;\n]*?=>`)

func unreadable(line int, format string, args ...any) error {
	failure := run.Fail(run.Invalid, format, args...)
	if line > 0 && line < lineSpan {
		failure.Problems = []run.Problem{{Line: line, Message: failure.Message}}
		failure.Message = fmt.Sprintf("line %d: %s", line, failure.Message)
	}
	return failure
}

// Decode returns a file as UTF-8 with no byte-order mark, which is how the runner must be given it.
func Decode(source []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), source[:min(len(source), 2*MaxSize+4)])
	switch {
	case len(text) > MaxSize || len(source) > 2*MaxSize+2:
		return "", unreadable(0, "the test is larger than %d KiB: split it", MaxSize>>10)
	case err != nil || !utf8.Valid(text) || strings.ContainsRune(string(text), 0):
		return "", unreadable(0, "the test is not text in UTF-8: save it as UTF-8")
	}
	return string(text), nil
}

// parseFile returns the tree of TypeScript or JavaScript. esbuild takes the types out, and its map gives each node its line back,
// counted from base.
func parseFile(text string, base int) (*node, error) {
	if tooNested(text) {
		return nil, unreadable(0, "the test nests too deeply, or has more than %d brackets and operators or %d arrow functions: split it", maxSigns, maxArrows)
	}
	plain := esbuild.Transform(text, esbuild.TransformOptions{
		Loader: esbuild.LoaderTS, Target: esbuild.ES2022, Charset: esbuild.CharsetUTF8, MinifyWhitespace: true,
		LegalComments: esbuild.LegalCommentsNone, Sourcemap: esbuild.SourceMapExternal, SourcesContent: esbuild.SourcesContentExclude,
		// An import that nothing uses may still run.
		TsconfigRaw: fmt.Sprintf(`{"compilerOptions":{"verbatimModuleSyntax":true,"experimentalDecorators":%t}}`, base > 0),
	})
	if len(plain.Errors) > 0 {
		first, line := plain.Errors[0], 0
		if first.Location != nil {
			line = first.Location.Line
		}
		// What follows a quote is a piece of the file, which may be a secret.
		cause, _, _ := strings.Cut(first.Text, " but found ")
		return nil, unreadable(line, "the test is not valid TypeScript: %s", short(cause))
	}
	b := &builder{code: string(plain.Code), line: base + 1}
	if err := b.readMap(plain.Map); err != nil {
		return nil, err
	}
	tree, err := js.Parse(parse.NewInputString(b.code), js.Options{})
	if cause, ok := errors.AsType[*parse.Error](err); ok {
		return nil, unreadable(0, "the test cannot be read: %s", short(cause.Message))
	} else if err != nil {
		return nil, err
	}
	file := b.block(tree.List)
	if file.kids = append(file.kids, b.exports...); base > 0 {
		file.kids = slices.DeleteFunc(file.kids, decorates)
	}
	return file, nil
}

// decorates reports whether a statement is one that esbuild wrote for a decorator. A page object's are mostly named steps.
func decorates(n *node) bool {
	return n != nil && (n.kind == nDeclare || n.kind == nSequence) && n.contains(func(n *node) bool {
		return n.kind == nName && among("__decorateClass __defProp __getOwnPropDesc", n.text)
	})
}

// tooNested reports whether esbuild, which has no limits of its own, could overflow its stack or take very long.
func tooNested(text string) bool {
	signs := 0
	for _, sign := range "=.?!~+-*([{<`" {
		signs += strings.Count(text, string(sign))
	}
	return signs > maxSigns || strings.Count(text, "=>") > maxArrows || len(readTwice().FindAllStringIndex(text, maxReadTwice+1)) > maxReadTwice
}

// A mark says from which line of the file the code at an offset came.
type mark struct{ offset, line int }

// readMap reads a source map. Its columns count UTF-16 units, and its numbers are differences in base-64 VLQ.
func (b *builder) readMap(document []byte) error {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	var parsed struct{ Mappings string }
	if err := json.Unmarshal(document, &parsed); err != nil {
		return fmt.Errorf("reading the source map: %w", err)
	}
	start, line := 0, b.line
	for row := range strings.SplitSeq(parsed.Mappings, ";") {
		offset, ahead := start, 0
		for segment := range strings.SplitSeq(row, ",") {
			var fields []int
			number, shift := 0, 0
			for _, letter := range segment {
				digit := strings.IndexRune(digits, letter)
				if number, shift = number|digit&31<<shift, shift+5; digit&32 == 0 {
					fields, number, shift = append(fields, number>>1*(1-number&1*2)), 0, 0
				}
			}
			if len(fields) < 4 {
				continue
			}
			for ahead += fields[0]; ahead > 0 && offset < len(b.code); {
				letter, size := utf8.DecodeRuneInString(b.code[offset:])
				offset, ahead = offset+size, ahead-utf16.RuneLen(letter)
			}
			line += fields[2]
			b.marks = append(b.marks, mark{offset, line})
		}
		start += strings.IndexByte(b.code[start:], '\n') + 1
	}
	return nil
}

// find moves past the next token, and returns its line in the file. The parser
// keeps no positions, so the builder meets each name and literal in the code's order.
func (b *builder) find(token string) int {
	for from := b.cursor; ; {
		at := strings.Index(b.code[from:], token)
		if at < 0 || token == "" {
			break
		}
		at, from = from+at, from+at+1
		end := at + len(token)
		if inName(token[0]) && (at > 0 && inName(b.code[at-1]) || end < len(b.code) && inName(b.code[end])) {
			continue
		}
		b.cursor = end
		if i := sort.Search(len(b.marks), func(i int) bool { return b.marks[i].offset > at }); i > 0 {
			b.line = b.marks[i-1].line
		}
		break
	}
	return b.line
}

func inName(c byte) bool {
	return c == '_' || c == '$' || c >= utf8.RuneSelf || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// short cuts a piece of the file for a message.
func short(text string) string {
	if letters := []rune(text); len(letters) > 100 {
		return string(letters[:99]) + "…"
	}
	return text
}
