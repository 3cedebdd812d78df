import { readFileSync } from 'node:fs';
import { check, expect, test } from './fixtures';
import { Model } from './model';
import { clickOn, expectAddress, signIn } from './screen';

test('an agent asks, lends its browser, has its write reviewed, and takes a follow-up', async ({ page, browser, server, open }) => {
  const model = new Model();
  await server.start(await model.start());
  const portal = await server.demo();
  const twin = await browser.newPage();
  await twin.goto(portal.url);
  await signIn(twin, portal);
  await twin.getByRole('link', { name: 'New invoice' }).click();
  const activity = page.getByRole('log', { name: 'Activity' });

  await open('/live');
  await page.getByLabel('Do a one-off task').check();
  await page.getByLabel('Address of the site').fill(portal.url);
  await page.getByLabel('Goal').fill('Submit invoice LENT-1 for the pallet wrap.');
  await page.getByLabel('Sign in with').selectOption({ label: 'New sign-in details…' });
  await page.getByLabel('User name').fill(portal.username);
  await page.getByLabel('Password', { exact: true }).fill(portal.password);
  await check(page, 'live');
  await page.getByRole('button', { name: 'Start' }).dblclick();

  model.play(
    (ref) => ({
      say: 'This is the sign-in page. I will use the stored account.',
      calls: [
        ['browser_fill_form', { fields: [{ target: ref('"Username"'), value: '{{username}}' }, { target: ref('"Password"'), value: '{{password}}' }] }],
        ['browser_click', { target: ref('button "Sign in"') }],
      ],
    }),
    (ref) => ({ calls: [['browser_click', { target: ref('link "New invoice"') }], ['ask_person', { kind: 'private', question: 'What is the purchasing PIN?' }]] }),
  );
  await expect(page.getByLabel('Your answer')).toHaveAttribute('type', 'password');
  await page.keyboard.type('pin-58213');
  await check(page, 'live-question');
  await page.keyboard.press('Enter');

  model.play((ref) => ({
    say: 'I will fill in what the task gives me.',
    calls: [['browser_fill_form', { fields: [['Invoice number', 'LENT-1'], ['Cost center', 'Warehouse'], ['Due date', '2027-03-19']].map(([name, value]) => ({ target: ref(`"${name}"`), value })) }]],
  }));
  await expect(activity).toContainText('2027-03-19');
  await page.reload();
  await expect(activity.getByText('This is the sign-in page.')).toHaveCount(1);
  await expectAddress(page, /invoices\/new$/);
  await expect(page.locator('canvas[data-drawn]')).toBeVisible();
  await check(page, 'live-run');

  await page.getByRole('button', { name: 'Take over' }).click();
  await expect(page.getByText('You have the browser')).toBeVisible();
  await clickOn(page, twin.getByLabel('Amount'));
  await page.keyboard.type('77.10');
  await check(page, 'live-lent');
  await page.getByRole('button', { name: 'Give the browser back' }).click();
  await expect(activity).toContainText('The agent has the browser again');

  // The first was chosen before the person acted, and is not run.
  const submit = (ref: (line: string) => string) => ({ calls: [['browser_click', { target: ref('button "Submit invoice"') }] as [string, object]] });
  model.play(submit, submit, () => ({ calls: [['finish', { done: true, answer: 'The invoice is submitted.', confirmation: 'was submitted for approval' }]] }));
  await expect(page.getByRole('dialog')).toContainText(/amount\s*77.10/);
  await check(page, 'live-review');
  expect(await server.invoices('LENT-1')).toBe(0);
  await page.getByRole('button', { name: 'Approve and send' }).dblclick();
  await expect(page.getByText('The invoice is submitted.').first()).toBeVisible();
  await expect(page.getByText('The site was changed.')).toBeVisible();
  expect(await server.invoices('LENT-1')).toBe(1);
  await expect(page.getByRole('button', { name: 'Export' })).toBeVisible();

  model.play(
    () => ({ calls: [['files', { action: 'write', name: 'note.txt', text: 'One invoice.' }]] }),
    () => ({ calls: [['finish', { done: true, answer: 'The note is written.' }]] }),
  );
  await page.getByLabel('Follow up').fill('Write me a note of that.');
  await page.getByRole('button', { name: 'Send', exact: true }).click();
  await expect(page.getByText('Nothing was changed on the site.')).toBeVisible();
  const downloading = page.waitForEvent('download');
  await page.getByRole('link', { name: 'note.txt' }).click();
  expect(readFileSync(await (await downloading).path(), 'utf8')).toContain('One invoice.');
  await check(page, 'live-conversation');

  const refused = await server.api(`POST /api/tasks/${(await server.api(`GET /api/runs/${page.url().split('/').at(-1)}`)).answer.report.task}/connector`, {});
  expect(refused.message).toContain('would lack those steps');
  expect(await server.api('GET /api/runs?kind=task')).toHaveLength(2);
  expect(model.heard).not.toMatch(new RegExp(`${portal.password}|pin-58213`));
});

test('an agent teaches a connector, and a paused lesson is answered on the same page', async ({ page, server, open }) => {
  const model = new Model();
  await server.start(await model.start());
  const portal = await server.demo();
  model.play(
    (ref) => ({
      calls: [
        ['browser_fill_form', { fields: [{ target: ref('"Username"'), value: '{{username}}' }, { target: ref('"Password"'), value: '{{password}}' }] }],
        ['browser_click', { target: ref('button "Sign in"') }],
        ['browser_extract', { name: 'total', target: '.count' }],
        ['finish', { done: true, writes: false, outputs: ['total'] }],
      ],
    }),
  );
  await open(`/live?url=${portal.url}`);
  await page.getByLabel('Goal').fill('Count the invoices.');
  await page.getByRole('button', { name: 'Start' }).click();
  await expect(page.getByRole('link', { name: 'Open the connector' })).toBeVisible({ timeout: 120_000 });
  await expect(page.getByText('Count the invoices.')).toBeVisible();
  await check(page, 'live-taught');

  const steps = [{ do: 'type', target: 'label=Username', value: '{{code}}' }, { do: 'expect', value: 'Sign in' }];
  const teaching = server.api('POST /api/teach?attended=true', { id: 'paused', url: portal.url, account: 'demo', steps });
  await expect.poll(() => server.api('GET /api/questions')).toHaveLength(1);
  const [{ run_id }] = await server.api('GET /api/questions');
  await open(`/live/${run_id}`, await server.member('vic', 'viewer'));
  await expect(page.getByText('The run waits for admin')).toBeVisible();
  await expect(page.getByRole('button', { name: /Answer|Stop/ })).toHaveCount(0);
  await open(`/live/${run_id}`);
  await page.getByLabel('Your answer').fill('905177');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('log')).toContainText('Type the code');
  await server.api(`POST /api/runs/${run_id}/cancel`);
  await teaching;
  await expect(page.getByRole('heading', { name: 'Result' })).toBeVisible();
  await expect(page.getByRole('main')).not.toContainText('905177');
});
