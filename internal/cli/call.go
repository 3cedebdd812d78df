package cli

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/clickwright/clickwright/internal/api"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

type callFlags struct {
	pairs                             []string
	file, lane, version, account, key string
	rehearse                          bool
}

func (c *cli) callCommand() *cobra.Command {
	var f callFlags
	command := &cobra.Command{
		Use:   "call ID [name=value...]",
		Short: "Call a connector",
		Long:  "Call a connector. `clickwright show ID` lists its inputs. The exit code tells the status: see `clickwright --help`.",
		Example: "  clickwright call shop-add-order customer='Cobalt Labs' quantity=12 --key order-1041\n" +
			"  clickwright call shop-add-order --inputs order.json --rehearse",
		Args: takes(1, -1), ValidArgsFunction: c.completeAfterID(completeInputs),
		RunE: c.connected(func(ctx context.Context, server *client, args []string) error {
			f.pairs = slices.Concat(args[1:], f.pairs)
			return c.call(ctx, server, args[0], f)
		}),
	}
	flags := command.Flags()
	flags.StringArrayVar(&f.pairs, "input", nil, "one input, as `name=value`")
	flags.StringVar(&f.file, "inputs", "", "a JSON `file` of inputs, or - for standard input; name=value wins over it")
	flags.StringVar(&f.lane, "lane", "", "browser or wire (default wire, where it is proven)")
	flags.StringVar(&f.version, "version", "", "the connector's version (default the active one)")
	flags.StringVar(&f.account, "account", "", "the account (default the connector's)")
	flags.StringVar(&f.key, "key", "", "an idempotency key: calls with the same key and inputs share one run")
	flags.BoolVar(&f.rehearse, "rehearse", false, "check the write and show it, without sending it")
	completeFlag(command, "lane", choices(string(run.Browser), string(run.Wire)))
	completeFlag(command, "version", c.completing(completeVersions))
	completeFlag(command, "account", c.completing(completeAccounts))
	return command
}

func (c *cli) call(ctx context.Context, server *client, id string, f callFlags) error {
	if strings.ContainsFunc(f.key, steers) {
		return usage("--key holds a control character")
	}
	doc, err := get[*connector.Connector](ctx, server, path("api", "connectors", id)+query("version", f.version))
	if err != nil {
		return err
	}
	body, err := c.inputs(ctx, doc, f)
	if err != nil {
		return err
	}
	return c.playAndShow(ctx, server, play{
		route: doc.Path() + query("lane", f.lane, "version", f.version, "account", f.account, "rehearse", when(f.rehearse)),
		key:   f.key, body: body, harmless: f.rehearse,
	})
}

// playAndShow runs a call, prints its answer and returns its exit code.
func (c *cli) playAndShow(ctx context.Context, server *client, p play) error {
	answer, err := c.perform(ctx, server, p)
	if err != nil {
		return err
	}
	if c.json {
		c.out.json(answer.Answer)
	} else {
		c.showAnswer(answer.Answer)
	}
	return exitWith(answer.Answer)
}

// inputs returns the body of a call.
func (c *cli) inputs(ctx context.Context, doc *connector.Connector, f callFlags) ([]byte, error) {
	inputs := map[string]any{}
	if f.file != "" {
		data, err := c.read(ctx, f.file)
		if err != nil {
			return nil, err
		}
		// What fed the pipe may have failed, and its silence is no set of inputs.
		if strings.TrimSpace(string(data)) == "" {
			return nil, usage("the file of inputs is empty")
		}
		if err := api.DecodeObject(data, &inputs); err != nil {
			return nil, usage("the file of inputs %v", err)
		}
	}
	problems, err := addPairs(inputs, &doc.Inputs, f.pairs)
	if err != nil {
		return nil, err
	}
	if len(problems) > 0 {
		return nil, badInputs(doc, inputs, problems)
	}
	return json.Marshal(inputs)
}

// addPairs reads each name=value as the type that the schema gives it.
func addPairs(inputs map[string]any, schema *connector.Schema, pairs []string) (problems []run.Problem, err error) {
	given := map[string]bool{}
	for _, pair := range pairs {
		name, text, ok := strings.Cut(pair, "=")
		switch {
		case !ok || name == "":
			return nil, usage("%s is not name=value: put quotes around a value that has spaces", connector.Quote(pair))
		case given[name]:
			return nil, usage("the input %s is given twice", connector.Quote(name))
		case !utf8.ValidString(pair):
			return nil, usage("the input %s is not text in UTF-8", connector.Quote(name))
		}
		given[name] = true
		if inputs[name], err = schema.Properties[name].FromText(text); err != nil {
			problems = append(problems, run.Problem{Field: name, Message: name + " " + err.Error()})
		}
	}
	return problems, nil
}

// badInputs adds what the server would say of the other inputs, so that one try names every bad field.
func badInputs(doc *connector.Connector, inputs map[string]any, problems []run.Problem) error {
	_, others := doc.Bind(inputs)
	for _, other := range others {
		if !slices.ContainsFunc(problems, func(p run.Problem) bool { return p.Field == other.Field }) {
			problems = append(problems, run.Problem{Field: other.Field, Message: other.Error()})
		}
	}
	messages := make([]string, len(problems))
	for i, problem := range problems {
		messages[i] = problem.Message
	}
	failure := usage("the inputs do not fit: %s", strings.Join(messages, "; "))
	failure.Problems = problems
	return failure
}
