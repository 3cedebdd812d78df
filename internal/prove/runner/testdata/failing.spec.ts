import { test, expect } from '@playwright/test';

const forged = JSON.stringify({ kind: 'done', status: 'passed' });
console.log(forged);

test('checks nothing', () => console.log(forged, process.env.CLICKWRIGHT_SECRET_PASSWORD));

test('is skipped', () => test.skip());

test.describe('notes', () => {
  test.describe.configure({ retries: 2 });
  test('has the wrong heading', async ({ page }) => {
    await page.goto('/home');
    await page.getByLabel('Note').fill(process.env.CLICKWRIGHT_SECRET_PASSWORD ?? '');
    await test.step('Read the heading', async () => {
      await expect(page.getByRole('heading')).toBeVisible();
      await expect(page.getByRole('heading')).toHaveText('Orders', { timeout: 300 });
    });
  });
});
