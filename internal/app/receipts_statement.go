package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/secrets"
	"github.com/clickwright/clickwright/internal/prove/receipt"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// statementOf tells of a run that has ended, from what was stored as it went: none of that changes afterwards.
// It also returns the values that a receipt binds only by a salted digest.
func (a *App) statementOf(ctx context.Context, scope run.Scope, r *run.Run) (receipt.Statement, map[string]any, error) {
	s := receipt.Statement{
		RunID: r.ID, Kind: r.Kind, Org: scope.Org, Project: scope.Project, Caller: r.Caller, Account: r.Account,
		Started: r.Started, Ended: r.Ended, Issued: time.Now().UTC().Truncate(time.Microsecond),
		Status: r.Status, Wrote: r.Wrote, Lane: r.Lane, FailedStep: r.Answer.FailedStep,
	}
	if t := r.Answer.Test; t != nil && t.SHA256 != "" {
		address := t.URL[:strings.IndexAny(t.URL+"?", "?#")] // the rest may be what opens a preview
		s.Test = &receipt.UsedTest{SHA256: t.SHA256, URL: address, Passed: t.Passed, Writes: t.Writes, EarlierWrites: r.Answer.EarlierWrites()}
	}
	inputs, errInputs := a.boundInputs(ctx, scope, r)
	var requests []run.Write
	var errConnector, errWrites, errArtifacts error
	s.Connector, errConnector = a.usedConnector(ctx, scope, r, inputs != nil)
	s.Writes, requests, errWrites = a.releasedWrites(ctx, scope, r)
	s.Artifacts, errArtifacts = a.digestedFiles(ctx, scope, r)
	errDecisions := a.addDecisions(ctx, scope, r, &s)

	values := map[string]any{}
	if inputs != nil {
		values[receipt.Inputs] = inputs
	}
	asked, errBrief := a.store.Brief(ctx, scope, r.ID)
	if asked != nil {
		values[receipt.Brief] = asked
	}
	if len(r.Answer.Outputs) > 0 {
		values[receipt.Outputs] = r.Answer.Outputs
	}
	if len(requests) > 0 {
		values[receipt.Writes] = requests
	}
	return s, values, errors.Join(errInputs, unlessMissing(errBrief), errConnector, errWrites, errArtifacts, errDecisions)
}

// usedConnector returns nil for a run that has no connector.
func (a *App) usedConnector(ctx context.Context, scope run.Scope, r *run.Run, hasInputs bool) (*receipt.UsedConnector, error) {
	used := &receipt.UsedConnector{ID: r.Connector, Version: r.Version}
	if r.Answer.Report != nil {
		used.ID = cmp.Or(r.Answer.Report.Connector, used.ID)
	}
	if used.ID == "" {
		return nil, nil
	}
	if used.Version == "" {
		return used, nil
	}
	c, madeIn, err := a.versionWithRun(ctx, scope, used.ID, used.Version)
	if err != nil {
		return used, unlessMissing(err)
	}
	switch used.Use = receipt.Ran; {
	case madeIn == r.ID || r.Kind == run.Teach || r.Kind.Steered():
		used.Use = receipt.Made
	case r.Kind == run.Repair, r.Kind == run.Rehearsal && !hasInputs: // the second is the proof of an edit
		used.Use = receipt.Tried
	}
	used.SHA256, err = receipt.DocumentDigest(c)
	return used, err
}

// versionWithRun returns a version or a draft, and the run that made it.
func (a *App) versionWithRun(ctx context.Context, scope run.Scope, id, version string) (*connector.Connector, string, error) {
	if store.IsDraft(version) {
		d, err := a.store.Draft(ctx, scope, id, version)
		return d.Connector, d.RunID, err
	}
	versions, err := a.store.Versions(ctx, scope, id)
	for _, v := range versions {
		if v.Connector.Version == version {
			return v.Connector, v.RunID, nil
		}
	}
	return nil, "", cmp.Or(err, ErrNotFound)
}

