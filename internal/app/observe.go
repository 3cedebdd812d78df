package app

import (
	"context"
	"net/http"

	"github.com/clickwright/clickwright/internal/govern/limits"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/telemetry"
)

type telemetryState struct{ *telemetry.Telemetry }

func (a *App) openTelemetry(ctx context.Context) error {
	var names []string
	for _, limit := range limits.All {
		names = append(names, string(limit))
	}
	a.telemetry.Telemetry = telemetry.New(ctx, a.log, names)
	return nil
}

// closeTelemetry never fails: a collector that is down must not make a command that wrote look as if it had not.
func (a *App) closeTelemetry() error {
	if a.telemetry.Telemetry != nil {
		a.telemetry.Close()
	}
	return nil
}

// Metrics returns the handler that writes this process's metrics for Prometheus.
func (a *App) Metrics(p run.Principal) (http.Handler, error) {
	if err := a.AuthoriseProject(p, run.MayView); err != nil {
		return nil, err
	}
	if p.Scope != run.DefaultScope {
		return nil, run.Fail(run.Blocked, "the metrics cover every project of this server: use a token of the default project")
	}
	return a.telemetry.Metrics(), nil
}

// An observer turns one run into spans, metrics and a log line.
type observer struct{ run *telemetry.Observer }

func (a *App) observe(ctx context.Context, scope run.Scope, r *run.Run) *observer {
	return &observer{a.telemetry.Start(ctx, scope, r)}
}

func (o *observer) event(e run.Event) { o.run.Event(e) }

func (o *observer) end(answer run.Answer) { o.run.End(answer) }
