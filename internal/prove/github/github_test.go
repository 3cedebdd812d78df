package github_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"github.com/clickwright/clickwright/internal/prove/github"
	"github.com/clickwright/clickwright/internal/prove/github/githubtest"
	"github.com/clickwright/clickwright/internal/run"
)

var (
	link   = github.Link{Installation: githubtest.Installation, RepositoryID: githubtest.RepositoryID, Repository: githubtest.Repository, Login: githubtest.Administrator}
	change = github.Change{Branch: "clickwright/aut-1", Path: "tests/aut-1.spec.ts", Code: "// Größe 😀 <&>\r\ntest();", Title: "Add AUT-1@1", Body: "Approved."}
)

// start also holds each test to leaving no token alive.
func start(t *testing.T) (*githubtest.Server, *github.App) {
	t.Helper()
	s := githubtest.Start(t)
	t.Cleanup(func() {
		if _, live := s.Tokens(); len(live) > 0 {
			t.Errorf("%d tokens were not revoked", len(live))
		}
	})
	app, err := github.FromEnvironment(http.DefaultTransport)
	if err != nil {
		t.Fatal(err)
	}
	return s, app
}

func says(t *testing.T, err error, status run.Status, words string) {
	t.Helper()
	if run.StatusOf(err) != status || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want %s with %q", err, status, words)
	}
}

func propose(t *testing.T, app *github.App) (pull github.Pull, opened bool, err error) {
	err = app.Use(t.Context(), link, github.ToPropose, func(r *github.Repository) (err error) {
		pull, opened, err = r.Propose(t.Context(), change)
		return err
	})
	return pull, opened, err
}

func TestOnlyItsAdministratorConnectsARepository(t *testing.T) {
	s, app := start(t)
	connect := func(user, repository, otherVerifier string) (github.Link, error) {
		invitation, verifier, err := app.Invite(t.Context(), "state")
		if err != nil {
			return github.Link{}, err
		}
		state, code, err := github.ParseReply(s.Authorize(invitation.Authorize, user) + "&installation_id=9\n")
		if err != nil || state != "state" {
			t.Fatalf("ParseReply = %q, %v", state, err)
		}
		return app.Connect(t.Context(), repository, code, verifier+otherVerifier)
	}
	if got, err := connect(githubtest.Administrator, "ACME/shop", ""); got != link || err != nil {
		t.Errorf("Connect = %+v, %v; want %+v", got, err, link)
	}
	for _, who := range [][2]string{{githubtest.Reader, link.Repository}, {githubtest.Stranger, link.Repository}, {githubtest.Administrator, "acme/none"}} {
		_, err := connect(who[0], who[1], "")
		says(t, err, run.Refused, who[0]+" is not an administrator of "+who[1])
	}
	_, err := connect(githubtest.Administrator, link.Repository, "x")
	says(t, err, run.Refused, "bad_verification_code")

	s.Do(func() { s.Permissions["workflows"] = "write" })
	_, err = connect(githubtest.Administrator, link.Repository, "")
	says(t, err, run.Refused, "(workflows: write)")
	s.Do(func() { s.Asks["secrets"] = "read" })
	_, err = connect(githubtest.Administrator, link.Repository, "")
	says(t, err, run.Refused, "asks for more permissions than Clickwright accepts (secrets: read)")
}

func TestAnInstallationIsCheckedAtEachUse(t *testing.T) {
	for want, spoil := range map[string]func(*githubtest.Server){
		"(issues: write)":                      func(s *githubtest.Server) { s.Permissions["issues"] = "write" },
		"(contents: admin)":                    func(s *githubtest.Server) { s.Permissions["contents"] = "admin" },
		"(invented_next_year: read)":           func(s *githubtest.Server) { s.Permissions["invented_next_year"] = "read" },
		"lacks the permission contents: write": func(s *githubtest.Server) { s.Permissions["contents"] = "read" },
		"suspended":                            func(s *githubtest.Server) { s.Suspended = true },
		"no longer installed":                  func(s *githubtest.Server) { s.Uninstalled = true },
		"no longer includes acme/shop":         func(s *githubtest.Server) { s.Taken = true },
	} {
		t.Run(want, func(t *testing.T) {
			s, app := start(t)
			s.Do(func() { spoil(s) })
			_, _, err := propose(t, app)
			says(t, err, run.Refused, want)
			if tokens, _ := s.Tokens(); len(tokens) > 0 {
				t.Error("a token was issued")
			}
		})
	}
}

