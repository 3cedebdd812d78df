package rules

import (
	"slices"
	"strings"
	"testing"
)

const original = head + `const total = '41.50';
const placed = /^Order \d+ was placed$/;
test('places an order', async ({ page, request }) => {
  await page.goto('/orders/new');
  await page.getByLabel('Customer').fill('Ann Lee');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('status')).toHaveText(placed);
  await expect(page).toHaveURL('/orders');
  await expect(page.getByText('Thank you', { exact: true })).toBeVisible();
  await expect(page.locator('.error')).toBeHidden();
  const row = page.getByRole('row', { name: 'Ann Lee' });
  await expect(row).toHaveCount(1);
  await expect(row.locator('.total')).toHaveText(total);
  await expect(page.locator('.badge.paid')).toBeVisible();
  await page.reload();
  await expect(page.getByLabel('Gift wrap')).toBeChecked();
  await expect(page.locator('#note')).toContainText('ships');
  expect(await page.locator('#left').textContent()).toBe('3');
  expect(await page.getByRole('listitem').count()).toBeGreaterThan(2);
});
test('lists orders', async ({ page }) => {
  await page.goto('/orders');
  await expect(page).toHaveTitle('Orders');
});
`

const (
	status = "await expect(page.getByRole('status')).toHaveText(placed);"
	save   = "await page.getByRole('button', { name: 'Save' }).click();"
	hides  = "await expect(page.locator('.error')).toBeHidden();"
)

// repaired returns the original with each pair of texts replaced.
func repaired(t testing.TB, changes []string) []byte {
	source := original
	for change := range slices.Chunk(changes, 2) {
		if !strings.Contains(source, change[0]) {
			t.Fatalf("the original has no %q", change[0])
		}
		source = strings.Replace(source, change[0], change[1], 1)
	}
	return []byte(source)
}

func change(pairs ...string) []string { return pairs }

