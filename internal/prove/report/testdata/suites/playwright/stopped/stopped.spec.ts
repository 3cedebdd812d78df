import { test } from '@playwright/test';

test('ends before the signal [cw:TC-1@1]', () => {});

test('is under way at the signal [cw:TC-2@1]', async () => {
  process.kill(process.ppid, 'SIGINT');
  await new Promise(() => {});
});

test('comes after the signal [cw:TC-3@1]', () => {});
