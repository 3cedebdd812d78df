package cli

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clickwright/clickwright/internal/run"
)

func (c *cli) runsCommand() *cobra.Command {
	var connectorID, status, before, screenshot, picture string
	var limit int
	command := &cobra.Command{
		Use:   "runs [RUN]",
		Short: "List runs, or show one with its steps",
		Long:  "List runs, the newest first, or show one with its steps. A run that is under way is followed to its end.",
		Args:  takes(0, 1), ValidArgsFunction: c.completing(completeRuns),
		RunE: c.connected(func(ctx context.Context, server *client, args []string) error {
			switch {
			case len(args) == 1 && screenshot != "":
				return c.saveScreenshot(ctx, server, args[0], picture, screenshot)
			case screenshot != "" || picture != "":
				return usage("the form is: clickwright runs RUN --screenshot FILE [--artifact NAME]")
			case len(args) == 1:
				return c.showRun(ctx, server, args[0])
			}
			route := "/api/runs" + query("connector", connectorID, "status", status, "before", before, "limit", strconv.Itoa(limit))
			runs, err := get[[]run.Run](ctx, server, route)
			return result(c, runs, err, c.showRuns)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&connectorID, "connector", "", "list only the runs of the connector with this `id`")
	flags.StringVar(&status, "status", "", "list only the runs with this status")
	flags.StringVar(&before, "before", "", "list only what is older than this `run`")
	flags.IntVar(&limit, "limit", 20, "how many to list")
	flags.StringVar(&screenshot, "screenshot", "", "save the run's screenshot as this `file`")
	flags.StringVar(&picture, "artifact", "", "the `name` of the screenshot to save (default that of the failure)")
	statuses := []string{string(run.Running)}
	for _, outcome := range run.Outcomes {
		statuses = append(statuses, string(outcome.Status))
	}
	completeFlag(command, "status", choices(statuses...))
	completeFlag(command, "connector", c.completing(completeConnectors))
	return command
}

func (c *cli) showRuns(runs []run.Run) {
	if len(runs) == 0 {
		c.err.linef("There are no such runs.")
		return
	}
	rows := [][]any{header("RUN", "STARTED", "KIND", "CONNECTOR", "STATUS", "WROTE", "LANE", "TOOK")}
	for _, r := range runs {
		var took string
		if !r.Ended.IsZero() {
			took = duration(r.Ended.Sub(r.Started))
		}
		rows = append(rows, []any{r.ID, moment(r.Started), r.Kind, r.Connector, statusText(r.Status), r.Wrote, r.Lane, took})
	}
	c.out.table("", rows)
}

func (c *cli) showRun(ctx context.Context, server *client, id string) error {
	route := path("api", "runs", id)
	r, err := get[run.Run](ctx, server, route)
	if err != nil {
		return err
	}
	if c.json {
		c.out.json(r)
		return nil
	}
	c.out.linef("%v  %v of %v by %v at %v", styled{strong, r.ID}, r.Kind, r.Connector, r.Caller, moment(r.Started))
	stream, err := server.open(ctx, http.MethodGet, route+"/events", nil)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	watch := c.out.progress()
	for _, data := range events(stream) {
		if event := new(run.Event); decode(data, event) == nil {
			watch(*event)
		}
	}
	if r, err = get[run.Run](ctx, server, route); err != nil {
		return err
	}
	if r.Answer == nil {
		c.out.linef("%v", statusText(r.Status))
	} else {
		c.out.answer(*r.Answer)
	}
	return nil
}

func (c *cli) saveScreenshot(ctx context.Context, server *client, id, name, file string) error {
	r, err := get[run.Run](ctx, server, path("api", "runs", id))
	if err == nil && name == "" {
		name, err = screenshotOf(r)
	}
	if err != nil {
		return err
	}
	picture, err := server.bytes(ctx, http.MethodGet, path("api", "runs", r.ID, "artifacts", name), nil)
	if err != nil {
		return err
	}
	// Private, as it shows a page of a signed-in account.
	if err := os.WriteFile(file, picture, 0o600); err != nil {
		return fmt.Errorf("cannot write %s: %w", file, rootCause(err))
	}
	saved := map[string]string{"run_id": r.ID, "artifact": name, "file": file}
	return result(c, saved, nil, func(map[string]string) { c.out.linef("Saved %v", file) })
}

// screenshotOf names the picture of the failure. A teach has one for each step, and none is more its own than another.
func screenshotOf(r run.Run) (string, error) {
	switch {
	case r.Answer != nil && r.Answer.Screenshot != "":
		return filepath.Base(r.Answer.Screenshot), nil
	case len(r.Artifacts) == 0:
		return "", usage("run %s has no screenshot: one is taken when teaching, and when a step fails in the browser", r.ID)
	}
	return "", usage("run %s did not fail on a page: choose with --artifact among %s", r.ID, strings.Join(r.Artifacts, ", "))
}
