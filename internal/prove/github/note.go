package github

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	gh "github.com/google/go-github/v93/github"
)

// marker begins the note, where no reader sees it.
const marker = "<!-- clickwright: evidence -->\n"

// The most entries of a list in a note, which keeps it within the 65,536 characters of a comment.
const maxListed = 30

// Leave makes the App's one note on a pull request say this.
func (r *Repository) Leave(ctx context.Context, number int, note string) error {
	body := gh.IssueCommentRequest{Body: marker + note}
	notes, err := r.notes(ctx, number)
	if err == nil && len(notes) == 0 {
		if _, _, err := r.client.Issues.CreateComment(ctx, r.owner, r.name, number, body); err != nil {
			return failed("add the note", err)
		}
		// Another process may have added one too. Each keeps the first.
		notes, err = r.notes(ctx, number)
	}
	for i, found := range notes {
		if i > 0 {
			_, _ = r.client.Issues.DeleteComment(ctx, r.owner, r.name, found.GetID()) // the other may have, and the next time will
		} else if found.GetBody() != body.Body {
			_, _, err = r.client.Issues.UpdateComment(ctx, r.owner, r.name, found.GetID(), body)
		}
	}
	return failed("update the note", err)
}

// notes returns the App's, the oldest first. Anyone can write the marker, so it goes by the author too.
func (r *Repository) notes(ctx context.Context, number int) (ours []*gh.IssueComment, _ error) {
	for found, err := range r.client.Issues.ListCommentsIter(ctx, r.owner, r.name, number, &gh.IssueListCommentsOptions{ListOptions: gh.ListOptions{PerPage: 100}}) {
		if err != nil {
			return nil, failed("list the comments", err)
		}
		if found.GetUser().GetLogin() == r.bot && strings.HasPrefix(found.GetBody(), marker) {
			ours = append(ours, found)
		}
	}
	return ours, nil
}

// Text returns Markdown that shows the text as it is, on one line. Only in a code span does GitHub make no link, mention or emoji.
func Text(text string) string {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c)
	}), " ")
	if letters := []rune(text); len(letters) > 200 {
		text = string(letters[:199]) + "…"
	} else if text == "" {
		return "(none)"
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Evidence is what a note says of one approved test. It has no failure's message, which may quote the application.
type Evidence struct {
	Automation, Case Named
	Requirements     []Named
	SHA256           string
	ApprovedBy       string
	ApprovedAt       time.Time
	// ProofRun and Receipt are the run with which it was approved, and the digest of that run's receipt.
	ProofRun, Receipt string
	// State is that of the case.
	State string
	// Outdated are the reasons why this version no longer stands.
	Outdated []string
	Results  []Result
}

// Named is an approved version.
type Named struct{ Ref, Title string }

// A Result is what one source last showed.
type Result struct {
	State, ID string
	At        time.Time
	// Reported is for a result of the team's own CI, which may name its Branch.
	Reported bool
	Branch   string
}

func (r Result) markdown() string {
	from := "run by Clickwright"
	if r.Reported {
		from = "reported by CI"
	}
	if r.Branch != "" {
		from += " on " + Text(r.Branch)
	}
	return fmt.Sprintf("%s on %s, %s as %s", Text(r.State), moment(r.At), from, Text(r.ID))
}

func (n Named) markdown() string { return Text(n.Ref) + " " + Text(n.Title) }

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

func bullets[T any](items []T, line func(T) string) string {
	var out strings.Builder
	for _, item := range items[:min(len(items), maxListed)] {
		out.WriteString("- " + line(item) + "\n")
	}
	if len(items) > maxListed {
		fmt.Fprintf(&out, "- and %d more\n", len(items)-maxListed)
	}
	return out.String()
}

// Description is the body of the pull request. It has only what never changes.
func (e Evidence) Description() string {
	return fmt.Sprintf("This is the test %s, as %s approved it on %s. It automates the case %s, which verifies:\n\n%s\nThe file's SHA-256 is %s. A change to it is not approved.\n",
		Text(e.Automation.Ref), Text(e.ApprovedBy), moment(e.ApprovedAt), e.Case.markdown(), bullets(e.Requirements, Named.markdown), Text(e.SHA256))
}

// Note is what is known now. It speaks of a pass only where the pull request has the approved code, and that still stands.
func (e Evidence) Note(pull Pull) string {
	var out strings.Builder
	fmt.Fprintf(&out, "### Evidence for %s\n\n", Text(e.Automation.Ref))
	switch {
	case !pull.Exact:
		fmt.Fprintf(&out, "**Not the approved code.** At commit %s, this pull request has a changed test or other changes. The approval and its results say nothing of it.\n", Text(pull.Head))
		return out.String()
	case len(e.Outdated) > 0:
		fmt.Fprintf(&out, "**Out of date.** Its results no longer count:\n\n%s", bullets(e.Outdated, Text))
		return out.String()
	case e.State == "passed":
		out.WriteString("**Passed.**")
	default:
		fmt.Fprintf(&out, "**Not proven.** The case stands as %s.", Text(e.State))
	}
	fmt.Fprintf(&out, " At commit %s, this pull request has exactly the approved code.\n\n", Text(pull.Head))
	fmt.Fprintf(&out, "%s approved it on %s, with the passing run %s, whose receipt has the SHA-256 %s.\n", Text(e.ApprovedBy), moment(e.ApprovedAt), Text(e.ProofRun), Text(e.Receipt))
	if len(e.Results) > 0 {
		out.WriteString("\nThe last results:\n\n" + bullets(e.Results, Result.markdown))
	}
	return out.String()
}
