package chain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

func invalid(format string, args ...any) error { return run.Fail(run.Invalid, format, args...) }

func changeBy(p run.Principal, action, digest, note string) Change {
	return Change{Action: action, By: p.Name, At: time.Now().UTC(), Digest: digest, Note: note}
}

// Target returns the item that a proposal is for. A new one has the next key, and is not in the graph yet.
func (g *Graph) Target(p Proposal) (*Item, error) {
	if p.Kind != "" && p.Kind.Prefix() == "" {
		return nil, invalid("kind must be requirement, case or automation")
	}
	if p.Key != "" {
		item := g.Item(p.Key)
		switch {
		case item == nil:
			return nil, invalid("there is no %s to edit: leave the key out for a new one", connector.Quote(p.Key))
		case p.Kind != "" && p.Kind != item.Kind:
			return nil, invalid("%s is %s, and not %s", item.Key, item.Kind.one(), p.Kind.one())
		}
		return item, nil
	}
	kind, given := cmp.Or(p.Kind, Requirement), p.fields()
	for _, other := range Kinds {
		if p.Kind == "" && len(given[other]) > len(given[kind]) {
			kind = other
		}
	}
	if parent := g.Item(p.Case.Key()); kind == Automation && parent != nil && parent.Kind == Case {
		if item := g.AutomationOf(parent.Key); item != nil && item.Draft != nil {
			return nil, invalid("%s has the automation %s, with a draft: name that key to edit it", parent.Key, item.Key)
		} else if item != nil {
			return item, nil
		}
	}
	if len(g.items) >= MaxItems {
		return nil, invalid("a project has at most %d requirements, cases and automations", MaxItems)
	}
	return &Item{Key: fmt.Sprint(kind.Prefix(), g.last[kind]+1), Kind: kind}, nil
}

// Propose gives the item its next draft, and puts it in the graph. The item's code must be loaded.
// There is no change where the item has that content already.
func (g *Graph) Propose(item *Item, p Proposal, by run.Principal) (*Change, error) {
	switch was := item.Draft; {
	case p.Digest != "" && (was == nil || was.Digest != p.Digest):
		return nil, invalid("the draft of %s has changed since you read it: read it again", item.Key)
	case p.Digest == "" && by.Agent && was != nil && was.By != by.Name:
		return nil, Unread(item.Key, was.By)
	}
	content := p.over(item.Latest())
	mistakes := content.mistakes(item.Kind)
	if len(mistakes) == 0 {
		mistakes = g.pin(item, &content)
	}
	if len(mistakes) > 0 {
		return nil, Refusal(mistakes)
	}
	switch same := item.InForce() && content.prose() == item.Approved.prose(); {
	case same && item.Draft == nil, item.Draft != nil && content.prose() == item.Draft.prose():
		return nil, nil
	case same:
		return nil, invalid("that is what %s says already: discard the draft to go back to it", item.Approved.Ref)
	}
	draft := cmp.Or(item.Draft, new(Draft))
	change := changeBy(by, "drafted", content.digestAs(RefTo(item.Key, item.Version()+1)), "")
	draft.Content, draft.Status, draft.Digest = content, Drafted, change.Digest
	draft.By, draft.Edited, draft.Agent = by.Name, change.At, draft.Agent || by.Agent
	draft.sign(by)
	item.Draft = draft
	g.Put(item)
	return &change, nil
}

// Unread is the error for an agent that would replace another's draft unseen.
func Unread(key, by string) error {
	return invalid("%s has a draft by %s, which an agent replaces only by giving its digest: read it first", key, by)
}

// Refusal is the error for a proposal with those mistakes.
func Refusal(mistakes connector.Mistakes) error {
	failure, messages := &run.Failure{Status: run.Invalid}, make([]string, len(mistakes))
	for i, m := range mistakes {
		if messages[i] = m.Message; m.Line > 0 {
			messages[i] = fmt.Sprintf("line %d: %s", m.Line, m.Message)
		}
		failure.Problems = append(failure.Problems, run.Problem(m))
	}
	failure.Message = strings.Join(messages, "; ")
	return failure
}

