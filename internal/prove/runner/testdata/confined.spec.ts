import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { Worker } from 'node:worker_threads';
import { test, expect } from '@playwright/test';

// The rules would refuse this file. It shows what holds without them, on a file and a server of the Go test's.
const outside = 'OUTSIDE';
const denied = expect.objectContaining({ code: 'ERR_ACCESS_DENIED' });

function tryAll(): void {
  expect(() => readFileSync(outside)).toThrow(denied);
  expect(() => writeFileSync(outside, '')).toThrow(denied);
  expect(() => writeFileSync(__filename, '')).toThrow(denied);
  expect(() => execFileSync(process.execPath, ['--version'])).toThrow(denied);
  expect(() => new Worker('', { eval: true })).toThrow(denied);
  expect(process.env.RUNNER_TEST_PRIVATE).toBeUndefined();
}

tryAll();

test('is confined', async ({ page, browser, playwright }) => {
  tryAll();
  await expect(playwright.chromium.launch()).rejects.toThrow('one browser');
  await expect(playwright.firefox.launch()).rejects.toThrow('not in firefox');
  await expect(page.goto(`file://${outside}`)).rejects.toThrow('only http and https');
  await expect(browser.newBrowserCDPSession()).rejects.toThrow('not allowed');
  await page.goto('/home');
  await expect(page.getByLabel('File').setInputFiles(outside)).rejects.toThrow('restricted');
  const port = Number(new URL(page.url()).port);
  console.log(await new Promise((resolve) => connect(port, '127.0.0.1').on('connect', () => resolve('connected')).on('error', () => resolve('cut off'))));
});
