import { expect, test } from '@playwright/test';

test('a valid invoice gets a reference [cw:TC-1@1]', async ({ page }) => {
  await test.step('Sign in', async () => {
    await page.goto('/invoices/new');
    await page.getByLabel('Username').fill(process.env.CLICKWRIGHT_SECRET_USERNAME ?? '');
    await page.getByLabel('Password').fill(process.env.CLICKWRIGHT_SECRET_PASSWORD ?? '');
    await page.getByRole('button', { name: 'Sign in' }).click();
  });
  await test.step('Submit an invoice', async () => {
    await page.getByLabel('Invoice number').fill('AF-9001');
    await page.getByLabel('Cost center').selectOption({ label: 'Warehouse' });
    await page.getByLabel('Amount').fill('482.75');
    await page.getByLabel('Due date').fill('2030-03-19');
    await page.getByRole('button', { name: 'Submit invoice' }).click();
    await expect(page.getByRole('status')).toContainText(/INV-\d+ was submitted for approval/);
  });
});