// pin gives each of the content's parents its version.
func (g *Graph) pin(item *Item, c *Content) (m connector.Mistakes) {
	one := func(field string, kind Kind, ref Ref) Ref {
		switch parent, pinned := g.Item(ref.Key()), strings.Contains(string(ref), "@"); {
		case parent == nil || parent.Kind != kind:
			m.Add(0, field, "%s names %s, and there is no such %s", field, connector.Quote(ref.Key()), kind)
		case parent.Approved == nil:
			m.Add(0, field, "%s names %s, which has no approved version: have it approved first", field, parent.Key)
		case !pinned:
			return parent.Approved.Ref
		case ref.Version() == 0 || ref.Version() > parent.Version():
			m.Add(0, field, "%s names %s, and the newest approved version is %s", field, connector.Quote(string(ref)), parent.Approved.Ref)
		default:
			return RefTo(parent.Key, ref.Version())
		}
		return ""
	}
	for i, ref := range c.Verifies {
		if c.Verifies[i] = one("verifies", Requirement, ref); c.Verifies[i] != "" && hangsOn(Content{Verifies: c.Verifies[:i]}, c.Verifies[i].Key()) {
			m.Add(0, "verifies", "verifies names %s twice", c.Verifies[i].Key())
		}
	}
	if item.Kind != Automation {
		return m
	}
	if c.Case = one("case", Case, c.Case); c.Case == "" {
		return m
	}
	switch own, other := item.Latest().Case.Key(), g.AutomationOf(c.Case.Key()); {
	case own != "" && own != c.Case.Key():
		m.Add(0, "case", "%s is the automation of %s, and stays so: propose another for %s", item.Key, own, c.Case.Key())
	case other != nil && other.Key != item.Key:
		m.Add(0, "case", "%s has the automation %s: edit that", c.Case.Key(), other.Key)
	}
	c.Title = cmp.Or(c.Title, g.items[c.Case.Key()].Approved.Title)
	return m
}

// sign makes the principal an author, with the person who answers for it.
func (d *Draft) sign(p run.Principal) {
	for _, name := range []string{p.Name, p.Owner} {
		if name != "" && !slices.Contains(d.Authors, name) {
			d.Authors = append(d.Authors, name)
		}
	}
}

// NeedsDraft returns why the item has no draft with that digest and, if one is given, that status. An empty digest fits any.
func (i *Item) NeedsDraft(digest string, status Status) error {
	switch {
	case i.Draft == nil:
		return invalid("%s is %s, and has no draft", i.Key, i.Status())
	case digest != "" && digest != i.Draft.Digest:
		return invalid("the draft of %s is not the one with that digest, so it may have changed since you read it: read it again", i.Key)
	case status != "" && i.Draft.Status != status:
		return invalid("the draft of %[1]s is not submitted: its author runs `clickwright %[2]s submit %[1]s`", i.Key, i.Kind)
	}
	return nil
}

// Submit hands the draft in for review. Whoever does so proposes it.
func (i *Item) Submit(by run.Principal) Change {
	i.Draft.Status = Submitted
	i.Draft.sign(by)
	return changeBy(by, "submitted", i.Draft.Digest, "")
}

// SendBack returns the draft to its authors.
func (i *Item) SendBack(by run.Principal, reason string) Change {
	i.Draft.Status, i.Draft.Reason = SentBack, reason
	return changeBy(by, "sent_back", i.Draft.Digest, reason)
}

// Approve makes the draft the next version.
func (i *Item) Approve(by run.Principal, note string, proof *Proof) Change {
	d, change := i.Draft, changeBy(by, "approved", i.Draft.Digest, note)
	change.Version = i.Version() + 1
	i.Draft, i.Retired, i.Approved = nil, nil, &Version{
		Ref: RefTo(i.Key, change.Version), Content: d.Content, Digest: d.Digest, Authors: d.Authors, Agent: d.Agent,
		ApprovedBy: by.Name, ApprovedAt: change.At, Note: note, Proof: proof,
	}
	return change
}

// Discard drops the draft.
func (i *Item) Discard(by run.Principal) Change {
	change := changeBy(by, "discarded", i.Draft.Digest, i.Draft.Title)
	i.Draft = nil
	return change
}

// Retire takes the item out of force, and keeps its versions.
func (i *Item) Retire(by run.Principal, reason string) Change {
	change := changeBy(by, "retired", i.Approved.Digest, reason)
	change.Version, i.Retired = i.Version(), &change
	return change
}
