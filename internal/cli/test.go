package cli

import "github.com/spf13/cobra"

func (c *cli) testCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "test", Short: "Write, check and run Playwright tests",
		Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(
		c.testWriteCommand(),
		c.testCheckCommand(),
		c.testRunCommand(),
		c.testInstallCommand(),
	)
	return command
}
