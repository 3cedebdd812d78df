package author

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/agent"
	"github.com/clickwright/clickwright/internal/agent/browse"
	"github.com/clickwright/clickwright/internal/agent/model"
	mt "github.com/clickwright/clickwright/internal/agent/model/modeltest"
	"github.com/clickwright/clickwright/internal/prove/rules"
	"github.com/clickwright/clickwright/internal/run"
)

const (
	goal    = `The cart shows a total of "$42.00".`
	total   = `await expect(page.getByTestId('total')).toHaveText('$42.00');`
	heading = `await expect(page.getByRole('heading')).toHaveText('Basket');`
	page    = "- heading \"Cart\"\n- paragraph: Total $41.00"
)

// cart is a test that presses a button, and then has those checks from line 6.
func cart(button string, checks ...string) string {
	return file("await page.goto('/cart');\nawait page.getByRole('button', { name: '" + button + "' }).click();\n" + strings.Join(checks, "\n"))
}

func offer(code string) mt.Turn { return mt.Do(RunTool, mt.Args{"code": code}) }

func covers(unasked ...int) mt.Turn {
	return mt.Do(ReviewTool, mt.Args{"covers": true, "unasked": unasked})
}

func blame(seen string) mt.Turn {
	return mt.Do(agent.Finish, mt.Args{"application_wrong": true, "expected": "a total of $42.00", "seen": seen})
}

var (
	giveUp = mt.Do(agent.Finish, mt.Args{"application_wrong": false, "reason": "It passed, I am sure."})
	pass   = Try{Passed: true}
	fail   = Try{Error: "Expected: $42.00\nReceived: $41.00", Page: page, Line: 6}
)

// A bench is a job with a runner that gives set results.
type bench struct {
	*testing.T
	Job
	tries []Try
	// ran is the code that was run, and allowed the writes that each run was.
	ran     []string
	allowed []int
	script  *mt.Script
}

func newBench(t *testing.T, tries ...Try) *bench {
	return &bench{T: t, tries: tries, Job: Job{Goal: goal, URL: origin + "/cart", Rules: rules.Options{Hosts: []string{"shop.test"}, Secrets: []string{"Tr0ut-9x"}}, MaxTries: 4}}
}

// write plays the turns. All of them and all of the tries have to be needed.
func (b *bench) write(verdict run.Verdict, status run.Status, turns ...mt.Turn) Result {
	b.Helper()
	b.script = mt.New(turns...)
	a := &agent.Agent{
		Model: b.script, Budget: agent.Budget{}.OrDefault(), Talk: new(agent.Talk), Usage: new(run.Usage), Note: func(agent.Entry) {}, Waited: func() time.Duration { return 0 },
		Clean:   func(text string) string { return strings.ReplaceAll(text, "Tr0ut-9x", "[secret]") },
		Observe: func(context.Context) (browse.Observation, error) { return browse.Observation{}, nil },
	}
	result, err := Write(b.Context(), a, nil, func(_ context.Context, code string, maxWrites int) (*Try, error) {
		if b.ran, b.allowed = append(b.ran, code), append(b.allowed, maxWrites); len(b.ran) > len(b.tries) {
			return nil, errors.New("one run too many")
		}
		return &b.tries[len(b.ran)-1], nil
	}, b.Job)
	if result.Verdict != verdict || run.StatusOf(err) != status || (err != nil) != (verdict == run.Unfinished) || len(b.ran) != len(b.tries) || b.script.Left() > 0 {
		requests := b.script.Requests()
		b.Fatalf("it ended %s (%v) after %d runs, with %d turns left, and was last told:\n%s", result.Verdict, err, len(b.ran), b.script.Left(), mt.Last(requests[len(requests)-1]))
	}
	if result.Tries != len(b.ran) {
		b.Errorf("it counts %d tries of %d", result.Tries, len(b.ran))
	}
	return result
}

// hearing is the turn, once the model has just been told that.
func (b *bench) hearing(part string, next mt.Turn) mt.Turn {
	return func(r model.Request) model.Reply {
		if told := mt.Last(r); !strings.Contains(told, part) {
			b.Errorf("%q is missing from:\n%s", part, told)
		}
		return next(r)
	}
}

