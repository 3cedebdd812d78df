package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// maxHistory is how many of an item's changes are shown.
const maxHistory = 200

// mayReadChain lets in a token that can only approve, as nobody can decide on what they cannot see.
func mayReadChain(p run.Principal) error {
	if roles.CheckProject(p, run.MayApprove) == nil {
		return nil
	}
	return roles.CheckProject(p, run.MayView)
}

// readChain returns the project's graph to a principal who may see it.
func (a *App) readChain(ctx context.Context, p run.Principal) (*chain.Graph, error) {
	if err := a.refused(p, "", mayReadChain(p)); err != nil {
		return nil, err
	}
	return a.graph(ctx, p.Scope)
}

// graph returns the items without their code, to a use case that has authorised its principal.
func (a *App) graph(ctx context.Context, scope run.Scope) (*chain.Graph, error) {
	rows, err := a.store.ChainItems(ctx, scope)
	g := chain.NewGraph()
	for _, row := range rows {
		item := &chain.Item{Revision: row.Revision}
		if err := json.Unmarshal(row.Head, item); err != nil {
			return nil, fmt.Errorf("item %q: %w", row.Key, err)
		}
		g.Put(item)
	}
	return g, err
}

// withChain runs use on the project's graph, and again on a fresh one whenever an item was changed under it.
func withChain[T any](ctx context.Context, a *App, scope run.Scope, use func(*chain.Graph) (T, error)) (value T, err error) {
	for {
		g, err := a.graph(ctx, scope)
		if err != nil {
			return value, err
		}
		if value, err = use(g); !errors.Is(err, store.ErrChanged) {
			return value, err
		}
	}
}

// withItem is [withChain] for one item, with its code.
func withItem[T any](ctx context.Context, a *App, scope run.Scope, key string, use func(*chain.Graph, *chain.Item) (T, error)) (T, error) {
	return withChain(ctx, a, scope, func(g *chain.Graph) (none T, err error) {
		item := g.Item(key)
		if item == nil {
			return none, missing("there is no requirement, case or automation %s: see `clickwright requirement list`", connector.Quote(key))
		}
		if err := a.loadCode(ctx, scope, item); err != nil {
			return none, err
		}
		return use(g, item)
	})
}

func (a *App) loadCode(ctx context.Context, scope run.Scope, item *chain.Item) error {
	if item.Kind != chain.Automation {
		return nil
	}
	if item.Approved != nil {
		if err := a.store.ChainVersion(ctx, scope, item.Key, item.Version(), item.Approved); err != nil {
			return err
		}
	}
	if item.Draft == nil {
		return nil
	}
	code, err := a.store.ChainCode(ctx, scope, item.Key, item.Revision)
	item.Draft.Code = string(code)
	return err
}

// updateOf returns what stores an item after those changes.
func updateOf(p run.Principal, item *chain.Item, changes ...chain.Change) (u store.ChainUpdate) {
	encode := func(value any) []byte {
		data, _ := json.Marshal(value) // texts, numbers and times of today always can be
		return data
	}
	head := *item
	if item.Draft != nil {
		head.Draft, u.Code = new(*item.Draft), []byte(item.Draft.Code)
		head.Draft.Code = ""
	}
	if item.Approved != nil {
		head.Approved = new(*item.Approved)
		head.Approved.Code = ""
	}
	if item.Kind == chain.Automation && item.InForce() {
		u.Subject = subjectOf(item.Approved.Content)
	}
	u.Key, u.Revision, u.Head = item.Key, item.Revision, encode(head)
	for _, change := range changes {
		detail := map[string]string{"digest": change.Digest, "note": change.Note, "owner": p.Owner}
		if change.Version > 0 {
			detail["version"] = strconv.Itoa(change.Version)
		}
		if change.Action == string(chain.Approved) {
			u.Version, u.Approved = change.Version, encode(item.Approved)
			if detail["authors"] = roles.List(item.Approved.Authors, ","); item.Approved.Proof != nil {
				detail["run"], detail["sha256"] = item.Approved.Proof.RunID, item.Approved.SHA256
			}
		}
		u.Changes, u.Audit = append(u.Changes, encode(change)), append(u.Audit, auditEntry(p, string(item.Kind)+"."+change.Action, item.Key, detail))
	}
	return u
}

