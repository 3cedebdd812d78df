package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/agent/script"
	"github.com/clickwright/clickwright/internal/agent/tool"
	"github.com/clickwright/clickwright/internal/agent/workspace"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
)

const (
	scriptFile = "script.js"
	// maxScriptFiles is how many files a script is given, and how many of its own are kept with the run.
	maxScriptFiles = 100
)

// A ScriptRequest asks for one run of a script.
type ScriptRequest struct {
	Charter
	Script   string            `json:"script" doc:"The JavaScript."`
	Args     map[string]any    `json:"args,omitempty" doc:"The values of the flags that it declares."`
	Files    map[string][]byte `json:"files,omitempty" doc:"What to put in its workspace first, by name, in base64."`
	Rehearse bool              `json:"rehearse,omitempty" doc:"Stop at the first write, without sending it."`
}

// scripts returns the setting in which the outing's scripts run.
func (o *outing) scripts() script.Setting {
	return script.Setting{
		Workspace: o.workspace, Clean: o.clean, URL: o.URL,
		Waited: func() time.Duration { return time.Duration(o.j.waited.Load()) },
		Open: func(ctx context.Context, url string, holdWrites bool) (script.Browser, error) {
			session, err := o.open(ctx, connector.Literal(url), holdWrites)
			if session == nil {
				return nil, err
			}
			return witnessed{session, o}, err
		},
	}
}

func (o *outing) scriptTool() tool.Tool { return o.scripts().Tool() }

// RunScript checks a script and its arguments, and begins its run.
func (a *App) RunScript(ctx context.Context, p run.Principal, request ScriptRequest, watch func(run.Event)) (Steered, error) {
	if err := a.Authorise(p, run.MayTeach, ""); err != nil {
		return Steered{}, err
	}
	program, err := script.Parse(request.Script)
	if err != nil {
		return Steered{}, atLine(err)
	}
	args, err := program.Check(request.Args)
	if err != nil {
		return Steered{}, err
	}
	if len(request.Files) > maxScriptFiles {
		return Steered{}, run.Fail(run.Invalid, "a script is given at most %d files", maxScriptFiles)
	}
	request.URL = cmp.Or(request.URL, program.URL)
	o, err := a.newOuting(ctx, p, run.Script, request.Charter, "", watch)
	if err != nil {
		return Steered{}, err
	}
	o.j.keepBrief(brief{URL: o.URL, Script: connector.Digest([]byte(request.Script)), Args: request.Args, Files: digestsOf(request.Files)})
	return Steered{o, func() Taught {
		if err := o.furnish(request); err != nil {
			return Taught{Answer: o.answer(err)}
		}
		return Taught{Answer: o.runScript(program, args, request.Rehearse)}
	}}, nil
}

// furnish fills the workspace, and unlocks the profile for a script that names it.
func (o *outing) furnish(request ScriptRequest) error {
	for name, content := range request.Files {
		if workspace.Reserved(name) || path.Clean(name) == scriptFile {
			return run.Fail(run.Invalid, "the name %s is kept for the run's record: give the file another", connector.Quote(name))
		}
		if err := o.workspace.Write(name, content); err != nil {
			return run.Fail(run.Invalid, "%v", err)
		}
	}
	if !strings.Contains(request.Script, "profile.") {
		return nil
	}
	return o.unlockProfile()
}

func (o *outing) runScript(program *script.Program, args map[string]any, rehearse bool) run.Answer {
	scripts := o.scripts()
	outcome, ending := scripts.Run(o.ctx, program, args, rehearse)
	// The copy comes last, when the account's secrets are known.
	if _, err := scripts.Log(scriptFile, outcome, ending); errors.Join(err, o.workspace.Write(scriptFile, []byte(o.clean(program.Source)))) != nil {
		o.report.Notes = append(o.report.Notes, "The script's log could not be stored.")
	}
	answer := o.answer(atLine(ending))
	switch {
	case errors.Is(ending, guard.ErrRehearsed):
		answer = run.Answer{Status: run.Rehearsed, Wrote: run.No, Message: ending.Error(), Request: outcome.Stopped}
	case answer.Status == run.OK && len(outcome.Writes) > 0 && answer.Wrote == run.No:
		answer = run.Answer{Status: run.Refused, Wrote: run.No, Message: outcome.Warning()}
	case answer.Status == run.OK && answer.Wrote == run.Yes:
		answer.Message = outcome.Warning()
	}
	answer.Outputs = o.scriptOutputs(outcome)
	o.keepFlow(answer, program.Description, "", args)
	return answer
}

func (o *outing) scriptOutputs(outcome script.Outcome) map[string]any {
	outputs := map[string]any{"log": outcome.Output}
	if result, returned := outcome.Result(); returned {
		outputs["result"] = result
	}
	if len(outcome.Files) > maxScriptFiles {
		o.report.Notes = append(o.report.Notes, fmt.Sprintf("Only the first %d files are among the outputs. The workspace has all.", maxScriptFiles))
	}
	for i, name := range outcome.Files[:min(len(outcome.Files), maxScriptFiles)] {
		if file, err := o.File(name); err == nil {
			outputs[fmt.Sprintf("file_%d", i+1)] = file
		} else {
			o.report.Notes = append(o.report.Notes, fmt.Sprintf("%s could not be read: %v", name, err))
		}
	}
	return outputs
}

// atLine keeps a script's line in the failure, which an answer is made from.
func atLine(err error) error {
	failure, known := errors.AsType[*run.Failure](err)
	if !known {
		return err
	}
	placed := &run.Failure{Status: failure.Status, Message: err.Error(), Complete: true, RetryAfter: failure.RetryAfter}
	if ending, ok := errors.AsType[*script.Error](err); ok && ending.Line > 0 {
		placed.Problems = []run.Problem{{Line: ending.Line, Message: ending.Err.Error()}}
	}
	return placed
}
