package github

import (
	"context"
	"crypto/sha1"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/clickwright/clickwright/internal/run"
)

// ParseFolder reads where in a repository the tests go. No part may be hidden, so that none can be .github.
func ParseFolder(text string) (string, error) {
	folder := strings.Trim(strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(text), `\`, "/"), "./"), "/")
	if ok, _ := regexp.MatchString(`^[\w@][\w@.-]*(/[\w@][\w@.-]*)*$`, folder); !ok || len(folder) > 200 {
		return "", run.Fail(run.Invalid, "the folder must be a path such as tests/e2e, of letters, digits, _ - and ., with no part that begins with a dot")
	}
	return folder, nil
}

// A Change is one file to propose.
type Change struct {
	// Branch must be the same whenever the change is, as that is how it is found again.
	Branch, Path, Code string
	// Title is also the commit's message. Body is Markdown.
	Title, Body string
}

// blob is the name that git gives the code.
func (c Change) blob() string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(c.Code), c.Code)))
}

// The states of a [Pull].
const (
	Open   = "open"
	Closed = "closed"
	Merged = "merged"
	// Present is for code that the default branch has already, so that there is no pull request.
	Present = "present"
)

// A Pull is a pull request as it was last seen.
type Pull struct {
	Number int    `json:"number,omitempty"`
	URL    string `json:"url,omitempty"`
	State  string `json:"state" enum:"open,closed,merged,present" doc:"With present there is no pull request, as the default branch has this code already."`
	Head   string `json:"head,omitempty" doc:"Its last commit."`
	Exact  bool   `json:"exact" doc:"At that commit it has the approved code, and changes nothing else."`
}

// Propose returns the pull request of a change, and opens it if there is none. Whoever asks at the same time gets the same one.
func (r *Repository) Propose(ctx context.Context, c Change) (pull Pull, opened bool, err error) {
	if pull, err = r.find(ctx, c); err != nil || pull.Number != 0 {
		return pull, false, err
	}
	if present, err := r.branch(ctx, c); err != nil || present {
		return Pull{State: Present, Exact: present}, false, err
	}
	made, _, err := r.client.PullRequests.Create(ctx, r.owner, r.name, gh.CreatePullRequest{Title: &c.Title, Body: &c.Body, Head: c.Branch, Base: r.base})
	if err == nil {
		pull, err = r.describe(ctx, made, c)
		return pull, true, err
	}
	// Another may have been first, or only the answer was lost.
	if pull, again := r.find(ctx, c); again == nil && pull.Number != 0 {
		return pull, false, nil
	}
	return Pull{}, false, failed("open the pull request", err)
}

func (r *Repository) find(ctx context.Context, c Change) (Pull, error) {
	all, _, err := r.client.PullRequests.List(ctx, r.owner, r.name, &gh.PullRequestListOptions{State: "all", Head: r.owner + ":" + c.Branch})
	if err != nil {
		return Pull{}, failed("list the pull requests", err)
	}
	for _, found := range all {
		if found.GetHead().GetRepo().GetID() == r.id && found.GetHead().GetRef() == c.Branch && found.GetUser().GetLogin() == r.bot {
			return r.describe(ctx, found, c)
		}
	}
	return Pull{}, nil
}

// branch makes the change's branch, unless the code is present already. It never moves a branch that is there.
func (r *Repository) branch(ctx context.Context, c Change) (present bool, err error) {
	tip, _, err := r.client.Git.GetRef(ctx, r.owner, r.name, "heads/"+r.base)
	if err != nil {
		return false, failed("show the branch "+r.base, err)
	}
	parent, _, err := r.client.Git.GetCommit(ctx, r.owner, r.name, tip.GetObject().GetSHA())
	if err != nil {
		return false, failed("show the last commit", err)
	}
	tree, _, err := r.client.Git.CreateTree(ctx, r.owner, r.name, parent.GetTree().GetSHA(),
		[]*gh.TreeEntry{{Path: &c.Path, Mode: new("100644"), Type: new("blob"), Content: &c.Code}})
	if err != nil || tree.GetSHA() == parent.GetTree().GetSHA() {
		return err == nil, failed("store the file", err)
	}
	commit, _, err := r.client.Git.CreateCommit(ctx, r.owner, r.name, gh.Commit{Message: &c.Title, Tree: &gh.Tree{SHA: tree.SHA}, Parents: []*gh.Commit{{SHA: parent.SHA}}}, nil)
	if err != nil {
		return false, failed("make the commit", err)
	}
	head, _, err := r.client.Git.CreateRef(ctx, r.owner, r.name, gh.CreateRef{Ref: "refs/heads/" + c.Branch, SHA: commit.GetSHA()})
	if statusOf(err) == http.StatusUnprocessableEntity {
		if existing, _, again := r.client.Git.GetRef(ctx, r.owner, r.name, "heads/"+c.Branch); again == nil {
			head, err = existing, nil
		}
	}
	if err != nil {
		return false, failed("make the branch", err)
	}
	exact, err := r.holds(ctx, parent.GetSHA(), head.GetObject().GetSHA(), c)
	if err == nil && !exact {
		err = refused("the branch %s has something other than the approved code, so no pull request was opened: delete the branch, and ask again", c.Branch)
	}
	return false, err
}

// holds reports whether head differs from where it left base by exactly the change.
func (r *Repository) holds(ctx context.Context, base, head string, c Change) (bool, error) {
	compared, _, err := r.client.Repositories.CompareCommits(ctx, r.owner, r.name, base, head, nil)
	if err != nil || len(compared.Files) != 1 {
		return false, failed("compare the branch", err)
	}
	file := compared.Files[0]
	return file.GetFilename() == c.Path && file.GetSHA() == c.blob() && (file.GetStatus() == "added" || file.GetStatus() == "modified"), nil
}

// Pull returns a pull request as it is now.
func (r *Repository) Pull(ctx context.Context, number int, c Change) (Pull, error) {
	found, _, err := r.client.PullRequests.Get(ctx, r.owner, r.name, number)
	if err != nil {
		return Pull{}, failed("show the pull request", err)
	}
	return r.describe(ctx, found, c)
}

func (r *Repository) describe(ctx context.Context, found *gh.PullRequest, c Change) (pull Pull, err error) {
	pull = Pull{Number: found.GetNumber(), URL: found.GetHTMLURL(), State: found.GetState(), Head: found.GetHead().GetSHA()}
	if found.MergedAt != nil {
		pull.State = Merged
	}
	pull.Exact, err = r.holds(ctx, found.GetBase().GetSHA(), pull.Head, c)
	return pull, err
}
