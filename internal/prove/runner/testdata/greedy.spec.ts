import { test, expect } from '@playwright/test';

test.use({ defaultBrowserType: 'webkit' }); // as many a device has it

test.describe('on a fine screen', () => {
  test.use({ deviceScaleFactor: 2 });
  test('saves once more', async ({ page }) => {
    await page.goto('/home');
    await page.getByRole('button', { name: 'Save' }).click();
    await expect(page).toHaveTitle('never');
  });
});
