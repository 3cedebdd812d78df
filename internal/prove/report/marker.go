package report

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxMarkers is how many one test may have, with those of its groups.
const maxMarkers = 50

var (
	refForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z][A-Z0-9_-]{0,39}@[1-9]\d{0,8}$`) })
	// It finds whatever was meant as a marker, so that a slip is reported and not passed over.
	meant = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\[\s*(?:cw|pwg)\s*:[^\[\]]*\]?|@?\b(?:cw|pwg):[\w-]+@[\w.]*|\[\s*(?:(?:cw|pwg)[\s_-]*)?(?:REQ|TC|AUT)-\d+@\d+\s*\]`)
	})
	// pytest joins the ids of a test's parameters with hyphens, in one pair of brackets.
	inParameters = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:cw|pwg):(?:[^\[\]@:]*@[^\[\]-]*|[^\[\]]*)`)
	})
)

// marks are the markers that a test has, or that a group gives to its tests.
type marks struct{ refs, malformed []string }

// with returns a copy that has one more, from what follows the colon.
func (m marks) with(ref, written string) marks {
	add := func(list []string, text string) []string {
		if slices.Contains(list, text) || len(list) > maxMarkers {
			return list
		}
		return append(slices.Clip(list), text)
	}
	if ref = strings.ToUpper(strings.TrimSpace(ref)); refForm().MatchString(ref) {
		m.refs = add(m.refs, ref)
	} else {
		m.malformed = add(m.malformed, excerpt(written))
	}
	return m
}

func (m marks) and(more marks) marks {
	for _, ref := range more.refs {
		m = m.with(ref, "")
	}
	for _, written := range more.malformed {
		m = m.with("", written)
	}
	return m
}

func find(pattern func() *regexp.Regexp, text string) []string {
	if !strings.ContainsAny(text, ":@") {
		return nil
	}
	return pattern().FindAllString(text, 4*maxMarkers)
}

func afterColon(text string) string {
	_, rest, _ := strings.Cut(text, ":")
	return rest
}

// title adds the markers of a title, where each stands in brackets or is a tag.
func (m marks) title(text string) marks {
	for _, written := range find(meant, text) {
		ref, closed := strings.CutSuffix(afterColon(written), "]")
		if !closed && written[0] != '@' {
			ref = ""
		}
		m = m.with(ref, written)
	}
	return m
}

// label adds those of a tag or a property, where the brackets may be left out.
func (m marks) label(text string) marks {
	if prefix, ref, _ := strings.Cut(strings.TrimPrefix(text, "@"), ":"); ref != "" && isPrefix(prefix) {
		return m.with(ref, text)
	}
	return m.title(text)
}

func isPrefix(text string) bool {
	return strings.EqualFold(text, "cw") || strings.EqualFold(text, "pwg")
}

// property adds those of a property or an annotation. One that is named cw lists versions.
func (m marks) property(name, value string) marks {
	switch {
	case slices.Contains([]string{"skip", "fixme", "fail", "slow"}, name): // its value is a reason
		return m
	case !isPrefix(name) || strings.Contains(value, ":"):
		return m.label(value)
	}
	for ref := range strings.SplitSeq(excerpt(value), ",") {
		m = m.with(ref, name+":"+ref)
	}
	return m
}

// name adds those of a name in JUnit XML, which is a title or a function with the ids of its parameters.
func (m marks) name(text string) marks {
	function, ids, _ := strings.Cut(text, "[")
	if function == "" || strings.ContainsAny(function, " :") || !strings.HasSuffix(ids, "]") {
		return m.title(text)
	}
	for _, written := range find(inParameters, ids) {
		m = m.with(afterColon(written), written)
	}
	return m.and(marks{refs: marks{}.title(text).refs})
}

func (m marks) on(t Test) Test {
	t.Markers, t.Malformed = slices.Sorted(slices.Values(m.refs)), slices.Sorted(slices.Values(m.malformed))
	return t
}
