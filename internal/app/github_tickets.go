package app

import (
	"context"
	"strings"

	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/github"
	"github.com/clickwright/clickwright/internal/run"
)

// A TicketOrder asks for a requirement to be drafted from an issue.
type TicketOrder struct {
	Ticket string `json:"ticket" example:"12" doc:"The issue's number or address."`
}

// A TicketDraft is the requirement of an issue.
type TicketDraft struct {
	Requirement chain.Summary `json:"requirement"`
	Drafted     bool          `json:"drafted" doc:"False where it already says the same, or has a draft, which is left as it is."`
}

// DraftFromTicket drafts a requirement from an issue, or the next version of the one that came from it. A person still has to approve it.
func (a *App) DraftFromTicket(ctx context.Context, p run.Principal, order TicketOrder) (draft TicketDraft, err error) {
	if err := a.AuthoriseProject(p, run.MayTeach); err != nil {
		return draft, err
	}
	err = a.useGitHub(ctx, p.Scope, github.ToReadTickets, func(r *github.Repository, _ *GitHubConnection) error {
		ticket, err := r.Ticket(ctx, order.Ticket)
		if err != nil {
			return err
		}
		g, err := a.graph(ctx, p.Scope)
		if err != nil {
			return err
		}
		proposal := chain.Proposal{Kind: chain.Requirement, Content: chain.Content{
			Title: ticket.Title, Text: ticket.Text, Criteria: append([]string{}, ticket.Criteria...), Source: ticket.URL,
		}}
		for _, item := range g.All(chain.Requirement) {
			if !strings.EqualFold(item.Latest().Source, ticket.URL) {
				continue
			}
			if proposal.Key = item.Key; item.Draft != nil {
				draft.Requirement = g.Summarise(item)
				return nil
			}
		}
		made, err := a.Propose(ctx, p, proposal)
		if err == nil {
			draft = TicketDraft{Requirement: made[0], Drafted: made[0].Status == chain.Drafted}
		}
		return err
	})
	return draft, err
}
