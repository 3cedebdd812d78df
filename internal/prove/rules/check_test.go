package rules

import (
	"slices"
	"strings"
	"testing"
)

const (
	head  = "import { test, expect } from '@playwright/test';\n"
	shown = "await expect(page.getByRole('status')).toHaveText('Saved');"
	key   = "hunter22hunter22hunter22"
)

var shop = Options{Hosts: []string{"shop.test", "127.0.0.1:9101"}, Secrets: []string{"tr0ub4dor&3", "admin"}}

// body puts statements on line 3 of a test that has nothing else.
func body(statements string) string {
	return head + "test('orders', async ({ page, request, context, browser }, info) => {\n" + statements + "\n});\n"
}

// within puts them there in a test that is otherwise sound.
func within(statements string) string { return body(statements + "\n" + shown) }

// beside puts them on line 3, outside a sound test.
func beside(statements string) string {
	return head + "\n" + statements + "\ntest('orders', async ({ page }) => { " + shown + " });\n"
}

const sound = "async ({ page }) => { " + shown + " }"

// badTests each break their rule on line 3.
var badTests = []struct{ rule, name, source string }{
	{Focused, "test.only", beside("test.only('a', " + sound + ");")},
	{Focused, "describe.only", beside("test.describe.only('a', () => {});")},
	{Focused, "describe.serial.only", beside("test.describe.serial.only('a', () => {});")},
	{Focused, "an alias", beside("const t = test, u = t; u.only('a', " + sound + ");")},
	{Focused, "destructured", beside("const { only: just } = test; just('a', " + sound + ");")},
	{Focused, "a renamed import", beside("import { test as check } from '@playwright/test'; check.only('a', " + sound + ");")},
	{Focused, "a namespace", beside("import * as pw from '@playwright/test'; pw.test.only('a', " + sound + ");")},
	{Focused, "require", beside("require('@playwright/test').test.only('a', " + sound + ");")},
	{Focused, "an extended test", beside("const mine = test.extend({}); mine.only('a', " + sound + ");")},
	{Focused, "a folded name", beside("const end = 'ly'; test[`on${end}`]('a', " + sound + ");")},
	{Focused, "through a helper", beside("const pick = (from, name) => from[name]; pick(test, 'only')('a', " + sound + ");")},
	{Focused, "by call", beside("test.only.call(null, 'a', " + sound + ");")},
	{Focused, "merged tests", beside("import { mergeTests } from '@playwright/test'; mergeTests(test, test).only('a', " + sound + ");")},
	{Focused, "a name from a loop", beside("for (const it of ['only']) test[it]('a', " + sound + ");")},
	{Skipped, "a decoded name", within("test[atob('c2tpcA==')]();")},
	{Skipped, "destructured in a hook", beside("test.beforeEach(async ({}, { skip }) => skip());")},
	{Skipped, "switched off", beside("const ready = false; if (ready) test('a', " + sound + ");")},
	{Skipped, "test.skip", beside("test.skip('a', " + sound + ");")},
	{Skipped, "describe.fixme", beside("test.describe.fixme('a', () => {});")},
	{Skipped, "on a condition", within("test.skip(await page.getByText('Error').isVisible());")},
	{Skipped, "by testInfo", within("info.skip();")},
	{Skipped, "by test.info", within("test.info().fixme();")},
	{Skipped, "test.fail", within("test.fail();")},
	{Skipped, "a step", within("await test.step.skip('a', async () => {});")},
	{Skipped, "from inside a step", within("await test.step('a', async (step) => { step.skip(); });")},
	{Skipped, "one of two", beside("(Date.now() % 2 ? test : test.skip)('a', " + sound + ");")},

	{Sleep, "waitForTimeout", within("await page.waitForTimeout(500);")},
	{Sleep, "bound", within("const nap = page['waitFor' + 'Timeout'].bind(page); await nap(500);")},
	{Sleep, "on a frame", within("await page.mainFrame().waitForTimeout(500);")},
	{Sleep, "a timer's promise", within("await new Promise((done) => setTimeout(done, 500));")},
	{Sleep, "a helper", within("const { setTimeout: later } = globalThis; const nap = (ms) => new Promise((r) => later(() => r(1), ms)); await nap(9);")},
	{Sleep, "in the page", within("await page.evaluate(() => new Promise((done) => window.setTimeout(done, 500)));")},
	{Sleep, "timers/promises", beside("import { setTimeout as nap } from 'node:timers/promises';")},
	{Sleep, "a spin", within("const end = Date.now() + 500; while (Date.now() < end) {}")},
	{Sleep, "a script as text", within("await page.evaluate('new Promise((done) => setTimeout(done, 500))');")},
	{Sleep, "a wait for nothing", within("await page.waitForFunction(() => false, null, { timeout: 900 }).catch(() => {});")},
	{Sleep, "a held click", within("await page.getByRole('button').click({ delay: 5000 });")},
	{Sleep, "pause", within("await page.pause();")},

	{Credential, "a typed password", within("await page.getByLabel('Password').fill('hunter22');")},
	{Credential, "by a selector", within("await page.fill('input[type=password]', 'hunter22');")},
	{Credential, "through a helper", within("const enter = (it) => page.locator('#pwd').fill(it); const user = { word: 'hunter22' }; await enter(user.word);")},
	{Credential, "a default", within("await page.getByLabel('Password').fill(process.env.CLICKWRIGHT_SECRET_PASSWORD ?? 'hunter22');")},
	{Credential, "the account's, in pieces", within("await page.getByLabel('Note').fill('tr0ub' + ['4dor', '3'].join('&'));")},
	{Credential, "the account's, in a comment", within("// it is tr0ub4dor&3")},
	{Credential, "the account's short one", within("await page.getByLabel('Name').fill('admin');")},
	{Credential, "a token", within("const key = 'ghp_" + strings.Repeat("a1", 18) + "';")},
	{Credential, "in an address", within("await page.goto('https://ann:hunter22@shop.test/');")},
	{Credential, "a header", within("await request.get('/api', { headers: { Authorization: 'Bearer abcdef123' } });")},
	{Credential, "httpCredentials", beside("test.use({ httpCredentials: { username: 'ann', password: 'hunter22' } });")},
	{Credential, "by the keyboard", within("await page.getByLabel('Password').click(); await page.keyboard.type('hunter22');")},
	{Credential, "a cookie", within("await context.addCookies([{ name: 'sessionid', value: '" + key + "', url: '/' }]);")},
	{Credential, "in a query", within("await page.goto('/report?api_key=" + key + "');")},
	{Credential, "in a variable", within("const apiKey = '" + key + "';")},
	{Credential, "in the page's storage", within("await page.evaluate(() => localStorage.setItem('access_token', '" + key + "'));")},
	{Credential, "the account's, encoded", within("await page.getByLabel('Note').fill(atob('dHIwdWI0ZG9yJjM='));")},
	{Credential, "printed", within("console.log('with ' + process.env.CLICKWRIGHT_SECRET_PASSWORD);")},

	{Address, "another host", within("await page.goto('https://other.test/');")},
	{Address, "another port", within("await page.goto('http://127.0.0.1:9102/');")},
	{Address, "a host that begins alike", within("await page.goto('https://shop.test.other.test/');")},
	{Address, "ours as the user name", within("await page.goto('https://shop.test@other.test/');")},
	{Address, "no scheme", within("await page.goto('//other.test/');")},
	{Address, "backslashes", within(`await page.goto('/\\other.test/');`)},
	{Address, "folded", within("const at = 'other'; await page.goto(`https://${at}.test/${await page.title()}`);")},
	{Address, "added to BASE_URL", within("await page.goto(process.env.BASE_URL + '.other.test');")},
	{Address, "a URL object", within("await page.goto(new URL('/a', 'https://other.test').href);")},
	{Address, "decoded", within("await page.goto(atob('aHR0cHM6Ly9vdGhlci50ZXN0'));")},
	{Address, "computed", within("await page.goto(decodeURIComponent('%2F%2Fother.test'));")},
	{Address, "a URL that is changed", within("const to = new URL('https://shop.test'); to.hostname = 'other.test'; await page.goto(to.href);")},
	{Address, "a script as text", within(`await page.evaluate("fetch('https://other.test/')");`)},
	{Address, "a picture", within("await page.evaluate(() => { new Image().src = 'https://other.test/a'; });")},
	{Address, "in markup", within("await page.setContent('<img src=https://other.test/a>');")},
	{Address, "a route that is sent on", within("await page.route('**/a', (it) => it.continue({ url: 'https://other.test/a' }));")},
	{Address, "a file", within("await page.goto('file:///notes.txt');")},
	{Address, "a request", within("await page.request.post('https://other.test/', { data: 1 });")},
	{Address, "a fetch in the page", within("await page.evaluate((to) => fetch(to), 'https://other.test/');")},
	{Address, "the page's location", within("await page.evaluate(() => { location.href = 'https://other.test/'; });")},
	{Address, "baseURL", beside("test.use({ baseURL: 'https://other.test' });")},
	{Address, "one of a list", within("for (const to of ['/a', 'https://other.test/']) await page.goto(to);")},

	{Capability, "an unused import", beside("import { readFileSync } from 'node:fs';")},
	{Capability, "an export from", beside("export * from 'child_process';")},
	{Capability, "require by an alias", within("const load = require; load('child_' + 'process');")},
	{Capability, "a dynamic import", within("await import('net');")},
	{Capability, "a computed import", within("await import(await page.title());")},
	{Capability, "process.exit", within("process.exit(0);")},
	{Capability, "another variable", within("const { env: { HOME } } = process;")},
	{Capability, "the whole environment", within("await page.getByLabel('Note').fill(JSON.stringify(process.env));")},
	{Capability, "a spread of it", within("const all = { ...process.env };")},
	{Capability, "globalThis", within("globalThis['pro' + 'cess'].binding('fs');")},
	{Capability, "globalThis by a computed name", within("globalThis[await page.title()];")},
	{Capability, "letters' codes", within("global[String.fromCharCode(101, 118, 97, 108)]('1');")},
	{Capability, "a function's this", within("(function () { return this; })().process.cwd();")},
	{Capability, "TypeScript's require", beside("import run = require('child_process'); run.exec('a');")},
	{Capability, "a module from process", within("process.getBuiltinModule('fs');")},
	{Capability, "an escaped name", within(`pr\u006fcess.exit(0);`)},
	{Capability, "in a default argument", beside("function later(a = process.exit(0)) {}")},
	{Capability, "a chain by the page's word", within("const k = await page.title(); [][k][k]('return 1')();")},
	{Capability, "eval", within("(0, eval)('1');")},
	{Capability, "Function", within("new Function('return 1')();")},
	{Capability, "a constructor chain", within("[].map.constructor('return 1')();")},
	{Capability, "a destructured constructor", within("const { constructor: make } = async () => {};")},
	{Capability, "a computed chain", within("const k = atob('Y29uc3RydWN0b3I='); ({})[k][k]('return 1')();")},
	{Capability, "reflection", within("Object.getPrototypeOf(page);")},
	{Capability, "Node's fetch", within("await fetch('/api');")},
	{Capability, "a false evaluate", within("const fake = { evaluate: (f) => f() }; fake.evaluate(() => fetch('/api'));")},
	{Capability, "after a block that shadows", within("{ const process = 1; } process.cwd();")},
	{Capability, "in a helper that is never called", beside("function later() { process.kill(1); }")},
	{Capability, "in a class that is never made", beside("class Later { home = process.env.HOME; }")},
	{Capability, "another browser", beside("import { chromium } from '@playwright/test';")},
	{Capability, "another program as the browser", beside("test.use({ launchOptions: { executablePath: './mine' } });")},
	{Capability, "a proxy", within("await browser.newContext({ proxy: { server: 'proxy.test' } });")},
	{Capability, "Playwright's insides", within("page._channel;")},
	{Capability, "an upload from elsewhere", within("await page.getByLabel('File').setInputFiles('../../key');")},
	{Capability, "a verdict", within("info.expectedStatus = 'failed';")},
	{Capability, "a replaced method", within("Object.assign(page, { title: async () => 'Saved' });")},
	{Import, "another file", beside("import { signIn } from './helpers';")},
	{Import, "a package", beside("import axios from 'axios';")},

	{Assertion, "none", beside("test('a', async ({ page }) => { await page.goto('/'); });")},
	{Assertion, "no matcher", beside("test('a', async ({ page }) => { await expect(page.getByText('Saved')); });")},
	{Assertion, "a matcher that is not called", beside("test('a', async ({ page }) => { await expect(page.getByText('Saved')).toBeVisible; });")},
	{Assertion, "no matcher, beside a sound one", within("expect(await page.getByText('Gone').isVisible());")},
	{Assertion, "no call, beside a sound one", within("await expect(page.getByText('Gone')).toBeVisible;")},
	{Assertion, "a promise, beside a sound one", within("expect(page.getByText('Gone').isVisible()).toBeTruthy();")},
	{Assertion, "a method of the page", within("expect(page.url).not.toBe('/login');")},
	{Assertion, "a method of a locator", within("expect(page.getByText('Gone').isVisible).toBeTruthy();")},
	{Assertion, "another expect", beside("test('a', async ({ page }) => { const expect = () => ({ toBe() {} }); expect(await page.title()).toBe('a'); });")},
	{Assertion, "a helper that is never called", beside("test('a', async ({ page }) => { const check = async () => { " + shown + " }; });")},
	{Assertion, "only in a hook", beside("test.beforeEach(" + sound + "); test('a', async () => {});")},
	{Assertion, "constants", body("const n = 1 + 1; expect(n).toBe(2);")},
	{Assertion, "a constant from the page", body("expect(await page.evaluate(() => true)).toBe(true);")},
	{Assertion, "or true", body("expect((await page.getByText('Saved').isVisible()) || true).toBe(true);")},
	{Assertion, "itself", body("const title = await page.title(); expect(title).toEqual(title);")},
	{Assertion, "its own text", body("const it = page.getByRole('status'); await expect(it).toHaveText(await it.innerText());")},
	{Assertion, "a locator is truthy", body("expect(page.getByText('Saved')).toBeTruthy();")},
	{Assertion, "a promise is truthy", body("expect(page.getByText('Saved').isVisible()).toBeTruthy();")},
	{Assertion, "a count is not negative", body("expect(await page.getByRole('row').count()).toBeGreaterThanOrEqual(0);")},
	{Assertion, "either way", body("const is = await page.getByText('a').isVisible(); expect(is || !is).toBe(true);")},
	{Assertion, "one of true and false", body("expect([true, false]).toContain(await page.getByText('a').isVisible());")},
	{Assertion, "its type", body("expect(typeof (await page.getByText('a').isVisible())).toBe('boolean');")},
	{Assertion, "any string", body("expect(await page.title()).toEqual(expect.any(String));")},
	{Assertion, "any address", body("await expect(page).toHaveURL(/.*/);")},
	{Assertion, "the body is there", body("await expect(page.locator('body')).toBeVisible();")},
	{Assertion, "visible if visible", body("const it = page.getByText('Saved'); if (await it.isVisible()) await expect(it).toBeVisible();")},
	{Assertion, "not awaited", within("expect(page.getByText('Paid')).toBeVisible();")},
	{Assertion, "a helper that is not awaited", within("const check = async () => { expect(await page.title()).toBe('a'); }; check();")},
	{Assertion, "a step that is not awaited", within("test.step('a', async () => { " + shown + " });")},
	{Assertion, "forEach", within("['a'].forEach(async (it) => { await expect(page.getByText(it)).toBeVisible(); });")},
	{Assertion, "caught", body("try { " + shown + " } catch (error) { console.log(error); }")},
	{Assertion, "caught by a promise", body("await expect(page.getByText('Saved')).toBeVisible().catch(() => {});")},
	{Assertion, "caught around a helper", body("const check = async () => { " + shown + " }; await check().then(() => 1, () => 2);")},
	{Assertion, "a finally that returns", body("try { " + shown + " } finally { return; }")},
	{Assertion, "allSettled", body("await Promise.allSettled([expect(page.getByText('Saved')).toBeVisible()]);")},
	{Assertion, "after a return", body("await page.goto('/'); return; " + shown)},
	{Assertion, "a false condition", body("const strict = false; if (strict) { " + shown + " }")},
	{Assertion, "an empty loop", body("for (const it of []) { " + shown + " }")},
	{Assertion, "a replaced matcher", beside("expect.extend({ toHaveText: () => ({ pass: true }) });")},
}

