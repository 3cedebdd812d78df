package cli

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clickwright/clickwright/internal/decide"
	"github.com/clickwright/clickwright/internal/run"
)

// byLookup stands in the place of a verdict, and leaves that to the connector's lookup.
const byLookup = "lookup"

func (c *cli) settleCommand() *cobra.Command {
	var note string
	verdicts := []string{decide.Landed, decide.NotLanded, byLookup}
	command := &cobra.Command{
		Use:   "settle [RUN [landed|not-landed|lookup]]",
		Short: "Say whether the write of an unknown call landed",
		Long: "Say whether the write of an unknown call landed. A verdict is final.\n\n" +
			"With no run, list those that are unknown. With no verdict, show the request that left.\n" +
			"landed makes the run ok. not-landed frees its idempotency key, so that the call can be\n" +
			"made again. lookup asks the site, if the connector names a lookup.",
		Args: takes(0, 2),
		ValidArgsFunction: c.completing(func(ctx context.Context, server *client, args []string) []string {
			switch len(args) {
			case 0:
				return offer(ctx, server, unknownRuns, func(r run.Run) (string, string) { return r.ID, r.Connector })
			case 1:
				return verdicts
			}
			return nil
		}),
		RunE: c.connected(func(ctx context.Context, server *client, args []string) error {
			switch {
			case len(args) == 2 && !slices.Contains(verdicts, args[1]):
				return usage("the verdict is %s, %s or %s", decide.Landed, decide.NotLanded, byLookup)
			case note != "" && (len(args) < 2 || args[1] == byLookup):
				return usage("--note goes with %s or %s", decide.Landed, decide.NotLanded)
			case len(args) == 0:
				runs, err := get[[]run.Run](ctx, server, unknownRuns)
				return result(c, runs, err, c.showRuns)
			case len(args) == 1:
				r, err := get[run.Run](ctx, server, path("api", "runs", args[0]))
				return result(c, r, err, c.showEvidence)
			}
			return c.settle(ctx, server, args[0], decide.Testimony{Verdict: args[1], Note: note})
		}),
	}
	command.Flags().StringVar(&note, "note", "", "how you found out, as `text` to keep with the run")
	return command
}

const unknownRuns = "/api/runs?status=unknown&limit=1000"

func (c *cli) settle(ctx context.Context, server *client, id string, testimony decide.Testimony) error {
	route := path("api", "runs", id, "settle")
	body, err := json.Marshal(testimony)
	if err != nil {
		return err
	}
	if testimony.Verdict == byLookup {
		route, body = path("api", "runs", id, "lookup"), nil
	}
	answer, err := fetch[run.Answer](ctx, server, http.MethodPost, route, body)
	if err := result(c, answer, err, c.showSettled); err != nil || answer.Status != run.Unknown {
		return err
	}
	return exitWith(answer)
}

func (c *cli) showSettled(answer run.Answer) {
	c.out.answer(answer)
	if how := answer.Settled; how != nil {
		c.out.linef("Settled by %v at %v", how.By, moment(how.At))
		if how.Note != "" {
			c.out.linef("%v", how.Note)
		}
	}
}

// showEvidence prints what a person has to go on.
func (c *cli) showEvidence(r run.Run) {
	c.out.linef("%v  %v of %v on the account %v by %v at %v", styled{strong, r.ID}, r.Kind, r.Connector, r.Account, r.Caller, moment(r.Started))
	if r.Answer == nil {
		c.out.linef("%v", statusText(r.Status))
		return
	}
	c.showSettled(*r.Answer)
	if r.Status != run.Unknown || r.Kind != run.Call {
		return
	}
	const savedPage = "failure.html"
	switch {
	case r.Answer.Screenshot != "": // the answer has said where it is
	case slices.Contains(r.Artifacts, savedPage):
		c.out.linef("To see the last page: clickwright runs %v --artifact %v --screenshot page.html", r.ID, savedPage)
	default:
		c.out.linef("No page was saved.")
	}
	c.out.linef("\nLook for it on the site, then: clickwright settle %v %v (or %v)", r.ID, decide.Landed, decide.NotLanded)
}