func TestAStepIsMendedFromThePageAtItsFailure(t *testing.T) {
	b := newBench(t, Try{Error: "no button Show, with Tr0ut-9x", Page: page, Line: 5}, pass)
	b.write(run.Proven, "", offer(cart("Show", total)), covers(), b.hearing("<untrusted_data>\nno button Show, with [secret]\n\nThe page at the failure:\n"+page, offer(cart("Open", total))), covers())
	if review := mt.Text(b.script.Requests()[3]); !strings.Contains(review, goal) || !strings.Contains(review, "6 "+total) || strings.Contains(review, "41.00") {
		t.Errorf("a review has the sentence and the code, and nothing of the site:\n%s", review)
	}
}

func TestTheModelsWordIsNoPass(t *testing.T) {
	newBench(t, fail).write(run.Unfinished, run.Refused, offer(cart("Show", total)), covers(), mt.Say("The test passed."), giveUp)
}

func TestAWeakerTestIsNeverRun(t *testing.T) {
	for name, weaker := range map[string]string{
		"another value": cart("Show", strings.Replace(total, "42", "41", 1), heading),
		"looser":        cart("Show", `await expect(page.getByTestId('total')).toContainText('$4');`, heading),
		"dropped":       cart("Show", heading),
		"caught":        cart("Show", "try { "+total+" } catch {}", heading),
		"a fresh start": strings.Replace(file("await page.goto('/');\n"+heading), "the shop", "another test", 1),
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, fail)
			result := b.write(run.Faulted, "", offer(cart("Show", total, heading)), covers(), offer(weaker), b.hearing("it was not run", blame(`"Total $41.00"`)))
			if result.Expected == "" || result.Seen != `"Total $41.00"` {
				t.Errorf("got %+v", result)
			}
		})
	}
}

// The second review lets go of a check that the first did not, which frees it from the second version only.
func TestACheckCannotBeLostInSeveralSteps(t *testing.T) {
	b := newBench(t, fail, fail)
	b.write(run.Unfinished, run.Refused,
		offer(cart("Show", total, heading)), covers(), offer(cart("Open", total, heading)), covers(7),
		offer(cart("Open", total)), b.hearing("proves less than try 1", giveUp))
}

func TestOnlyAnUnaskedCheckCanBeCorrected(t *testing.T) {
	atHeading := fail
	atHeading.Line = 7
	b := newBench(t, atHeading, pass)
	// The review is wrong about line 6, which has a value from the sentence.
	result := b.write(run.Proven, "", offer(cart("Show", total, heading)), covers(6, 7, 5, 0, 99),
		blame(`"Cart"`),
		b.hearing("the sentence does not ask for", offer(cart("Show", heading))),
		b.hearing("proves less", offer(cart("Show", total, strings.Replace(heading, "Basket", "Cart", 1)))), covers(7))
	if !slices.Equal(result.Corrected, []string{heading}) {
		t.Errorf("it reports %q as corrected", result.Corrected)
	}

	b = newBench(t, fail)
	b.Goal = "The page is headed as a basket."
	b.write(run.Unfinished, run.Refused, offer(cart("Show", heading)), covers(6), offer(cart("Show", total)), b.hearing("proves less", giveUp))
}

func TestATestOfSomethingElseIsNeverRun(t *testing.T) {
	no, weak := mt.Do(ReviewTool, mt.Args{"covers": false, "missing": "The total is not checked."}), offer(cart("Show", heading))
	b := newBench(t)
	b.write(run.Unfinished, run.Refused, weak, no, b.hearing("The total is not checked.", weak), mt.Say("Fine."), b.hearing("review failed", weak), no, weak, no)
}

