package app

import (
	"context"
	"slices"

	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
)

// secondPerson tells an installation of one how to get an approver.
const secondPerson = "To add one, run `clickwright member set NAME --kind person --role approver` and `clickwright token issue NAME` " +
	"on the data folder itself, with CLICKWRIGHT_URL unset. That person approves with the token in CLICKWRIGHT_TOKEN, or in the console"

// barred returns why the principal is not a second person for an item's draft.
func (a *App) barred(ctx context.Context, p run.Principal, item *chain.Item) error {
	refuse := func(format string, args ...any) error { return run.Fail(run.Blocked, format, args...) }
	if p.Token == "" && p.Name == Local.Name {
		return refuse("on the data folder itself nothing shows that you are a second person, so approving takes an approver's token. %s", secondPerson)
	}
	members, err := a.store.Members(ctx, p.Scope)
	if err != nil {
		return err
	}
	authors := slices.Clone(item.Draft.Authors)
	for _, m := range members { // an agent may have changed hands since
		if m.Owner != "" && slices.Contains(item.Draft.Authors, m.Name) {
			authors = append(authors, m.Owner)
		}
	}
	if slices.Contains(authors, Local.Name) { // the first token goes to whoever starts the server on the data folder
		authors = append(authors, Administrator.Name)
	}
	at := slices.IndexFunc(authors, p.MayBe)
	switch others := slices.ContainsFunc(members, func(m Member) bool {
		return m.Owner == "" && roles.Has(m.Role, run.MayApprove) && !slices.Contains(authors, m.Name)
	}); {
	case at < 0:
		return nil
	case !slices.Contains(authors, p.Name):
		return refuse("%s had a hand in this draft and issued this token, so could be the one who holds it: "+
			"use a token from another administrator, or one issued on the data folder itself", authors[at])
	case others:
		return refuse("this draft is from %s, and nobody approves their own or their agent's: ask another approver", roles.List(item.Draft.Authors, ", "))
	}
	return refuse("this draft is from %s, and nobody approves their own or their agent's. The project has no other approver. %s",
		roles.List(item.Draft.Authors, ", "), secondPerson)
}

// ApproveDraft makes the submitted draft with that digest the item's next version. It is for package decide.
func (a *App) ApproveDraft(ctx context.Context, p run.Principal, key, digest, note string) (chain.Summary, error) {
	if err := a.AuthoriseProject(p, run.MayApprove); err != nil {
		return chain.Summary{}, err
	}
	return a.changeItem(ctx, p, key, func(g *chain.Graph, item *chain.Item) ([]chain.Change, error) {
		if err := item.NeedsDraft(digest, chain.Submitted); err != nil {
			return nil, err
		}
		if err := a.barred(ctx, p, item); run.StatusOf(err) == run.Blocked {
			return nil, a.refused(p, item.Key, err)
		} else if err != nil {
			return nil, err
		}
		if digest == "" {
			return nil, run.Fail(run.Invalid, "digest is missing: give that of the draft which you have read, as `clickwright %s show %s` prints it", item.Kind, item.Key)
		}
		// What it hangs on, and the rules, may have changed since it was submitted.
		if _, err := a.submittable(ctx, p.Scope, g, item); err != nil {
			return nil, err
		}
		proof, err := a.proofOf(ctx, p.Scope, g, item)
		if err == nil && proof != nil {
			err = a.checkProof(ctx, p, item.Draft.Content, proof)
		}
		if err != nil {
			return nil, err
		}
		return []chain.Change{item.Approve(p, note, proof)}, nil
	})
}

// SendDraftBack returns a submitted draft to its authors. It is for package decide.
func (a *App) SendDraftBack(ctx context.Context, p run.Principal, key, digest, reason string) (chain.Summary, error) {
	if err := a.AuthoriseProject(p, run.MayApprove); err != nil {
		return chain.Summary{}, err
	}
	return a.changeItem(ctx, p, key, func(_ *chain.Graph, item *chain.Item) ([]chain.Change, error) {
		if err := item.NeedsDraft(digest, chain.Submitted); err != nil {
			return nil, err
		}
		return []chain.Change{item.SendBack(p, reason)}, nil
	})
}

func mayDiscard(p run.Principal) error {
	if err := roles.CheckProject(p, run.MayTeach); err != nil || !p.Agent {
		return err
	}
	return run.Fail(run.Blocked, "%s is an agent, and only a person may discard a draft: ask an author", p.Name)
}

// DiscardDraft drops an item's draft. It is for package decide.
func (a *App) DiscardDraft(ctx context.Context, p run.Principal, key, digest string) (chain.Summary, error) {
	if err := a.refused(p, key, mayDiscard(p)); err != nil {
		return chain.Summary{}, err
	}
	return a.changeItem(ctx, p, key, func(_ *chain.Graph, item *chain.Item) ([]chain.Change, error) {
		if err := item.NeedsDraft(digest, ""); err != nil {
			return nil, err
		}
		return []chain.Change{item.Discard(p)}, nil
	})
}

func retirable(item *chain.Item) error {
	switch {
	case item.Approved == nil:
		return run.Fail(run.Invalid, "%s has no approved version to retire: a draft is discarded", item.Key)
	case item.Retired != nil:
		return run.Fail(run.Invalid, "%s retired %s already", item.Retired.By, item.Key)
	}
	return nil
}

// RetireItem takes an item out of force, and keeps its versions and history. It is for package decide.
func (a *App) RetireItem(ctx context.Context, p run.Principal, key, digest, reason string) (chain.Summary, error) {
	if err := a.AuthoriseProject(p, run.MayApprove); err != nil {
		return chain.Summary{}, err
	}
	return a.changeItem(ctx, p, key, func(_ *chain.Graph, item *chain.Item) ([]chain.Change, error) {
		if err := retirable(item); err != nil {
			return nil, err
		}
		if digest != "" && digest != item.Approved.Digest {
			return nil, run.Fail(run.Invalid, "%s is not the version with that digest: read it again", item.Approved.Ref)
		}
		return []chain.Change{item.Retire(p, reason)}, nil
	})
}
