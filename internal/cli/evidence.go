package cli

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/decide"
	"github.com/clickwright/clickwright/internal/prove/evidence"
	"github.com/clickwright/clickwright/internal/prove/report"
)

func (c *cli) evidenceCommand() *cobra.Command {
	return family("evidence", "Push the test reports of your own CI, and read them", c.evidencePushCommand(), c.evidenceListCommand(), &cobra.Command{
		Use: "show ID", Short: "Show a push with its tests", Args: takes(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: c.connected(func(ctx context.Context, server *client, args []string) error {
			pushed, err := get[app.Pushed](ctx, server, path("api", "evidence", args[0]))
			return result(c, pushed, err, c.showPushed)
		}),
	}, &cobra.Command{
		Use: "suites", Short: "List the suites, each with the run that coverage goes by", Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: c.connected(func(ctx context.Context, server *client, _ []string) error {
			suites, err := get[[]app.Suite](ctx, server, "/api/suites")
			return result(c, suites, err, c.showSuites)
		}),
	}, c.evidenceRetireCommand())
}

func (c *cli) evidenceListCommand() *cobra.Command {
	var (
		suite, before string
		limit         int
	)
	command := &cobra.Command{
		Use: "list", Short: "List the pushes, the last first", Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: c.connected(func(ctx context.Context, server *client, _ []string) error {
			page, err := get[app.PushPage](ctx, server, "/api/evidence"+query("suite", suite, "before", before, "limit", strconv.Itoa(limit)))
			return result(c, page, err, c.showPushes)
		}),
	}
	command.Flags().StringVar(&suite, "suite", "", "only those of the suite with this `name`")
	command.Flags().StringVar(&before, "before", "", "only those before the push with this `id`")
	command.Flags().IntVar(&limit, "limit", 20, "how many, up to 200")
	return command
}

func (c *cli) evidenceRetireCommand() *cobra.Command {
	var retirement decide.SuiteRetirement
	command := &cobra.Command{
		Use: "retire SUITE", Short: "Take a suite that CI no longer runs out of the coverage", Args: takes(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: c.connected(func(ctx context.Context, server *client, args []string) error {
			retirement.Suite = args[0]
			body, err := json.Marshal(retirement)
			if err == nil {
				_, err = server.bytes(ctx, http.MethodPost, "/api/suites/retire", body)
			}
			return result(c, map[string]string{"retired": args[0]}, err, func(map[string]string) {
				c.out.linef("Retired the suite %v. It counts again once a newer run is pushed.", styled{strong, args[0]})
			})
		}),
	}
	command.Flags().StringVar(&retirement.Note, "note", "", "the `reason`")
	return command
}

const nothingPushed = "Nothing has been pushed: send a test report with `clickwright evidence push FILE`."

func (c *cli) showPushes(page app.PushPage) {
	if len(page.Pushes) == 0 {
		c.err.linef(nothingPushed)
		return
	}
	rows := [][]any{header("ID", "BEGAN", "SUITE", "RUN", "TESTS", "STATE")}
	for _, p := range page.Pushes {
		state := wholeness(p.Gaps)
		if !p.Current {
			state = styled{faint, p.Why}
		}
		rows = append(rows, []any{p.ID, moment(p.Started), p.Suite, runWords(p.Heading), p.Counts.String(), state})
	}
	if c.out.table("", rows); page.NextBefore != "" {
		c.err.linef("There are more: add --before %v.", page.NextBefore)
	}
}

func (c *cli) showSuites(suites []app.Suite) {
	if len(suites) == 0 {
		c.err.linef(nothingPushed)
		return
	}
	rows := [][]any{header("SUITE", "BEGAN", "RUN", "PUSHES", "STATE")}
	for _, s := range suites {
		first := s.Pushes[0].Heading
		first.Shards, first.Attempt = nil, 0
		rows = append(rows, []any{s.Name, moment(first.Started), runWords(first), len(s.Pushes), wholeness(s.Gaps)})
	}
	c.out.table("", rows)
}

func wholeness(gaps []string) styled {
	if len(gaps) > 0 {
		return styled{wary, strings.Join(gaps, ", and ")}
	}
	return styled{good, "current"}
}

// runWords names a run, and the part of it that a push is.
func runWords(h report.Heading) string {
	var words []string
	add := func(name, value string) {
		if value != "" {
			words = append(words, name+" "+value)
		}
	}
	if add("run", h.Run); h.Attempt > 1 {
		add("attempt", strconv.Itoa(h.Attempt))
	}
	add("branch", h.Branch)
	add("commit", strings.ToValidUTF8(h.Commit[:min(len(h.Commit), 12)], ""))
	if len(h.Shards) == 1 {
		add("shard", h.Shards[0].String())
	}
	return strings.Join(words, ", ")
}

func (c *cli) showPushed(p app.Pushed) {
	c.out.linef("%v, as reported by CI through %v at %v", styled{strong, p.ID}, p.By, moment(p.At))
	c.showPush(p, len(p.Problems))
	if len(p.Tests) == 0 {
		return
	}
	rows := [][]any{header("OUTCOME", "FILE", "TEST", "PROJECT", "MESSAGE")}
	for _, t := range p.Tests {
		first, _, _ := strings.Cut(t.Message, "\n")
		rows = append(rows, []any{chainWord(t.Outcome.Words()), t.File, t.Title, t.Project, first})
	}
	c.out.heading("Tests")
	c.out.table("  ", rows)
}

// showPush lists at most that many markers that prove nothing.
func (c *cli) showPush(p app.Pushed, most int) {
	var rows [][]any
	add := func(name string, value any) {
		if value != "" {
			rows = append(rows, []any{styled{faint, name}, value})
		}
	}
	add("Suite", p.Suite)
	add("Run", runWords(p.Heading))
	add("Link", p.Link)
	add("Tests", p.Counts.String())
	if p.Unlisted > 0 {
		add("Left out", styled{wary, count(p.Unlisted, "test") + " (" + p.LeftOut.Tests.String() + "), which count and are not listed"})
	}
	add("Tied to", count(p.Tied, "approved version"))
	for _, message := range p.Errors {
		first, _, _ := strings.Cut(message, "\n")
		add("Error", styled{bad, first})
	}
	if p.LeftOut.Errors > 0 {
		add("Error", styled{bad, "and " + strconv.Itoa(p.LeftOut.Errors) + " more"})
	}
	if len(p.Gaps) > 0 {
		add("Not whole", styled{wary, strings.Join(p.Gaps, ", and ")})
	}
	if !p.Current {
		add("Not counted", styled{wary, p.Why})
	}
	c.out.table("  ", rows)
	c.showMarkerProblems(p.Problems[:min(len(p.Problems), most)], p.Untied)
}

func (c *cli) showMarkerProblems(problems []evidence.MarkerProblem, all int) {
	if all == 0 {
		return
	}
	var rows [][]any
	for _, problem := range problems {
		rows = append(rows, []any{problem.Marker, styled{wary, string(problem.Fault)}, problem.Message, styled{faint, problem.Test}})
	}
	c.out.heading("Markers that prove nothing")
	if c.out.table("  ", rows); all > len(problems) {
		c.out.linef("  and %v more", all-len(problems))
	}
}