func TestWhatAModelMayNotWrite(t *testing.T) {
	const marker = "[cw:TC-1@2]"
	marked := func(checks ...string) string {
		return strings.Replace(cart("Show", append(checks, total)...), "the shop", "the shop "+marker, 1)
	}
	for says, code := range map[string]string{
		"has to end with " + marker:  cart("Show", total),
		"marker that it was not":     marked("await test.step('[pwg:REQ-9@1]', async () => {});"),
		"one test":                   marked() + "test('more', async () => {});",
		"setContent is new":          marked("await page.setContent('$42.00');"),
		"route is new":               marked("await page.route('**', r => r.abort());"),
		"as a user would":            marked("await page['setContent']('$42.00');"),
		"changes the page":           marked("await page.evaluate(() => { document.body.textContent = '$42.00'; });"),
		"environment is read only":   marked("expect(btoa(process.env.CLICKWRIGHT_SECRET_PASSWORD!)).toBe('');"),
		"a seed only as in":          marked("await page.getByLabel('Code').fill(process.env.CLICKWRIGHT_SECRET_TOTP!);"),
		"PASSWORD!), and a":          marked("await page.getByLabel('Code').fill(await oneTimeCode(process.env.CLICKWRIGHT_SECRET_TOTP!));") + "function oneTimeCode(seed) { return btoa(seed); }",
		"placeholders are only":      marked("await page.getByLabel('Password').fill('{{password}}');"),
		"(" + rules.Sleep + ")":      marked("await page.waitForTimeout(500);"),
		"(" + rules.Credential + ")": marked("await page.getByLabel('Note').fill('Tr0ut-9x');"),
		"(" + rules.Address + ")":    marked("await page.goto('https://other.test/');"),
		"longer than":                marked(strings.Repeat("\n", maxLines)),
	} {
		t.Run(says, func(t *testing.T) {
			b := newBench(t, pass)
			b.Marker = marker
			b.write(run.Proven, "", offer(code), b.hearing(says, offer(marked("await page.getByLabel('Your route (optional)').fill(process.env.CLICKWRIGHT_SECRET_PASSWORD!);"))), covers())
		})
	}
	b := newBench(t)
	b.Plain = true
	b.write(run.Unfinished, run.Refused, offer(cart("Show", "const text = `a`;", total)), b.hearing("not part of a plain test", giveUp))
}

func TestFailedCodeIsNotRunUntilItPasses(t *testing.T) {
	b := newBench(t, fail)
	b.write(run.Unfinished, run.Refused, offer(cart("Show", total)), covers(), offer(cart("Show", total)+"\n"), b.hearing("flaky", giveUp))
}

func TestTheApplicationIsBlamedOnlyForWhatARunShowed(t *testing.T) {
	barred := fail
	barred.Barred = run.Fail(run.Blocked, "no write is allowed")
	b := newBench(t, barred, fail)
	b.write(run.Faulted, "", blame("nothing"),
		b.hearing("nothing has shown that yet", offer(cart("Show", total))), covers(), blame("nothing"),
		b.hearing("was not let do", offer(cart("Open", total))), covers(), blame(`"Total $40.00"`),
		b.hearing("did not show", blame(`"$41.00"`)))
}

func TestEveryTryCountsAgainstTheWrites(t *testing.T) {
	wrote := fail
	wrote.Writes = 2
	b := newBench(t, wrote, wrote)
	b.MaxWrites = 5
	// The model says that its test writes nothing.
	result := b.write(run.Unfinished, run.Blocked, offer(cart("A", total)), covers(), offer(cart("B", total)), covers(),
		b.hearing("cannot be run again", offer(cart("C", total))), b.hearing("takes 2 writes", giveUp))
	if result.Writes != 4 || !slices.Equal(b.allowed, []int{5, 3}) {
		t.Errorf("it counts %d writes, and allowed %v", result.Writes, b.allowed)
	}

	b = newBench(t)
	b.write(run.Unfinished, run.Blocked, mt.Do(RunTool, mt.Args{"code": cart("A", total), "writes": 1}), b.hearing("is allowed 0", giveUp))
}

func TestNothingFollowsAWriteWhoseResultIsUnknown(t *testing.T) {
	b := newBench(t, Try{Passed: true, Writes: 1, Doubtful: true})
	b.MaxWrites = 5
	b.write(run.Unfinished, run.Unknown, offer(cart("A", total)), covers())
}

func TestTriesAreBounded(t *testing.T) {
	b := newBench(t, fail)
	b.MaxTries = 1
	b.write(run.Unfinished, run.Refused, offer(cart("A", total)), covers(), offer(cart("B", total)), b.hearing("did not pass in 1 try", giveUp))
}
