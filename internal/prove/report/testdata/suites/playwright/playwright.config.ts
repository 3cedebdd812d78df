import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: process.env.FOLDER ?? 'tests',
  retries: 1,
  workers: 1,
  projects: [{ name: 'desktop' }, { name: 'phone', testMatch: 'orders.spec.ts' }],
});
