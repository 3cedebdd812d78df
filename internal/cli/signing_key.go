package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/prove/receipt"
)

const keysRoute = "/api/signing-keys"

func (c *cli) signingKeyCommand() *cobra.Command {
	var output string
	export := &cobra.Command{
		Use: "export", Short: "Print the public keys, as a file for `verify --key`",
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: c.connected(func(ctx context.Context, server *client, _ []string) error {
			return c.fetchFile(ctx, server, keysRoute+".pem", output)
		}),
	}
	outputFlag(export, &output)
	return family("signing-key", "List, export and rotate the keys that sign receipts and proofs", &cobra.Command{
		Use: "list", Short: "List the keys, the newest first",
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: c.connected(func(ctx context.Context, server *client, _ []string) error {
			keys, err := get[[]app.SigningKey](ctx, server, keysRoute)
			return result(c, keys, err, c.showSigningKeys)
		}),
	}, export, &cobra.Command{
		Use: "rotate", Short: "Have a new key sign from now on",
		Long: "Have a new key sign from now on. What the old one signed still verifies. The server need not be stopped.",
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: c.connected(func(ctx context.Context, server *client, _ []string) error {
			keys, err := fetch[[]app.SigningKey](ctx, server, http.MethodPost, keysRoute+"/rotate", nil)
			return result(c, keys, err, func(keys []app.SigningKey) {
				c.showSigningKeys(keys)
				c.err.linef("Whoever verifies offline needs the new key too: `clickwright signing-key export`.")
			})
		}),
	})
}

func (c *cli) showSigningKeys(keys []app.SigningKey) {
	rows := [][]any{header("KEY", "MADE", "STATE")}
	for _, key := range keys {
		state := styled{good, "signs"}
		if !key.Retired.IsZero() {
			state = styled{faint, "retired " + moment(key.Retired)}
		}
		rows = append(rows, []any{key.ID, moment(key.Created), state})
	}
	c.out.table("", rows)
}

func (c *client) signingKeys(ctx context.Context) (receipt.Keys, error) {
	file, err := c.bytes(ctx, http.MethodGet, keysRoute+".pem", nil)
	if err != nil {
		return nil, err
	}
	keys, err := receipt.ParseKeys(file)
	if err != nil {
		return nil, c.stranger("its reply is not a file of public keys")
	}
	return keys, nil
}
