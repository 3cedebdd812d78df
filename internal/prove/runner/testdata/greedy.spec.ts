import { test, expect } from '@playwright/test';

test('saves once more', async ({ page }) => {
  await page.goto('/home');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page).toHaveTitle('never');
});
