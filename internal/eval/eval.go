// Package eval measures the agent: it runs tasks, grades them, and compares the outcome with a baseline.
//
// The [Fixed] tasks are on the demo portal, and are graded by that portal's own records. The [Quizzes] are graded
// by their labels. Those of an outside list have only a model's opinion to go by.
package eval

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/clickwright/clickwright/internal/agent/model"
	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

// A Task is one thing for the agent to do.
type Task struct {
	ID   string `json:"id"`
	URL  string `json:"url,omitempty"`
	Goal string `json:"goal"`
	// exam is nil for an outside task.
	exam *exam
	// quiz is set for one that asks a model alone.
	quiz quiz
}

// Options are the settings of one evaluation.
type Options struct {
	Models model.Source
	Agent  app.AgentSettings
	Judge  bool
	// AllowWrite lets outside tasks change their sites.
	AllowWrite bool
	// Keep is a folder in which each task's data folder stays. Without it, they are removed.
	Keep string
	Log  *slog.Logger
	// Begin, Watch and End are told of each task, each of its events, and its result. They may be nil.
	Begin func(Task)
	Watch func(run.Event)
	End   func(Result)
}

// Run does the tasks one after another, each with a data folder of its own. It stops where nothing can be measured,
// as when the model is down, and returns the error beside a report of the tasks before that one.
func Run(ctx context.Context, tasks []Task, options Options) (*Report, error) {
	report := &Report{Measured: time.Now().UTC().Truncate(time.Second), Results: []Result{}}
	defer func() { report.Totals = total(report.Results) }()
	var judging model.Model
	_, err := options.Models(model.Explore, options.Agent.Model)
	if err == nil && options.Judge {
		judging, err = options.Models(model.Judge, "")
	}
	if err == nil && options.Keep != "" {
		err = os.MkdirAll(options.Keep, 0o700)
	}
	if err != nil {
		return report, err
	}
	for _, task := range tasks {
		if options.Begin != nil {
			options.Begin(task)
		}
		result, err := options.measure(ctx, task, judging)
		if ctx.Err() != nil {
			return report, context.Cause(ctx)
		} else if err != nil {
			return report, err
		}
		if report.Results = append(report.Results, result); options.End != nil {
			options.End(result)
		}
	}
	return report, nil
}

func (o Options) measure(ctx context.Context, task Task, judging model.Model) (result Result, err error) {
	if task.quiz != nil {
		return o.sit(ctx, task)
	}
	dir, err := os.MkdirTemp(o.Keep, fmt.Sprintf("eval-%.60s-", connector.Slug(task.ID)))
	if err != nil {
		return result, err
	}
	if o.Keep == "" {
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	}
	t, err := openTrial(ctx, dir, task, o)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, t.close()) }()

	began := time.Now()
	if err = t.perform(ctx); err != nil {
		return result, err
	}
	result = Result{ID: task.ID, Grade: Ungraded, Status: t.answer.Status, Answer: t.said(), Usage: t.usage, Seconds: int(time.Since(began).Seconds())}
	result.Proposed, result.Accepted = t.report().Proposed, t.report().Accepted
	if judging != nil {
		if result.Judge, err = judge(ctx, judging, t.wish(), result.Answer, t.screens()); err != nil {
			return result, err
		}
	}
	switch {
	case t.unanswered != "":
		result.Grade, result.Why = Failed, "it asked what only a person could answer: "+t.unanswered
	case task.exam != nil:
		result.Grade = Passed
		if fault := task.exam.grade(ctx, t); fault != nil {
			result.Grade, result.Why = Failed, fault.Error()
		}
	case result.Judge != nil && result.Judge.Success != nil && *result.Judge.Success:
		result.Grade = Passed
	case result.Judge != nil && result.Judge.Success != nil:
		result.Grade, result.Why = Failed, result.Judge.Reason
	}
	return result, nil
}
