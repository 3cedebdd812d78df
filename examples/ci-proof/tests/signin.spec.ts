import { expect, test } from '@playwright/test';

test('a stranger is sent to sign in [cw:TC-2@1]', async ({ request }) => {
  const response = await request.get('/invoices', { maxRedirects: 0 });
  expect(response.headers().location).toContain('/signin');
  expect(await response.text()).not.toContain('INV-');
});
