import { filing, test } from './desk';
import { check, expect } from './fixtures';
import { GitHub } from './github';
import { Model } from './model';
import { runner } from './server';

test('a ticket becomes a requirement, a case, a proven test, a pull request and a proof', async ({ page, server, desk, open, expectedErrors }) => {
  const [model, github] = [new Model(), new GitHub()];
  await server.start({ ...runner, ...(await model.start()), ...(await github.start(`${server.url}/api/github/callback`)) });
  const [tess, bo] = [await server.member('tess', 'teacher'), await server.member('bo', 'approver')];
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const dialog = page.getByRole('dialog');
  const approve = async (key: string) => {
    const { digest } = await server.api(`POST /api/chain/${key}/submit`, {}, tess);
    expect(await server.api(`POST /api/chain/${key}/approve`, { digest }, bo)).toMatchObject({ status: 'approved' });
  };

  await test.step('a repository is connected', async () => {
    expectedErrors.push(/a request to .*\/login\/oauth\/authorize/);
    await open('/settings/github');
    await press('Connect a repository');
    await dialog.getByLabel('Repository').fill('acme/shop');
    await press('Next');
    await dialog.getByRole('link', { name: 'Sign in to GitHub' }).click();
    await expect(page.getByText('who is octo on GitHub')).toBeVisible();
    await check(page, 'settings-github');
  });

  await test.step('a requirement is drafted, reviewed and edited', async () => {
    await open('/requirements', tess);
    await press('Draft from a ticket');
    await dialog.getByLabel('Issue').fill('12');
    await press('Draft it');
    await dialog.getByRole('link', { name: 'REQ-1' }).click();
    model.answers.review = { flaws: [{ kind: 'ambiguous', quote: 'quickly', problem: 'It names no time.', suggestion: 'Leave it out.' }] };
    await press('Have it reviewed');
    await expect(page.getByText('It names no time.')).toBeVisible();
    await page.getByRole('link', { name: 'Edit' }).click();
    await page.getByLabel('What the application must do').fill('A clerk can file a <b>label</b>.');
    await page.getByLabel('Submit it for review').check();
    await press('Save the draft');
    await expect(page.getByText('It waits for an approver')).toBeVisible();
  });

  await test.step('an approval is of what was shown', async () => {
    await open('/', bo);
    await page.getByRole('link', { name: 'REQ-1 waits for review' }).click();
    await press('Approve');
    await expect(dialog).toContainText('file a <b>label</b>.');
    await server.api('POST /api/chain', { key: 'REQ-1', text: 'A clerk can file a label.', submit: true }, tess);
    expectedErrors.push(/status of 4.*REQ-1\/approve/);
    await press('Approve this version');
    await expect(dialog.getByRole('alert')).toContainText('changed since you read it');
    await check(page, 'requirement-approve');
    await press('Cancel');
    await expect(page.getByText('A clerk can file a label.')).toBeVisible();
    await press('Approve');
    await press('Approve this version');
    await expect(page.getByRole('heading', { name: 'Version 1, in force' })).toBeVisible();
  });

  await test.step('a case and its automation follow', async () => {
    await open('/requirements/REQ-1', tess);
    model.answers.propose_cases = { cases: [{ title: 'Filing is confirmed', objective: 'The desk takes a label.', criteria: [1], steps: [{ action: 'Save the label Blue.', expected: 'Blue was filed.' }] }] };
    await press('Have them drafted');
    await page.getByRole('list', { name: 'Test cases' }).getByRole('link').click();
    await page.getByRole('link', { name: 'Edit' }).click();
    await press('Add a step');
    await page.keyboard.insertText('Leave the desk.');
    await check(page, 'case-edit');
    await press('Save the draft');
    await expect(page.getByRole('listitem').filter({ hasText: 'Leave the desk.' })).toBeVisible();
    await approve('TC-1');

    await page.reload();
    await press('Have it written');
    await dialog.getByLabel('Address of the application').fill(desk.url);
    await dialog.getByLabel('Writes allowed').fill('1');
    model.answers.review = { covers: true };
    model.play(() => ({ calls: [['run_test', { code: filing().replace("a label'", "a label [cw:TC-1@1]'"), writes: 1 }]] }));
    await dialog.getByRole('button', { name: 'Write the test' }).dblclick();
    await page.getByRole('link', { name: 'AUT-1' }).click();
    await expect(page.getByRole('link', { name: 'A passing run' })).toBeVisible();
    await approve('AUT-1');

    await page.reload();
    await press('Run the approved code');
    await dialog.getByRole('button', { name: 'Run once' }).dblclick();
    await expect(page.getByText('Passed. It wrote to the site.')).toBeVisible();
    await expect(page.getByText('Passed: Run by Clickwright')).toBeVisible();
    expect(desk.filed).toEqual(['Blue', 'Blue']);
    await press('Open a pull request');
    await dialog.getByRole('button', { name: 'Open a pull request' }).click();
    await expect(page.getByRole('link', { name: '#13' })).toBeVisible();
    expect(github.file.path).toBe('tests/aut-1.spec.ts');
    await check(page, 'automation');
  });

  await test.step('the coverage tells runs from what CI reported', async () => {
    await server.api('POST /api/chain', { title: 'List the labels', text: 'The desk lists what was filed.' }, tess);
    await approve('REQ-2');
    await open('/coverage/ci');
    await press('Issue a CI token');
    await press('Issue');
    const token = await dialog.getByRole('group', { name: 'the token' }).innerText();
    expect(await server.api('GET /api/chain', undefined, token)).toMatchObject({ status: 'blocked' });
    const tests = [
      { title: 'lists the labels', outcome: 'failed', markers: ['REQ-2@1'], file: 'list.spec.ts', message: 'Expected 2 rows, and found 1.' },
      { title: 'sorts them', outcome: 'flaky', markers: ['REQ-2@1'] },
      { title: 'prints them', outcome: 'skipped', markers: ['REQ-9@1'] },
    ];
    const summary = { suite: 'acme/shop', branch: 'main', formats: ['playwright-json'], started: new Date().toISOString(), tests, left_out: { tests: { passed: 40 } } };
    expect(await server.api('POST /api/evidence', summary, token)).toMatchObject({ tied: 1 });
    await press('Done');
    await page.reload();
    await expect(page.getByRole('table', { name: 'Pushes' })).toContainText(/1 failed.*1 flaky.*1 skipped.*40 tests left out.*1 marker proves nothing/);
    await check(page, 'evidence');
    await page.getByRole('link', { name: 'By requirement' }).click();
    await expect(page.getByRole('row')).toContainText([/REQ-1.*Passed.*TC-1.*AUT-1@1.*Run by Clickwright/, /REQ-2.*Failed.*Reported by CI/]);
    await check(page, 'coverage');
    await page.getByRole('link', { name: 'Recent failures' }).click();
    await expect(page.getByText('Expected 2 rows')).toBeVisible();
    await check(page, 'failures');
    await page.getByRole('link', { name: 'Reported by CI' }).click();
    await expect(page.getByText('40 tests were left out')).toBeVisible();
    await check(page, 'push');
  });

  await test.step('a proof is shared, accepted and revoked', async () => {
    await page.goto('/requirements/REQ-1');
    await expect(page.getByRole('link', { name: 'Run by Clickwright' })).toBeVisible();
    await check(page, 'requirement');
    await press('Share');
    await expect(dialog.getByRole('region', { name: 'Preview' })).toContainText('Filing is confirmed');
    await expect(dialog).not.toContainText('Leave the desk.');
    await dialog.getByLabel('Steps').check();
    await expect(dialog).toContainText('Leave the desk.');
    await check(page, 'share');
    await press('Make the link');
    const link = await dialog.getByRole('group', { name: 'the link' }).innerText();
    await page.goto(link);
    await page.getByLabel('Your name').fill('Ada Client');
    await press('Accept this proof');
    await expect(page.getByText('Leave the desk.')).toBeVisible();
    await check(page, 'proof-public');
    await page.goto('/proofs');
    await expect(page.getByRole('row').last()).toContainText('1 time');
    await check(page, 'proofs');
    await page.getByRole('link', { name: 'Proof of REQ-1' }).click();
    await expect(page.getByRole('list', { name: 'Acceptances' })).toContainText('Ada Client');
    await check(page, 'proof');
    await page.getByRole('button', { name: 'Revoke' }).click();
    await dialog.getByRole('button', { name: 'Revoke' }).click();
    await expect(dialog).toBeHidden();
    expect((await page.request.get(link)).status()).toBe(404);
  });

  await test.step('a new version puts what hangs on it out of date', async () => {
    await server.api('POST /api/chain', { key: 'REQ-1', text: 'A clerk can file a label with an amount.' }, tess);
    await approve('REQ-1');
    await open('/requirements', tess);
    await page.getByLabel('Status').selectOption('Out of date');
    await expect(page.getByRole('row')).toHaveText([/Item/, /TC-1/, /AUT-1/]);
    await check(page, 'requirements');
    await page.getByRole('link', { name: 'TC-1 Filing' }).click();
    await page.getByRole('link', { name: 'Bring it up to date' }).click();
    await press('Save the draft');
    await expect(page.getByRole('definition').getByRole('link', { name: 'REQ-1@2' })).toBeVisible();
    await press('Submit for review');
    await expect(page.getByText('Waits for review')).toBeVisible();
    await open('/requirements/TC-1', bo);
    await press('Send back');
    await dialog.getByLabel('Reason').fill('It has to check the amount.');
    await press('Send it back');
    await expect(page.getByText('It was sent back')).toBeVisible();
    await check(page, 'case');
  });
});
