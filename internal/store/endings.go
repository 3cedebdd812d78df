package store

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/clickwright/clickwright/internal/run"
)

// A Result is one answer of a run, on its way to the caller's webhook.
type Result struct {
	Webhook string
	Answer  run.Answer
}

// SendResults has each answer that the run gets from now on sent to a webhook, if one is given.
func (s *Store) SendResults(ctx context.Context, scope run.Scope, runID, webhook string) error {
	if webhook == "" {
		return nil
	}
	return about("run", runID, s.db.write(ctx, func(ctx context.Context, q querier) error { return s.follow(ctx, q, scope, runID, webhook, "") }))
}

func (s *Store) follow(ctx context.Context, q querier, scope run.Scope, runID, webhook, schedule string) error {
	if webhook == "" && schedule == "" {
		return nil
	}
	_, err := q.exec(ctx, `INSERT INTO followed_runs (org, project, run_id, webhook, schedule) VALUES ($1, $2, $3, $4, $5)`,
		scope.Org, scope.Project, runID, s.sealOptional([]byte(webhook), place(scope, "webhook", runID)), schedule)
	return err
}

// An ending is what decides who is told of a run's answer.
type ending struct {
	run.Run
	schedule string
	// accountSet is when the account was last put, and rejected says that the site refuses its secrets.
	accountSet int64
	rejected   bool
	// effortMS and effortTokens are what its connector's task took when it was taught, where that was measured.
	effortMS, effortTokens int64
}

// answered stores the figures and the messages that follow from a run's answer, in the transaction that stores
// the answer. No crash can then lose one, and a run that recovery ends is told of like any other.
func (s *Store) answered(ctx context.Context, q querier, scope run.Scope, answer run.Answer, id string) error {
	e := ending{Run: run.Run{ID: id, Status: answer.Status}}
	var webhook []byte
	var queued, troubled bool
	var ended int64
	err := q.row(ctx, `SELECT r.kind, r.connector, r.version, r.account, f.webhook, COALESCE(f.schedule, ''),
		COALESCE(a.updated, 0), COALESCE(a.rejected, '') <> '', c.run_id IS NOT NULL,
		r.caller, r.ended, COALESCE(t.ms, 0), COALESCE(t.tokens, 0),
		EXISTS (SELECT 1 FROM messages m WHERE m.org = $1 AND m.project = $2 AND m.mended = 0 AND m.kind = $4 AND m.subject = r.id)
		OR EXISTS (SELECT 1 FROM messages m WHERE m.org = $1 AND m.project = $2 AND m.mended = 0 AND m.kind = $5 AND m.subject = r.connector)
		OR EXISTS (SELECT 1 FROM messages m WHERE m.org = $1 AND m.project = $2 AND m.mended = 0 AND m.kind = $6 AND m.subject = r.account)
		FROM runs r
		LEFT JOIN efforts t ON t.org = r.org AND t.project = r.project AND t.connector = r.connector
		LEFT JOIN followed_runs f ON f.org = r.org AND f.project = r.project AND f.run_id = r.id
		LEFT JOIN queued_calls c ON c.org = r.org AND c.project = r.project AND c.run_id = r.id
		LEFT JOIN accounts a ON a.org = r.org AND a.project = r.project AND a.name = r.account
		WHERE r.org = $1 AND r.project = $2 AND r.id = $3`, scope.Org, scope.Project, id, string(QuestionOpen), string(ConnectorBroken), string(SignInNeeded)).
		Scan(&e.Kind, &e.Connector, &e.Version, &e.Account, &webhook, &e.schedule, &e.accountSet, &e.rejected, &queued,
			&e.Caller, &ended, &e.effortMS, &e.effortTokens, &troubled)
	if e.Ended = timeOf(ended); err == nil {
		countAnswer(q, scope, e, answer)
		err = keepTrial(ctx, q, scope, id, answer)
	}
	if err == nil && queued {
		_, err = q.exec(ctx, `DELETE FROM queued_calls WHERE org = $1 AND project = $2 AND run_id = $3`, scope.Org, scope.Project, id)
	}
	if err == nil && len(webhook) > 0 {
		err = s.addResult(ctx, q, scope, e, webhook, answer)
	}
	if err != nil {
		return err
	}
	// Most answers have nothing to mend, which the query has found out.
	if troubled || answer.Settled != nil || e.schedule != "" {
		for _, cause := range e.mends(answer) {
			if err := mend(ctx, q, scope, cause); err != nil {
				return err
			}
		}
	}
	if cause, ok := e.raises(); ok {
		return s.raise(ctx, q, Message{Scope: scope, Cause: cause, Connector: e.Connector, RunID: id})
	}
	return nil
}

func (s *Store) addResult(ctx context.Context, q querier, scope run.Scope, e ending, sealed []byte, answer run.Answer) error {
	// A run must end even if its webhook cannot be read. Its result then fails to be sent, which is logged.
	webhook, _ := s.box.Open(sealed, place(scope, "webhook", e.ID))
	body, err := json.Marshal(Result{Webhook: string(webhook), Answer: answer})
	if err != nil {
		return err
	}
	return s.raise(ctx, q, Message{Scope: scope, Cause: Cause{RunResult, e.ID, newID("")}, Connector: e.Connector, RunID: e.ID, body: body})
}

// raises returns the cause for which a person is needed, if there is one. Whoever teaches or rehearses is there to see it.
func (e ending) raises() (Cause, bool) {
	switch {
	case e.Kind != run.Call && e.Kind != run.Canary:
		return Cause{}, false
	case e.Status == run.Held:
		return Cause{Kind: CallHeld, Subject: e.ID}, true
	case e.Status == run.Unknown:
		return Cause{Kind: WriteUnknown, Subject: e.ID}, true
	case e.Status == run.SignIn: // new secrets that fail too are news
		return Cause{SignInNeeded, e.Account, strconv.FormatInt(e.accountSet, 10)}, true
	case e.Status == run.Drift, e.Status == run.Refused && e.Kind == run.Canary:
		return Cause{ConnectorBroken, e.Connector, e.Version}, true
	}
	return Cause{Kind: ScheduleFailed, Subject: e.schedule}, e.schedule != "" && e.Status != run.OK && e.Status != run.Denied
}

// mends returns the causes that the answer shows to be over.
func (e ending) mends(answer run.Answer) []Cause {
	// A settlement tells of the past, and not of how the site is now.
	if answer.Settled != nil {
		return []Cause{{Kind: WriteUnknown, Subject: e.ID}}
	}
	causes := []Cause{{Kind: QuestionOpen, Subject: e.ID}}
	if e.Status != run.OK && e.Status != run.Rehearsed {
		return causes
	}
	causes = append(causes, Cause{ConnectorBroken, e.Connector, e.Version})
	if !e.rejected { // a connector that needs no sign-in works all the same
		causes = append(causes, Cause{Kind: SignInNeeded, Subject: e.Account})
	}
	if e.schedule != "" {
		causes = append(causes, Cause{Kind: ScheduleFailed, Subject: e.schedule})
	}
	return causes
}