func subjectOf(automation chain.Content) string {
	return store.TrialSubject(automation.SHA256, automation.URL)
}

// Items lists requirements, cases and automation.
func (a *App) Items(ctx context.Context, p run.Principal, filter chain.Filter) (chain.Page, error) {
	g, err := a.readChain(ctx, p)
	if err != nil {
		return chain.Page{}, err
	}
	return g.List(filter)
}

// Item returns a requirement, a case or an automation, with its history and what the principal can do with it.
func (a *App) Item(ctx context.Context, p run.Principal, key string) (chain.Detail, error) {
	if err := a.refused(p, key, mayReadChain(p)); err != nil {
		return chain.Detail{}, err
	}
	return withItem(ctx, a, p.Scope, key, func(g *chain.Graph, item *chain.Item) (chain.Detail, error) { return a.describeItem(ctx, p, g, item) })
}

func (a *App) describeItem(ctx context.Context, p run.Principal, g *chain.Graph, item *chain.Item) (chain.Detail, error) {
	d := g.Describe(item)
	changes, err := a.store.ChainChanges(ctx, p.Scope, item.Key, item.Revision, maxHistory)
	if err != nil {
		return d, err
	}
	d.History = make([]chain.Change, len(changes))
	for i, document := range changes {
		if err := json.Unmarshal(document, &d.History[i]); err != nil {
			return d, err
		}
	}
	var unfit, barred, unproven error
	if item.Draft != nil {
		d.Weaker, unfit = a.submittable(ctx, p.Scope, g, item)
		d.Proof, unproven = a.proofOf(ctx, p.Scope, g, item)
		barred = a.barred(ctx, p, item)
	}
	for _, err := range []error{unfit, barred, unproven} {
		if err != nil && run.StatusOf(err) == "" {
			return d, err
		}
	}
	drafting, deciding := roles.CheckProject(p, run.MayTeach), roles.CheckProject(p, run.MayApprove)
	d.Actions = chain.Actions{
		Edit:     chain.Unless(drafting),
		Submit:   chain.Unless(drafting, item.NeedsDraft("", ""), unfit),
		Approve:  chain.Unless(deciding, item.NeedsDraft("", chain.Submitted), barred, unfit, unproven),
		SendBack: chain.Unless(deciding, item.NeedsDraft("", chain.Submitted)),
		Discard:  chain.Unless(mayDiscard(p), item.NeedsDraft("", "")),
		Retire:   chain.Unless(deciding, retirable(item)),
	}
	if d.Actions.Submit.Allowed && item.Draft.Status == chain.Submitted {
		d.Actions.Submit = chain.Permission{Why: "it is submitted already"}
	}
	return d, nil
}

// ItemVersion returns an approved version, the newest where the ref names none. It may since have been replaced or retired.
func (a *App) ItemVersion(ctx context.Context, p run.Principal, ref chain.Ref) (chain.Version, error) {
	if err := a.refused(p, string(ref), mayReadChain(p)); err != nil {
		return chain.Version{}, err
	}
	return withItem(ctx, a, p.Scope, ref.Key(), func(_ *chain.Graph, item *chain.Item) (v chain.Version, err error) {
		switch {
		case item.Approved == nil:
			return v, missing("%s has no approved version", item.Key)
		case string(ref) == ref.Key():
			return *item.Approved, nil
		case ref.Version() == 0 || ref.Version() > item.Version():
			return v, missing("there is no version %s: the newest is %s", connector.Quote(string(ref)), item.Approved.Ref)
		}
		err = a.store.ChainVersion(ctx, p.Scope, item.Key, ref.Version(), &v)
		return v, err
	})
}
