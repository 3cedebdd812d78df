package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/chain"
)

func (c *cli) coverageCommand() *cobra.Command {
	var (
		state string
		check bool
	)
	command := &cobra.Command{
		Use: "coverage [WORD...]", Short: "Follow each requirement through its cases and automation to the last results",
		Example: "  clickwright coverage\n  clickwright coverage --state failed\n  clickwright coverage invoice --check", ValidArgsFunction: cobra.NoFileCompletions,
		RunE: c.connected(func(ctx context.Context, server *client, args []string) error {
			if check && state != "" {
				return usage("--check looks at every state, so it does not go with --state")
			}
			all := chain.Coverage{Requirements: []chain.Covered{}}
			for more := true; more; more = all.NextOffset > 0 {
				page, err := server.coverage(ctx, chain.Filter{Status: state, Search: strings.Join(args, " "), Offset: all.NextOffset, Limit: chain.MaxPage})
				if err != nil {
					return err
				}
				all.Counts, all.Paging, all.Requirements = page.Counts, page.Paging, append(all.Requirements, page.Requirements...)
				all.Warnings = page.Warnings
			}
			err := result(c, all, nil, c.showCoverage)
			if check && (len(all.Requirements) == 0 || slices.ContainsFunc(all.Requirements, func(r chain.Covered) bool { return r.State != chain.Passed })) {
				return exitError(1)
			}
			return err
		}),
	}
	command.Flags().StringVar(&state, "state", "", "only those that are "+roles.List(chain.States, ", "))
	command.Flags().BoolVar(&check, "check", false, "exit with 1 unless there is a requirement, and each has passed")
	completeFlag(command, "state", choices(strings.Fields(roles.List(chain.States, " "))...))
	return command
}

func (c *cli) showCoverage(coverage chain.Coverage) {
	if len(coverage.Counts) == 0 {
		c.err.linef("There are no requirements yet: draft one with `clickwright requirement add`.")
		return
	}
	// last names the result that decides a state, or else the reason for it.
	last := func(state chain.State, results []chain.Result, why string) string {
		if at := slices.IndexFunc(results, func(r chain.Result) bool { return r.State == state }); at >= 0 {
			return results[at].ID + " " + moment(results[at].At) + reportedBy(results[at])
		}
		return why
	}
	rows := [][]any{header("KEY", "STATE", "TITLE", "AUTOMATION", "LAST RESULT")}
	for _, r := range coverage.Requirements {
		if len(r.Cases) > 0 && len(r.Results) == 0 {
			r.Why = "" // its cases tell
		}
		rows = append(rows, []any{styled{strong, keyAt(r.Key, r.Version)}, chainWord(r.State), r.Title, "", last(r.State, r.Results, r.Why)})
		for _, one := range r.Cases {
			rows = append(rows, []any{"  " + keyAt(one.Key, one.Version), chainWord(one.State), one.Title, one.Automation, last(one.State, one.Results, one.Why)})
		}
	}
	c.out.table("", rows)
	var counts []string
	total := 0
	for _, state := range slices.Backward(chain.States) {
		if n := coverage.Counts[state]; n > 0 || state == chain.Passed {
			counts, total = append(counts, fmt.Sprintf("%d %s", n, chainWord(state).text)), total+n
		}
	}
	c.out.linef("\nOf %v: %v.", count(total, "requirement"), strings.Join(counts, ", "))
	for _, warning := range coverage.Warnings {
		c.out.linef("%v %v", styled{wary, "warning:"}, warning)
	}
}

// reportedBy keeps a result that Clickwright was only told of from passing for one that it saw.
func reportedBy(r chain.Result) string {
	switch {
	case r.CI == nil:
		return ""
	case r.CI.Branch != "":
		return ", reported by CI on " + r.CI.Branch
	}
	return ", reported by CI"
}

func (c *cli) failuresCommand() *cobra.Command {
	var limit int
	command := &cobra.Command{
		Use: "failures", Short: "List the last failures of approved tests", Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: c.connected(func(ctx context.Context, server *client, _ []string) error {
			failures, err := server.failures(ctx, limit)
			return result(c, failures, err, c.showFailures)
		}),
	}
	command.Flags().IntVar(&limit, "limit", 20, "how many, up to 200")
	command.AddCommand(c.explainCommand())
	return command
}

func (c *cli) showFailures(failures []chain.Failing) {
	if len(failures) == 0 {
		c.err.linef("No approved test has failed. `clickwright coverage` shows what has passed.")
		return
	}
	rows := [][]any{header("WHEN", "RESULT", "OF", "VERIFIES", "", "MESSAGE")}
	for _, f := range failures {
		var mended styled
		if f.Mended {
			mended = styled{good, "passed since"}
		}
		first, _, _ := strings.Cut(f.Message, "\n")
		if f.CI != nil {
			first = strings.TrimSuffix(f.Test+" ("+f.CI.Project+")", " ()") + ": " + first
		}
		rows = append(rows, []any{moment(f.At), f.ID + reportedBy(f.Result), f.Of, roles.List(f.Requirements, " "), mended, first})
	}
	c.out.table("", rows)
}
