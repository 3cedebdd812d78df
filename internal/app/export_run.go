package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/agent/plan"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/export"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/compile"
	"github.com/clickwright/clickwright/internal/teach/lesson"
	"github.com/clickwright/clickwright/internal/teach/record"
)

const (
	// flowPrefix comes before a run's id, where its flow is kept among its caller's tasks.
	flowPrefix = "flow of "
	// maxFlowInputs is how many of the values that a run filled in become inputs.
	maxFlowInputs = 30
)

// A flow is what the run of a task or a script did in its browser, as a connector that is never published, or why there is none.
type flow struct {
	Connector *connector.Connector `json:"connector,omitempty"`
	Why       string               `json:"why,omitempty"`
}

// ExportRun writes what a task or a script did as Playwright code. Like a task's conversation, that is only its caller's.
func (a *App) ExportRun(ctx context.Context, p run.Principal, id string, request ExportRequest) (export.File, error) {
	r, err := a.Run(ctx, p, id)
	if err = cmp.Or(err, a.Authorise(p, run.MayTeach, "")); err != nil {
		return export.File{}, err
	}
	switch {
	case r.Kind != run.Task && r.Kind != run.Script:
		return export.File{}, run.Fail(run.Invalid, "only the run of a task or a script is exported, and %s is a %s: export a connector by its id", id, r.Kind)
	case request.Version != "":
		return export.File{}, run.Fail(run.Invalid, "a run has no versions")
	case r.Caller != p.Name:
		return export.File{}, a.refused(p, id, run.Fail(run.Blocked, "only %s, who made the run, may export it: it holds all that was typed", r.Caller))
	case r.Answer == nil || r.Answer.Status != run.OK:
		return export.File{}, run.Fail(run.Invalid, "only a run that has ended as ok is exported")
	}
	var kept flow
	if _, err := a.store.Task(ctx, p.Scope, flowPrefix+id, &kept); errors.Is(err, ErrNotFound) {
		kept.Why = "its steps were not kept"
	} else if err != nil {
		return export.File{}, err
	}
	if kept.Connector == nil {
		return export.File{}, &run.Failure{Status: run.Invalid, Message: "the run cannot be exported: " + kept.Why, Complete: true}
	}
	return exported(kept.Connector, request, export.Options{Origin: fmt.Sprintf("the %s run %s, as it went that time", r.Kind, id)})
}

// keepFlow stores what a run that has ended well can be exported from. args are a script's.
func (o *outing) keepFlow(answer run.Answer, goal, confirmation string, args map[string]any) {
	if answer.Status != run.OK {
		return
	}
	c, err := o.compileFlow(goal, plan.Claim{Writes: answer.Wrote == run.Yes, Confirmation: confirmation}, args)
	kept := flow{Connector: c}
	if err != nil {
		kept = flow{Why: o.clean(err.Error())}
	}
	if err := o.app.store.SaveTask(o.j.ctx, o.p.Scope, flowPrefix+o.j.run.ID, o.p.Name, kept); err != nil {
		o.j.warn("the run's steps were not stored", err)
	}
}

func (o *outing) compileFlow(goal string, claim plan.Claim, args map[string]any) (*connector.Connector, error) {
	if len(o.visits) != 1 || len(o.called) > 0 {
		return nil, errors.New("it did not do its work in exactly one browser, without connectors that write")
	}
	rec := o.visits[0].Recording()
	switch {
	case len(rec.Steps) > lesson.MaxSteps:
		return nil, fmt.Errorf("it took more than %d steps", lesson.MaxSteps)
	case fillsPrivate(rec):
		return nil, errors.New("it filled in private values or a file")
	case !claim.Writes && len(rec.Outputs) == 0:
		return nil, errors.New("it wrote nothing and extracted nothing. What a script reads, or an agent sees, is no step that code could repeat")
	}
	private := slices.Collect(maps.Values(o.visits[0].account.Secrets))
	made, err := plan.Check(rec, claim, private)
	if err != nil {
		return nil, err
	}
	proposed := inputsOf(made.Recording, args)
	made.Adopt(plan.Proposal{Operation: string(o.j.run.Kind), Inputs: proposed})
	result, err := compile.Compile(made.Recording, compile.Options{Private: private, LongWay: true})
	if err != nil {
		return nil, lesson.Unplaced(err)
	}
	c := result.Connector
	c.ID, c.Goal = connector.Slug(c.Operation+" "+strings.TrimPrefix(o.j.run.ID, "run_")), fmt.Sprintf("%.200s", o.clean(goal))
	// With no flags, the export does what the run did.
	for name, example := range made.Recording.Lesson.Examples() {
		if input := c.Inputs.Properties[name]; input != nil {
			input.Default, _ = input.FromText(example) // one that does not fit is no default, and has to be given
		}
	}
	sieve, err := newSieve(o.redactor(), &made.Recording.Lesson)
	if err == nil {
		err = sieve.clean(c)
	}
	if err == nil {
		_, err = export.Export(c, export.Test, export.Options{Recording: made.Recording})
	}
	return c, err
}

// inputsOf makes an input of each value that was typed or chosen. It is named for a script's flag, or else for its field.
func inputsOf(rec *record.Recording, args map[string]any) (inputs []plan.ProposedInput) {
	for _, step := range rec.Steps[rec.SignInLength():] {
		if (step.Do != connector.Type && step.Do != connector.Select) || step.Identity == nil || strings.Contains(step.Value, "{{") {
			continue
		}
		name := strings.ReplaceAll(connector.Slug(cmp.Or(step.Identity.Element.Words(), step.Identity.Element.Field)), "-", "_")
		for _, flag := range slices.Sorted(maps.Keys(args)) {
			if fmt.Sprint(args[flag]) == step.Value {
				name = flag
			}
		}
		// Two fields that were given the same text could not be told apart, and stay as they were.
		alike := slices.DeleteFunc(slices.Clone(rec.Steps), func(other record.Step) bool { return other.Value != step.Value })
		if len(alike) == 1 && len(inputs) < maxFlowInputs {
			inputs = append(inputs, plan.ProposedInput{Name: name, Example: step.Value})
		}
	}
	return inputs
}
