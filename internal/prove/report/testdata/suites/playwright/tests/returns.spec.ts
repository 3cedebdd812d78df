import { expect, test } from '@playwright/test';

test.skip('a return is skipped [cw:TC-4@1]', () => {});

test('a refund is known to fail [cw:TC-5@1]', () => {
  test.fail();
  expect(1).toBe(2);
});

test('a mended refund is still expected to fail', () => {
  test.fail();
});

test('a label is tagged', { tag: ['@cw:TC-6@1', '@[cw:REQ-1@1]'], annotation: { type: 'cw', description: 'AUT-1@3' } }, () => {});

test('größe <&> "quoted" 😀 [cw:TC-7]', () => {});

test('a failure is skipped on its retry', () => {
  test.skip(test.info().retry > 0);
  throw new Error('the first try failed');
});

test.describe.serial('in series', () => {
  test('the first runs out of time', async () => {
    test.setTimeout(50);
    await new Promise(() => {});
  });
  test('the second never runs [cw:TC-8@1]', () => {});
});
