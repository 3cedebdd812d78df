package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/clickwright/clickwright/internal/prove/github/githubtest"
)

// TestGitHub has a story of its own, as that needs a GitHub.
func TestGitHub(t *testing.T) {
	server := githubtest.Start(t)
	server.Do(func() { server.Issues[7] = githubtest.Issue{Title: "Refunds", Body: "Pay back.\n- [ ] Within a day"} })
	// authorise LINK saves, as the file reply, the address that GitHub leads the repository's administrator back to.
	authorise := func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs("reply"), []byte(server.Authorize(args[0], githubtest.Administrator)+"\r\n"), 0o600))
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/github", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "await": await, "capture": capture, "authorise": authorise},
		Setup: func(env *testscript.Env) error {
			for _, entry := range os.Environ() {
				if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "CLICKWRIGHT_GITHUB_") {
					env.Setenv(name, value)
				}
			}
			return setUp(env)
		},
	})
}
