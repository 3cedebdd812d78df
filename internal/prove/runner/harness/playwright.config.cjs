const fs = require('node:fs');
const path = require('node:path');

/** @type {import('./types').Setting} */
const setting = JSON.parse(fs.readFileSync(path.join(__dirname, 'setting.json'), 'utf8'));

/** @type {import('@playwright/test').PlaywrightTestConfig} */
module.exports = {
  testDir: __dirname,
  testMatch: setting.compiled,
  outputDir: path.join(setting.writable, 'results'),
  workers: 1,
  retries: 0,
  forbidOnly: true,
  updateSnapshots: 'none',
  captureGitInfo: { commit: false, diff: false },
  timeout: setting.testMS,
  expect: { timeout: setting.expectMS },
  // A device, such as an iPhone, would otherwise choose its own browser.
  use: { browserName: 'chromium', baseURL: setting.url, actionTimeout: setting.actionMS, navigationTimeout: setting.testMS / 2 },
};
