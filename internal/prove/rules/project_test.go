package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var projectFiles = map[string]string{
	"playwright.config.ts": `import { defineConfig } from '@playwright/test';
		export default defineConfig({ use: { baseURL: process.env.BASE_URL || 'https://shop.test' } });`,
	"tsconfig.json":  `{"compilerOptions": {"paths": {"@pages/*": ["./pages/*"]}}}`,
	"pages/index.ts": "export * from './orders';\nexport { default as Login } from './login';",
	"pages/orders.ts": `import { expect, Page } from '@playwright/test'; import { Row } from 'some-orm'; import fs from 'fs';
		const step = (it) => it;
		export class Orders {
			constructor(private page: Page) {}
			@step async saved(row?: Row) { await expect(this.page.getByRole('status')).toHaveText('Saved'); }
			async nap() { await this.page.waitForTimeout(500); }
			async keep() { fs.writeFileSync('a', 'b'); }
		}`,
	"pages/login.ts": "export default class { constructor(public page) {} enter(word) { return this.page.getByLabel('Password').fill(word); } }",
	"fixtures.ts": `import { test as base } from '@playwright/test'; import { Orders, Login } from '@pages/index';
		export * from '@playwright/test';
		export const test = base.extend({ orders: ({ page }, use) => use(new Orders(page)), login: ({ page }, use) => use(new Login(page)) });`,
	"users.json": "{\n\"ann\": {\"word\": \"hunter22\"}}",
	"common.js":  "module.exports = { away: (page) => page.goto('https://other.test/') };",
	"round.ts":   "export * from './round'; import { far } from './round'; export const near = 1;",
	"broken.ts":  "export const = 1;",
}

// inProject returns a test of a project. It has the imports on line 2 and the statements on line 4.
func inProject(imports, statements string) []byte {
	return []byte("import { test, expect } from '../fixtures';\n" + imports + "\ntest('a', async ({ page, orders, login }) => { await page.goto('/');\n" + statements + "\n});")
}

func newProject(t *testing.T) *Project {
	files, dir := fstest.MapFS{"tests/a.spec.ts": {}}, t.TempDir()
	for name, content := range projectFiles {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return &Project{File: filepath.Join(dir, "tests", "a.spec.ts"), Packages: []string{"@team/mail"}}
}

func TestATestIsReadWithItsProject(t *testing.T) {
	const saved = "await orders.saved();"
	project := newProject(t)
	for _, tc := range []struct{ name, imports, statements, want string }{
		{"a page object asserts", "", saved, ""},
		{"expect is passed on", "", "await expect(page).toHaveTitle('Shop');", ""},
		{"its own settings", "", "await login.enter(process.env.SHOP_PASSWORD);" + saved, ""},
		{"the config's host", "", "await page.goto('https://shop.test/a');" + saved, ""},
		{"a file of the project", "", "await page.getByLabel('File').setInputFiles(__dirname + '/../a.png');" + saved, ""},
		{"an allowed package", "import { inbox } from '@team/mail/api';", "await inbox();" + saved, ""},
		{"a file that imports itself", "import { near } from '../round';", "await page.goto('/' + near);" + saved, ""},
		{"the browser's name", "", "page.context().browser().browserType().name();" + saved, ""},

		{"another browser", "", "await page.context().browser().browserType().launch();" + saved, ":4 capability"},
		{"a page object that does not assert", "", "await login.enter('');", ":3 assertion"},
		{"faker does not either", "import { faker } from '@faker-js/faker';", "faker.seed(1);", ":3 assertion"},
		{"a focus through the fixtures", "", "test.describe.only('b', () => {});" + saved, ":4 focused"},
		{"a page object's sleep", "", "await orders.nap();" + saved, "orders.ts:6 sleep"},
		{"its use of Node", "", "await orders.keep();" + saved, "orders.ts:7 capability"},
		{"a password among the data", "import users from '../users.json';", "await login.enter(users.ann.word);" + saved, "users.json:2 credential"},
		{"CommonJS", "const { away } = require('../common');", "await away(page);" + saved, "common.js:1 address"},
		{"the machine's settings", "", "await login.enter(process.env.AWS_SECRET_ACCESS_KEY);" + saved, ":4 capability"},
		{"a file outside the project", "", "await page.getByLabel('File').setInputFiles(__dirname + '/../../a');" + saved, ":4 capability"},
		{"another package", "import run from 'execa';", "run();" + saved, ":2 import"},
		{"an unused module of Node", "import fs from 'fs';", saved, ":2 capability"},
		{"a missing file", "import './none';", saved, ":2 import"},
		{"a broken file", "import '../broken';", saved, ":2 import"},
	} {
		findings, err := Check(inProject(tc.imports, tc.statements), Options{Project: project})
		var got []string
		for _, f := range findings {
			got = append(got, fmt.Sprintf("%s:%d %s", strings.TrimPrefix(filepath.Base(f.File), "."), f.Line, f.Rule))
		}
		if err != nil || strings.Join(got, ", ") != tc.want {
			t.Errorf("%s: Check = %v %v, %v; want %q", tc.name, got, findings, err, tc.want)
		}
	}
}

func TestAPageObjectsCheckMayNotBeDropped(t *testing.T) {
	findings, err := WeakenedIn(newProject(t), inProject("", "await orders.saved();"), inProject("", ""))
	if err != nil || !slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == Dropped }) {
		t.Errorf("WeakenedIn = %v, %v; want that it is dropped", findings, err)
	}
}
