// Clickwright turns a website that has no API into one: teach it a task once,
// and call the task from then on. Run `clickwright help` for the commands.
package main

import (
	"os"

	"github.com/clickwright/clickwright/internal/cli"
)

func main() { os.Exit(cli.Main()) }
