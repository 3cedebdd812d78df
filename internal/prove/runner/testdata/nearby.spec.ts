import { test, expect } from '@playwright/test';

test('does what only a browser on this machine can', async ({ page }) => {
  await page.goto('/home');
  const saving = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Export' }).click();
  await page.getByLabel('File').setInputFiles(await (await saving).path());
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('status')).toHaveText('Done');

  await page.goto('/chat');
  await expect(page.getByRole('status')).toHaveText('open');
  await page.getByRole('button', { name: 'Send' }).click();
  await expect(page.getByRole('status')).toHaveText('hello everybody');
});
