package rules

import "strings"

// A reader is what was found in one file.
type reader struct {
	findings []Finding
	matchers []*node
}

func read(source []byte, _ Options) (*reader, error) {
	text, err := Decode(source)
	if err != nil {
		return nil, err
	}
	tree, err := parseFile(text)
	if err != nil {
		return nil, err
	}
	r := new(reader)
	tree.contains(func(n *node) bool {
		if n.kind == nImport && n.text != "@playwright/test" && n.text != "node:crypto" {
			r.findings = append(r.findings, Finding{Import, n.line, "a test may import only @playwright/test"})
		}
		if n.kind != nMember {
			return false
		}
		switch key := n.kids[1]; {
		case key.text == "only":
			r.findings = append(r.findings, Finding{Focused, key.line, "only keeps the other tests from running"})
		case key.text == "skip" || key.text == "fixme":
			r.findings = append(r.findings, Finding{Skipped, key.line, "a skipped test proves nothing"})
		case key.text == "waitForTimeout":
			r.findings = append(r.findings, Finding{Sleep, key.line, "wait for what the page shows, and not for a time"})
		case strings.HasPrefix(key.text, "toBe") || strings.HasPrefix(key.text, "toHave") || strings.HasPrefix(key.text, "toContain") || key.text == "toEqual":
			r.matchers = append(r.matchers, key)
		}
		return false
	})
	if len(r.matchers) == 0 {
		r.findings = append(r.findings, Finding{Assertion, 1, "the test has no assertion"})
	}
	return r, nil
}

func compare(was, now *reader) []Finding {
	if len(now.matchers) < len(was.matchers) {
		return []Finding{{Dropped, 1, "an assertion is gone"}}
	}
	return nil
}
