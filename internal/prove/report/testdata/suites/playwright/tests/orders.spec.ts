import { expect, test } from '@playwright/test';

test('an order is placed [cw:TC-1@1]', async () => {
  console.log('output that stays in CI');
  await test.info().attach('note', { body: 'an attachment that stays in CI' });
  expect(2 * 6).toBe(12);
});

test('the total fits the screen [cw:TC-2@1]', () => {
  expect(test.info().project.name, 'signed in as ann@example.com with password=Correct-Horse-9').toBe('desktop');
});

test.describe('stock [pwg:TC-3@2]', () => {
  test('is counted on the second try', () => {
    expect(test.info().retry).toBe(1);
  });
});
