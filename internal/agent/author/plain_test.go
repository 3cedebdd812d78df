package author

import (
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/prove/rules"
)

const origin = "https://shop.test"

func file(body string) string {
	return "import { test, expect } from '@playwright/test';\n\ntest('the shop', async ({ page }) => {\n" + body + "\n});\n"
}

const plainBody = `await test.step("Search, for \"it\"", async () => {
  await page.goto('/search?q=a');
  await page.goto('https://shop.test');
  const rows = page.getByRole('row').filter({ has: page.getByText(/lamp[/\]]\/\d+/i), visible: true });
  await page.getByLabel('Größe').selectOption({ label: 'it\'s 5' });
  await rows.nth(-1).getByRole('link', { name: 'require("fs")', exact: true, }).click();
  await expect(rows).not.toHaveText(['a', /b/]);
});
await expect(page).toHaveURL(/\/lamps$/);`

func TestAnOrdinaryTestIsPlain(t *testing.T) {
	if err := Plain(file(plainBody), origin); err != nil {
		t.Error(err)
	}
}

// None of these is run.
var notPlain = []string{
	`await page.goto('file:///notes.txt');`,
	`await page.goto('//other.test/');`,
	`await page.goto('/\\other.test/');`,
	"await page.goto('/\t/other.test/');",
	`await page.goto('https://shop.test.other.test/');`,
	`await page.goto('https://shop.test@other.test/');`,
	`await page.goto('"/a');`,
	`await page.goto('/a' + 'b');`,
	`await page.evaluate('1');`,
	`await page.request.get('/');`,
	`await page.context().newPage();`,
	`await page.screenshot({ path: 'a.png' });`,
	`await page.locator('input').setInputFiles('notes.txt');`,
	`await expect(page).toHaveScreenshot('a.png');`,
	`await page.locator('a').click({ path: 'a' });`,
	`await page.locator('a').click({ __proto__: page });`,
	`await page.locator('a').click({ ['name']: 'a' });`,
	`await page['click']('a');`,
	`await page.constructor.constructor('1')();`,
	`await page.getByText(process).click();`,
	`await page.getByText(/a/.source).click();`,
	`await page.getByText('a'.constructor).click();`,
	"await page.getByText(`${1}`).click();",
	`await page.getByText(() => 1).click();`,
	`await page.getByText('\x41').click();`,
	`await page.getByText(/*/ 1 /*/).click();`,
	"await page.getByText(/a\u2028/).click();",
	`await page.getByText(/[/'].source/, require('fs'), /'/).click();`,
	`const a = require('fs');`,
	`const process = process.first();`,
	`const expect = page.first();`,
	`await test.step('a', async () => { const process = page.first(); }); await process.first().click();`,
	`await import('fs');`,
	`await test.skip();`,
	`//# sourceMappingURL=notes.txt`,
	`await page.reload()` + "\n" + `await page.reload();`,
	`}); require('fs'); test('b', async ({ page }) => {`,
	`}); test('b', async ({ page }) => {`,
	`await page.getByText(` + strings.Repeat("[", 50) + strings.Repeat("]", 50) + `).click();`,
}

func TestWhatIsNotListedIsNotPlain(t *testing.T) {
	for _, body := range notPlain {
		if err := Plain(file(body), origin); err == nil || !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("%s gives %v", body, err)
		}
	}
	for _, code := range []string{"", "import", strings.Replace(file(""), "@playwright/test", "fs", 1), strings.Replace(file(""), "{ page }", "{ page, request }", 1)} {
		if Plain(code, origin) == nil {
			t.Errorf("%q is taken for plain", code)
		}
	}
}

// The rules read with a whole parser, so they are a second opinion on what a plain test says.
func FuzzPlain(f *testing.F) {
	f.Add(plainBody)
	for _, body := range notPlain {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if Plain(file(body), origin) != nil {
			return
		}
		found, _ := rules.Check([]byte(file(body)), rules.Options{Hosts: []string{"shop.test"}}) // such as a pattern that is none
		for _, finding := range found {
			if finding.Rule == rules.Import || finding.Rule == rules.Focused || finding.Rule == rules.Skipped || finding.Rule == rules.Sleep {
				t.Errorf("it is taken for plain, and %v", finding)
			}
		}
	})
}
