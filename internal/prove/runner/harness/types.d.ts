import type * as test from '@playwright/test';

/** What Clickwright writes to setting.json. */
export interface Setting {
  url: string;
  /** The folder that holds Playwright's packages. */
  modules: string;
  /** The test's name as it was given, and once its types are out. */
  source: string;
  compiled: string;
  readable: string[];
  writable: string;
  downloads: string;
  door: { socketPath: string } | { host: string; port: number };
  key: string;
  testMS: number;
  actionMS: number;
  expectMS: number;
  heapMB: number;
}

// The rest are inner parts of Playwright's, which is why its version is pinned.

export interface TestInfo extends test.TestInfo {
  _onDidFinishTestFunctionCallbacks: Set<() => Promise<void>>;
}

export interface Playwright {
  chromium: test.BrowserType;
  _connection: { toImpl(browser: test.Browser): { _isBrowserCollocatedWithServer: boolean } };
  _instrumentation: {
    addListener(listener: { onApiCallBegin(zone: unknown, call: { method: string; params?: { value?: string; text?: string } }): void }): void;
  };
}
