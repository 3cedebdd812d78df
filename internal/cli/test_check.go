package cli

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/mcp"
	"github.com/clickwright/clickwright/internal/prove/rules"
	"github.com/clickwright/clickwright/internal/run"
)

// A checkedFile has findings, or else the reason why it could not be checked.
type checkedFile struct {
	File string `json:"file"`
	app.CheckedTest
	Error string `json:"error,omitempty"`
}

func (c *cli) testCheckCommand() *cobra.Command {
	var (
		hosts  []string
		before string
	)
	command := &cobra.Command{
		Use:   "check FILE...",
		Short: "Check Playwright tests against the rules",
		Long: "Check that Playwright tests have no focused or skipped test, fixed sleep, credential, outside address or use of Node,\n" +
			"and that each has an assertion that can fail. It runs nothing and asks no server. - is standard input.",
		Example: "  clickwright test check --host shop.example.com tests/*.spec.ts\n  clickwright test check --before old.spec.ts order.spec.ts",
		Args:    takes(1, -1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkNoneEmpty(command, args); err != nil {
				return err
			}
			check := app.TestCheck{Hosts: hosts}
			if _, err := check.Options(); err != nil {
				return usage("%v", err)
			}
			if before != "" {
				if len(args) > 1 {
					return usage("--before goes with one file")
				}
				var err error
				if check.Before, err = c.readTest(command.Context(), before); err != nil {
					return usage("--before: %v", err)
				} else if check.Before == "" {
					return usage("--before: the file is empty")
				}
			}
			return c.checkTests(command.Context(), check, args)
		},
	}
	command.Flags().StringArrayVar(&hosts, "host", nil, "a `host` of the application under test (default: the first that each file opens)")
	command.Flags().StringVar(&before, "before", "", "also refuse what proves less than this earlier `file`")
	return command
}

func (c *cli) readTest(ctx context.Context, name string) (string, error) {
	data, err := c.read(ctx, name)
	if err != nil {
		return "", err
	}
	return rules.Decode(data)
}

func (c *cli) checkTests(ctx context.Context, check app.TestCheck, names []string) error {
	var (
		files   []checkedFile
		refused int
	)
	for _, name := range names {
		file := checkedFile{File: name, CheckedTest: app.CheckedTest{Findings: []rules.Finding{}}}
		var err error
		if check.Code, err = c.readTest(ctx, name); err == nil {
			file.CheckedTest, err = check.Run()
		}
		if errors.Is(ctx.Err(), context.Canceled) {
			return cancelled()
		} else if err != nil {
			file.Error = err.Error()
		}
		if files = append(files, file); !file.Accepted {
			refused++
		}
	}
	if c.json {
		c.out.json(files)
	} else {
		c.showCheckedTests(files, refused)
	}
	if refused > 0 {
		return exitError(run.Invalid.Outcome().Exit)
	}
	return nil
}

func (c *cli) showCheckedTests(files []checkedFile, refused int) {
	for _, file := range files {
		if file.Error != "" {
			c.out.linef("%v: %v", file.File, file.Error)
		}
		for _, finding := range file.Findings {
			c.out.linef("%v:%v: %v: %v", file.File, finding.Line, styled{bad, finding.Rule}, finding.Message)
		}
	}
	c.err.linef("Checked %v: %v accepted, %v refused.", count(len(files), "file"), len(files)-refused, refused)
}

func (b *clientBackend) CheckTest(ctx context.Context, check mcp.TestCheck) ([]rules.Finding, error) {
	body, _ := json.Marshal(app.TestCheck{Code: check.Code, Hosts: check.Hosts, Before: check.Before}) // of plain data
	checked, err := fetch[app.CheckedTest](ctx, b.server, http.MethodPost, "/api/tests/check", body)
	return checked.Findings, asFailure(err)
}
