package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/clickwright/clickwright/internal/prove/github"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// A GitHubHearing says what came of a webhook.
type GitHubHearing struct {
	Result string `json:"result" enum:"handled,repeated,ignored"`
}

// HearGitHub takes a webhook, whose signature stands for a principal. It only
// prompts a look at GitHub, so one that is late or sent again changes nothing.
func (a *App) HearGitHub(ctx context.Context, signature string, body []byte) (GitHubHearing, error) {
	heard := GitHubHearing{Result: "ignored"}
	app, err := a.githubApp()
	if err != nil {
		return heard, run.Fail(run.Invalid, "no GitHub App is set up")
	}
	delivery, err := app.Verify(signature, body)
	if err != nil {
		return heard, err
	}
	// GitHub hangs up after ten seconds, and does not try again by itself.
	ctx = context.WithoutCancel(ctx)
	links, err := a.store.GitHubLinks(ctx)
	for _, link := range links {
		if link.Installation == delivery.Installation && (delivery.RepositoryID == 0 || delivery.RepositoryID == link.Repository) {
			result, failed := a.hear(ctx, link, delivery)
			heard.Result, err = cmp.Or(result, heard.Result), cmp.Or(err, failed)
		}
	}
	return heard, err
}

func (a *App) hear(ctx context.Context, link store.GitHubLink, delivery github.Delivery) (result string, err error) {
	if repeated, err := a.store.GitHubDelivered(ctx, link.Scope, delivery.Digest); err != nil || repeated {
		return "repeated", err
	}
	meant := func(pull notedPull) bool { return pull.Number == delivery.Pull }
	switch pulls, failed := a.notedPulls(ctx, link.Scope); {
	case failed != nil:
		return "", failed
	case delivery.RepositoryID == 0: // it is about the installation
		if err = a.lookAtGitHub(ctx, link.Scope); run.StatusOf(err) == run.Refused {
			err = nil // the link has it as its problem
		}
	case slices.ContainsFunc(pulls, meant):
		_, err = a.renewNotes(ctx, link.Scope, meant)
	default:
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return "handled", a.store.AddGitHubDelivery(ctx, link.Scope, delivery.Digest)
}
