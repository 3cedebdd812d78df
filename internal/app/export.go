package app

import (
	"context"
	"maps"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/export"
	"github.com/clickwright/clickwright/internal/run"
)

// An ExportRequest asks for Playwright code.
type ExportRequest struct {
	As      export.Form    `json:"as" enum:"playwright-test,playwright-js,playwright-python"`
	Version string         `json:"version,omitempty" doc:"Of a connector. The default is the active one."`
	Inputs  map[string]any `json:"inputs,omitempty" doc:"For a test: values to put at its top, in place of the examples."`
}

// IsRunID reports whether an id is a run's. No connector's has an underscore.
func IsRunID(id string) bool { return strings.HasPrefix(id, "run_") }

// Export writes a version of a connector as Playwright code. A test gets the lesson's
// examples only for a principal that could teach the connector, since they may be personal data.
func (a *App) Export(ctx context.Context, p run.Principal, id string, request ExportRequest) (export.File, error) {
	c, err := a.Connector(ctx, p, id, request.Version)
	if err != nil {
		return export.File{}, err
	}
	if strings.HasPrefix(c.Version, "draft") {
		return export.File{}, run.Fail(run.Invalid, "a draft does not know what confirms its write: complete it with a call, and export it then")
	}
	past, err := a.pastOf(ctx, p.Scope, c)
	if err != nil {
		return export.File{}, err
	}
	var options export.Options
	if past.proof != nil {
		options.Recording = past.proof.Recording
	}
	if options.Recording != nil && request.As == export.Test && roles.Check(p, run.MayTeach, id) == nil && roles.CheckAccount(p, c.Account, c.Account) == nil {
		options.Inputs, options.Examples = fitting(c, options.Recording.Lesson.Examples()), len(request.Inputs) == 0
		if err := a.Audit(ctx, p, "connector.export", id, map[string]string{"version": c.Version, "with": "the lesson's examples"}, nil); err != nil {
			return export.File{}, err
		}
	}
	return exported(c, request, options)
}

// fitting leaves out the examples of inputs that an edit has since renamed or removed.
func fitting(c *connector.Connector, examples connector.Values) connector.Values {
	maps.DeleteFunc(examples, func(key, _ string) bool { return c.Inputs.Properties[inputOfKey(key)] == nil })
	return examples
}

// inputOfKey returns the input that a value belongs to, as lines.0.sku does to lines.
func inputOfKey(key string) string { return key[:strings.IndexAny(key+".", ".[#")] }

// exported puts the inputs that were asked for in place of those that the options have.
func exported(c *connector.Connector, request ExportRequest, options export.Options) (export.File, error) {
	if len(request.Inputs) == 0 {
		return export.Export(c, request.As, options)
	}
	if request.As != export.Test {
		return export.File{}, run.Fail(run.Invalid, "only a test holds its inputs: a script takes them as flags when it runs")
	}
	some := connector.Connector{Inputs: c.Inputs}
	some.Inputs.Required = nil
	values, wrong := some.Bind(request.Inputs)
	var problems []run.Problem
	for _, input := range wrong {
		problems = append(problems, run.Problem{Field: input.Field, Message: input.Error()})
	}
	if len(problems) > 0 {
		return export.File{}, &run.Failure{Status: run.Invalid, Problems: problems, Message: listProblems(problems)}
	}
	for key, value := range options.Inputs {
		if _, replaced := request.Inputs[inputOfKey(key)]; !replaced {
			values[key] = value
		}
	}
	options.Inputs = values
	return export.Export(c, request.As, options)
}
