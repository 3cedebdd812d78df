package cli

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
)

// analysing gives a command the work of asking a model about what its one argument names.
func (c *cli) analysing(command *cobra.Command, route func(arg string) string) *cobra.Command {
	var request app.AnalysisRequest
	command.Flags().StringVar(&request.Model, "model", "", "such as anthropic/NAME (default the one for tests)")
	command.RunE = c.asMember(func(ctx context.Context, server *client, args []string) error {
		body, err := json.Marshal(request)
		if err != nil {
			return err
		}
		ended, err := server.play(ctx, play{route: route(args[0]), body: body, harmless: true, watch: c.err.progress()})
		if err != nil {
			return err
		}
		if c.json || ended.Analysis == nil {
			return c.printAnswer(ended.Answer)
		}
		c.out.analysis(*ended.Analysis)
		c.showDrafted(ctx, server, *ended.Analysis)
		c.err.account(ended.Answer)
		return nil
	})
	return command
}

func (c *cli) reviewCommand() *cobra.Command {
	return c.analysing(kindCommands{c, chain.Requirement}.keyed("review KEY", "Have a model look for what is ambiguous, untestable or lacks criteria", nil),
		func(key string) string { return path("api", "chain", key, "review") })
}

func (c *cli) generateCasesCommand() *cobra.Command {
	return c.analysing(kindCommands{c, chain.Requirement}.keyed("generate REQUIREMENT", "Have a model draft the cases of an approved requirement", nil),
		func(key string) string { return path("api", "chain", key, "cases") })
}

func (c *cli) explainCommand() *cobra.Command {
	return c.analysing(&cobra.Command{
		Use: "explain RUN", Short: "Have a model say whether the application, the test or the environment made a test run fail",
		Args: takes(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}, func(id string) string { return path("api", "runs", id, "explain") })
}

func (p *printer) analysis(a run.Analysis) {
	switch {
	case a.Cause != "":
		p.linef("The model's reading of %v: %v", a.Of, styled{strong, a.Cause})
		p.field("Reason", a.Reason)
		p.field("Evidence", a.Evidence...)
		p.field("Next", a.Next)
	case a.Flaws != nil:
		p.linef("The model found %v in %v.", count(len(a.Flaws), "flaw"), a.Of)
	default:
		p.linef("The model drafted %v for %v.", count(len(a.Drafts), "case"), a.Of)
		p.field("No case for", a.Uncovered...)
	}
	for _, flaw := range a.Flaws {
		p.heading(strings.ReplaceAll(flaw.Kind, "_", " ") + ": “" + flaw.Quote + "”")
		p.field("Problem", flaw.Problem)
		p.field("Suggestion", flaw.Suggestion)
	}
}

// showDrafted names the drafts that a model has stored, with their titles where those can be read.
func (c *cli) showDrafted(ctx context.Context, server *client, a run.Analysis) {
	var items []chain.Summary
	for _, key := range a.Drafts {
		kind, _ := chain.ParseKey(key)
		item := chain.Summary{Key: key, Kind: kind, Status: chain.Drafted}
		if d, err := server.item(ctx, key); err == nil {
			item.Status, item.Version, item.Title = d.Status, d.Version(), d.Latest().Title
		}
		items = append(items, item)
	}
	c.showChanged(items)
}

func (c *cli) generateAutomationCommand() *cobra.Command {
	var (
		request app.AutomateRequest
		config  configFlags
	)
	command := kindCommands{c, chain.Case}.keyed("generate CASE", "Have a model write and prove the test of an approved case, as a draft",
		func(ctx context.Context, server *client, key string) (err error) {
			if request.AgentSettings, err = c.agentSettings(ctx, config); err != nil {
				return err
			}
			body, err := json.Marshal(request)
			if err != nil {
				return err
			}
			ended, err := c.perform(ctx, server, play{route: path("api", "chain", key, "automate"), body: body, harmless: request.MaxWrites == 0})
			if err != nil {
				return err
			}
			if c.json {
				return c.printAnswer(ended.Answer)
			}
			if c.err.authored(ended.Answer); ended.Analysis != nil {
				c.showDrafted(ctx, server, *ended.Analysis)
			}
			return exitWith(ended.Answer)
		})
	command.Example = "  clickwright automation generate TC-1 --url https://staging.example.com --max-writes 3"
	flags := command.Flags()
	flags.StringVar(&request.URL, "url", "", "the application under test (default that of the case's automation so far)")
	flags.StringVar(&request.Account, "account", "", "the account (default the one whose hosts match)")
	flags.StringArrayVar(&request.Hosts, "host", nil, "another `host` of the application")
	flags.IntVar(&request.MaxWrites, "max-writes", 0, "how many writes all tries together may make")
	flags.IntVar(&request.MaxTries, "max-tries", 0, "how often the test may be run (default 4)")
	flags.BoolVar(&request.Replace, "replace", false, "take the place of the draft that the automation has")
	completeFlag(command, "account", c.completing(completeAccounts))
	config.add(command)
	return command
}

func (c *cli) runAutomationCommand() *cobra.Command {
	var request app.AutomationRun
	command := kindCommands{c, chain.Automation}.keyed("run KEY", "Run the approved code, or else the draft. Its writes are real",
		func(ctx context.Context, server *client, key string) error {
			body, err := json.Marshal(request)
			if err != nil {
				return err
			}
			return c.runTest(ctx, server, key, play{route: path("api", "chain", key, "run"), body: body})
		})
	command.Flags().BoolVar(&request.Draft, "draft", false, "run the draft, although there is an approved version")
	return command
}
