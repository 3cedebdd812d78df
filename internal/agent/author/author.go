// Package author writes a Playwright test from a sentence.
//
// [Write] lets a model look at the site and offer code. Each offer is held to the rules, to every version that has
// run before it, and to a review, and is then run. Only the [Runner] can say that it passed.
package author

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/agent"
	"github.com/clickwright/clickwright/internal/agent/browse"
	"github.com/clickwright/clickwright/internal/agent/tool"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/prove/rules"
	"github.com/clickwright/clickwright/internal/run"
)

// A Job is one test to write.
type Job struct {
	// Goal is what to test, in the caller's words, and Marker a text that the test's title has to end with.
	Goal, Marker string
	// URL is where the test starts.
	URL   string
	Rules rules.Options
	// Secrets has the variable in which a test finds each of the account's, by its name.
	Secrets map[string]string
	// MaxTries bounds the runs of the test, and MaxWrites the writes of all of them together.
	MaxTries, MaxWrites int
	// Plain admits only what [Plain] does, for a caller who is not trusted to run code here.
	Plain bool
}

// A Runner runs a test once, and lets at most that many writes leave. Its error ends the job, and has no try beside it if nothing ran.
type Runner func(ctx context.Context, code string, maxWrites int) (*Try, error)

// A Try is what the runner made of one version.
type Try struct {
	Passed bool
	// Writes counts those that left, and Doubtful says that the result of one is not known.
	Writes   int
	Doubtful bool
	// Barred is what it was not let do, such as one more write. Its failure then says nothing of the application.
	Barred error
	// Error and Line are those of its failure, and Page is the accessibility tree at that moment.
	Error, Page string
	Line        int
}

// A Result is how a job ended.
type Result struct {
	run.Authoring
	// Expected and Seen are set where the application is at fault.
	Expected, Seen string
}

// lookingTools are all that it takes to find one's way on a site.
var lookingTools = []string{
	"browser_navigate", "browser_navigate_back", "browser_snapshot", "browser_click", "browser_type", "browser_fill_form",
	"browser_select_option", "browser_press_key", "browser_hover", "browser_wait_for",
}

// RunTool is the name of the tool by which the model offers a version.
const RunTool = "run_test"

// A desk is one job under way.
type desk struct {
	Job
	agent  *agent.Agent
	runner Runner

	result Result
	// ran are the versions that have, and last is what became of the latest.
	ran  []version
	last Try
	// needs is the most writes that one try has made, and unmet why the latest offer could not be afforded.
	needs int
	unmet error
	// rejections counts the reviews that said no.
	rejections int
	gaveUp     error
}

// Write works at the job with an agent whose browser, in host, sends no write. The error says why there is no verdict:
// it is nil where the test passed or the application is at fault. The result is true beside it.
func Write(ctx context.Context, a *agent.Agent, host browse.Host, runner Runner, job Job) (Result, error) {
	d := &desk{Job: job, agent: a, runner: runner}
	d.result.Verdict, d.result.Goal = run.Unfinished, job.Goal
	a.Tools = append(looking(host),
		tool.New(RunTool, "Check the whole test file, and run it with Playwright in a new browser. A pass ends your work.", d.offer),
		tool.New(agent.Finish, "End without a passing test.", d.finish),
	)
	err := cmp.Or(a.Run(ctx, job.brief()), d.gaveUp)
	if d.result.Verdict != run.Unfinished {
		return d.result, nil
	}
	// The cause that the caller can do something about comes before the model's account of it.
	if run.StatusOf(err) == run.Refused {
		err = cmp.Or(d.last.Barred, d.unmet, err)
	}
	return d.result, err
}

func looking(host browse.Host) (tools []tool.Tool) {
	for _, t := range browse.Tools(host) {
		if look := t.Run; slices.Contains(lookingTools, t.Name) {
			t.Run = func(ctx context.Context, arguments json.RawMessage) (tool.Result, error) {
				result, err := look(ctx, arguments)
				if errors.Is(err, guard.ErrRehearsed) {
					err = errors.New("that may be a write, and looking sends none. The test can make it, if it is allowed one. Open a page again to go on looking")
				}
				return result, err
			}
			tools = append(tools, t)
		}
	}
	return tools
}

type offerArgs struct {
	Code   string `json:"code" jsonschema:"the whole file, in TypeScript"`
	Writes int    `json:"writes,omitempty" jsonschema:"how many requests that change the site's data one run of it sends; signing in and searching are none"`
}