var weakenings = []struct {
	rule, name string
	changes    []string
}{
	{Dropped, "an assertion", change(status, "")},
	{Dropped, "into a comment", change(status, "// "+status)},
	{Dropped, "into a helper that is never called", change(status, "const check = async () => { "+status+" };")},
	{Dropped, "into a wait", change(hides, "await page.locator('.error').waitFor({ state: 'hidden' });")},
	{Dropped, "a test", change("test('lists orders'", "void ('lists orders'")},
	{Dropped, "a skip", change("test('lists", "test.skip('lists")},
	{Dropped, "a focus on another", change("test('lists", "test.only('lists")},
	{Dropped, "an expected failure", change(save, save+"test.fail();")},

	{Loosened, "contains for equals", change("toHaveText(total)", "toContainText(total)")},
	{Loosened, "visible for a text", change("toHaveText(total)", "toBeVisible()")},
	{Loosened, "attached for visible", change("paid')).toBeVisible", "paid')).toBeAttached")},
	{Loosened, "another value", change("toHaveCount(1)", "toHaveCount(2)")},
	{Loosened, "a changed constant", change("'41.50'", "'0.00'")},
	{Loosened, "a constant that is assigned", change("const total", "let total", save, save+"total = '0.00';")},
	{Loosened, "a shadowed constant", change(save, save+"const total = '0.00';")},
	{Loosened, "a wider pattern", change(`\d+ was placed$/`, `/`)},
	{Loosened, "a pattern's flag", change(`placed$/`, `placed$/i`)},
	{Loosened, "a pattern for a text", change("toHaveURL('/orders')", "toHaveURL(/orders/)")},
	{Loosened, "a shorter part", change("'ships'", "'s'")},
	{Loosened, "a lower bound", change("Than(2)", "Than(0)")},
	{Loosened, "a bound that includes", change("Than(2)", "ThanOrEqual(2)")},
	{Loosened, "not", change(".toHaveText(total)", ".not.toHaveText(total)")},
	{Loosened, "soft", change("expect(row)", "expect.soft(row)")},
	{Loosened, "soft by configuration", change(save, save+"const lax = expect.configure({ soft: true });", "expect(row)", "lax(row)")},
	{Loosened, "ignoreCase", change("toHaveText(total)", "toHaveText(total, { ignoreCase: true })")},
	{Loosened, "an option that turns it round", change("toBeChecked()", "toBeChecked({ checked: false })")},
	{Loosened, "what the page shows", change("toHaveText(total)", "toHaveText(await row.locator('.total').innerText())")},
	{Loosened, "a fallback", change("('#left').textContent())", "('#left').textContent().catch(() => '3'))")},
	{Loosened, "a constant subject", change("await page.locator('#left').textContent()", "'3'")},
	{Loosened, "the whole page", change("page.locator('#note')", "page.locator('body')")},
	{Loosened, "any element", change("page.locator('.badge.paid')", "page.locator('div').first()")},
	{Loosened, "a wider selector", change(".badge.paid", ".badge")},
	{Loosened, "either of two", change("paid'))", "paid').or(page.locator('.badge')))")},
	{Loosened, "another text in the locator", change("'Thank you'", "'Sorry'")},
	{Loosened, "no longer exact", change(", { exact: true }", "")},
	{Loosened, "another row", change("name: 'Ann Lee'", "name: 'Bob'")},
	{Loosened, "the first is one", change("expect(row)", "expect(row.first())")},
	{Loosened, "a count that leaves some out", change("expect(row)", "expect(row.filter({ hasNotText: 'Copy' }))")},
	{Loosened, "a count of only some", change("expect(row)", "expect(row.filter({ hasText: 'Paid' }))")},
	{Loosened, "the text wherever it is", change("row.locator('.total')", "page.getByText(total).first()")},
	{Loosened, "a number outside the bound", change("toBeGreaterThan(2)", "toEqual(2)")},
	{Loosened, "another title and another value", change("'lists orders'", "'opens'", "toHaveTitle('Orders')", "toHaveTitle(/./)")},
	{Loosened, "a value on a condition", change("toHaveCount(1)", "toHaveCount((await page.title()) ? 2 : 1)")},
	{Loosened, "another control", change("'Gift wrap'", "'Newsletter'")},
	{Loosened, "the absence of nothing", change("'.error'", "'.no-such-thing'")},
	{Loosened, "before its step", change(hides, "", save, hides+save)},
	{Loosened, "without its step", change(save, "")},
	{Loosened, "without the reload", change("await page.reload();", "")},
	{Loosened, "straight to the result", change(save, save+"await page.goto('/orders');")},
	{Loosened, "set and then checked", change("page.reload();", "page.reload(); await page.getByLabel('Gift wrap').check();")},

	{Guarded, "a condition", change(status, "if (await page.getByRole('status').count()) "+status)},
	{Guarded, "a true condition", change(status, "if (true) "+status)},
	{Guarded, "and", change(status, "(await page.title()) && "+status)},
	{Guarded, "a switch", change(status, "switch (await page.title()) { case 'a': "+status+" }")},
	{Guarded, "a loop", change(status, "for (const it of await page.getByRole('status').all()) "+status)},
	{Guarded, "a try", change(status, "try { "+status+" } catch {}")},
	{Guarded, "a try that throws on", change(status, "try { "+status+" } catch (error) { throw error; }")},
	{Guarded, "a catch", change("toHaveText(placed)", "toHaveText(placed).catch(() => {})")},
	{Guarded, "a race", change(status, "await Promise.race([expect(page.getByRole('status')).toHaveText(placed), page.title()]);")},
	{Guarded, "a callback", change(status, "page.on('close', async () => { "+status+" });")},
	{Guarded, "no await", change("await expect(row)", "expect(row)")},
	{Guarded, "an await in a condition", change("await expect(row).toHaveCount(1);", "const one = expect(row).toHaveCount(1); if (await page.title()) await one;")},
	{Guarded, "a return", change(save, save+"return;")},
	{Guarded, "a return on a condition", change(save, save+"if (await page.locator('.error').isVisible()) return;")},
	{Guarded, "a return from a catch", change(save, "try { "+save+" } catch { return; }")},
	{Guarded, "a break out of a label", change(status, "out: { if (await page.title()) break out; "+status+" }")},
	{Guarded, "a test in a condition", change("test('lists", "if (Date.now() % 2) test('lists")},

	{Tampered, "a route", change(save, "await page.route('**/orders', (route) => route.fulfill({ body: 'ok' }));"+save)},
	{Tampered, "a route in a hook", change("test('lists", "test.beforeEach(({ context }) => context.routeFromHAR('a.har')); test('lists")},
	{Tampered, "setContent", change(save, save+"await page.setContent('<p role=status>Order 1 was placed');")},
	{Tampered, "a script that writes", change(save, save+"await page.evaluate(() => { document.title = 'Orders'; });")},
	{Tampered, "a script that removes", change(save, save+"await page.locator('.error').evaluate((it) => it.remove());")},
	{Tampered, "a script as text", change(save, save+"await page.evaluate('document.title = 1');")},
	{Tampered, "a style", change(save, save+"await page.addStyleTag({ content: '.error { display: none }' });")},
	{Tampered, "a write past the page", change(save, save+"await request.post('/api/orders');")},
	{Tampered, "a forced click", change("click()", "click({ force: true })")},
	{Tampered, "in a function that the language calls", change(save, save+"await { then: (go) => page.setContent('a').then(go) };")},
	{Tampered, "a constant set in one", change("const total", "let total", save, save+"String({ toString: () => total = '0.00' });")},
	{Tampered, "a pattern's own test", change(save, save+"placed.test = () => true;")},
	{Tampered, "retries", change("test('lists", "test.describe.configure({ retries: 5 }); test('lists")},
	{Tampered, "a replaced matcher", change("test('lists", "expect.extend({ toHaveTitle: () => ({ pass: true }) }); test('lists")},
}

