package export

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// endOfText is spelled otherwise in Python, whose $ also matches before a last line break. No other part of a regex holds it.
const endOfText = "$"

// portable returns a pattern of Go's in the syntax that means the same to JavaScript with the u flag and to Python with re.ASCII.
// collapsed says that the text has no space but the plain one, so that \s means the same too.
func portable(pattern string, collapsed bool) (regex, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return "", err
	}
	w := regexWriter{collapsed: collapsed}
	w.write(tree)
	return regex(w.String()), w.err
}

type regexWriter struct {
	strings.Builder
	collapsed bool
	err       error
}

func (w *regexWriter) write(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			w.literal(r, re.Flags&syntax.FoldCase != 0)
		}
	case syntax.OpCharClass:
		w.class(re.Rune)
	case syntax.OpCapture:
		w.within("(", re.Sub[0])
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		w.repeat(re)
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if sub.Op == syntax.OpAlternate {
				w.within("(?:", sub)
			} else {
				w.write(sub)
			}
		}
	case syntax.OpAlternate:
		for i, sub := range re.Sub {
			if i > 0 {
				w.WriteString("|")
			}
			w.write(sub)
		}
	case syntax.OpAnyCharNotNL:
		w.WriteString(map[bool]string{true: ".", false: `[^\n]`}[w.collapsed])
	default:
		w.WriteString(map[syntax.Op]string{
			syntax.OpNoMatch: "(?!)", syntax.OpEmptyMatch: "(?:)", syntax.OpAnyChar: `[\s\S]`, syntax.OpBeginText: "^", syntax.OpEndText: endOfText,
			syntax.OpBeginLine: `(?<![^\n])`, syntax.OpEndLine: `(?![^\n])`, syntax.OpWordBoundary: `\b`, syntax.OpNoWordBoundary: `(?!\b)`,
		}[re.Op])
	}
}

func (w *regexWriter) within(open string, re *syntax.Regexp) {
	w.WriteString(open)
	w.write(re)
	w.WriteString(")")
}

func (w *regexWriter) repeat(re *syntax.Regexp) {
	sub := re.Sub[0]
	// The languages differ in what a group keeps from an earlier round, and in whether an empty round counts.
	if mayBeEmpty(sub) || (re.Op != syntax.OpQuest && slices.ContainsFunc(sub.Sub, hasFirstGroup)) {
		w.err = errors.New("it repeats a part that may be empty or that holds its first group, which each language takes in its own way")
	}
	if single := sub.Op == syntax.OpLiteral && len(sub.Rune) == 1; single || slices.Contains([]syntax.Op{syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpCapture}, sub.Op) {
		w.write(sub)
	} else {
		w.within("(?:", sub)
	}
	switch {
	case re.Op != syntax.OpRepeat:
		w.WriteString(map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}[re.Op])
	case re.Max == re.Min:
		fmt.Fprintf(&w.Builder, "{%d}", re.Min)
	case re.Max < 0:
		fmt.Fprintf(&w.Builder, "{%d,}", re.Min)
	default:
		fmt.Fprintf(&w.Builder, "{%d,%d}", re.Min, re.Max)
	}
	if re.Flags&syntax.NonGreedy != 0 {
		w.WriteString("?")
	}
}

func hasFirstGroup(re *syntax.Regexp) bool {
	return (re.Op == syntax.OpCapture && re.Cap == 1) || slices.ContainsFunc(re.Sub, hasFirstGroup)
}

func mayBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return false
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, mayBeEmpty)
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !mayBeEmpty(sub) })
	case syntax.OpRepeat:
		return re.Min == 0 || mayBeEmpty(re.Sub[0])
	default:
		return true
	}
}

func (w *regexWriter) literal(r rune, folded bool) {
	if !folded || unicode.SimpleFold(r) == r {
		w.WriteString(regexRune(r, `\^.*+?()[]{}|/`))
		return
	}
	w.WriteString("[" + regexRune(r, ""))
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		w.WriteString(regexRune(other, ""))
	}
	w.WriteString("]")
}

// class takes the ranges of a class, each as its first and its last character.
func (w *regexWriter) class(ranges []rune) {
	negated := len(ranges) > 2 && ranges[0] == 0 && ranges[len(ranges)-1] == unicode.MaxRune
	if negated {
		ranges = slices.Clone(ranges[1 : len(ranges)-1])
		for i := range ranges {
			ranges[i] += rune(1 - 2*(i%2))
		}
	}
	short := map[string]string{"09": `\d`, "09AZ__az": `\w`, "\t\n\f\r  ": map[bool]string{true: `\s`}[w.collapsed]}[string(ranges)]
	switch {
	case len(ranges) == 0:
		w.WriteString("(?:(?!))")
	case short != "" && negated:
		w.WriteString(strings.ToUpper(short))
	case short != "":
		w.WriteString(short)
	default:
		w.WriteString(map[bool]string{true: "[^", false: "["}[negated])
		for span := range slices.Chunk(ranges, 2) {
			if w.WriteString(regexRune(span[0], `\^[]-/|`)); span[1] > span[0] {
				w.WriteString("-" + regexRune(span[1], `\^[]-/|`))
			}
		}
		w.WriteString("]")
	}
}

// regexRune has no escape for a character past U+FFFF that both languages know, and needs none: none of those means anything to either.
func regexRune(r rune, special string) string {
	switch {
	case strings.ContainsRune(special, r):
		return `\` + string(r)
	case strings.ContainsRune("$\"'`>&~", r): // these mean something to a string, a selector or a class in Python
		return fmt.Sprintf(`\x%02x`, r)
	case r > 0xffff || unicode.IsPrint(r):
		return string(r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}
