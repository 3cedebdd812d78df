import type { Page } from '@playwright/test';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { check, expect, test } from './fixtures';

const submit = '/connectors/demo-submit-invoice';
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const tab = (page: Page, name: string) => page.getByRole('navigation', { name: 'Connector', exact: true }).getByRole('link', { name }).click();

test('a connector is found, rehearsed, called once, scheduled and edited', async ({ page, server, open, expectedErrors }) => {
  await open('/connectors');
  await expect(page.getByText('No connectors yet')).toBeVisible();
  await check(page, 'connectors-none');
  await server.demo('submit-invoice');
  await page.reload();
  await page.getByLabel('Search').fill('parcels');
  await expect(page.getByText('No connector fits')).toBeVisible();
  await page.getByLabel('Search').fill('INVOICE reference');
  await expect(page.getByRole('link', { name: 'demo-submit-invoice' })).toBeVisible();
  await check(page, 'connectors');
  await page.getByRole('link', { name: 'demo-submit-invoice' }).click();
  await expect(page.getByText('Wire: plain requests')).toBeVisible();
  await check(page, 'connector');
  await tab(page, 'Steps');
  await expect(page.getByText('Click the button "Submit invoice"')).toBeVisible();
  await check(page, 'connector-steps');
  await tab(page, 'Export');
  await button(page, 'Script in Python').click();
  const exported = await server.api(`GET /api${submit}/export?as=playwright-python`);
  const [saved] = await Promise.all([page.waitForEvent('download'), button(page, `Download ${exported.name}`).click()]);
  expect(readFileSync(await saved.path(), 'utf8')).toBe(exported.code);
  await check(page, 'connector-export');

  const fill = async (number: string) => {
    await page.getByLabel('Invoice number', { exact: true }).fill(number);
    await page.getByLabel('Cost center').selectOption('Fleet');
    await page.getByLabel('Amount').fill('120.50');
    await page.getByLabel('Due date').fill('2028-02-29');
    await page.getByLabel('Notes', { exact: true }).fill('Tyres');
  };
  await test.step('problems stand beside their fields, and Enter only rehearses', async () => {
    await tab(page, 'Try it');
    await page.getByLabel('Amount').fill('1,200');
    await button(page, 'Run').click();
    await expect(page.getByLabel('Amount')).toHaveAccessibleDescription(/plain digits/);
    await expect(page.getByLabel('Invoice number', { exact: true })).toBeFocused();
    await check(page, 'try-problems');
    await fill('TRY-1');
    await page.getByLabel('Amount').press('Enter');
    await expect(page.getByText('Rehearsed: nothing was changed')).toBeVisible();
    await expect(page.getByRole('definition').filter({ hasText: 'TRY-1' })).toBeVisible();
    await check(page, 'try-rehearsed');
    expect(await server.invoices('TRY-1')).toBe(0);
  });

  await test.step('a double click, a lost answer and a reload write once', async () => {
    await button(page, 'Run').dblclick();
    await expect(page.getByText('Done: the site was changed')).toBeVisible();
    await check(page, 'try-done');
    expect(await server.invoices('TRY-1')).toBe(1);

    expectedErrors.push(/ERR_CONNECTION_RESET/);
    await fill('TRY-2');
    await page.route('**/submit-invoice?*', (route) => route.fetch().then(() => route.abort('connectionreset')), { times: 1 });
    await button(page, 'Run').click();
    await expect(page.getByText('Result unknown')).toBeVisible();
    const [{ id }] = await server.api('GET /api/runs?limit=1');
    await page.goto(`${submit}/try?from=${id}`);
    await expect(page.getByLabel('Invoice number', { exact: true })).toHaveValue('TRY-2');
    await fill('TRY-2');
    await button(page, 'Run').click();
    await expect(page.getByText('Nothing new was sent')).toBeVisible();
    expect(await server.invoices('TRY-2')).toBe(1);
    await button(page, 'Send it a second time').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Send it a second time' }).click();
    await expect.poll(() => server.invoices('TRY-2')).toBe(2);
  });

  await test.step('a schedule', async () => {
    await tab(page, 'Schedules');
    await button(page, 'Add a schedule').click();
    await page.getByLabel('How often').selectOption('The first of each month');
    await fill('RENT');
    await check(page, 'schedule-new');
    await button(page, 'Add the schedule').dblclick();
    await button(page, 'Pause').click();
    await expect(page.getByRole('row', { name: /The first of each month at 08:00.*Paused/ })).toBeVisible();
    await check(page, 'schedules');
    expect(await server.api('GET /api/schedules')).toMatchObject([{ cron: '0 8 1 * *', paused: true }]);
  });

  await test.step('an edit that does not get through is not published, and one that does is', async () => {
    await tab(page, 'Edit');
    await page.getByRole('button', { name: /^Change: select/ }).click();
    await page.getByLabel('Its words on the page').fill('Notes');
    await button(page, 'Prove and publish').click();
    await expect(page.getByText('nothing was published')).toBeVisible();
    await check(page, 'edit-refused');
    expect(await server.api('GET /api/connectors/demo-submit-invoice/versions')).toHaveLength(1);

    await page.getByRole('button', { name: /^Undo/ }).click();
    await page.getByLabel('notes', { exact: true }).fill('remark');
    await expect(page.getByText('its calls will fail')).toBeVisible();
    await check(page, 'edit');
    await button(page, 'Prove and publish').click();
    await expect(page.getByText('Stored as 2.0.0, and calls still use 1.0.0')).toBeVisible();
    await check(page, 'edit-waiting');
    await button(page, 'Activate').click();
    const activate = page.getByRole('dialog').getByRole('button', { name: 'Activate' });
    await expect(page.getByRole('dialog').getByText('Input notes was removed')).toBeVisible();
    await expect(activate).toBeDisabled();
    await check(page, 'activate');
    await page.getByLabel('I know that').check();
    await activate.click();
    await expect(page.getByText('calls now use 2.0.0')).toBeVisible();
    await tab(page, 'Versions');
    await expect(page.getByRole('row', { name: /2\.0\.0 Active Edited/ })).toBeVisible();
    await check(page, 'versions');
  });

  await test.step('a viewer may only look', async () => {
    await open(`${submit}/versions`, await server.member('vic', 'viewer'));
    await expect(page.getByRole('row', { name: /1\.0\.0/ })).toBeVisible();
    await expect(page.getByRole('link', { name: /^(Try it|Edit)$/ })).toHaveCount(0);
    await expect(page.getByRole('button', { name: /Canary|Roll back/ })).toHaveCount(0);
  });
});

