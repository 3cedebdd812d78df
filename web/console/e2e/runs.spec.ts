import { readFileSync } from 'node:fs';
import { test } from './desk';
import { check, expect } from './fixtures';

test('a run is found, read step by step and downloaded, and another is followed and cancelled', async ({ page, server, desk, open, expectedErrors }) => {
  await open('/runs');
  await expect(page.getByText('No runs yet')).toBeVisible();
  await desk.teach();
  const plain = await desk.call('Plain', { key: 'order-1041' });
  const traced = await desk.call('Traced', { query: 'trace=true' });
  for (let n = 0; n < 50; n++) await desk.call(`Trial ${n}`, { query: 'rehearse=true' });

  const rows = page.getByRole('table', { name: 'Runs' }).getByRole('link');
  await page.reload();
  await expect(rows).toHaveCount(50);
  await page.getByRole('button', { name: 'Show more' }).click();
  await expect(rows).toHaveCount(53);
  await page.getByLabel('Status').selectOption('Done');
  await expect(rows).toHaveCount(3);
  await check(page, 'runs');
  await page.getByLabel('To', { exact: true }).fill('2020-01-01');
  await expect(page.getByText('No run matches')).toBeVisible();
  await page.getByRole('link', { name: 'Clear the filters' }).click();
  await page.getByRole('searchbox').fill('order-1041');
  await expect(page).toHaveURL('/runs?q=order-1041');
  await expect(rows).toHaveText([new RegExp(plain.run_id)]);

  await rows.click();
  const step = page.getByRole('region', { name: 'The chosen step' });
  await expect(page.getByText('Plain was filed.')).toBeInViewport();
  await expect(step).toContainText(`POST ${desk.url} 200`);
  await expect(step).toContainText('From the lesson, not this run');
  await page.getByRole('button', { name: 'Run again' }).click();
  await expect(page.getByRole('dialog')).toContainText('writes a second time');
  await page.getByRole('link', { name: 'Open the form' }).click();
  await expect(page).toHaveURL(`/connectors/desk-file/try?from=${plain.run_id}`);
  await expect(page.getByRole('textbox', { name: 'Label' })).toHaveValue('Plain');

  await page.goto(`/runs/${traced.run_id}`);
  const target = async () => (await step.getByRole('img', { name: 'The step’s target' }).boundingBox())?.y ?? NaN;
  await page.getByRole('button', { name: /Type label/ }).click();
  await expect(step).toContainText(`GET ${desk.url} 200`);
  await expect(step).toContainText('From this run');
  await expect(step.getByRole('img', { name: 'The page at this step' })).toHaveJSProperty('naturalWidth', 1280);
  const first = await target();
  await page.keyboard.press('ArrowDown');
  await expect(page).toHaveURL(/\?step=\d$/);
  await expect(step).toContainText('Type amount');
  await expect.poll(target).toBeGreaterThan(first);
  await check(page, 'run');

  const downloading = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download' }).click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe(`${traced.run_id}.zip`);
  expect(readFileSync(await download.path(), 'latin1')).toMatch(/^PK.*steps\.json.*artifacts\/page-001\.png/s);

  await test.step('a run that is under way', async () => {
    let release = () => {};
    desk.stall = new Promise((resolve) => (release = resolve));
    const [first, second] = [await desk.call('Slow', { query: 'async=true' }), await desk.call('Unwanted', { query: 'async=true' })];
    await page.goto(`/runs/${second.run_id}`);
    await page.getByRole('button', { name: 'Cancel the run' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Cancel the run' }).click();
    await expect(page.getByText('Denied: nothing was changed on the site')).toBeVisible();
    await page.goto(`/runs/${first.run_id}`);
    await expect(page.getByText('This run is under way')).toBeVisible();
    release();
    await expect(page.getByText('Slow was filed.')).toBeVisible();
    await expect(step).toContainText('POST');
    expect(desk.filed).toEqual(['Example', 'Plain', 'Traced', 'Slow']);
  });

  await test.step('a run that is steered replays', async () => {
    const script = `await page.getByLabel('Label').fill('Scripted'); await page.goto('/filed'); return await page.getByRole('heading').textContent();`;
    await page.goto(`/runs/${(await server.api('POST /api/scripts', { script, url: desk.url })).run_id}`);
    const transcript = page.getByRole('list', { name: 'Transcript' });
    await expect(transcript.getByRole('button')).toContainText([/0:00\.0.*Started/, /Scripted/, /Ended.*Done/]);
    await check(page, 'run-transcript');
    await page.getByRole('button', { name: 'Replay' }).click();
    await expect(page).toHaveURL(new RegExp(`step=${await transcript.getByRole('button').count()}$`));
    expectedErrors.push(/400.*\/export/);
    await page.getByRole('button', { name: 'Export' }).click();
    await expect(page.getByRole('dialog')).toContainText('wrote nothing and extracted nothing');
  });
});

test('an unknown write is settled by a person or by its lookup, and is never sent again', async ({ page, server, desk, open }) => {
  await desk.teach({ lookup: true });
  [desk.mode, desk.listed] = ['crashing', 1];
  const [lost, late] = [await desk.call('Lost', { query: 'lane=browser' }), await desk.call('Late')];

  await open(`/runs/${lost.run_id}`, await server.member('vic', 'viewer'));
  await expect(page.getByText('An approver or an administrator can settle it')).toBeVisible();
  await expect(page.getByRole('button', { name: /Settle|Look it up|Run again/ })).toHaveCount(0);

  await open(`/runs/${lost.run_id}`);
  await expect(page.getByText('Result unknown: the site may have been changed')).toBeInViewport();
  await expect(page.getByRole('img', { name: 'The page where the run stopped' })).toBeVisible();
  await check(page, 'run-unknown');
  await page.getByRole('button', { name: 'Settle it' }).click();
  await page.getByLabel('It landed').check();
  await page.getByLabel('Note').fill('It is in the tray');
  await check(page, 'run-settle');
  await page.getByRole('button', { name: 'Settle', exact: true }).dblclick();
  await expect(page.getByText('Done: the site was changed')).toBeVisible();
  await expect(page.getByText(/Settled by .*It is in the tray/)).toBeVisible();

  await page.goto(`/runs/${late.run_id}`);
  await page.getByRole('button', { name: 'Look it up on the site' }).click();
  await expect(page.getByText('The lookup did not settle it')).toBeVisible();
  desk.listed = Infinity;
  await page.getByRole('button', { name: 'Look it up on the site' }).click();
  await expect(page.getByText('Settled by a lookup with desk-list')).toBeVisible();
  expect(desk.filed).toEqual(['Example', 'Lost', 'Late']);
});