func (d *desk) offer(ctx context.Context, args offerArgs) (tool.Result, error) {
	code := strings.TrimSpace(strings.ReplaceAll(args.Code, "\r\n", "\n")) + "\n"
	if err := d.afford(args.Writes); err != nil {
		return tool.Result{}, err
	}
	v, result, err := d.vet(ctx, code)
	if err != nil {
		return result, err
	}
	try, err := d.runner(ctx, v.code, d.MaxWrites-d.result.Writes)
	if try != nil {
		d.result.Tries, d.result.Writes, d.result.Corrected = d.result.Tries+1, d.result.Writes+try.Writes, d.corrected(v)
		d.ran, d.last, d.needs = append(d.ran, v), *try, max(d.needs, try.Writes)
	}
	switch {
	case err != nil:
		return tool.Result{}, tool.Fatal{Err: err}
	case try.Doubtful:
		return tool.Result{}, tool.Fatal{Err: run.Fail(run.Unknown, "the result of a write is not known, so the test was not run again")}
	case try.Passed && try.Barred == nil:
		d.result.Verdict = run.Proven
		return tool.Result{Text: "It passed.", Done: true}, nil
	}
	next := "If the test is at fault, mend the failing step and run it again. If the application does not do what the sentence says, call finish."
	if err := d.afford(0); err != nil {
		next = "It cannot be run again: " + err.Error() + ", and say whether the application is wrong."
	}
	return tool.Result{Text: next, Data: try.evidence()}, fmt.Errorf("try %d of %d did not pass. Writes so far: %d of %d", d.result.Tries, d.MaxTries, d.result.Writes, d.MaxWrites)
}

func (t Try) evidence() string {
	if t.Page == "" {
		return t.Error
	}
	return fmt.Sprintf("%.4000s\n\nThe page at the failure:\n%s", t.Error, browse.WithoutTokens(t.Page))
}

// afford returns why a test that makes so many writes cannot be run. The model's count can only raise what earlier tries have shown.
func (d *desk) afford(writes int) error {
	needs, left := max(writes, d.needs), d.MaxWrites-d.result.Writes
	switch {
	case d.result.Tries >= d.MaxTries:
		return fmt.Errorf("it did not pass in %s. Call finish", count(d.MaxTries, "try", "tries"))
	case needs > left && d.result.Tries == 0:
		d.unmet = stop(run.Blocked, "the test makes %s, and is allowed %d", count(needs, "write", "writes"), left)
	case needs > left:
		d.unmet = stop(run.Blocked, "the test has not passed, and one more try takes %s, where %d of the %d allowed are left", count(needs, "write", "writes"), left, d.MaxWrites)
	default:
		d.unmet = nil
		return nil
	}
	return fmt.Errorf("%w. Call finish", d.unmet)
}

func stop(status run.Status, format string, args ...any) error {
	return &run.Failure{Status: status, Message: fmt.Sprintf(format, args...), Complete: true}
}

func count(n int, one, several string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, several)
}

type finishArgs struct {
	ApplicationWrong bool   `json:"application_wrong" jsonschema:"true if the test is right, and its last run showed that the application does not do what the sentence says"`
	Expected         string `json:"expected,omitempty" jsonschema:"if so: what the sentence asks for, in a few words"`
	Seen             string `json:"seen,omitempty" jsonschema:"if so: what the run showed in its place, with the page's own words in double quotes"`
	Reason           string `json:"reason,omitempty" jsonschema:"otherwise: what stands in the way"`
}

// finish takes the model's word against the application only beside a failure that bears it out.
func (d *desk) finish(_ context.Context, args finishArgs) (tool.Result, error) {
	if !args.ApplicationWrong {
		d.gaveUp = stop(run.Refused, "no test passed. The model says: %.1000s", cmp.Or(args.Reason, "nothing"))
		return tool.Result{Done: true}, nil
	}
	var failure agent.Talk
	failure.Saw(d.agent.Clean(d.last.Error + "\n" + d.last.Page))
	switch invented, _ := failure.Unseen(args.Seen, []string{d.Goal}); {
	case len(d.ran) == 0:
		return tool.Result{}, errors.New("nothing has shown that yet: write the test as the sentence has it, and run it")
	case d.last.Barred != nil:
		return tool.Result{}, errors.New("the last run was not let do all that it tried, which says nothing of the application")
	case d.ran[len(d.ran)-1].unasked[d.last.Line] != "":
		return tool.Result{}, errors.New("the check that failed is one that the sentence does not ask for: correct it or leave it out")
	case strings.TrimSpace(args.Expected) == "" || strings.TrimSpace(args.Seen) == "":
		return tool.Result{}, errors.New("give expected and seen")
	case len(invented) > 0:
		return tool.Result{}, fmt.Errorf("the last run did not show %.100q: quote its error or its page", invented[0])
	}
	d.result.Verdict, d.result.Expected, d.result.Seen = run.Faulted, fmt.Sprintf("%.500s", args.Expected), fmt.Sprintf("%.500s", args.Seen)
	return tool.Result{Done: true}, nil
}
