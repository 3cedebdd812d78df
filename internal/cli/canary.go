package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

func (c *cli) canaryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "canary ID [name=value...]",
		Short: "Check that a connector still fits its site, without writing",
		Long: "Rehearse a connector in the browser, with the lesson's examples or with the inputs that are given.\n" +
			"The exit code is 0 if it is healthy, and otherwise that of drift, signin or unavailable.",
		Args: takes(1, -1), ValidArgsFunction: c.completeAfterID(completeInputs),
		RunE: c.connected(func(ctx context.Context, server *client, args []string) error {
			return c.canary(ctx, server, args[0], args[1:])
		}),
	}
}

func (c *cli) canary(ctx context.Context, server *client, id string, pairs []string) error {
	var body []byte
	if len(pairs) > 0 {
		doc, err := get[*connector.Connector](ctx, server, path("api", "connectors", id))
		if err != nil {
			return err
		}
		if body, err = c.inputs(ctx, doc, callFlags{pairs: pairs}); err != nil {
			return err
		}
	}
	health, err := fetch[app.Checkup](ctx, server, http.MethodPost, path("api", "heal", id), body)
	if err != nil {
		return err
	}
	if c.json {
		c.out.json(health)
	} else {
		c.out.linef("%v %v is %v", id, health.Version, styled{strong, string(health.Status)})
		if health.Message != "" {
			c.out.linef("%v", health.Message)
		}
	}
	return exitWith(run.Answer{Status: health.Status.Status()})
}