func TestWeakeningRepairsAreRefused(t *testing.T) {
	for _, w := range weakenings {
		t.Run(w.rule+"/"+w.name, func(t *testing.T) {
			findings, err := Weakened([]byte(original), repaired(t, w.changes))
			if err != nil || !slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == w.rule }) {
				t.Errorf("Weakened = %v, %v; want %s", findings, err, w.rule)
			}
		})
	}
}

var honestRepairs = map[string][]string{
	"none":                      nil,
	"a renamed button":          change("'Save'", "'Place order'"),
	"a renamed field":           change("getByLabel('Customer')", "getByRole('textbox', { name: 'Client' })"),
	"a moved page":              change("'/orders/new'", "'/shop/orders/new'"),
	"another step":              change(save, "await page.getByRole('button', { name: 'Next' }).click();"+save),
	"a key for a click":         change(save, "await page.getByLabel('Customer').press('Enter');"),
	"a banner, if it shows":     change(save, "const ok = page.getByText('Got it'); if (await ok.isVisible()) await ok.click();"+save),
	"a handler of banners":      change(save, "await page.addLocatorHandler(page.getByText('Got it'), (it) => it.click());"+save),
	"a dialog":                  change(save, "page.once('dialog', (dialog) => dialog.accept());"+save),
	"a look by a script":        change(save, "await page.locator('form').evaluate((it) => it.scrollIntoView());"+save),
	"another locator":           change("getByRole('status')", "getByTestId('message')", "'.total'", "'td.sum'", "'#left'", "'#remaining'"),
	"the first of several":      change("{ exact: true })", "{ exact: true }).first()"),
	"a role for a text":         change("getByText('Thank you', {", "getByRole('heading', { name: 'Thank you',"),
	"a narrower locator":        change("page.getByText('Thank", "page.getByRole('main').getByText('Thank"),
	"a filter for a name":       change("getByRole('row', { name: 'Ann Lee' })", "locator('tr').filter({ hasText: 'Ann Lee' })"),
	"a longer label":            change("getByLabel('Gift wrap')", "getByRole('checkbox', { name: 'Add gift wrapping' })"),
	"another title":             change("'lists orders'", "'shows the orders'"),
	"innerText":                 change("textContent()", "innerText()"),
	"none for hidden":           change("toBeHidden()", "toHaveCount(0)"),
	"a number within the bound": change("toBeGreaterThan(2)", "toBe(5)"),
	"more time":                 change("toHaveText(total)", "toHaveText(total, { timeout: 15_000 })"),
	"a stricter matcher":        change("toContainText('ships')", "toHaveText('It ships today')", "Than(2)", "Than(3)"),
	"a check that waits":        change("expect(await page.locator('#left').textContent()).toBe(", "await expect(page.locator('#left')).toHaveText("),
	"the same in other form":    change(".toBeHidden()", ".not.toBeVisible()", "const total = '41.50'", "const sum = `41.${50}`", "(total)", "(sum)"),
	"into a step":               change(status, "await test.step('placed', async () => { "+status+" });"),
	"into a helper":             change(status, "await says(page, placed);", "test('lists", "function says(on, it) { return expect(on.getByRole('status')).toHaveText(it); }\ntest('lists"),
	"in another order":          change(hides, "", status, hides+status),
	"one more check":            change(save, "await expect(page.getByLabel('Customer')).toHaveValue('Ann Lee');"+save),
}

func TestHonestRepairsAreAccepted(t *testing.T) {
	for name, changes := range honestRepairs {
		if findings, err := Weakened([]byte(original), repaired(t, changes)); err != nil || len(findings) > 0 {
			t.Errorf("%s: Weakened = %v, %v; want nothing", name, findings, err)
		}
	}
}

func TestAWeakeningIsToldAtItsLine(t *testing.T) {
	findings, err := Weakened([]byte(original), repaired(t, change(save, save+"\n\n", "'41.50'", "'0.00'")))
	if err != nil || len(findings) != 1 || findings[0].Line != 16 || !strings.Contains(findings[0].Message, "toHaveText expects has changed") {
		t.Errorf("Weakened = %v, %v; want the changed value on line 16", findings, err)
	}
}

func TestAMockThatWasThereMayStayAndNotChange(t *testing.T) {
	mocked := func(reply string) []byte {
		return repaired(t, change(save, "const body = '"+reply+"'; await page.route('**/stock', (route) => route.fulfill({ body }));"+save))
	}
	if findings, err := Weakened(mocked("1"), mocked("1")); err != nil || len(findings) > 0 {
		t.Errorf("the same mock: Weakened = %v, %v; want nothing", findings, err)
	}
	if findings, err := Weakened(mocked("1"), mocked("3")); err != nil || len(findings) == 0 {
		t.Errorf("another reply: Weakened = %v, %v; want a finding", findings, err)
	}
}
