package author

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/agent/tool"
	"github.com/clickwright/clickwright/internal/govern/redact"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/prove/export"
	"github.com/clickwright/clickwright/internal/prove/rules"
)

// A review has to read all of a test. maxCode is in bytes.
const maxCode, maxLines = 16 << 10, 400

// A version is code that was found fit to run.
type version struct {
	code string
	// floor is the code without the checks that the sentence does not ask for. No later version may prove less.
	floor string
	// unasked has each of those checks, by each of its lines.
	unasked map[int]string
}

// vet returns the version, or why it is not run. Cheap refusals come first, and the review last.
func (d *desk) vet(ctx context.Context, code string) (version, tool.Result, error) {
	if err := d.suits(code); err != nil {
		return version{}, tool.Result{}, fmt.Errorf("it was not run: %w", err)
	}
	if strings.Contains(code, "oneTimeCode") {
		code += "\n" + export.OneTimeCode() + "\n"
	}
	found, err := rules.Check([]byte(code), d.Rules)
	if err != nil || len(found) > 0 {
		return version{}, listed(found, err), errors.New("it was not run, as it breaks the rules")
	}
	// Beside a file that does nothing, all that could make a page show what the test looks for is new.
	if found, err = rules.Weakened([]byte("import { test } from '@playwright/test';"), []byte(code)); err != nil || len(found) > 0 {
		return version{}, listed(found, err), errors.New("it was not run: the test has to prove what the application does, through its pages as a user would")
	}
	// Each version that ran is a floor for good, so neither small steps nor a fresh start lead below it.
	for i, earlier := range d.ran {
		if match.Collapse(code) == match.Collapse(earlier.code) {
			return version{}, tool.Result{}, fmt.Errorf("it was not run: this is the code that failed in try %d, and a pass now would only show it to be flaky", i+1)
		}
		if found, err = rules.Weakened([]byte(earlier.floor), []byte(code)); err != nil || len(found) > 0 {
			return version{}, listed(found, err), fmt.Errorf("it was not run, as it proves less than try %d did. Mend the steps or the locators, and keep the checks. "+
				"If the application does not do what the sentence says, call finish", i+1)
		}
	}
	return d.review(ctx, code)
}

func listed(found []rules.Finding, err error) (result tool.Result) {
	if err != nil {
		return tool.Result{Text: err.Error()}
	}
	for _, finding := range found {
		result.Text += finding.String() + "\n"
	}
	return result
}

const secret, asText = `process\.env\.CLICKWRIGHT_SECRET_`, `(!| as string| \?\? (''|""))?`

var (
	// whole matches the uses of a secret that cannot print a part of it.
	whole = regexp.MustCompile(`\.(fill|pressSequentially)\(\s*(await oneTimeCode\(` + secret + `TOTP!?\)|` + secret + `[A-Z0-9_]+` + asText + `),?\s*\)|` +
		`\.(getByText|toHaveText|toContainText|toHaveValue)\(\s*` + secret + `USERNAME` + asText + `,?\s*\)`)
	seedTyped = regexp.MustCompile(`\.(fill|pressSequentially)\(\s*` + secret + `TOTP\b`)
	usesEnv   = regexp.MustCompile(`\bprocess\W*env\b|CLICKWRIGHT_|oneTimeCode`)
	anyMarker = regexp.MustCompile(`(?i)\[(cw|pwg):`)
	testTitle = regexp.MustCompile(`(?m)^\s*test\(\s*(?:'((?:[^'\\\n]|\\.)*)'|"((?:[^"\\\n]|\\.)*)")\s*,`)
)

// suits holds the code to what is asked of a model beyond the rules.
func (d *desk) suits(code string) error {
	titles := testTitle.FindAllStringSubmatch(code, -1)
	switch {
	case len(code) > maxCode || strings.Count(code, "\n") > maxLines:
		return fmt.Errorf("it is longer than %d KiB or %d lines", maxCode>>10, maxLines)
	case len(titles) != 1:
		return errors.New("the file has to have one test, which begins a line with test('its title',")
	case !strings.HasSuffix(titles[0][1]+titles[0][2], d.Marker):
		return fmt.Errorf("the test's title has to end with %s", d.Marker)
	case len(anyMarker.FindAllString(code, -1)) != len(anyMarker.FindAllString(d.Marker, -1)):
		return errors.New("it has a marker that it was not given, which would tie its results to something else")
	case strings.Contains(code, redact.Secret) || strings.Contains(code, "{{username}}") || strings.Contains(code, "{{password}}"):
		return errors.New("placeholders are only for the browser's tools, and a test fills in process.env.CLICKWRIGHT_SECRET_NAME")
	case strings.Contains(code, `\u`):
		return errors.New(`write each character itself, and not with \u`)
	case usesEnv.MatchString(whole.ReplaceAllString(code, "")) || seedTyped.MatchString(code):
		return errors.New("the environment is read only as in .fill(process.env.CLICKWRIGHT_SECRET_PASSWORD!), and a seed only as in " + typingCode)
	case d.Plain:
		start, err := url.Parse(d.URL)
		if err != nil {
			return err
		}
		return Plain(code, start.Scheme+"://"+start.Host)
	}
	return nil
}

// corrected returns the unasked checks of earlier versions that this one no longer has.
func (d *desk) corrected(v version) (checks []string) {
	for _, earlier := range d.ran {
		for _, line := range slices.Sorted(maps.Keys(earlier.unasked)) {
			if check := earlier.unasked[line]; !strings.Contains(match.Collapse(v.code), check) && !slices.Contains(checks, check) {
				checks = append(checks, check)
			}
		}
	}
	return checks
}
