package app

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/redact"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/evidence"
	"github.com/clickwright/clickwright/internal/prove/proof"
	"github.com/clickwright/clickwright/internal/prove/receipt"
	"github.com/clickwright/clickwright/internal/run"
)

// runSnapshot takes the outcome from the run's receipt, so that the two cannot differ.
func (a *App) runSnapshot(ctx context.Context, p run.Principal, id string, parts []string) (proof.Snapshot, error) {
	r, kept, err := a.receiptOf(ctx, p, id)
	if err != nil {
		return proof.Snapshot{}, err
	}
	a.redactRun(ctx, p.Scope, r)
	f := proof.RunFacts{Receipt: connector.Digest(kept.Envelope), Message: r.Answer.Message, Outputs: r.Answer.Outputs}
	if f.Statement, err = receipt.Unchecked[receipt.Statement](kept.Envelope); err != nil {
		return proof.Snapshot{}, err
	}
	if slices.Contains(parts, proof.Inputs) {
		inputs, err := a.RunInputs(ctx, p, id)
		if unlessMissing(err) != nil {
			return proof.Snapshot{}, err
		}
		// The page is made to be passed on, so it has no personal data even from the run's own caller.
		f.Inputs, _ = redact.Walk(inputs.Inputs, forReader(a.knownRedactor(ctx, p.Scope, r.Account))).(map[string]any)
		f.Withheld = inputs.Withheld
	}
	if slices.Contains(parts, proof.TestCode) && f.Test != nil {
		code, err := a.Artifact(ctx, p, id, run.TestFile)
		if err != nil {
			return proof.Snapshot{}, err
		}
		if f.Code = string(code); connector.Digest(code) != f.Test.SHA256 {
			return proof.Snapshot{}, run.Fail(run.Invalid, "the code that run %s kept is not the code that it ran: leave it out", id)
		}
	}
	var shots [][2]string
	if f.Steps, shots, err = a.stepsToShow(ctx, p, r); err != nil {
		return proof.Snapshot{}, err
	}
	for i := 0; i < len(shots) && slices.Contains(parts, proof.Pictures); i++ {
		png, err := a.Artifact(ctx, p, id, shots[i][1])
		if err != nil {
			return proof.Snapshot{}, err
		}
		if http.DetectContentType(png) == "image/png" {
			f.Pictures = append(f.Pictures, proof.Picture{Caption: shots[i][0], PNG: png})
		}
	}
	return proof.Run(f, parts), nil
}

var stepOutcomes = map[string]proof.Value{
	"done": {Text: "Done", Tone: proof.Good}, "withheld": {Text: "Not sent", Tone: proof.Neutral},
	run.TestPassed: {Text: "Passed", Tone: proof.Good}, run.TestFailed: {Text: "Failed", Tone: proof.Bad},
	run.TestSkipped: {Text: "Skipped", Tone: proof.Wary}, run.TestStopped: {Text: "Stopped", Tone: proof.Wary},
}

// stepsToShow returns a run's steps or its tests, and the caption and the artifact of each picture of those.
func (a *App) stepsToShow(ctx context.Context, p run.Principal, r *run.Run) (steps []proof.RunStep, shots [][2]string, err error) {
	if r.Answer.Test != nil {
		for i, test := range r.Answer.Test.Tests {
			if steps = append(steps, proof.RunStep{Text: test.Title, Outcome: stepOutcomes[test.Outcome]}); test.Screenshot != "" {
				shots = append(shots, [2]string{fmt.Sprintf("Where test %d failed", i+1), test.Screenshot})
			}
		}
		return steps, shots, nil
	}
	timeline, err := a.Timeline(ctx, p, r.ID)
	for _, step := range timeline.Steps {
		if step.Kind == "note" {
			continue
		}
		shown := proof.RunStep{Text: step.Text, Outcome: stepOutcomes[step.Kind]}
		if step.Kind == "failed" && r.Wrote != run.No { // its write may well have landed
			shown.Outcome = proof.Value{Text: "Not confirmed", Tone: proof.Wary}
		}
		if steps = append(steps, shown); step.Picture != nil {
			shots = append(shots, [2]string{fmt.Sprintf("Step %d", len(steps)), path.Base(step.Picture.Path)})
		}
	}
	return steps, shots, err
}

// chainSnapshot is that of one requirement, or of the coverage for an empty key.
func (a *App) chainSnapshot(ctx context.Context, p run.Principal, key string, parts []string) (proof.Snapshot, error) {
	s, err := a.readStanding(ctx, p)
	if err != nil {
		return proof.Snapshot{}, err
	}
	rows, versions := s.Cover(s.results), proof.Versions{}
	for _, kind := range chain.Kinds {
		for _, item := range s.All(kind) {
			if item.InForce() {
				versions[item.Approved.Ref] = *item.Approved
			}
		}
	}
	untied := slices.ContainsFunc(s.suites, func(suite Suite) bool {
		return slices.ContainsFunc(suite.Pushes, func(push evidence.Push) bool { return push.Untied > 0 })
	})
	if key == "" {
		return proof.Coverage(rows, versions, parts).Omitting(untied), nil
	}
	at := slices.IndexFunc(rows, func(row chain.Covered) bool { return row.Key == key && row.Version > 0 })
	if at < 0 {
		return proof.Snapshot{}, missing("there is no approved requirement %s, and a draft is not shared: see `clickwright requirement list`", connector.Quote(key))
	}
	for _, c := range rows[at].Cases {
		if v, ok := versions[c.Automation]; ok && slices.Contains(parts, proof.TestCode) {
			if err := a.store.ChainVersion(ctx, p.Scope, v.Ref.Key(), v.Ref.Version(), &v); err != nil {
				return proof.Snapshot{}, err
			}
			versions[v.Ref] = v
		}
	}
	return proof.Requirement(rows[at], versions, parts).Omitting(untied), nil
}
