import type { Locator } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { filing, test } from './desk';
import { check, expect } from './fixtures';
import { Model } from './model';
import { runner } from './server';

async function downloaded(button: Locator): Promise<string> {
  const [download] = await Promise.all([button.page().waitForEvent('download'), button.click()]);
  return download.path();
}

test('a test is checked, run and written, and leaves a receipt', async ({ page, server, desk, open, expectedErrors }) => {
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const dialog = page.getByRole('dialog');
  await open('/tests');
  await expect(page.getByText('clickwright test install')).toBeVisible();
  await expect(page.getByText('No model is set')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Write the test' })).toBeDisabled();
  await check(page, 'tests-write');

  const model = new Model();
  await page.goto('about:blank');
  await server.start({ ...runner, ...(await model.start()) });

  await test.step('a file is checked by line, and a failure is shown and explained', async () => {
    await page.goto('/tests/run');
    await page.getByLabel('Or drop a test file').setInputFiles({ name: 'a.spec.ts', mimeType: 'text/plain', buffer: Buffer.from(`\ufeff${filing().replace('test(', 'test.only(')}`, 'utf16le') });
    await press('Check only');
    await expect(page.getByRole('list', { name: 'Findings' })).toContainText('Line 3:');
    await check(page, 'tests-findings');

    await page.getByLabel('Code').fill(filing("toHaveText('Lost', { timeout: 200 })"));
    await page.getByLabel('Address of the application').fill(desk.url);
    await page.getByLabel('Writes allowed').fill('1');
    await page.getByRole('button', { name: 'Run once' }).dblclick();
    await expect(page.getByText('Did not pass. It wrote to the site.')).toBeVisible();
    expect(desk.filed).toEqual(['Blue']);
    await page.getByRole('link', { name: 'Open the run' }).click();
    model.answers.explain = { cause: 'test', evidence: ['Blue was filed.'], reason: 'The test expects other words than the desk shows.', next: 'Expect the confirmation.' };
    await press('Explain the failure');
    await expect(page.getByText('the test is at fault')).toBeVisible();
    await expect(page.getByRole('img', { name: 'The page where the test failed' })).toHaveJSProperty('complete', true);
    await expect(page.getByRole('group', { name: 'the runner’s error' })).toContainText('Blue was filed.');
    await check(page, 'tests-failed');
  });

  await page.goto('/tests');
  await page.getByLabel('What to test').fill('Filing the label Blue is confirmed.');
  await page.getByLabel('Address of the application').fill(desk.url);
  await page.getByLabel('Writes allowed').fill('1');
  await page.getByRole('button', { name: 'Write the test' }).dblclick();
  await expect(page.getByText('This run is under way')).toBeVisible();
  model.answers.review = { covers: true };
  model.play(() => ({ say: 'The form has all that it takes.', calls: [['run_test', { code: filing(), writes: 1 }]] }));
  await expect(page.getByText('Passed. It wrote to the site.')).toBeVisible();
  expect(desk.filed).toEqual(['Blue', 'Blue']);
  const run = await server.api(`GET /api${new URL(page.url()).pathname}`);
  const code = await downloaded(page.getByRole('button', { name: 'Download test.spec.ts' }));
  await check(page, 'tests-written');
  await press('Receipt');
  await expect(dialog).toContainText(run.answer.test.sha256);
  const receipt = await downloaded(dialog.getByRole('link', { name: 'Download the receipt' }));
  await check(page, 'receipt');

  await test.step('the receipt binds the downloaded code, also after the key is rotated', async () => {
    await page.goto('/settings/keys');
    await press('Rotate');
    await dialog.getByRole('button', { name: 'Rotate' }).click();
    await expect(page.getByRole('row')).toHaveText([/Fingerprint/, /Signs/, /Only verifies/]);
    await check(page, 'settings-keys');
    const keys = await downloaded(page.getByRole('link', { name: 'Export the public keys' }));
    expect(execFileSync(process.env.CLICKWRIGHT_BIN ?? '', ['verify', receipt, code, '--key', keys], { encoding: 'utf8' })).toContain(run.id);

    expectedErrors.push(/status of 4.*\/api\/(imported-receipts|try)$/);
    await page.goto('/tests/imported');
    await press('Bring one in');
    await dialog.getByLabel('Receipt').setInputFiles(receipt);
    await dialog.getByLabel('Test', { exact: true }).setInputFiles(code);
    await press('Bring it in');
    await expect(dialog.getByRole('alert')).toContainText('this project');
    await check(page, 'tests-imported');
  });

  await test.step('visitors are let in, and only to public sites', async () => {
    await page.goto('/settings/visitors');
    await press('Change');
    await dialog.getByLabel('Open to visitors').check();
    await dialog.getByLabel('Each visitor, a day').fill('3');
    await check(page, 'settings-visitors');
    await press('Save');
    await expect(page.getByText('and 3 a day')).toBeVisible();
    await page.goto('about:blank');
    await page.context().clearCookies();
    await page.goto('/');
    await page.getByRole('link', { name: 'having a test written' }).click();
    await page.getByLabel('Address of the page').fill(desk.url);
    await page.getByLabel('What to test').fill('Filing the label Blue is confirmed.');
    await press('Write the test');
    await expect(page.getByRole('alert')).toContainText(/public|port/);
    await check(page, 'try');

    // No site of a journey's is public, so the member's run stands in for a visitor's.
    const json = { handle: 'abc', status: run.status, answer: run.answer, code: readFileSync(code, 'utf8'), expires: run.ended };
    await page.route(/\/api\/try(\/abc)?$/, (route) => route.fulfill({ json }));
    await press('Write the test');
    await expect(page.getByRole('link', { name: 'Download the receipt' })).toHaveAttribute('href', '/api/try/abc/receipt');
    expect(readFileSync(await downloaded(page.getByRole('button', { name: 'Download the test' })), 'utf8')).toBe(filing());
    await check(page, 'try-written');
  });
});
