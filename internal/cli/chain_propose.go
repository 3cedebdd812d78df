package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
)

type proposeFlags struct {
	chain.Proposal
	file, code, ofCase string
	verifies           []string
	writes             int
}

var proposeExamples = map[chain.Kind]string{
	chain.Requirement: "  clickwright requirement add --title 'Submit an invoice' --text 'A vendor can submit an invoice.' --criterion 'It gets a reference.'\n" +
		"  clickwright requirement add --file requirements.yaml --submit",
	chain.Case: "  clickwright case add --verifies REQ-1 --title 'A valid invoice' --objective 'It is accepted.' \\\n" +
		"    --step 'Fill in the form' --step 'Submit it' --expect 'A reference is shown'",
	chain.Automation: "  clickwright automation add --case TC-1 --code invoice.spec.ts --url https://staging.example.com --max-writes 1\n" +
		"  clickwright automation add --case TC-1 --run run_4f2k",
}

func (k kindCommands) propose(edit bool) *cobra.Command {
	var f proposeFlags
	command := &cobra.Command{
		Use: "add", Short: "Draft a new one from flags, or any number from a YAML or JSON file", Example: proposeExamples[k.kind],
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
	}
	if edit {
		command = k.keyed("edit KEY", "Draft its next version. What is not given stays, and a list that is given is replaced", nil)
	}
	command.RunE = k.asMember(func(ctx context.Context, server *client, args []string) error {
		if command.Flags().Changed("max-writes") {
			f.MaxWrites = &f.writes
		}
		proposals, err := k.proposals(ctx, f, optional(args, 0))
		if err != nil {
			return err
		}
		items, err := server.propose(ctx, proposals...)
		return result(k.cli, items, err, k.showChanged)
	})
	f.add(command.Flags(), k.kind)
	return command
}

func (f *proposeFlags) add(flags *pflag.FlagSet, kind chain.Kind) {
	flags.StringVar(&f.file, "file", "", "a YAML or JSON `file` in place of the other flags, or - for standard input")
	flags.BoolVar(&f.Submit, "submit", false, "also hand it in for review")
	flags.StringVar(&f.Title, "title", "", "one line")
	switch kind {
	case chain.Requirement:
		flags.StringVar(&f.Text, "text", "", "what the application must do")
		flags.StringArrayVar(&f.Criteria, "criterion", nil, "an acceptance `criterion`; repeat it for each")
		flags.StringVar(&f.Source, "source", "", "where it came from, such as a ticket")
	case chain.Case:
		flags.StringSliceVar(&f.verifies, "verifies", nil, "the `keys` of approved requirements")
		flags.StringVar(&f.Objective, "objective", "", "what the case shows")
		flags.StringArrayVar(&f.Preconditions, "precondition", nil, "`what` must hold before the first step; repeat it for each")
		flags.Var(stepFlag{&f.Steps, false}, "step", "what a tester does; repeat it for each")
		flags.Var(stepFlag{&f.Steps, true}, "expect", "the expected result of the --step before it")
	case chain.Automation:
		flags.StringVar(&f.ofCase, "case", "", "the `key` of an approved case")
		flags.StringVar(&f.code, "code", "", "the Playwright test `file`, or - for standard input")
		flags.StringVar(&f.Run, "run", "", "take the code, the url and the account from the test run with this `id`")
		flags.StringVar(&f.URL, "url", "", "the application under test")
		flags.StringVar(&f.Account, "account", "", "the account whose secrets the test reads")
		flags.StringArrayVar(&f.Hosts, "host", nil, "another `host` of the application")
		flags.IntVar(&f.writes, "max-writes", 0, "how many writes one run may make")
	}
}

// A stepFlag keeps --step and --expect in the order in which they were given.
type stepFlag struct {
	steps    *[]chain.Step
	expected bool
}

func (stepFlag) Type() string { return "text" }

func (f stepFlag) String() string {
	if len(*f.steps) == 0 {
		return ""
	}
	return fmt.Sprint(*f.steps)
}

func (f stepFlag) Set(text string) error {
	switch steps := *f.steps; {
	case text == "":
		return errors.New("it is empty")
	case !f.expected:
		*f.steps = append(steps, chain.Step{Action: text})
	case len(steps) == 0:
		return errors.New("give the --step that it is expected of first")
	case steps[len(steps)-1].Expected != "":
		steps[len(steps)-1].Expected += "\n" + text
	default:
		steps[len(steps)-1].Expected = text
	}
	return nil
}

func (k kindCommands) proposals(ctx context.Context, f proposeFlags, key string) (proposals []chain.Proposal, err error) {
	f.Case = chain.Ref(f.ofCase)
	for _, ref := range f.verifies {
		f.Verifies = append(f.Verifies, chain.Ref(ref))
	}
	switch proposals = []chain.Proposal{f.Proposal}; {
	case f.file == "":
	case !reflect.ValueOf(f.Content).IsZero() || f.Run != "":
		return nil, usage("give the fields in --file or as flags, and not both")
	default:
		if proposals, err = k.readProposals(ctx, f.file); err != nil {
			return nil, err
		}
	}
	if len(proposals) > 1 && (key != "" || f.code != "") {
		return nil, usage("%s has %d drafts, and this takes one", f.file, len(proposals))
	}
	if key != "" {
		if err := k.checkKey(key); err != nil {
			return nil, err
		}
		if own := proposals[0].Key; own != "" && own != key {
			return nil, usage("%s is for %s, and not for %s", f.file, own, key)
		}
		proposals[0].Key = key
	}
	if f.code != "" {
		if proposals[0].Code, err = k.readTest(ctx, f.code); err != nil {
			return nil, usage("--code: %v", err)
		} else if proposals[0].Code == "" {
			return nil, usage("--code: the file is empty")
		}
	}
	for i := range proposals {
		proposals[i].Kind, proposals[i].Submit = cmp.Or(proposals[i].Kind, k.kind), proposals[i].Submit || f.Submit
	}
	return proposals, nil
}

func (c *cli) readProposals(ctx context.Context, name string) ([]chain.Proposal, error) {
	file, err := c.read(ctx, name)
	if err != nil {
		return nil, err
	}
	proposals, mistakes := chain.Read(file)
	if len(mistakes) > 0 {
		return nil, &statusError{run.Failed(chain.Refusal(mistakes))}
	}
	return proposals, nil
}
