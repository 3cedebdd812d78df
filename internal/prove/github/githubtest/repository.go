package githubtest

import (
	"crypto/rand"
	"crypto/sha1"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An Issue is a ticket.
type Issue struct{ Title, Body string }

// A Pull is a pull request. Its number is 100 and its place in the list.
type Pull struct {
	Title, Body, Branch string
	Closed, Merged      bool
	Comments            []*Comment
	base                string
}

// A Comment is one on a pull request.
type Comment struct {
	ID           int64
	Author, Body string
}

const firstPull = 100

type commit struct{ tree, parent string }

func name(of string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(of))) }

func (s *Server) addTree(base, path, content string) string {
	files := map[string]string{}
	maps.Copy(files, s.trees[base])
	files[path] = content
	sha := name(fmt.Sprintf("%q", files))
	s.trees[sha] = files
	return sha
}

func (s *Server) addCommit(c commit) string {
	sha := name(rand.Text())
	s.commits[sha] = c
	return sha
}

// Push commits a file to a branch, which starts from main if it is new.
func (s *Server) Push(branch, path, content string) {
	s.Do(func() {
		parent, known := s.branches[branch]
		if !known {
			parent = s.branches["main"]
		}
		s.branches[branch] = s.addCommit(commit{s.addTree(s.commits[parent].tree, path, content), parent})
	})
}

// Files returns those of a branch.
func (s *Server) Files(branch string) (files map[string]string) {
	s.Do(func() { files = maps.Clone(s.trees[s.commits[s.branches[branch]].tree]) })
	return files
}

// Comment adds one of somebody else's.
func (s *Server) Comment(pull int, author, body string) {
	s.Do(func() { s.addComment(s.Pulls[pull-firstPull], author, body) })
}

func (s *Server) addComment(p *Pull, author, body string) *Comment {
	s.comments++
	p.Comments = append(p.Comments, &Comment{s.comments, author, body})
	return p.Comments[len(p.Comments)-1]
}

func (c *Comment) object() object {
	return object{"id": c.ID, "body": c.Body, "user": object{"login": c.Author}}
}

func (s *Server) pull(i int) object {
	p := s.Pulls[i]
	described := object{
		"number": firstPull + i, "html_url": fmt.Sprintf("%s/%s/pull/%d", s.URL, s.Name, firstPull+i), "state": "open", "merged_at": nil, "user": object{"login": bot},
		"head": object{"ref": p.Branch, "sha": s.branches[p.Branch], "repo": s.repository()}, "base": object{"ref": "main", "sha": p.base},
	}
	if p.Closed || p.Merged {
		described["state"] = "closed"
	}
	if p.Merged {
		described["merged_at"] = time.Now()
	}
	return described
}

// numbered gives a route the pull request that its path names.
func (s *Server) numbered(parameter string, handle func(c call, i int) (int, any)) func(call) (int, any) {
	return func(c call) (int, any) {
		if number, _ := strconv.Atoi(c.PathValue(parameter)); number >= firstPull && number < firstPull+len(s.Pulls) {
			return handle(c, number-firstPull)
		}
		return notFound()
	}
}

// changed lists the files in which head differs from where it left base.
func (s *Server) changed(base, head string) []object {
	behind := map[string]bool{"": true}
	for at := base; at != ""; at = s.commits[at].parent {
		behind[at] = true
	}
	fork := head
	for !behind[fork] {
		fork = s.commits[fork].parent
	}
	files, before := []object{}, s.trees[s.commits[fork].tree]
	for path, content := range s.trees[s.commits[head].tree] {
		if old, was := before[path]; !was || old != content {
			status := map[bool]string{true: "modified", false: "added"}[was]
			files = append(files, object{"filename": path, "status": status, "sha": name(fmt.Sprintf("blob %d\x00%s", len(content), content))})
		}
	}
	return files
}

