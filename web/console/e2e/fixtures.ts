import { test as base, expect, type Page } from '@playwright/test';
import type Axe from 'axe-core';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Server } from './server';

export { expect };
export { invoice } from './server';

interface Fixtures {
  /** The server's environment. Set it with test.use, or call server.start again. */
  settings: Record<string, string>;
  server: Server;
  /** Signs the page in with a token, the administrator's by default, and opens a path. */
  open: (path: string, token?: string) => Promise<void>;
  /** Console errors that the test expects. A browser logs every reply of 400 or more as one. */
  expectedErrors: RegExp[];
}

export const test = base.extend<Fixtures>({
  launchOptions: [async ({ launchOptions }, use) => use({ ...launchOptions, executablePath: process.env.CONSOLE_BROWSER }), { scope: 'worker' }],
  settings: [{}, { option: true }],
  server: async ({ settings }, use) => {
    const server = new Server();
    await server.start(settings);
    await use(server);
    await server.remove();
  },
  baseURL: async ({ server }, use) => use(server.url),
  open: async ({ page, server }, use) => {
    await use(async (path, token = server.token) => {
      await page.goto('about:blank');
      await expect(await page.request.post('/api/session', { data: { token } })).toBeOK();
      await page.goto(path);
    });
  },
  expectedErrors: [
    async ({ page, server }, use) => {
      const expected: RegExp[] = [];
      const errors: string[] = [];
      page.on('console', (message) => message.type() === 'error' && errors.push(`${message.text()} ${message.location().url}`));
      page.on('pageerror', (error) => errors.push(String(error)));
      page.on('request', (request) => request.url().includes(new URL(server.url).host) || errors.push(`a request to ${request.url()}`));
      await use(expected);
      expect(errors.filter((error) => !expected.some((pattern) => pattern.test(error)))).toEqual([]);
    },
    { auto: true },
  ],
});

declare const axe: typeof Axe;
const axeSource = readFileSync(new URL(import.meta.resolve('axe-core/axe.min.js')), 'utf8');

/** Loading axe takes longer than running it, so a document gets it once. */
async function audit(page: Page) {
  if (await page.evaluate(() => typeof axe === 'undefined')) await page.evaluate(axeSource);
  return page.evaluate(async () => (await axe.run({ resultTypes: ['violations'] })).violations);
}

/**
 * Checks the page as it stands: no serious finding of axe, and nothing wider than a phone.
 * With SHOTS=FOLDER it checks the dark colours too, and saves NAME-light, NAME-dark and NAME-narrow there.
 */
export async function check(page: Page, name: string) {
  await expect(page.locator('[data-loading]')).toHaveCount(0);
  const folder = process.env.SHOTS;
  const fullPage = (await page.locator('dialog[open]').count()) === 0;
  const size = page.viewportSize() ?? { width: 1280, height: 800 };
  const shoot = async (look: string, { width, height } = size) => {
    if (!folder) return;
    // A taller window, as a full-page picture would show what is sticky in the middle.
    if (fullPage) await page.setViewportSize({ width, height: Math.min(4000, await page.evaluate(() => document.documentElement.scrollHeight)) });
    await page.screenshot({ path: join(folder, `${name}-${look}.png`), caret: 'initial' });
    await page.setViewportSize({ width, height });
  };
  for (const colorScheme of folder ? (['dark', 'light'] as const) : (['light'] as const)) {
    await page.emulateMedia({ colorScheme });
    const serious = (await audit(page)).filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), `${name}, ${colorScheme}`).toEqual([]);
    await shoot(colorScheme);
  }
  const phone = { width: 390, height: 844 };
  await page.setViewportSize(phone);
  await shoot('narrow', phone);
  expect(await page.evaluate(() => document.documentElement.scrollWidth), `the width of ${name} on a phone`).toBeLessThanOrEqual(390);
  await page.setViewportSize(size);
}