test('every kind of input reaches the server whole, from the form and from each snippet', async ({ page, server, open }) => {
  const { url } = await server.demo();
  const order = readFileSync(new URL('../../../internal/connector/testdata/order.yaml', import.meta.url), 'utf8')
    .replace('https://shop.example', url)
    .replace('shop.example', new URL(url).host)
    .replace('    due_date:', `    amount: {type: number}
    memo_note: {type: string}
    urgent: {type: boolean}
    scan: {type: object, format: file, properties: {name: {type: string}, content: {type: string}}}
    due_date:`);
  expect(await server.api('POST /api/connectors', order)).toMatchObject({ active: true });
  const awkward = `It's "5" \\n \${HOME} \`id\` $(id) """ '''\n<b>Łódź 請 🙂</b> \\`;

  // The amount has the call held, so its inputs are stored and no site is needed.
  await open('/connectors/shop-add-order/try');
  await page.getByLabel('Customer').selectOption('Something else…');
  await page.getByLabel('Customer, as the site spells it').fill("O'Neill & Sons");
  await page.getByLabel('Amount').fill('12345678901234567890.10');
  await page.getByLabel('Memo note').fill(awkward);
  await page.getByLabel('Urgent').selectOption('No');
  await page.getByLabel('Scan').setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('Hi') });
  for (const [index, sku] of ['A-1', 'B-2', 'C-3'].entries()) {
    if (index > 0) await button(page, 'Add an item').click();
    await page.getByLabel('Sku').last().fill(sku);
    await page.getByLabel('Quantity').last().fill(String(index + 1));
  }
  await button(page, 'Remove item 2').click();
  await button(page, 'Run').click();
  await expect(page.getByText('Waiting for approval')).toBeVisible();
  await check(page, 'try-held');

  const inputsOf = async (id: string) => (await page.request.get(`/api/runs/${id}/inputs`)).text();
  const [{ id }] = await server.api('GET /api/runs?limit=1');
  const sent = await inputsOf(id);
  expect(sent).toContain('"amount":12345678901234567890.10');
  expect(JSON.parse(sent).inputs).toMatchObject({ customer: "O'Neill & Sons", memo_note: awkward, urgent: false, lines: [{ sku: 'A-1', quantity: 1 }, { sku: 'C-3', quantity: 3 }] });

  const snippet = async (language: string) => {
    await button(page, language).click();
    const text = (await page.getByRole('group', { name: `the call as ${language}` }).textContent()) ?? '';
    expect(text).not.toContain(server.token);
    return text.replace('BASE64', 'SGk=');
  };
  const env = { PATH: process.env.PATH, CLICKWRIGHT_TOKEN: server.token };
  const runs = new Set<string>();
  for (const [language, program, ...flags] of [['curl', 'sh', '-c'], ['Python', 'python3', '-c'], ['JavaScript', process.execPath, '--input-type=module', '-e']]) {
    const answer = JSON.parse((await promisify(execFile)(program, [...flags, await snippet(language)], { env })).stdout);
    expect(answer, language).toMatchObject({ status: 'held' });
    runs.add(answer.run_id);
  }
  // They share a key, which the server takes only with the very same inputs.
  expect(runs.size).toBe(1);
  expect(await inputsOf([...runs][0])).toBe(sent);

  const { url: address, headers } = JSON.parse((await snippet('MCP')).replace('${CLICKWRIGHT_TOKEN}', server.token)).mcpServers.clickwright;
  const hello = await fetch(address, {
    method: 'POST',
    headers: { ...headers, 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } } }),
  });
  expect(await hello.text()).toContain('serverInfo');
});