func (s *Server) repositoryRoutes(mux *http.ServeMux) {
	on := func(route, needs string, handle func(call) (int, any)) {
		s.on(mux, strings.Replace(route, " ", " /repos/{owner}/{repo}", 1), needs, handle)
	}
	s.gitRoutes(on)
	on("GET /pulls", "pull_requests read", func(c call) (int, any) {
		var found []object
		owner, _, _ := strings.Cut(s.Name, "/")
		for i, p := range slices.Backward(s.Pulls) {
			if c.FormValue("head") == owner+":"+p.Branch && (c.FormValue("state") == "all" || !p.Closed && !p.Merged) {
				found = append(found, s.pull(i))
			}
		}
		return http.StatusOK, page(c, found)
	})
	on("POST /pulls", "pull_requests write", func(c call) (int, any) {
		if s.branches[c.text("head")] == "" || slices.ContainsFunc(s.Pulls, func(p *Pull) bool { return p.Branch == c.text("head") && !p.Closed && !p.Merged }) {
			return refusal(http.StatusUnprocessableEntity, "Validation Failed")
		}
		s.Pulls = append(s.Pulls, &Pull{Title: c.text("title"), Body: c.text("body"), Branch: c.text("head"), base: s.branches[c.text("base")]})
		return http.StatusCreated, s.pull(len(s.Pulls) - 1)
	})
	on("GET /pulls/{pull_number}", "pull_requests read", s.numbered("pull_number", func(_ call, i int) (int, any) { return http.StatusOK, s.pull(i) }))
	on("GET /issues/{issue_number}", "issues read", func(c call) (int, any) {
		number, _ := strconv.Atoi(c.PathValue("issue_number"))
		if issue, ok := s.Issues[number]; ok {
			return http.StatusOK, object{"number": number, "title": issue.Title, "body": issue.Body, "html_url": fmt.Sprintf("%s/%s/issues/%d", s.URL, s.Name, number)}
		}
		return s.numbered("issue_number", func(_ call, i int) (int, any) {
			return http.StatusOK, object{"number": number, "title": s.Pulls[i].Title, "pull_request": object{"html_url": s.pull(i)["html_url"]}}
		})(c)
	})
	on("GET /issues/{issue_number}/comments", "pull_requests read", s.numbered("issue_number", func(c call, i int) (int, any) {
		var all []object
		for _, comment := range s.Pulls[i].Comments {
			all = append(all, comment.object())
		}
		return http.StatusOK, page(c, all)
	}))
	on("POST /issues/{issue_number}/comments", "pull_requests write", s.numbered("issue_number", func(c call, i int) (int, any) {
		return http.StatusCreated, s.addComment(s.Pulls[i], bot, c.text("body")).object()
	}))
	comment := func(c call) (int, any) {
		for _, p := range s.Pulls {
			at := slices.IndexFunc(p.Comments, func(found *Comment) bool { return fmt.Sprint(found.ID) == c.PathValue("comment_id") })
			if at >= 0 && c.Method == http.MethodPatch {
				p.Comments[at].Body = c.text("body")
				return http.StatusOK, p.Comments[at].object()
			} else if at >= 0 {
				p.Comments = slices.Delete(p.Comments, at, at+1)
				return http.StatusNoContent, nil
			}
		}
		return notFound()
	}
	on("PATCH /issues/comments/{comment_id}", "pull_requests write", comment)
	on("DELETE /issues/comments/{comment_id}", "pull_requests write", comment)
}

func (s *Server) gitRoutes(on func(route, needs string, handle func(call) (int, any))) {
	ref := func(branch string) object {
		return object{"ref": "refs/heads/" + branch, "object": object{"type": "commit", "sha": s.branches[branch]}}
	}
	on("GET /git/ref/{ref...}", "contents read", func(c call) (int, any) {
		if branch := strings.TrimPrefix(c.PathValue("ref"), "heads/"); s.branches[branch] != "" {
			return http.StatusOK, ref(branch)
		}
		return notFound()
	})
	on("POST /git/refs", "contents write", func(c call) (int, any) {
		branch := strings.TrimPrefix(c.text("ref"), "refs/heads/")
		if s.branches[branch] != "" {
			return refusal(http.StatusUnprocessableEntity, "Reference already exists")
		}
		s.branches[branch] = c.text("sha")
		return http.StatusCreated, ref(branch)
	})
	on("GET /git/commits/{commit_sha}", "contents read", func(c call) (int, any) {
		return http.StatusOK, object{"sha": c.PathValue("commit_sha"), "tree": object{"sha": s.commits[c.PathValue("commit_sha")].tree}}
	})
	on("POST /git/trees", "contents write", func(c call) (int, any) {
		tree := c.text("base_tree")
		for _, entry := range c.body["tree"].([]any) {
			tree = s.addTree(tree, entry.(object)["path"].(string), entry.(object)["content"].(string))
		}
		return http.StatusCreated, object{"sha": tree}
	})
	on("POST /git/commits", "contents write", func(c call) (int, any) {
		return http.StatusCreated, object{"sha": s.addCommit(commit{c.text("tree"), c.body["parents"].([]any)[0].(string)})}
	})
	on("GET /compare/{basehead}", "contents read", func(c call) (int, any) {
		base, head, _ := strings.Cut(c.PathValue("basehead"), "...")
		return http.StatusOK, object{"files": s.changed(base, head)}
	})
}