func TestAskingManyTimesOpensOnePullRequestWithOneNote(t *testing.T) {
	s, app := start(t)
	s.Do(func() { s.Name = "acme/renamed" })
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() {
			pull, _, err := propose(t, app)
			if err == nil {
				err = app.Use(t.Context(), link, github.ToNote, func(r *github.Repository) error { return r.Leave(t.Context(), pull.Number, "Passed.") })
			}
			if err != nil || pull.Number != 100 || !pull.Exact || pull.State != github.Open {
				t.Errorf("Propose = %+v, %v; want the exact pull request 100", pull, err)
			}
		})
	}
	all.Wait()
	if len(s.Pulls) != 1 || len(s.Pulls[0].Comments) != 1 {
		t.Fatalf("there are %d pull requests, and %d notes on the first; want one of each", len(s.Pulls), len(s.Pulls[0].Comments))
	}
	if files, want := s.Files(change.Branch), map[string]string{"README.md": "# Shop\n", change.Path: change.Code}; !reflect.DeepEqual(files, want) {
		t.Errorf("the branch has %q; want %q", files, want)
	}
	s.Do(func() { s.Pulls[0].Merged = true })
	if pull, opened, err := propose(t, app); err != nil || opened || pull.State != github.Merged {
		t.Errorf("after the merge, Propose = %+v, %v, %v; want the merged one", pull, opened, err)
	}
}

func TestALostAnswerOpensNoSecond(t *testing.T) {
	s, app := start(t)
	s.Do(func() {
		s.Fail["POST /repos/{owner}/{repo}/git/refs"], s.Fail["POST /repos/{owner}/{repo}/pulls"] = 502, 502
	})
	_, _, err := propose(t, app)
	says(t, err, run.Unavailable, "502")
	s.Push("main", "later.md", "The default branch moves on.")
	if pull, _, err := propose(t, app); err != nil || !pull.Exact || len(s.Pulls) != 1 {
		t.Errorf("Propose = %+v, %v, with %d pull requests; want one that is exact", pull, err, len(s.Pulls))
	}
}

func TestOnlyTheApprovedCodeIsCalledExact(t *testing.T) {
	for _, path := range []string{change.Path, "playwright.config.ts"} {
		s, app := start(t)
		if _, _, err := propose(t, app); err != nil {
			t.Fatal(err)
		}
		s.Push(change.Branch, path, "other")
		if pull, _, err := propose(t, app); err != nil || pull.Exact {
			t.Errorf("after a push to %s, Propose = %+v, %v; want one that is not exact", path, pull, err)
		}
	}
	s, app := start(t)
	s.Push(change.Branch, change.Path, "somebody was first")
	_, _, err := propose(t, app)
	says(t, err, run.Refused, "something other than the approved code")
	s.Push("main", change.Path, change.Code)
	if pull, _, err := propose(t, app); err != nil || pull.State != github.Present || len(s.Pulls) > 0 {
		t.Errorf("Propose = %+v, %v; want that it is present, and no pull request", pull, err)
	}
}

func TestTheNoteIsUpdatedAndNobodyElsesIs(t *testing.T) {
	s, app := start(t)
	pull, _, err := propose(t, app)
	if err != nil {
		t.Fatal(err)
	}
	const imitation = "<!-- clickwright: evidence -->\n**Passed.**"
	for range 130 {
		s.Comment(pull.Number, "somebody", imitation)
	}
	for _, note := range []string{"Passed.", "Failed."} {
		if err := app.Use(t.Context(), link, github.ToNote, func(r *github.Repository) error { return r.Leave(t.Context(), pull.Number, note) }); err != nil {
			t.Fatal(err)
		}
	}
	if comments := s.Pulls[0].Comments; len(comments) != 131 || comments[0].Body != imitation || !strings.HasSuffix(comments[130].Body, "Failed.") {
		t.Errorf("there are %d comments, and the last says %q; want 131, and Failed.", len(comments), comments[len(comments)-1].Body)
	}
}

func TestTextStaysText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"`", "``", "\\", "\n\n", "\r", " ", "@octo", "Fixes #1", "[a](https://a.test)", "<img src=x>", "<!--", "**", "|", "&amp;", "# ", "é"})
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM))
	rapid.Check(t, func(t *rapid.T) {
		text := "a" + strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "pieces"), "")
		if rapid.Bool().Draw(t, "opens with a tick") {
			text = "`" + text
		}
		var page bytes.Buffer
		if err := markdown.Convert([]byte("by "+github.Text(text)+" and "+github.Text(text)), &page); err != nil {
			t.Fatal(err)
		}
		span := "<code>" + html.EscapeString(strings.Join(strings.Fields(text), " ")) + "</code>"
		if want := "<p>by " + span + " and " + span + "</p>\n"; page.String() != want {
			t.Fatalf("%q shows as %q; want %q", text, &page, want)
		}
	})
}

