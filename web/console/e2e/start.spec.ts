import { check, expect, invoice, test } from './fixtures';

test('the printed link signs in once, and the demo is one click away', async ({ page, server, expectedErrors }) => {
  const sizes: Promise<number>[] = [];
  page.on('requestfinished', (request) => sizes.push(request.sizes().then(({ responseBodySize }) => responseBodySize)));
  await page.goto(server.link);
  await expect(page.getByRole('button', { name: 'Start the demo' })).toBeVisible();
  await expect(page).toHaveURL('/');
  await page.evaluate(() => document.fonts.ready);
  const bytes = (await Promise.all(sizes)).reduce((sum, size) => sum + size);
  console.log(`The first load took ${Math.round(bytes / 1000)} KB.`);
  expect(bytes).toBeGreaterThan(50_000);
  expect(bytes).toBeLessThan(300_000);
  page.removeAllListeners('requestfinished');
  expect(await page.evaluate(() => document.cookie)).toBe('');
  await check(page, 'first-start');

  await page.getByRole('button', { name: 'Start the demo' }).click();
  await expect(page).toHaveURL('/connectors', { timeout: 120_000 });
  await expect(page.getByRole('link', { name: 'demo-file-claim' })).toBeVisible();

  await test.step('the sign-in and the portal outlast a restart', async () => {
    const used = server.link;
    await page.goto('about:blank');
    await server.start();
    expect((await server.api('POST /connectors/demo-submit-invoice/submit-invoice', invoice('AFTER-1'))).status).toBe('ok');
    await page.goto('/settings/demo');
    await page.getByRole('button', { name: 'Redesign the portal' }).click();
    await expect(page.getByText('The redesign')).toBeVisible();
    await check(page, 'settings-demo');

    // The count of approvals is polled, and one poll may cross the sign-out.
    expectedErrors.push(/401.*\/api\/(session|approvals)/);
    await page.getByRole('button', { name: 'Sign out' }).click();
    await expect(page.getByLabel('Token')).toBeVisible();
    await page.goto(used);
    await expect(page.getByRole('alert')).toContainText('used already');
    await page.goto(server.link);
    await expect(page.getByRole('link', { name: 'Connectors', exact: true })).toBeVisible();
  });
});

test('a token signs in at the page that was asked for, and shows what its role allows', async ({ page, server, expectedErrors }) => {
  await page.goto('/docs');
  await page.getByLabel('Find a route').fill('deny');
  await page.getByRole('button', { name: /End a held call as denied/ }).press('Enter');
  await expect(page.getByText('Kept in the audit log')).toBeVisible();
  await check(page, 'docs');

  await page.goto('/settings/tokens');
  expectedErrors.push(/status of 401/);
  await page.getByLabel('Token').fill('wrong');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toContainText('not valid');
  await check(page, 'sign-in');
  await page.getByLabel('Token').fill(` ${await server.member('vic', 'viewer')} `);
  await page.keyboard.press('Enter');
  await expect(page.getByText('This sign-in')).toBeVisible();
  await expect(page.getByRole('navigation', { name: 'Main' }).getByRole('link')).toHaveText(['Home', 'Connectors', 'Runs', 'Approvals', 'Drift', 'Requirements', 'Coverage', 'Settings', 'API reference']);
  await expect(page.getByRole('navigation', { name: 'Settings' }).getByRole('link')).toHaveText(['Accounts', 'Tokens', 'Webhooks and mail', 'GitHub', 'Signing keys', 'Benchmarks']);
  await expect(page.getByRole('button', { name: 'Issue a token' })).toHaveCount(0);

  await test.step('a server that is down is said to be', async () => {
    expectedErrors.push(/ERR_CONNECTION/);
    await server.stop();
    await page.getByRole('link', { name: 'Accounts' }).click();
    await expect(page.getByRole('alert')).toContainText('No reply came');
    await server.start();
    await page.getByRole('button', { name: 'Try again' }).click();
    await expect(page.getByText('No account yet')).toBeVisible();
  });

  await server.api('DELETE /api/members/vic');
  await page.getByRole('link', { name: 'Tokens' }).click();
  await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible();
});
