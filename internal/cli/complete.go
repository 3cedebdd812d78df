package cli

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

// completionTimeout keeps a server that is down from freezing the shell.
const completionTimeout = 2 * time.Second

// A completer lists what may come next. One that fails offers nothing.
type completer func(ctx context.Context, server *client, args []string) []string

func (c *cli) completing(list completer) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		directive := cobra.ShellCompDirectiveNoFileComp
		// The Tab key must not make a data folder.
		if dir, _ := c.folder(); os.Getenv(urlVariable) == "" {
			if _, err := os.Stat(dir); err != nil {
				return nil, directive
			}
		}
		ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
		defer cancel()
		server, err := c.connect(ctx)
		if err != nil {
			return nil, directive
		}
		defer func() { _ = server.close() }()
		words := list(ctx, server, args)
		if len(words) > 0 && strings.Contains(words[0], "=\t") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		return words, directive
	}
}

// completeAfterID offers a connector first, and then what rest lists.
func (c *cli) completeAfterID(rest completer) cobra.CompletionFunc {
	return c.completing(func(ctx context.Context, server *client, args []string) []string {
		switch {
		case len(args) == 0:
			return completeConnectors(ctx, server, args)
		case rest == nil:
			return nil
		}
		return rest(ctx, server, args)
	})
}

func offer[T any](ctx context.Context, server *client, route string, word func(T) (text, about string)) (words []string) {
	list, _ := get[[]T](ctx, server, route)
	for _, item := range list {
		text, about := word(item)
		words = append(words, cobra.CompletionWithDesc(oneLine(text), oneLine(about)))
	}
	return words
}

func completeConnectors(ctx context.Context, server *client, _ []string) []string {
	return offer(ctx, server, "/api/connectors", func(s app.Summary) (string, string) { return s.ID, s.Goal })
}

func completeAccounts(ctx context.Context, server *client, _ []string) []string {
	return offer(ctx, server, "/api/accounts", func(a app.Account) (string, string) { return a.Name, strings.Join(a.Hosts, ", ") })
}

func completeRuns(ctx context.Context, server *client, _ []string) []string {
	return offer(ctx, server, "/api/runs", func(r run.Run) (string, string) { return r.ID, r.Connector + ", " + string(r.Status) })
}

func completeVersions(ctx context.Context, server *client, args []string) []string {
	if len(args) == 0 {
		return nil
	}
	return offer(ctx, server, path("api", "connectors", args[0], "versions"), func(v app.Version) (string, string) {
		return v.Version, moment(v.Created)
	})
}

func completeInputs(ctx context.Context, server *client, args []string) (words []string) {
	doc, _ := get[connector.Connector](ctx, server, path("api", "connectors", args[0]))
	for _, name := range slices.Sorted(maps.Keys(doc.Inputs.Properties)) {
		if !slices.ContainsFunc(args[1:], func(pair string) bool { return strings.HasPrefix(pair, name+"=") }) {
			words = append(words, cobra.CompletionWithDesc(name+"=", kindOf(doc.Inputs.Properties[name])))
		}
	}
	return words
}

func completeDocument(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt
}

func choices(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

func completeFlag(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	_ = command.RegisterFlagCompletionFunc(flag, complete) // fails only for a flag that is not there
}
