package cli

import (
	"cmp"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/clickwright/clickwright/internal/agent/author"
	"github.com/clickwright/clickwright/internal/agent/model"
	mt "github.com/clickwright/clickwright/internal/agent/model/modeltest"
	"github.com/clickwright/clickwright/internal/prove/runner"
)

const headingTest = `import { test, expect } from '@playwright/test';

test('A stranger is asked to sign in [cw:TC-1@1]', async ({ page }) => {
  await page.goto('/invoices');
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe('Sign in');
});
`

// TestChainWithAModel has a story of its own, as that needs a model and the runner.
func TestChainWithAModel(t *testing.T) {
	shown := func(text string, turn mt.Turn) mt.Turn {
		return func(r model.Request) model.Reply {
			if !strings.Contains(mt.Text(r), text) {
				t.Errorf("the model was not shown %q:\n%s", text, mt.Text(r))
			}
			return turn(r)
		}
	}
	const expected = `The heading is "Sign in".`
	server := httptest.NewServer(mt.New(
		mt.Do("review", mt.Args{"flaws": []mt.Args{{"kind": "ambiguous", "quote": "a stranger", "problem": "Who is one?", "suggestion": "Say so."}}}),
		mt.Do("propose_cases", mt.Args{"cases": []mt.Args{{
			"title": "A stranger is asked to sign in", "objective": "No invoice is shown.", "criteria": []int{1},
			"steps": []mt.Args{{"action": "Open /invoices.", "expected": expected}},
		}}}),
		shown(expected, mt.Do(author.RunTool, mt.Args{"code": headingTest})), mt.Do(author.ReviewTool, mt.Args{"covers": true}),
		shown(expected, mt.Do("explain", mt.Args{"cause": "application", "reason": "It has another.", "evidence": []string{`heading "Welcome back"`}, "next": "Ask."})),
	))
	t.Cleanup(server.Close)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/chain", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "capture": capture, "portal": controlPortal},
		Setup: func(env *testscript.Env) error {
			modules, err := filepath.Abs(cmp.Or(os.Getenv(runner.ModulesVariable), "../../web/console/node_modules"))
			env.Setenv(runner.ModulesVariable, modules)
			env.Setenv("OPENAI_BASE_URL", server.URL)
			return cmp.Or(err, setUp(env))
		},
	})
}
