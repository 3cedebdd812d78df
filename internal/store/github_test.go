package store

import (
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

func TestAGitHubSetupIsItsMembersOnceAndForAWhile(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, s, later := t.Context(), at.open(t), time.Now().Add(time.Hour)
		ann := run.Principal{Scope: home, Name: "ann"}
		var setup string
		check(t, s.AddGitHubSetup(ctx, ann, "expired", time.Now().Add(-time.Second), "a"))
		wantErr(t, s.TakeGitHubSetup(ctx, ann, "expired", &setup), ErrNotFound)
		check(t, s.AddGitHubSetup(ctx, ann, "replaced", later, "b"))
		check(t, s.AddGitHubSetup(ctx, ann, "state", later, "c"))
		wantErr(t, s.TakeGitHubSetup(ctx, ann, "replaced", &setup), ErrNotFound)
		wantErr(t, s.TakeGitHubSetup(ctx, run.Principal{Scope: home, Name: "bob"}, "state", &setup), ErrNotFound)
		wantErr(t, s.TakeGitHubSetup(ctx, run.Principal{Scope: run.Scope{Org: home.Org, Project: "other"}, Name: "ann"}, "state", &setup), ErrNotFound)
		check(t, s.TakeGitHubSetup(ctx, ann, "state", &setup))
		equal(t, "set-up", setup, "c")
		wantErr(t, s.TakeGitHubSetup(ctx, ann, "state", &setup), ErrNotFound)
	})
}

func TestPullRequestsGoWithTheirRepository(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, s := t.Context(), at.open(t)
		link, pull := GitHubLink{Scope: home, Installation: 1 << 40, Repository: 1 << 41, Link: "{}"}, GitHubPull{"AUT-1@1", 5, "open", "{}", ""}
		check(t, s.PutGitHubLink(ctx, link))
		check(t, s.PutGitHubPull(ctx, home, pull))
		pull.Note, link.Problem = "digest", "suspended"
		check(t, s.PutGitHubPull(ctx, home, pull))
		check(t, s.PutGitHubLink(ctx, link))
		equal(t, "links", must(s.GitHubLinks(ctx)), []GitHubLink{link})
		equal(t, "pulls", must(s.GitHubPulls(ctx, home)), []GitHubPull{pull})
		link.Repository++
		check(t, s.PutGitHubLink(ctx, link))
		equal(t, "the pulls of another repository", len(must(s.GitHubPulls(ctx, home))), 0)
		check(t, s.PutGitHubPull(ctx, home, pull))
		check(t, s.PutGitHubLink(ctx, GitHubLink{Scope: home}))
		wantErr(t, errOf(s.GitHubLink(ctx, home)), ErrNotFound)

		equal(t, "delivered", must(s.GitHubDelivered(ctx, home, "a")), false)
		check(t, s.AddGitHubDelivery(ctx, home, "a"))
		check(t, s.AddGitHubDelivery(ctx, home, "a"))
		equal(t, "delivered", must(s.GitHubDelivered(ctx, home, "a")), true)
	})
}
