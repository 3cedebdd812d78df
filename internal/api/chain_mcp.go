package api

import (
	"context"
	"slices"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/mcp"
	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
)

// WithChain adds the tools for requirements that the holder of a token can use.
func WithChain(offer mcp.Offer, me app.Identity) mcp.Offer {
	may := func(action run.Action) bool {
		return len(me.Connectors)+len(me.Accounts) == 0 && slices.Contains(me.Actions, action)
	}
	offer.ReadsChain, offer.Drafts, offer.Member = may(run.MayView), may(run.MayTeach), me.Name
	return offer
}

func (b agentBackend) Items(ctx context.Context, filter chain.Filter) (chain.Page, error) {
	return asHolder(ctx, b, func(p run.Principal) (chain.Page, error) { return b.s.app.Items(ctx, p, filter) })
}

func (b agentBackend) Item(ctx context.Context, key string) (chain.Detail, error) {
	return asHolder(ctx, b, func(p run.Principal) (chain.Detail, error) { return b.s.app.Item(ctx, p, key) })
}

func (b agentBackend) ItemVersion(ctx context.Context, ref chain.Ref) (chain.Version, error) {
	return asHolder(ctx, b, func(p run.Principal) (chain.Version, error) { return b.s.app.ItemVersion(ctx, p, ref) })
}

func (b agentBackend) Coverage(ctx context.Context, filter chain.Filter) (chain.Coverage, error) {
	return asHolder(ctx, b, func(p run.Principal) (chain.Coverage, error) { return b.s.app.Coverage(ctx, p, filter) })
}

func (b agentBackend) Failures(ctx context.Context, limit int) ([]chain.Failing, error) {
	return asHolder(ctx, b, func(p run.Principal) ([]chain.Failing, error) { return b.s.app.Failures(ctx, p, limit) })
}

func (b agentBackend) Propose(ctx context.Context, proposal chain.Proposal) ([]chain.Summary, error) {
	return asHolder(ctx, b, func(p run.Principal) ([]chain.Summary, error) { return b.s.app.Propose(ctx, p, proposal) })
}