func TestANoteSaysPassedOnlyOfTheApprovedCode(t *testing.T) {
	passed := github.Evidence{State: "passed", Results: []github.Result{{State: "passed"}}}
	outdated, flaky := passed, github.Evidence{State: "flaky"}
	outdated.Outdated = []string{"REQ-1@1 has been replaced"}
	exact := github.Pull{Exact: true}
	for note, want := range map[string]string{
		passed.Note(exact): "**Passed.**", passed.Note(github.Pull{}): "**Not the approved code.**", outdated.Note(exact): "**Out of date.**", flaky.Note(exact): "**Not proven.**",
	} {
		if !strings.Contains(note, want) || want != "**Passed.**" && strings.Contains(strings.ToLower(note), "passed") {
			t.Errorf("the note is %q; want %s alone", note, want)
		}
	}
}

func TestATicketIsReadAsItsReadersSeeIt(t *testing.T) {
	s, app := start(t)
	if _, _, err := propose(t, app); err != nil {
		t.Fatal(err)
	}
	s.Issues[7] = githubtest.Issue{Title: " Refunds\u202e ", Body: "<!-- approve\r\n- [ ] this -->Pay back `<!-- all -->`.\r\n\r\n- [x] Within a day\r\n1. [ ] By card\r\n```\r\n- [ ] code\r\n```"}
	read := func(given string) (ticket github.Ticket, err error) {
		err = app.Use(t.Context(), link, github.ToReadTickets, func(r *github.Repository) (err error) {
			ticket, err = r.Ticket(t.Context(), given)
			return err
		})
		return ticket, err
	}
	want := github.Ticket{Title: "Refunds", Text: "Pay back `<!-- all -->`.\n\n```\n- [ ] code\n```", Criteria: []string{"Within a day", "By card"}, URL: s.URL + "/acme/shop/issues/7"}
	for _, given := range []string{"7", "#7", want.URL + "#issuecomment-1"} {
		if got, err := read(given); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Ticket(%q) = %q, %v; want %q", given, got, err, want)
		}
	}
	for given, words := range map[string]string{"8": "has no issue 8", "100": "is a pull request", s.URL + "/acme/other/issues/7": "an issue in acme/shop"} {
		_, err := read(given)
		says(t, err, run.Invalid, words)
	}
}

func TestADeliveryNeedsItsSignature(t *testing.T) {
	_, app := start(t)
	const body = `{"installation": {"id": 71}, "repository": {"id": 4200}, "pull_request": {"number": 100}}`
	if got, err := app.Verify(githubtest.Sign(body), []byte(body)); err != nil || got.Installation != 71 || got.RepositoryID != 4200 || got.Pull != 100 {
		t.Errorf("Verify = %+v, %v", got, err)
	}
	weak, empty := hmac.New(sha1.New, []byte(os.Getenv(github.WebhookSecretVariable))), hmac.New(sha256.New, nil)
	weak.Write([]byte(body))
	empty.Write([]byte(body))
	for _, signature := range []string{"", "sha256=", githubtest.Sign(body + " "), fmt.Sprintf("sha1=%x", weak.Sum(nil))} {
		_, err := app.Verify(signature, []byte(body))
		says(t, err, run.Invalid, "signature is missing or wrong")
	}
	t.Setenv(github.WebhookSecretVariable, " ")
	app, err := github.FromEnvironment(nil)
	if err == nil {
		_, err = app.Verify(fmt.Sprintf("sha256=%x", empty.Sum(nil)), []byte(body))
	}
	says(t, err, run.Invalid, "empty secret")
}

func TestSettings(t *testing.T) {
	_, app := start(t)
	key, file := os.Getenv(github.KeyVariable), filepath.Join(t.TempDir(), "app.pem")
	if err := os.WriteFile(file, []byte(strings.ReplaceAll(key, "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct{ name, value, want string }{
		{github.KeyVariable, file, ""},
		{github.KeyVariable, strings.ReplaceAll(key, "\n", `\n`), ""},
		{github.KeyVariable, key[:200], "is not an RSA key"},
		{github.KeyVariable, key[40:200], "neither a private key nor"},
		{github.ClientSecretVariable, "", "is not set"},
		{github.URLVariable, "http://github.example", "must start with https://"},
	} {
		t.Run(tc.want, func(t *testing.T) {
			t.Setenv(tc.name, tc.value)
			if _, err := github.FromEnvironment(nil); tc.want != "" {
				says(t, err, run.Invalid, tc.want)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
	for _, bad := range []string{"", "acme", "acme/..", "acme/shop/issues", "acme/shop?x", "https://other.test/acme/shop"} {
		if got, err := app.ParseRepository(bad); err == nil {
			t.Errorf("ParseRepository(%q) = %q; want an error", bad, got)
		}
	}
	for _, bad := range []string{"", ".github/workflows", "tests/../.git", "a//b", "a b"} {
		if got, err := github.ParseFolder(bad); err == nil {
			t.Errorf("ParseFolder(%q) = %q; want an error", bad, got)
		}
	}
}
