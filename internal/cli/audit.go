package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/connector"
)

func (c *cli) auditCommand() *cobra.Command {
	var actor, action, subject, before string
	var limit int
	var reveal bool
	command := &cobra.Command{
		Use: "audit [ENTRY]", Short: "List the audit log, or show one entry with its payload",
		Args: takes(0, 1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: c.connected(func(ctx context.Context, server *client, args []string) error {
			switch {
			case len(args) == 1:
				return c.showAuditRecord(ctx, server, args[0], reveal)
			case reveal:
				return usage("the form is: clickwright audit ENTRY --reveal")
			}
			route := "/api/audit" + query("actor", actor, "action", action, "subject", subject, "before", before, "limit", strconv.Itoa(limit))
			entries, err := get[[]app.AuditEntry](ctx, server, route)
			return result(c, entries, err, c.showAudit)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&actor, "actor", "", "list only what this `member` did")
	flags.StringVar(&action, "action", "", "list only this `action`, such as token.issued, or all of token")
	flags.StringVar(&subject, "subject", "", "list only what concerns this `name` or id")
	flags.StringVar(&before, "before", "", "list only what is older than this `entry`")
	flags.IntVar(&limit, "limit", 20, "how many to list")
	flags.BoolVar(&reveal, "reveal", false, "leave personal data in the entry's payload, which is recorded")
	completeFlag(command, "actor", c.completing(completeMembers))
	command.AddCommand(c.auditVerifyCommand())
	return command
}

func (c *cli) showAudit(entries []app.AuditEntry) {
	if len(entries) == 0 {
		c.err.linef("There are no such entries.")
		return
	}
	rows := [][]any{header("ENTRY", "AT", "ACTOR", "ACTION", "SUBJECT", "DETAIL")}
	for _, e := range entries {
		var details []string
		for _, name := range slices.Sorted(maps.Keys(e.Detail)) {
			details = append(details, name+": "+e.Detail[name])
		}
		rows = append(rows, []any{strconv.FormatInt(e.Seq, 10), moment(e.At), e.Actor, e.Action, e.Subject, strings.Join(details, "; ")})
	}
	c.out.table("", rows)
}

func (c *cli) showAuditRecord(ctx context.Context, server *client, seq string, reveal bool) error {
	if _, err := strconv.ParseUint(seq, 10, 63); err != nil {
		return usage("audit takes an entry's number, or verify%s", connector.Suggest(seq, []string{"verify"}))
	}
	record, err := get[app.AuditRecord](ctx, server, path("api", "audit", seq)+query("reveal", when(reveal)))
	return result(c, record, err, func(r app.AuditRecord) {
		if c.showAudit([]app.AuditEntry{r.AuditEntry}); r.Payload != nil {
			c.out.heading("Payload")
			c.out.json(r.Payload)
		}
	})
}

func (c *cli) auditVerifyCommand() *cobra.Command {
	var head string
	command := &cobra.Command{
		Use: "verify", Short: "Check that no entry was changed, removed or added",
		Long: "Check the audit log's chain, and print its head. The exit code is 1 unless the log is intact.\n\n" +
			"An older copy of the database holds an intact log too. To tell, keep the head elsewhere,\nand give it to the next check with --head.",
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: c.connected(func(ctx context.Context, server *client, _ []string) error {
			report, err := get[app.AuditReport](ctx, server, "/api/audit/verify"+query("head", head))
			if err := result(c, report, err, c.showAuditReport); err != nil || report.Intact {
				return err
			}
			return exitError(1)
		}),
	}
	command.Flags().StringVar(&head, "head", "", "the `head` that an earlier check printed, which the log must still hold")
	return command
}

func (c *cli) showAuditReport(r app.AuditReport) {
	switch {
	case !r.Intact:
		c.out.linef("%v %v.", styled{bad, fmt.Sprintf("The audit log is broken at entry %d:", r.FirstBad)}, r.Problem)
	case r.Entries == 0:
		c.out.linef("The audit log is empty.")
	default:
		c.out.linef("%v Keep its head elsewhere, and give it to the next check:", styled{good, fmt.Sprintf("The audit log is intact, up to entry %d.", r.Entries)})
		c.out.linef("\n  clickwright audit verify --head %v", r.Head)
	}
}
