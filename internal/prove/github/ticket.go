package github

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/clickwright/clickwright/internal/run"
)

// A Ticket is an issue in the parts of a requirement.
type Ticket struct {
	Title, Text, URL string
	// Criteria are the items of its task lists.
	Criteria []string
}

// Ticket reads an issue, given as 12, #12 or its address.
func (r *Repository) Ticket(ctx context.Context, given string) (Ticket, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(given), "#")
	if where, rest, ok := strings.Cut(digits, "/issues/"); ok && strings.HasSuffix(strings.ToLower(where), "/"+strings.ToLower(r.Name())) {
		digits, _, _ = strings.Cut(rest, "#")
	}
	number, err := strconv.Atoi(digits)
	if err != nil || number < 1 {
		return Ticket{}, run.Fail(run.Invalid, "a ticket is the number or the address of an issue in %s", r.Name())
	}
	issue, _, err := r.client.Issues.Get(ctx, r.owner, r.name, number)
	switch status := statusOf(err); {
	case status == http.StatusNotFound || status == http.StatusGone:
		return Ticket{}, run.Fail(run.Invalid, "%s has no issue %d", r.Name(), number)
	case err != nil:
		return Ticket{}, failed("show the issue", err)
	case issue.IsPullRequest():
		return Ticket{}, run.Fail(run.Invalid, "number %d of %s is a pull request, and not an issue", number, r.Name())
	}
	t := readTicket(issue.GetTitle(), issue.GetBody())
	t.URL = issue.GetHTMLURL()
	return t, nil
}

// readTicket leaves out what GitHub's page does not show, so that nothing is drafted which its readers never saw.
func readTicket(title, body string) (t Ticket) {
	shown := func(text string) string {
		return strings.Map(func(c rune) rune {
			if c != '\n' && c != '\t' && unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c) {
				return -1
			}
			return c
		}, text)
	}
	// Code is shown as it is, with any comment in it.
	body = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`|<!--.*?(-->|$)").ReplaceAllStringFunc(shown(body), func(found string) string {
		if found[0] == '`' {
			return found
		}
		return ""
	})
	task, fenced := regexp.MustCompile(`^\s*(?:[-*+]|\d+[.)])\s+\[[ xX]\]\s+(\S.*)`), false
	var rest strings.Builder
	for line := range strings.Lines(body) {
		fenced = fenced != strings.HasPrefix(strings.TrimSpace(line), "```")
		if item := task.FindStringSubmatch(line); item != nil && !fenced {
			t.Criteria = append(t.Criteria, strings.TrimSpace(item[1]))
		} else {
			rest.WriteString(line)
		}
	}
	t.Title = strings.Join(strings.Fields(shown(title)), " ")
	t.Text = cmp.Or(strings.TrimSpace(rest.String()), t.Title)
	// GitHub allows a longer title than a requirement has.
	if letters := []rune(t.Title); len(letters) > 200 {
		t.Title, t.Text = string(letters[:199])+"…", t.Title+"\n\n"+strings.TrimSpace(rest.String())
	}
	return t
}
