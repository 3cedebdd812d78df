package replay

import (
	"slices"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
)

// beyondRemote returns the failure of steps that a remote browser could not finish, so that none of them is begun.
func beyondRemote(steps []connector.Step) error {
	for _, step := range steps {
		var needs string
		switch {
		case step.Do == connector.Download:
			needs = "downloads a file"
		case slices.ContainsFunc(step.Requests, func(r connector.Request) bool { return r.Method == guard.Socket }):
			needs = "sends over a WebSocket"
		}
		if needs != "" {
			return run.Fail(run.Blocked, "step %s %s, which a remote browser cannot: call it where %s is not set", step.ID, needs, browser.RemoteVariable)
		}
		if err := beyondRemote(step.Steps); err != nil {
			return err
		}
	}
	return nil
}
