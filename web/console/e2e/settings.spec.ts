import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import { check, expect, invoice, test } from './fixtures';

test('an administrator sets the installation up without a terminal', async ({ page, server, open, expectedErrors }) => {
  const received: { url?: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const outside = createServer(async (request, response) => {
    received.push({ url: request.url, headers: request.headers, body: await text(request) });
    response.setHeader('Content-Type', 'application/json');
    response.end(JSON.stringify({ choices: [{ finish_reason: 'stop', message: { role: 'assistant', content: 'ready' } }] }));
  }).unref();
  await once(outside.listen(0, '127.0.0.1'), 'listening');
  const address = `http://127.0.0.1:${(outside.address() as { port: number }).port}`;

  const replies: Promise<string>[] = [];
  page.on('response', (response) => response.url().includes('/api/') && replies.push(response.text().catch(() => '')));
  const dialog = page.getByRole('dialog');
  const press = (name: string) => page.getByRole('button', { name, exact: true }).last().click();
  const tab = (name: string) => page.getByRole('navigation', { name: 'Settings' }).getByRole('link', { name }).click();
  expectedErrors.push(/400.*\/api\/(accounts|policy|models)/);
  await server.demo('submit-invoice');
  await open('/settings');

  await test.step('accounts', async () => {
    await press('Add an account');
    await dialog.getByLabel('Name', { exact: true }).fill('shop');
    await dialog.getByLabel('Hosts').fill('https://shop.example.com/login');
    await dialog.getByLabel('User name').fill('ann');
    await dialog.getByLabel('Password').fill('hunter2-hunter2');
    await dialog.getByLabel('Sign-ins at once').fill('4');
    await check(page, 'settings-account-form');
    await press('Save');
    await press('Edit shop');
    await expect(dialog.getByLabel('Password')).toHaveValue('');
    await dialog.getByLabel('Hosts').fill('mine.example.com');
    await press('Save');
    await expect(dialog.getByRole('alert')).toContainText('new host');
    await page.keyboard.press('Escape');
    await expect(page.getByRole('button', { name: 'Edit shop' })).toBeFocused();
    await expect(page.getByRole('row', { name: /shop.example.com/ })).toContainText(/password, username.*4 sign-ins/);
    await check(page, 'settings-accounts');
  });

  await test.step('profile', async () => {
    await tab('Profile');
    await press('Set a value');
    await dialog.getByLabel('Name').fill('card.number');
    await dialog.getByLabel('Value').fill('4242424242424242');
    await press('Save');
    await expect(page.getByRole('button', { name: 'Remove card.number' })).toBeVisible();
    await check(page, 'settings-profile');
  });

  await test.step('people and tokens', async () => {
    await tab('People');
    await press('Add a member');
    await dialog.getByLabel('Name').fill('bo');
    await dialog.getByLabel('Role').selectOption('approver');
    await press('Add');
    await press('Issue a token for bo');
    await press('Issue');
    const token = await dialog.getByRole('group', { name: 'the token' }).innerText();
    const me = await server.api('GET /api/me', undefined, token);
    expect(me).toMatchObject({ name: 'bo', role: 'approver' });
    await press('Done');
    await check(page, 'settings-people');
    await tab('Tokens');
    await press(`Revoke ${me.token_id}`);
    await press('Revoke');
    await expect(page.getByText('Revoked')).toBeVisible();
    expect((await server.api('GET /api/me', undefined, token)).message).toContain('revoked');
    await check(page, 'settings-tokens');
  });

  await test.step('policy', async () => {
    await tab('Policy');
    await page.getByLabel('Your rules').fill('rules:\n  - {name: fleet, when: amont > 100, then: hold}');
    await press('Save the policy');
    await expect(page.getByRole('alert')).toContainText('line 2');
    await page.getByLabel('Your rules').fill('rules:\n  - {name: over-100, when: amount > 100, then: hold}');
    await press('Save the policy');
    await expect(page.getByText('Saved. It applies')).toBeVisible();
    await page.getByLabel('Connector').fill('demo-submit-invoice');
    await page.getByLabel('Invoice number').fill('T-1');
    await page.getByLabel('Cost center').selectOption({ label: 'Fleet' });
    await page.getByLabel('Amount').fill('120');
    await page.getByLabel('Due date').fill('2028-02-29');
    await page.getByLabel('Notes').fill('Tyres');
    await press('Test the call');
    await expect(page.getByText('It would be held')).toBeVisible();
    await expect(page.getByRole('listitem').filter({ hasText: 'over-100' })).toContainText('Holds');
    await check(page, 'settings-policy');
  });

  await test.step('models', async () => {
    await tab('Models');
    await press('Set a model');
    await dialog.getByLabel('Provider').selectOption('openai');
    await press('Save');
    await expect(dialog.getByRole('alert')).toContainText('needs a key');
    await dialog.getByLabel('Key').fill('sk-typed-in-the-console');
    await dialog.getByLabel('Model').fill('small');
    await dialog.getByLabel('Address').fill(`${address}/v1`);
    await press('Save');
    await press('Send a test');
    await expect(page.getByText('openai/small answered')).toBeVisible();
    expect(received.at(-1)?.headers.authorization).toBe('Bearer sk-typed-in-the-console');
    await check(page, 'settings-models');
  });

  await test.step('webhooks', async () => {
    await tab('Webhooks');
    await press('Set the webhook');
    await dialog.getByLabel('URL').fill(`${address}/hook`);
    await press('Save');
    const key = Buffer.from((await dialog.getByRole('group', { name: 'the secret' }).innerText()).replace('whsec_', ''), 'base64');
    await press('Done');
    const held = await server.api('POST /connectors/demo-submit-invoice/submit-invoice', invoice('HOOK-1'));
    await expect.poll(() => received.at(-1)?.body).toContain(`/approvals/${held.approval_id}`);
    const { headers, body } = received[received.length - 1];
    expect(headers['webhook-signature']).toBe(`v1,${createHmac('sha256', key).update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`).digest('base64')}`);
    await press('Set an address');
    await dialog.getByLabel('E-mail').fill('ops@example.com');
    await press('Save');
    await expect(page.getByRole('cell', { name: 'ops@example.com' })).toBeVisible();
    await check(page, 'settings-webhooks');
  });

  await test.step('the audit log', async () => {
    await tab('Audit log');
    await press('Check the chain');
    await expect(page.getByText('The chain is whole')).toBeVisible();
    await check(page, 'settings-audit');
    await page.getByLabel('Action').fill('policy');
    await press('Filter');
    await press('policy.changed');
    await page.reload();
    await expect(dialog).toContainText('over-100');
    await page.keyboard.press('Escape');
  });

  await test.step('benchmarks', async () => {
    await server.api('POST /api/benches', { breaks: 1 });
    await tab('Benchmarks');
    await expect(page.getByRole('table', { name: 'Report', exact: true })).toContainText('1 of 1');
    await check(page, 'settings-benchmarks');
  });

  expect((await Promise.all(replies)).join()).not.toMatch(/hunter2|42424242|sk-typed/);
});
