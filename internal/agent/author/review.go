package author

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/agent/tool"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/prove/rules"
	"github.com/clickwright/clickwright/internal/run"
)

// ReviewTool is the name of the tool by which a review is given.
const ReviewTool = "review"

// maxRejections ends a job, or a weak test could be offered until a review let it by.
const maxRejections = 3

type verdict struct {
	Covers  bool   `json:"covers" jsonschema:"true only if the test would fail wherever the sentence is untrue"`
	Missing string `json:"missing,omitempty" jsonschema:"if not: what it does not do or check"`
	Unasked []int  `json:"unasked,omitempty" jsonschema:"the first line of each assertion that the sentence neither states nor implies"`
}

// review asks whether the code tests the sentence, in a request that has no page and no failure in it. So neither what the
// site says nor what would pass can sway it. It can refuse a version, and it cannot pass one.
func (d *desk) review(ctx context.Context, code string) (version, tool.Result, error) {
	var numbered strings.Builder
	for i, line := range strings.Split(code, "\n") {
		fmt.Fprintf(&numbered, "%d %s\n", i+1, line)
	}
	var given verdict
	err := d.agent.Consult(ctx, reviewing+"\n\nThe sentence:\n"+d.Goal, tool.Result{Text: "The test:", Data: numbered.String()},
		tool.New(ReviewTool, "Say whether the test checks what the sentence says.", func(_ context.Context, v verdict) (tool.Result, error) {
			given = v
			return tool.Result{}, nil
		}))
	switch {
	case run.StatusOf(err) != "" || ctx.Err() != nil:
		return version{}, tool.Result{}, tool.Fatal{Err: err}
	case err != nil:
		return version{}, tool.Result{}, fmt.Errorf("it was not run, as its review failed (%w): offer it again", err)
	case given.Covers:
		return d.version(code, given.Unasked), tool.Result{}, nil
	}
	if d.rejections++; d.rejections == maxRejections {
		return version{}, tool.Result{}, tool.Fatal{Err: stop(run.Refused, "%d versions did not test what was asked. The last review says: %.1000s", maxRejections, given.Missing)}
	}
	return version{}, tool.Result{Data: given.Missing}, errors.New("it was not run, as a review found that it does not test what the sentence says")
}

var (
	// soleCheck matches a statement that is one assertion.
	soleCheck = regexp.MustCompile(`^(await )?expect\([^;]*\);$`)
	// stated matches a value that a sentence spells out.
	stated = regexp.MustCompile("\"[^\"\n]+\"|“[^”\n]+”|‘[^’\n]+’|`[^`\n]+`|\\B'[^'\n]+'\\B|[\\pL\\d-]*\\d(?:[\\d.,]*\\d)?")
)

// version takes the checks on those lines out of the floor, as far as the review can be believed: one that has a value
// from the sentence stays, and so do all if none would be left.
func (d *desk) version(code string, unasked []int) version {
	lines := strings.Split(code, "\n")
	v := version{code: code, unasked: map[int]string{}}
	for _, first := range unasked {
		if first < 1 || first > len(lines) {
			continue
		}
		last := first + slices.IndexFunc(lines[first-1:], func(line string) bool { return strings.Contains(line, ";") })
		check := match.Collapse(strings.Join(lines[first-1:last], "\n"))
		if !soleCheck.MatchString(check) || strings.Count(check, "expect(") != 1 || d.states(check) {
			continue
		}
		for line := first; line <= last; line++ {
			lines[line-1], v.unasked[line] = "", check
		}
	}
	v.floor = strings.Join(lines, "\n")
	if found, err := rules.Check([]byte(v.floor), d.Rules); err != nil || len(found) > 0 {
		return version{code: code, floor: code}
	}
	return v
}

// states reports whether the sentence spells out a value that the check has.
func (d *desk) states(check string) bool {
	check = strings.ToLower(strings.ReplaceAll(check, `\`, ""))
	return slices.ContainsFunc(stated.FindAllString(strings.ToLower(d.Goal), -1), func(value string) bool {
		return strings.Contains(check, strings.Trim(value, "\"“”‘’`'"))
	})
}
