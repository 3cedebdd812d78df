package app

import (
	"context"
	"maps"
	"slices"

	"github.com/clickwright/clickwright/internal/govern/redact"
	"github.com/clickwright/clickwright/internal/run"
)

// An edit returns what may be kept or shown of a value, given the name that it goes by.
type edit func(name, value string) string

// forCaller is for what a caller is owed: all but the password, the seed and the codes.
func forCaller(r redact.Redactor) edit {
	credentials := r.Credentials()
	return func(_, value string) string { return credentials.Secrets(value) }
}

// forReader is for whoever looks at a run later.
func forReader(r redact.Redactor) edit {
	return func(name, value string) string { return redact.Field(name, r.Text(value)) }
}

// redactAnswer returns a copy of the answer with its words redacted, and its data edited.
func redactAnswer(answer run.Answer, r redact.Redactor, data edit) run.Answer {
	answer.Message, answer.Expected, answer.Seen = r.Text(answer.Message), r.Text(answer.Expected), r.Text(answer.Seen)
	answer.Problems = slices.Clone(answer.Problems)
	for i := range answer.Problems {
		answer.Problems[i].Message = r.Text(answer.Problems[i].Message)
	}
	answer.Outputs, _ = redact.Walk(answer.Outputs, data).(map[string]any)
	answer.Confirmation, answer.Reference = data("", answer.Confirmation), data("", answer.Reference)
	answer.Request = redactRequest(answer.Request, data)
	answer.Report = redactReport(answer.Report, r, data)
	answer.Test, answer.Authoring = redactTrial(answer.Test, data), redactAuthoring(answer.Authoring, data)
	if answer.Settled != nil {
		settled := *answer.Settled
		settled.Note = r.Text(settled.Note)
		answer.Settled = &settled
	}
	return answer
}

func redactReport(report *run.Report, r redact.Redactor, data edit) *run.Report {
	if report == nil {
		return nil
	}
	shown := *report
	shown.Did, shown.Notes, shown.Writes = nil, nil, nil
	for _, deed := range report.Did {
		shown.Did = append(shown.Did, data("", deed))
	}
	for _, note := range report.Notes {
		shown.Notes = append(shown.Notes, r.Text(note))
	}
	for _, write := range report.Writes {
		shown.Writes = append(shown.Writes, run.Write{Request: *redactRequest(&write.Request, data), Fate: write.Fate})
	}
	return &shown
}

func redactRequest(request *run.Request, data edit) *run.Request {
	if request == nil {
		return nil
	}
	shown := &run.Request{Method: request.Method, URL: data("", request.URL)}
	for _, field := range request.Fields {
		shown.Fields = append(shown.Fields, run.RequestField{Name: data("", field.Name), Value: data(field.Name, field.Value)})
	}
	return shown
}

// redactRun makes a stored run fit to be shown. The store keeps the true answer, for a caller who repeats its key.
func (a *App) redactRun(ctx context.Context, scope run.Scope, r *run.Run) {
	if r != nil {
		one := []run.Run{*r}
		a.redactRuns(ctx, scope, one)
		*r = one[0]
	}
}

// redactRuns is [App.redactRun] for each of a list.
func (a *App) redactRuns(ctx context.Context, scope run.Scope, runs []run.Run) {
	redactors := map[string]redact.Redactor{}
	for i, r := range runs {
		if r.Answer == nil {
			continue
		}
		redactor, ok := redactors[r.Account]
		if !ok {
			redactor = a.knownRedactor(ctx, scope, r.Account)
			redactors[r.Account] = redactor
		}
		shown := redactAnswer(*r.Answer, redactor, forReader(redactor))
		runs[i].Answer = &shown
	}
}

// knownRedactor reads no reference, since looking at a run must not run a command.
// The passwords left the answer before it was stored.
func (a *App) knownRedactor(ctx context.Context, scope run.Scope, name string) redact.Redactor {
	account, err := a.store.Account(ctx, scope, name)
	if err != nil {
		return redact.Redactor{}
	}
	if u := a.recall(scope, account); u != nil {
		return u.redactor
	}
	refs := references(account.Secrets)
	maps.DeleteFunc(account.Secrets, func(name, _ string) bool { return refs[name] != "" })
	return redactorOf(account, account.Secrets)
}
