package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clickwright/clickwright/internal/connector"
)

// DefaultSuite is the suite of a report that names none.
const DefaultSuite = "default"

// A Source says where in CI a report comes from.
type Source struct {
	Suite      string `json:"suite,omitempty" doc:"The tests that run together. A suite's newest run replaces its earlier ones."`
	Run        string `json:"run,omitempty" doc:"CI's id of the run. Pushes with the same suite, run, commit and branch add up."`
	Attempt    int    `json:"attempt,omitempty" doc:"Which try of that run it is, from 1."`
	Commit     string `json:"commit,omitempty"`
	Branch     string `json:"branch,omitempty"`
	MainBranch string `json:"main_branch,omitempty" doc:"The branch whose runs come before any other's. The default is main, master or trunk."`
	Link       string `json:"link,omitempty" doc:"The run's page in CI."`
}

// OnMain reports whether the run is of the main branch, or names none.
func (s Source) OnMain() bool {
	return s.Branch == "" || s.Branch == s.MainBranch || (s.MainBranch == "" && slices.Contains([]string{"main", "master", "trunk"}, s.Branch))
}

func (s Source) or(other Source) Source {
	return Source{
		Suite: cmp.Or(s.Suite, other.Suite), Run: cmp.Or(s.Run, other.Run), Attempt: cmp.Or(s.Attempt, other.Attempt), Commit: cmp.Or(s.Commit, other.Commit),
		Branch: cmp.Or(s.Branch, other.Branch), MainBranch: cmp.Or(s.MainBranch, other.MainBranch), Link: cmp.Or(s.Link, other.Link),
	}
}

// In fills in what the source leaves empty from the variables of a CI service, and says whether any has set them.
func (s Source) In(env func(name string) string) (filled Source, inCI bool) {
	service := serviceIn(env)
	s = s.or(service)
	// A fork's branch is often called main too, and its run must not replace that of the real one.
	proposed := env("GITHUB_HEAD_REF")+env("CI_MERGE_REQUEST_IID")+strings.TrimPrefix(env("BUILDKITE_PULL_REQUEST"), "false") != ""
	if proposed && s.Branch != "" && s.OnMain() {
		s.Branch += " (pull request)"
	}
	return s, service != Source{}
}

func serviceIn(env func(name string) string) Source {
	count := func(name string) int {
		n, _ := strconv.Atoi(env(name))
		return n
	}
	switch {
	case env("GITHUB_ACTIONS") != "":
		return Source{
			Suite: env("GITHUB_REPOSITORY") + ": " + env("GITHUB_WORKFLOW"), Run: env("GITHUB_RUN_ID"), Attempt: count("GITHUB_RUN_ATTEMPT"),
			Commit: env("GITHUB_SHA"), Branch: cmp.Or(env("GITHUB_HEAD_REF"), env("GITHUB_REF_NAME")),
			Link: link(env("GITHUB_SERVER_URL"), env("GITHUB_REPOSITORY"), "actions/runs", env("GITHUB_RUN_ID")),
		}
	case env("GITLAB_CI") != "":
		return Source{
			Suite: env("CI_PROJECT_PATH"), Run: env("CI_PIPELINE_ID"), Commit: env("CI_COMMIT_SHA"),
			Branch: env("CI_COMMIT_REF_NAME"), MainBranch: env("CI_DEFAULT_BRANCH"), Link: env("CI_PIPELINE_URL"),
		}
	case env("CIRCLECI") != "":
		return Source{
			Suite: env("CIRCLE_PROJECT_REPONAME") + ": " + env("CIRCLE_JOB"), Run: env("CIRCLE_WORKFLOW_ID"), Commit: env("CIRCLE_SHA1"),
			Branch: cmp.Or(env("CIRCLE_BRANCH"), env("CIRCLE_TAG")), Link: env("CIRCLE_BUILD_URL"),
		}
	case env("BUILDKITE") != "":
		return Source{
			Suite: env("BUILDKITE_PIPELINE_SLUG"), Run: env("BUILDKITE_BUILD_ID"), Attempt: count("BUILDKITE_RETRY_COUNT") + 1, Commit: env("BUILDKITE_COMMIT"),
			Branch: env("BUILDKITE_BRANCH"), MainBranch: env("BUILDKITE_PIPELINE_DEFAULT_BRANCH"), Link: env("BUILDKITE_BUILD_URL"),
		}
	case env("TF_BUILD") != "":
		return Source{
			Suite: env("BUILD_DEFINITIONNAME"), Run: env("BUILD_BUILDID"), Attempt: count("SYSTEM_JOBATTEMPT"), Commit: env("BUILD_SOURCEVERSION"),
			Branch: strings.TrimPrefix(env("BUILD_SOURCEBRANCH"), "refs/heads/"),
			Link:   link(env("SYSTEM_COLLECTIONURI"), env("SYSTEM_TEAMPROJECTID"), "_build/results?buildId="+env("BUILD_BUILDID")),
		}
	case env("JENKINS_URL") != "":
		job := env("JOB_NAME")
		// A multibranch project has a job for each branch.
		if at := strings.LastIndex(job, "/"); at > 0 && env("BRANCH_NAME") != "" {
			job = job[:at]
		}
		return Source{
			Suite: job, Run: env("BUILD_NUMBER"), Commit: env("GIT_COMMIT"),
			Branch: cmp.Or(env("BRANCH_NAME"), strings.TrimPrefix(env("GIT_BRANCH"), "origin/")), Link: env("BUILD_URL"),
		}
	}
	return Source{}
}

func link(base string, parts ...string) string {
	if base == "" {
		return ""
	}
	return strings.TrimSuffix(base, "/") + "/" + strings.Join(parts, "/")
}

// clean refuses a name rather than change it, as two that came out alike would join their runs.
func (s Source) clean() (Source, error) {
	s.Suite, s.Attempt = cmp.Or(strings.Trim(s.Suite, ": "), DefaultSuite), cmp.Or(s.Attempt, 1)
	if s.Attempt < 1 || s.Attempt > 1000 {
		return s, invalid("attempt must be from 1 to 1000")
	}
	unprintable := func(r rune) bool { return !unicode.IsGraphic(r) && r != '\u200d' } // that one joins emoji
	for _, field := range [][2]string{{"suite", s.Suite}, {"run", s.Run}, {"commit", s.Commit}, {"branch", s.Branch}, {"main_branch", s.MainBranch}} {
		if text := field[1]; len(text) > 255 || !utf8.ValidString(text) || strings.ContainsFunc(text, unprintable) {
			return s, invalid("%s must be one line of at most 255 bytes", field[0])
		}
	}
	if s.Link == "" {
		return s, nil
	}
	address, err := connector.ParseURL(s.Link)
	if err != nil || len(s.Link) > 1000 {
		return s, invalid("link must be an http or https address of at most 1000 bytes, with no password in it")
	}
	s.Link = address.String()
	return s, nil
}
