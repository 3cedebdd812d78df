package chain

import (
	"maps"
	"slices"
	"strconv"

	"github.com/clickwright/clickwright/internal/connector"
)

const (
	maxFile = 4 << 20
	// MaxProposals is how many drafts one file or request may hold.
	MaxProposals = 500
)

// Read returns the proposals of a YAML or JSON file, which holds one or a list of them.
func Read(file []byte) ([]Proposal, connector.Mistakes) {
	root, mistakes := connector.ReadTree(file, maxFile)
	if root == nil {
		return nil, mistakes
	}
	r, nodes := reader{mistakes}, []*connector.Node{root}
	if root.Kind == connector.ListNode {
		nodes = root.Items
	}
	if len(nodes) == 0 || len(nodes) > MaxProposals {
		r.Add(root.Line, "", "the file has %d drafts, and may have from 1 to %d", len(nodes), MaxProposals)
		return nil, r.Sorted()
	}
	proposals := make([]Proposal, len(nodes))
	for i, n := range nodes {
		r.proposal(n, &proposals[i])
	}
	if len(r.Mistakes) > 0 {
		return nil, r.Sorted()
	}
	return proposals, nil
}

type reader struct{ connector.Mistakes }

func (r *reader) proposal(n *connector.Node, p *Proposal) {
	r.fields(n, "a draft", map[string]any{
		"key": &p.Key, "kind": (*string)(&p.Kind), "run": &p.Run, "digest": &p.Digest, "submit": &p.Submit,
		"title": &p.Title, "text": &p.Text, "criteria": &p.Criteria, "source": &p.Source,
		"verifies": &p.Verifies, "objective": &p.Objective, "preconditions": &p.Preconditions, "steps": &p.Steps,
		"case": (*string)(&p.Case), "url": &p.URL, "account": &p.Account, "hosts": &p.Hosts, "max_writes": &p.MaxWrites, "code": &p.Code,
	})
}

func (r *reader) fields(n *connector.Node, what string, into map[string]any) {
	if n.Kind != connector.MapNode {
		r.Add(n.Line, n.Key, "%s must be a map of its fields, and is %s", what, n.Kind)
		return
	}
	for _, item := range n.Items {
		if item.Kind == connector.NullNode && item.Cut == "" && into[item.Key] != nil {
			continue
		}
		switch to := into[item.Key].(type) {
		case *string:
			*to = r.text(item, item.Key)
		case *[]string:
			*to = listOf(item, func(n *connector.Node) string { return r.text(n, "each of "+item.Key) })
		case *[]Ref:
			*to = listOf(item, func(n *connector.Node) Ref { return Ref(r.text(n, "each of "+item.Key)) })
		case *[]Step:
			*to = listOf(item, r.step)
		case *bool:
			var err error
			if *to, err = strconv.ParseBool(item.Text); err != nil || item.Kind != connector.BoolNode {
				r.Add(item.Line, item.Key, "%s must be true or false", item.Key)
			}
		case **int:
			number, err := strconv.Atoi(item.Text)
			if *to = &number; err != nil {
				r.Add(item.Line, item.Key, "%s must be a whole number", item.Key)
			}
		default:
			names := slices.Sorted(maps.Keys(into))
			r.Add(item.Line, item.Key, "%s has no field %s%s", what, connector.Quote(item.Key), connector.Suggest(item.Key, names))
		}
	}
}

func (r *reader) step(n *connector.Node) (s Step) {
	if n.Single() {
		return Step{Action: r.text(n, "a step")}
	}
	r.fields(n, "a step", map[string]any{"action": &s.Action, "expected": &s.Expected})
	return s
}

func (r *reader) text(n *connector.Node, what string) string {
	switch {
	case n.Cut+n.ItemCut != "":
		r.Add(n.Line, n.Key, "YAML reads %s as a comment: put the text in quotes, or a space after the #", connector.Quote(n.Cut+n.ItemCut))
	case n.Kind == connector.MapNode:
		r.Add(n.Line, n.Key, "%s must be text: put text that has a colon in quotes", what)
	case !n.Single():
		r.Add(n.Line, n.Key, "%s must be text, and is %s", what, n.Kind)
	}
	return n.Text
}

// listOf takes a single value for a list of one.
func listOf[T any](n *connector.Node, read func(*connector.Node) T) []T {
	if n.Kind != connector.ListNode {
		return []T{read(n)}
	}
	list := make([]T, len(n.Items))
	for i, item := range n.Items {
		list[i] = read(item)
	}
	return list
}
