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

export interface Params {
  value?: string;
  text?: string;
  url?: string;
  method?: string;
  postData?: unknown;
  headers?: { name: string; value: string }[];
  body?: string;
  fetchResponseUid?: string;
}

export interface Playwright {
  chromium: test.BrowserType;
  firefox: test.BrowserType;
  webkit: test.BrowserType;
  _connection: {
    toImpl(browser: test.Browser): { _isBrowserCollocatedWithServer: boolean };
    sendMessageToServer(owner: unknown, method: string, params: Params | undefined, options: unknown): Promise<unknown>;
  };
}