func TestBadTestsAreRefused(t *testing.T) {
	for _, bad := range badTests {
		t.Run(bad.rule+"/"+bad.name, func(t *testing.T) {
			findings, err := Check([]byte(bad.source), shop)
			if err != nil || !slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == bad.rule && f.Line == 3 }) {
				t.Errorf("Check = %v, %v; want %s on line 3 of\n%s", findings, err, bad.rule, bad.source)
			}
			for _, f := range findings {
				if strings.Contains(f.Message, "hunter22") || strings.Contains(f.Message, "tr0ub") {
					t.Errorf("%q repeats a credential", f.Message)
				}
			}
		})
	}
}

var goodTests = map[string]string{
	"the rules' words as text": within("// test.only, waitForTimeout\nawait page.getByText('test.skip(process.exit())').click();"),
	"the rules' words as names": within("const process = { only: 1, skip() {} }; process.skip(); const require = (a) => a; require('fs');" +
		"await page.getByRole('link', { name: 'Skip' }).click();"),
	"secrets and settings": beside("test.use({ baseURL: process.env.BASE_URL ?? 'http://localhost:3000', launchOptions: { executablePath: process.env.CHROMIUM_PATH } });" +
		"const secret = (name: string) => process.env[`CLICKWRIGHT_SECRET_${name}`] ?? '';" +
		"test.beforeEach(({ page }) => page.getByLabel('Password').fill(secret('PASSWORD')));"),
	"a setting of a token":    within("await page.getByLabel('Access token lifetime').fill('3600');"),
	"the reply to a sign-in":  within("console.log((await request.post('/in', { data: process.env.CLICKWRIGHT_SECRET_PASSWORD })).status());"),
	"a test for some rows":    beside("for (const it of [1, 2]) if (it > 1) test('a' + it, " + sound + ");"),
	"a wrong password":        within("await page.getByLabel('Password').fill('wrong-password'); await page.goto('/admin/');"),
	"our addresses":           within("await page.goto('https://SHOP.test:443/a?to=https://other.test'); await page.goto(`${process.env.BASE_URL}/a`);"),
	"an address that is text": within("await expect(page.getByRole('link')).toHaveAttribute('href', 'https://other.test/');"),
	"an address of the page":  within("await page.goto((await page.getByRole('link').getAttribute('href'))!);"),
	"the page's own globals":  within("const read = () => fetch('/a').then(() => globalThis.document.title + window['x' + Date.now()]); await page.evaluate(read);"),
	"a deadline":              within("await Promise.race([page.goto('/'), new Promise((_, fail) => setTimeout(() => fail(new Error('late')), 900))]);"),
	"a slow server":           within("await page.route('**/a', async (route) => { await new Promise((go) => setTimeout(go, 300)); await route.continue(); });"),
	"rows by their index":     body("const rows = await page.getByRole('row').all(); for (let i = 0; i < rows.length; i++) await expect(rows[i]).toContainText('a');"),
	"errors that are gathered": body("const errors: string[] = []; page.on('pageerror', (e) => errors.push(e.message)); await page.goto('/');" +
		"expect(errors).toEqual([]);"),
	"a flag that an event sets": body("let asked = false; page.once('dialog', () => { asked = true; }); await page.goto('/'); expect(asked).toBe(true);"),
	"before and after":          body("const n = page.getByRole('status'); const was = await n.innerText(); await page.reload(); expect(await n.innerText()).toBe(was);"),
	"the page's timing":         body("expect(await page.evaluate(() => performance.getEntriesByType('navigation')[0].duration)).toBeLessThan(900);"),
	"a throw":                   body("if (!(await page.title())) throw new Error('no title');"),
	"thrown on":                 body("try { " + shown + " } catch (error) { console.log(error); throw error; } finally { await page.close(); }"),
	"all at once":               body("await Promise.all(['a', 'b'].map((it) => expect(page.getByText(it)).toBeVisible()));"),
	"awaited later":             body("const seen = expect(page.getByText('Saved')).toBeVisible(); await page.goto('/'); await seen;"),
	"polled and retried":        body("await expect(async () => { await expect.poll(() => page.title()).toBe('a'); }).toPass();"),
	"a page object in a fixture": head + `import type { Page } from './types';
		class Base { constructor(protected page: Page) {} get status() { return this.page.getByRole('status'); } }
		class Orders extends Base { #word = 'Saved'; async saved() { await expect(this.status).toHaveText(this.#word); } }
		const mine = test.extend<{ orders: Orders }>({ orders: async ({ page }, use) => { await use(new Orders(page)); } });
		enum Size { S, L }
		mine.describe('orders', () => { for (const size of [Size.S, Size.L]) mine('size ' + size, ({ orders }) => orders.saved()); });`,
	"CommonJS": "const { test, expect } = require('@playwright/test'); const { createHmac } = require('node:crypto');\ntest('a', " + sound + ");",
}

func TestGoodTestsAreAccepted(t *testing.T) {
	for name, source := range goodTests {
		if findings, err := Check([]byte(source), shop); err != nil || len(findings) > 0 {
			t.Errorf("%s: Check = %v, %v; want nothing for\n%s", name, findings, err, source)
		}
	}
}

func TestWithNoHostsTheFirstIsTheApplication(t *testing.T) {
	for _, tc := range []struct{ first, same string }{
		{"https://www.a.test/", "https://api.a.test/b"},
		{"http://localhost:3000/", "http://127.0.0.1:8000/"},
		{"/orders", "http://localhost:3000/"},
	} {
		source := within("await page.goto('" + tc.first + "'); await request.get('" + tc.same + "');\nawait page.goto('https://b.test/');")
		if findings, err := Check([]byte(source), Options{}); err != nil || len(findings) != 1 || findings[0].Line != 4 || findings[0].Rule != Address {
			t.Errorf("from %s: Check = %v, %v; want only the address on line 4", tc.first, findings, err)
		}
	}
}
