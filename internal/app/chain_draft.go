package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/rules"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// ProposeFile is [App.Propose] for a YAML or JSON file with one proposal or a list of them.
func (a *App) ProposeFile(ctx context.Context, p run.Principal, file []byte) ([]chain.Summary, error) {
	if err := a.AuthoriseProject(p, run.MayTeach); err != nil {
		return nil, err
	}
	proposals, mistakes := chain.Read(file)
	if len(mistakes) > 0 {
		return nil, chain.Refusal(mistakes)
	}
	return a.Propose(ctx, p, proposals...)
}

// Propose stores drafts of requirements, cases and automation: all of them, or none.
func (a *App) Propose(ctx context.Context, p run.Principal, proposals ...chain.Proposal) ([]chain.Summary, error) {
	if err := a.AuthoriseProject(p, run.MayTeach); err != nil {
		return nil, err
	}
	// numbered says which of several proposals a failure is about.
	numbered := func(i int, err error) error {
		if failure, ok := errors.AsType[*run.Failure](err); ok && len(proposals) > 1 {
			failure.Message = fmt.Sprintf("nothing was stored, because of draft %d: %s", i+1, failure.Message)
		}
		return err
	}
	proposals = slices.Clone(proposals)
	for i := range proposals {
		if err := a.takeCode(ctx, p, &proposals[i]); err != nil {
			return nil, numbered(i, err)
		}
	}
	return withChain(ctx, a, p.Scope, func(g *chain.Graph) ([]chain.Summary, error) {
		var updates []store.ChainUpdate
		summaries := []chain.Summary{}
		for i, proposal := range proposals {
			item, err := g.Target(proposal)
			if err == nil && slices.ContainsFunc(summaries, func(s chain.Summary) bool { return s.Key == item.Key }) {
				err = run.Fail(run.Invalid, "an earlier draft is for %s too", item.Key)
			}
			var changes []chain.Change
			if err == nil {
				changes, err = a.propose(ctx, p, g, item, proposal)
			}
			if err != nil {
				return nil, numbered(i, err)
			}
			if summaries = append(summaries, g.Summarise(item)); len(changes) > 0 {
				updates = append(updates, updateOf(p, item, changes...))
			}
		}
		return summaries, a.store.UpdateChain(ctx, p.Scope, updates...)
	})
}

func (a *App) propose(ctx context.Context, p run.Principal, g *chain.Graph, item *chain.Item, proposal chain.Proposal) (changes []chain.Change, err error) {
	if err := a.loadCode(ctx, p.Scope, item); err != nil {
		return nil, err
	}
	drafted, err := g.Propose(item, proposal, p)
	if err != nil {
		return nil, err
	}
	if drafted != nil {
		changes = append(changes, *drafted)
	}
	if !proposal.Submit || item.Status() == chain.Submitted || item.Draft == nil {
		return changes, nil
	}
	if _, err := a.submittable(ctx, p.Scope, g, item); err != nil {
		return nil, err
	}
	return append(changes, item.Submit(p)), nil
}

// takeCode gives a proposal the code of the run that it names, and spells any code as the runner is given it.
func (a *App) takeCode(ctx context.Context, p run.Principal, proposal *chain.Proposal) (err error) {
	if proposal.Run != "" {
		if proposal.Code != "" {
			return run.Fail(run.Invalid, "give code or a run to take it from, and not both")
		}
		ran, err := a.testOfRun(ctx, p, proposal.Run)
		if err != nil {
			return err
		}
		proposal.Code, proposal.URL, proposal.Account = ran.Code, cmp.Or(proposal.URL, ran.URL), cmp.Or(proposal.Account, ran.Account)
		proposal.MaxWrites = cmp.Or(proposal.MaxWrites, ran.MaxWrites)
	}
	proposal.Code, err = rules.Decode([]byte(proposal.Code))
	return err
}

// Submit hands in an item's draft for review. With a digest, only that draft is.
func (a *App) Submit(ctx context.Context, p run.Principal, key, digest string) (chain.Summary, error) {
	if err := a.AuthoriseProject(p, run.MayTeach); err != nil {
		return chain.Summary{}, err
	}
	return a.changeItem(ctx, p, key, func(g *chain.Graph, item *chain.Item) ([]chain.Change, error) {
		if err := item.NeedsDraft(digest, ""); err != nil || item.Draft.Status == chain.Submitted {
			return nil, err
		}
		if _, err := a.submittable(ctx, p.Scope, g, item); err != nil {
			return nil, err
		}
		return []chain.Change{item.Submit(p)}, nil
	})
}

// changeItem stores what change does to an item, unless somebody else changed it first. Then change is asked again.
func (a *App) changeItem(ctx context.Context, p run.Principal, key string, change func(*chain.Graph, *chain.Item) ([]chain.Change, error)) (chain.Summary, error) {
	return withItem(ctx, a, p.Scope, key, func(g *chain.Graph, item *chain.Item) (chain.Summary, error) {
		changes, err := change(g, item)
		if err == nil && len(changes) > 0 {
			err = a.store.UpdateChain(ctx, p.Scope, updateOf(p, item, changes...))
		}
		return g.Summarise(item), err
	})
}

// submittable returns why a draft is not fit for review. Beside that come the ways in which it is weaker than the approved automation.
func (a *App) submittable(ctx context.Context, scope run.Scope, g *chain.Graph, item *chain.Item) (weaker []string, err error) {
	if err := g.Fit(item); err != nil || item.Kind != chain.Automation {
		return nil, err
	}
	draft := item.Draft
	address, err := connector.ParseURL(draft.URL)
	if err != nil {
		return nil, err
	}
	checked, err := TestCheck{Code: draft.Code, Hosts: append([]string{address.Host}, draft.Hosts...)}.Run()
	if err != nil {
		return nil, err
	}
	if !checked.Accepted {
		return nil, breaches("the code of "+item.Key+" breaks the rules for tests", checked.Findings)
	}
	if item.Approved == nil { // a retired version still sets the bar
		return nil, nil
	}
	// A title whose marker has followed the case is the same title.
	marked := strings.NewReplacer(item.Approved.Case.Marker(), draft.Case.Marker())
	findings, err := rules.Weakened([]byte(marked.Replace(item.Approved.Code)), []byte(marked.Replace(draft.Code)))
	if err != nil || len(findings) == 0 {
		return nil, err
	}
	for _, finding := range findings {
		weaker = append(weaker, finding.String())
	}
	var then chain.Version
	if err := a.store.ChainVersion(ctx, scope, item.Approved.Case.Key(), item.Approved.Case.Version(), &then); err != nil {
		return nil, err
	}
	if then.AsksTheSame(g.Item(draft.Case.Key()).Approved.Content) {
		return weaker, breaches(fmt.Sprintf("the draft proves less than %s, although the steps of %s are the same. "+
			"If less is to be expected, change the case first", item.Approved.Ref, draft.Case.Key()), findings)
	}
	return weaker, nil
}

func breaches(lead string, findings []rules.Finding) error {
	failure := &run.Failure{Status: run.Invalid}
	for _, f := range findings {
		failure.Problems = append(failure.Problems, run.Problem{Field: "code", Line: f.Line, Message: f.Message})
	}
	failure.Message = lead + ": " + listProblems(failure.Problems)
	return failure
}
