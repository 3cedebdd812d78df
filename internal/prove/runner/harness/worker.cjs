// Is loaded before the test, in each process that loads it. It leads the browser and the request fixture to Clickwright's door.
const fs = require('node:fs');
const http = require('node:http');
const https = require('node:https');
const path = require('node:path');
const readline = require('node:readline');

/** @type {import('./types').Setting} */
const setting = JSON.parse(fs.readFileSync(path.join(__dirname, 'setting.json'), 'utf8'));

// Playwright looks for files that tell it which system this is, and does not expect to be refused.
const { existsSync } = fs;
Object.assign(fs, { existsSync: (/** @type {string} */ file) => process.permission.has('fs.read', String(file)) && existsSync(file) });

const { request } = http;

/** Sends a request to the door, which sends it on if it may go.
 * @param {URL} url @param {http.RequestOptions} options @param {(reply: http.IncomingMessage) => void} [answered] */
const viaDoor = (url, { method, headers }, answered) => request({
  ...setting.door, agent: false, method, path: '/request', headers: { ...headers, 'clickwright-key': setting.key, 'clickwright-url': url.href },
}, answered);
Object.assign(http, { request: viaDoor });
Object.assign(https, { request: viaDoor });

/** @returns {Promise<import('node:net').Socket>} */
const openLine = () => new Promise((resolve, reject) => {
  request({ ...setting.door, agent: false, path: '/browser', headers: { connection: 'upgrade', upgrade: 'devtools', 'clickwright-key': setting.key } })
    .on('upgrade', (_, socket) => resolve(socket))
    .on('error', reject)
    .end();
});

// These calls act through a script, at a moment that only its text shows: they may first wait long for their element.
/** @type {Record<string, string>} */
const marks = { fill: '.fill(', selectOption: '.selectOptions(', setInputFiles: '.setInputFiles(', dispatchEvent: '.dispatchEvent(' };
const scripted = /^(evaluateExpression|evalOnSelector|waitForFunction|addScriptTag|setContent|drop)/;
const typing = /^(type|keyboardType|keyboardInsertText)$/;

/** Whether a call lets the test put its own requests among those that a page sends as it opens.
 * @param {string} method @param {import('./types').Params} params */
const plants = (method, { url, method: verb, postData, headers = [], body, fetchResponseUid }) => method === 'addInitScript'
  || (method === 'continue' && Boolean(url ?? verb ?? postData))
  || (method === 'fulfill' && Boolean(body || fetchResponseUid) && !headers.some(({ name, value }) => /^content-type$/i.test(name) && value.includes('json')));

/** @param {import('./types').Playwright} playwright */
async function lendBrowser(playwright) {
  const socket = await openLine();
  /** @param {object} message */
  const write = (message) => void socket.write(JSON.stringify(message) + '\n');
  /** @type {Map<number, () => void>} */
  const waiting = new Map();
  let notes = 0;
  let session = '';
  /** @param {string} name @param {object} params @returns {Promise<void>} */
  const note = (name, params, sessionId = session) => new Promise((resolve) => {
    waiting.set(--notes, resolve);
    write({ id: notes, sessionId, method: `Clickwright.${name}`, params });
  });

  /** @type {{ mark: string, call: string, text: string } | undefined} */
  let pending;
  /** @type {import('@playwright/test').ConnectOverCDPTransport} */
  const transport = {
    /** @param {{ method?: string, sessionId?: string, params?: object }} message */
    send(message) {
      if (/^(Runtime\.callFunctionOn|Input\.|Page\.navigate)/.test(message.method ?? '')) session = message.sessionId ?? '';
      if (pending && message.method === 'Runtime.callFunctionOn' && JSON.stringify(message.params).includes(pending.mark)) {
        void note('act', { call: pending.call, text: pending.text });
      }
      write(message);
    },
    close: () => void socket.end(),
  };
  readline.createInterface({ input: socket }).on('error', () => socket.destroy()).on('line', (line) => {
    const message = JSON.parse(line);
    const resolve = waiting.get(message.id);
    // Playwright counts on the promises of one message being settled before it gets the next.
    setImmediate(() => (waiting.delete(message.id) ? resolve?.() : transport.onmessage?.(message)));
  });
  socket.on('close', () => setImmediate(() => {
    waiting.forEach((resolve) => resolve());
    transport.onclose?.('Clickwright closed the browser');
  }));

  const browser = await playwright.chromium.connectOverCDP(transport, { artifactsDir: setting.downloads, timeout: 0 });
  // An upload is then made in memory, where the guard can read it.
  playwright._connection.toImpl(browser)._isBrowserCollocatedWithServer = false;

  /** @param {import('./types').TestInfo} info */
  async function showFailure(info) {
    const page = browser.contexts().flatMap((context) => context.pages()).at(-1);
    if (info.errors.length > 0 && page) {
      const snapshot = await page.ariaSnapshot({ timeout: 5000 }).catch(() => '');
      await note('failed', { id: info.testId, page: page.url(), snapshot });
    }
  }
  const watched = new WeakSet();
  const { currentTestInfo } = require(path.join(setting.modules, 'playwright', 'lib', 'globals'));
  // Every call passes here, also those that another is made of, as a locator's evaluate is.
  const send = Object.getPrototypeOf(playwright._connection).sendMessageToServer;
  playwright._connection.sendMessageToServer = function (owner, method, params, options) {
    const info = currentTestInfo();
    if (info && !watched.has(info)) {
      watched.add(info);
      info._onDidFinishTestFunctionCallbacks.add(() => showFailure(info));
    }
    const mark = marks[method];
    if (mark) pending = { mark, call: method, text: params?.value ?? '' };
    else if (typing.test(method)) void note('typing', { text: params?.text ?? '' });
    else if (scripted.test(method)) void note('act', { call: 'script' });
    else if (plants(method, params ?? {})) void note('planted', {});
    return send.call(this, owner, method, params, options);
  };
  return browser;
}

if (process.argv[1]?.includes('workerProcessEntry')) {
  /** @type {import('./types').Playwright} */
  const playwright = require(path.join(setting.modules, 'playwright-core'));
  /** @param {string} why */
  const refuse = (why) => Promise.reject(new Error(why));
  /** @type {import('@playwright/test').Browser | undefined} */
  let lent;
  playwright.chromium.launch = async () => {
    lent = await (lent?.isConnected() ? refuse('A test has one browser: use browser.newContext() for a second user.') : lendBrowser(playwright));
    return lent;
  };
  for (const other of [playwright.firefox, playwright.webkit]) other.launch = () => refuse(`Tests are run in Chromium, and not in ${other.name()}.`);
}
