import { test, expect, type Page } from '@playwright/test';

async function signIn(page: Page, password = process.env.CLICKWRIGHT_SECRET_PASSWORD ?? ''): Promise<void> {
  await page.goto('/');
  await page.getByLabel('User').fill(process.env.CLICKWRIGHT_SECRET_USERNAME ?? '');
  await page.getByLabel('Password').fill(password);
  await page.getByRole('button', { name: 'Sign in' }).click();
}

test('reads', async ({ page }) => {
  await signIn(page, 'a guess');
  await expect(page.getByRole('alert')).toHaveText('Wrong password');
  await signIn(page);
  await expect(page.frameLocator('iframe').getByRole('heading')).toHaveText('Help');
  expect(await (await page.request.get('/me')).text()).toBe('user=clerk');

  page.once('dialog', (dialog) => void dialog.accept());
  await page.getByRole('button', { name: 'Ask' }).click();
  await expect(page.getByRole('status')).toHaveText('true');

  await page.route('**/colour', (route) => route.fulfill({ body: '' }));
  await page.getByLabel('Colour').selectOption('Blue');
  await expect(page.getByRole('status')).toHaveText('coloured');

  const opening = page.waitForEvent('popup');
  await page.getByRole('link', { name: 'Help' }).click();
  await expect((await opening).getByRole('heading')).toHaveText('Help');

  await page.getByLabel('Words').pressSequentially('red ink');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading')).toHaveText('Found red ink');
});

test('writes', async ({ page, request }) => {
  await page.goto('/home');
  await page.getByLabel('Colour').selectOption('Blue');
  await expect(page.getByRole('status')).toHaveText('coloured');
  await page.getByRole('button', { name: 'Vote' }).click();
  await expect(page.getByRole('status')).toHaveText('voted');

  const opening = page.waitForEvent('popup');
  await page.getByRole('button', { name: 'Publish' }).click();
  await expect((await opening).getByRole('status')).toHaveText('Done');

  await page.getByLabel('File').setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('attached') });
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('status')).toHaveText('Done');

  await page.goto('/home');
  await page.getByRole('link', { name: 'Delete' }).click();
  await expect(page.getByRole('status')).toHaveText('Done');
  await page.goto('/help');
  await page.locator('body').evaluate(() => fetch('/renamed', { method: 'PUT' }).then(() => true));
  await expect(await request.post('/moved', { data: { a: 1 } })).toBeOK();
});