// boundInputs returns a call's values where all of them were kept. Where they were not, it
// returns their keyed digest, which only this installation can check. A run without inputs has nil.
func (a *App) boundInputs(ctx context.Context, scope run.Scope, r *run.Run) (any, error) {
	if r.Kind != run.Call && r.Kind != run.Rehearsal {
		return nil, nil
	}
	digest, errDigest := a.store.InputsDigest(ctx, scope, r.ID)
	trace, errTrace := a.store.Trace(ctx, scope, r.ID)
	evidence, errEvidence := a.store.Evidence(ctx, scope, r.ID)
	if err := errors.Join(errDigest, errTrace, unlessMissing(errEvidence)); err != nil {
		return nil, err
	}
	var held connector.Values
	if r.Answer.ApprovalID != "" {
		approval, errApproval := a.store.Approval(ctx, scope, r.Answer.ApprovalID)
		c, errConnector := a.stored(ctx, scope, r.Connector, r.Version)
		if err := errors.Join(errApproval, errConnector); err != nil {
			return nil, err
		}
		held, _ = c.Bind(approval.Call.Inputs)
	}
	if digest == "" { // of the runs that have inputs, that is the rehearsal of a held call
		if held == nil {
			return nil, nil
		}
		return withoutFileContents(held), nil
	}
	for _, values := range []connector.Values{evidence.Inputs, trace.Inputs, held} {
		if values != nil && a.inputsDigest(r.Account, values) == digest {
			return withoutFileContents(values), nil
		}
	}
	return digest, nil
}

// inputsDigest is the one that a call is started with.
func (a *App) inputsDigest(account string, values connector.Values) string {
	canonical, _ := json.Marshal([]any{account, values}) // texts cannot fail
	return a.box.Digest(canonical)
}

// withoutFileContents leaves each file its name and its SHA-256.
func withoutFileContents(values connector.Values) connector.Values {
	light := maps.Clone(values)
	for key := range values {
		if values.FileDigest(key) != "" {
			delete(light, key+".content")
		}
	}
	return light
}

// releasedWrites returns the writes as a receipt shows them, and their requests as far as those were kept.
func (a *App) releasedWrites(ctx context.Context, scope run.Scope, r *run.Run) (shown []receipt.ReleasedWrite, requests []run.Write, err error) {
	marks, errMarks := a.store.Marks(ctx, scope, r.ID)
	events, errEvents := a.store.PastEvents(ctx, scope, r.ID)
	evidence, errEvidence := a.store.Evidence(ctx, scope, r.ID)
	if err := errors.Join(errMarks, errEvents, unlessMissing(errEvidence)); err != nil {
		return nil, nil, err
	}
	for _, mark := range marks {
		var request run.Request
		if kept := evidence.Requests[mark.Step]; kept != nil {
			request = *kept
		} else if at := slices.IndexFunc(events, func(e run.Event) bool { return e.Kind == run.Writing && e.Step == mark.Step }); at >= 0 {
			if line, ok := strings.CutPrefix(events[at].Message, "sending "); ok {
				request.Method, request.URL, _ = strings.Cut(line, " ")
			}
		}
		write := receipt.ReleasedWrite{Step: mark.Step, At: mark.At, Method: request.Method}
		if address, err := url.Parse(request.URL); err == nil {
			write.Host = address.Host
		}
		shown, requests = append(shown, write), append(requests, run.Write{Request: request, Fate: "released"})
	}
	switch answer := r.Answer; {
	case answer.Report != nil && len(answer.Report.Writes) > 0:
		requests = answer.Report.Writes
	case r.Status == run.Rehearsed && answer.Request != nil:
		requests = append(requests, run.Write{Request: *answer.Request, Fate: "not sent"})
	}
	return shown, requests, nil
}

func (a *App) digestedFiles(ctx context.Context, scope run.Scope, r *run.Run) (files []receipt.DigestedFile, err error) {
	for _, name := range r.Artifacts {
		switch data, err := a.store.Artifact(ctx, scope, r.ID, name); {
		case err == nil:
			files = append(files, receipt.DigestedFile{Name: name, SHA256: connector.Digest(data), Size: len(data)})
		case errors.Is(err, ErrNotFound), errors.Is(err, secrets.ErrDamaged):
			files = append(files, receipt.DigestedFile{Name: name})
		default:
			return nil, err
		}
	}
	return files, nil
}

// addDecisions adds who approved or denied the call, and who settled it.
func (a *App) addDecisions(ctx context.Context, scope run.Scope, r *run.Run, s *receipt.Statement) error {
	if id := r.Answer.ApprovalID; id != "" {
		held, err := a.store.Approval(ctx, scope, id)
		if err != nil {
			return err
		}
		if held.RunID == r.ID { // and not a rehearsal of it
			s.Approval = &receipt.Decided{Verdict: string(held.State), By: held.DecidedBy, At: held.Decided}
		}
	}
	how := r.Answer.Settled
	if how == nil {
		return nil
	}
	s.Settled = &receipt.Decided{Verdict: "not-landed", By: how.By, Lookup: how.Lookup, At: how.At}
	if r.Wrote == run.Yes {
		s.Settled.Verdict = "landed"
	}
	earlier, err := a.store.Receipt(ctx, scope, r.ID, run.Unknown)
	if err == nil {
		s.Supersedes = connector.Digest(earlier.Envelope)
	}
	return unlessMissing(err)
}
