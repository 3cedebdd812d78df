// The helpers of an export in TypeScript or JavaScript. An export has only those that it uses. The Python files have their twins.
import { type Dialog, type FrameLocator, type Locator, type Page, type Request, type Response, expect } from '@playwright/test';
import { filled } from './fields';
import { nextFrames, noteTimers, timersHaveRun, valuesOf } from './page';
import { collapse, literally, wholly } from './text';

export type Scope = Page | FrameLocator;

export type Pending<T> = () => Promise<T>;

/** How long to wait for what has to come, in milliseconds. */
export const TIMEOUT = 20_000;

/** How long to wait for what may never come. */
export const GRACE = 1500;

/** The requests that the page is waiting for, each with the time at which it counts as a stream that may never end. */
export const loading: Map<Request, number> = new Map();

/** The texts that the caller gave. Where the page repeats one, its words say nothing of how a write went. */
export const givenTexts: string[] = [];

/** The hosts from which a page has been loaded. */
export const shownHosts: Set<string> = new Set();

export async function watch(page: Page, inputs: object = {}): Promise<void> {
  const context = page.context();
  const textsOf = (value: unknown): string[] => (typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsOf));
  givenTexts.push(...textsOf(inputs).map((text) => collapse(text).toLowerCase()));
  await context.addInitScript(noteTimers);
  context.setDefaultTimeout(TIMEOUT);
  context.on('request', (request) => {
    if (request.isNavigationRequest() && request.method() === 'GET') shownHosts.add(new URL(request.url()).host);
    if (['document', 'script', 'fetch', 'xhr'].includes(request.resourceType())) loading.set(request, Date.now() + TIMEOUT / 4);
  });
  context.on('requestfinished', (request) => loading.delete(request));
  context.on('requestfailed', (request) => loading.delete(request));
}

/** The window that was opened last. */
export function current(page: Page): Page {
  return page.context().pages().at(-1) ?? page;
}

/** Tries the check as the page is drawn, and reports whether it passed in time. */
export async function soon(page: Page, check: Pending<unknown>, limit = TIMEOUT): Promise<boolean> {
  const end = Date.now() + limit;
  for (let frames = 2; !(await check()); frames = Math.min(frames + 2, 12)) {
    if (Date.now() > end) return false;
    await drawn(page, frames);
  }
  return true;
}

export async function drawn(page: Page, frames = 2): Promise<void> {
  await current(page).evaluate(nextFrames, frames).catch(() => current(page).waitForLoadState('domcontentloaded'));
}

/** Waits for what the page is loading now, and for what that leads to. It does not wait for a page that never rests. */
export async function settle(page: Page): Promise<void> {
  for (let round = 0; round < 4; round++) {
    await drawn(page);
    const awaited = [...loading].filter(([, end]) => end > Date.now());
    if (!awaited.length) return;
    await soon(page, async () => awaited.every(([request, end]) => !loading.has(request) || end < Date.now()));
  }
}

/** Waits until a new page has run what it put off as it loaded, such as the script that wires its form. */
export async function started(page: Page): Promise<void> {
  await soon(page, () => current(page).evaluate(timersHaveRun).catch(() => true));
  await settle(page);
}

export async function visit(page: Page, url: string): Promise<void> {
  const response = await page.goto(url);
  expect(response?.status() ?? 200, `the status of ${url}`).toBeLessThan(400);
  await started(page);
}

/** Opens the page unless it is open: a sign-in that lives only in the page would not survive loading it again. */
export async function reach(page: Page, url: string): Promise<void> {
  if (new URL(url, page.url()).href !== page.url()) await visit(page, url);
}

/** Whether an element that the page shows only sometimes is there. */
export async function appears(element: Locator): Promise<boolean> {
  await settle(element.page());
  return soon(element.page(), () => element.filter({ visible: true }).count(), GRACE);
}

/** Continues inside the element if it is a frame. */
export async function within(element: Locator): Promise<Locator> {
  const isFrame = await appears(element) && await element.first().evaluate((el) => el.matches('iframe, frame'));
  return isFrame ? element.contentFrame().locator(':root') : element;
}

/** The elements that have all of that as their text, their label or their title. */
export function called(elements: Locator, name: string): Locator {
  const text = xpathText(name);
  return elements.filter({ hasText: wholly(name) }).or(elements.locator(`xpath=self::*[@aria-label=${text} or @title=${text} or @alt=${text}]`));
}

export function xpathText(text: string): string {
  return `concat("${collapse(text).replaceAll('\\', '\ufffd').split('"').join(`", '"', "`)}", "")`;
}

/** The elements whose nearest heading, legend or named region is that one. */
export function under(elements: Locator, heading: string): Locator {
  const headings = 'ancestor-or-self::*/preceding-sibling::*[self::legend or self::caption or @role="heading" or translate(name(), "123456h", "......H")="H."]';
  const regions = 'ancestor::*[@aria-label and (@role or self::section or self::dialog or self::nav or self::form)]';
  return elements.locator(`xpath=self::*[(${headings} | ${regions})[last()][normalize-space()=${xpathText(heading)} or @aria-label=${xpathText(heading)}]]`);
}

/** The elements that come straight after that text. */
export function introducedBy(elements: Locator, text: string): Locator {
  return elements.locator(`xpath=self::*[ancestor-or-self::*[position() < 4][preceding-sibling::*][1]/preceding-sibling::*[1][normalize-space()=${xpathText(text)}]]`);
}

/** The links that add that one word to the address of the page. They all lead to the same place, so the first will do. */
export function leadingTo(links: Locator, word: string): Locator {
  const { origin, pathname } = new URL(links.page().url());
  const path = `${pathname.replace(/\/$/, '')}/${word}`;
  return links.locator(`xpath=self::*[${[path, origin + path, word].map((href) => `@href=${xpathText(href)}`).join(' or ')}]`).first();
}

/** An element that is known only by its place. That means nothing among another number of them. */
export async function nthOf(elements: Locator, nth: number, count: number): Promise<Locator> {
  await expect(elements).toHaveCount(count, { timeout: TIMEOUT });
  return elements.nth(nth - 1);
}

export interface Rank {
  first: number;
  count?: number;
  advances?: boolean;
}

/** The control for one item of a list. Before the first there must be that many, or the form has other lines already. */
export async function lineOf(controls: Locator, index: number, { first, count, advances }: Rank): Promise<Locator> {
  if (index === 0 && count) await expect(controls).toHaveCount(count, { timeout: TIMEOUT });
  return controls.nth(first - 1 + (advances ? index : 0));
}

/** The last write that left, if one has, and the lines that the page showed just before it. */
export const lastWrite = { request: '', linesBefore: [''] };

/** The lines of text in the window and its frames. */
export async function linesOf(page: Page): Promise<string[]> {
  const texts = await Promise.all(page.frames().filter((frame) => frame.url())
    .map((frame) => frame.locator('body').evaluateAll(valuesOf, {}).catch(() => [])));
  return texts.flat().join('\n').split('\n');
}

/** Whether the request is such as "POST /orders/*", where a star is any one part of the path. */
export function isRequest(request: Request, shape: string): boolean {
  const pattern = new RegExp(`^${shape.replace(/\/$/, '').split('*').map(literally).join('[^/]*')}/?(;[^/]*)?$`);
  const path = new URL(request.url()).pathname.replace(/(%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString());
  return pattern.test(`${request.method()} ${path}`);
}

export interface Effect {
  reads?: string[];
  writes?: string[];
  offSite?: boolean;
  carries?: string[];
  redirects?: boolean;
  navigates?: boolean;
  changes?: Locator;
  attribute?: string;
  mustChange?: boolean;
  dialog?: string;
  answer?: string;
}

/**
 * Takes an action, and waits for its effect: the requests that it sends, the page that it opens, and a change to what is read next.
 * It returns the window to go on in. An action that returns false had nothing to do.
 */
export async function perform(page: Page, action: Pending<unknown>, effect: Effect): Promise<Page> {
  const { reads = [], writes = [], changes } = effect;
  const replies: Response[] = [];
  const answered = (shape: string): Response[] => replies.filter((reply) => isRequest(reply.request(), shape));
  const glance = async (): Promise<string> => JSON.stringify(await changes?.evaluateAll(valuesOf, { attribute: effect.attribute }).catch(() => null));
  const [before, hosts] = [await glance(), effect.offSite ? undefined : [...shownHosts]];
  if (effect.writes) lastWrite.linesBefore = await linesOf(page);
  if (effect.writes && !writes.length) lastWrite.request = 'A message over a WebSocket';
  let moved = false;
  const onMove = (): void => { moved = true; };
  const onReply = (reply: Response): number => replies.push(reply);
  // A write may have gone to another address than the one that was taught.
  const onRequest = (request: Request): void => {
    const other = writes.length && !writes.includes(lastWrite.request) && request.method() !== 'GET' && `${request.method()} ${new URL(request.url()).pathname}`;
    lastWrite.request = writes.find((shape) => isRequest(request, shape)) ?? (other || lastWrite.request);
  };
  const onDialog = (dialog: Dialog): Promise<void> => (effect.dialog === 'accept' || dialog.type() === 'beforeunload' ? dialog.accept(effect.answer) : dialog.dismiss());
  page.on('framenavigated', onMove).context().on('response', onReply).on('request', onRequest).on('dialog', onDialog);
  try {
    const acted = await action().catch((error) => { if (!page.isClosed()) throw error; });
    if (acted === false && !effect.writes) return page;
    for (const shape of [...writes, ...reads]) {
      const underWay = (): boolean => [...loading.keys()].some((request) => isRequest(request, shape));
      await soon(page, async () => answered(shape).length || underWay(), TIMEOUT / 2);
      await soon(page, async () => answered(shape).length || !underWay(), 3 * TIMEOUT);
      expect(answered(shape).length, `the site's answers to ${shape}`).toBeGreaterThan(0);
      for (const reply of answered(shape)) await checkReply(reply);
    }
    // A form that comes back in place of a redirect has not been taken.
    if (effect.redirects) expect(writes.flatMap(answered).some((reply) => reply.status() >= 300), 'the site to move on from the form').toBe(true);
    if (effect.navigates) {
      expect(await soon(page, async () => moved || current(page) !== page), 'a new page').toBe(true);
      await current(page).waitForLoadState().catch(() => undefined); // a window may close itself
    }
    await (effect.navigates && !effect.writes ? started(page) : settle(page));
    checkWrites(replies.map((reply) => reply.request()), writes, effect.carries ?? [], hosts);
    if (changes && !(await soon(page, async () => await glance() !== before, effect.mustChange ? TIMEOUT : GRACE))) {
      // What is as it was may be the result, unless it had to change or its request has failed.
      expect(Boolean(effect.mustChange) || replies.some((reply) => reply.status() >= 500), `${changes} is as it was before`).toBe(false);
    }
    const shown = replies.filter((reply) => reply.request().isNavigationRequest() && reply.url() === current(page).url()).at(-1);
    expect(shown?.status() ?? 200, 'the status of the new page').toBeLessThan(400);
    return current(page);
  } finally {
    page.off('framenavigated', onMove).context().off('response', onReply).off('request', onRequest).off('dialog', onDialog);
    if (effect.writes || effect.navigates) filled.length = 0;
  }
}

/** Without a guard, a write can be judged only after it has left: that it went to one of those hosts, with all of each text, and once. */
export function checkWrites(requests: Request[], shapes: string[], texts: string[], hosts?: string[]): void {
  const isTaught = (request: Request | null): boolean => shapes.some((shape) => request && isRequest(request, shape));
  const writes = requests.filter((request) => isTaught(request) || (request.method() !== 'GET' && isTaught(request.redirectedFrom())));
  for (const { host } of writes.map((write) => new URL(write.url()))) expect(hosts?.includes(host) === false, `the write went to ${host}`).toBe(false);
  for (const text of texts) expect(writes.some((write) => carriesText(write, text)), `the write to carry all of ${JSON.stringify(text)}`).toBe(true);
  const copies = writes.filter((write) => texts.length && write.postData() && !write.redirectedFrom() && texts.every((text) => carriesText(write, text)))
    .map((write) => `${write.url()} ${write.postData()}`);
  expect(copies.some((copy) => copies.filter((other) => other === copy).length > shapes.length), 'the page sent the write twice').toBe(false);
}

/** Whether the request has each word of the text. Only ASCII counts, which is the same in every encoding. */
export function carriesText(request: Request, text: string): boolean {
  const body = request.postDataBuffer()?.toString('latin1');
  const sent = `${request.url()} ${body}`.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  const letters = `${sent} ${body}`.replace(/[^a-z\d]/gi, '').toLowerCase();
  return body === undefined || (text.match(/[a-z\d]+/gi) ?? []).every((word) => letters.includes(word.toLowerCase()));
}

/** A site may say no by its status, or in the body of a 200. */
export async function checkReply(reply: Response): Promise<void> {
  const about = `${reply.request().method()} ${new URL(reply.url()).pathname}`;
  expect(reply.status(), `the status of ${about}`).toBeLessThan(400);
  const body = reply.headers()['content-type']?.includes('json') ? await reply.json().catch(() => null) : null;
  const refused = body?.success === false || body?.ok === false || (body?.errors?.length > 0 && !body.data);
  expect(refused, `the site's answer to ${about} is a refusal`).toBe(false);
}

/** What the caller gave denies nothing: "Do not disturb was saved". */
export function withoutGiven(line: string): string {
  return givenTexts.filter((own) => own.includes(' ')).reduce((rest, own) => rest.replaceAll(own, 'it'), line.toLowerCase());
}

/** Where no fixed words confirm a write, the page at least must not object to it. */
export async function unopposed(page: Page): Promise<void> {
  const notices = current(page).locator('[role=alert], [role=status], [class*=error], [class*=danger]').filter({ visible: true });
  const news = (await notices.allInnerTexts()).filter((text) => text.length <= 300).flatMap((text) => text.split('\n')).map(collapse);
  // Good news that comes first stands: "Saved, and not yet paid".
  const objection = /^(?:(?!\b(saved|created|added|updated|success)).)*?(\b(not|cannot|unable|failed|invalid|error|sorry|rejected|denied|expired|already|required|must)\b|n['’]t\b)/;
  expect(news.filter((line) => !lastWrite.linesBefore.includes(line) && objection.test(withoutGiven(line))), 'what the page says against the write').toEqual([]);
  await expect(current(page).locator('[aria-invalid=true]').filter({ visible: true }), 'the fields that are marked as wrong').toHaveCount(0);
}

/** Waits for the site's word that a write has worked. It has to be new, and "could not be saved" does not say "saved". */
export async function confirmed(page: Page, text: string): Promise<void> {
  const words = collapse(text).toLowerCase();
  const denial = /((\bnot|n.t|\bnever|\bcannot|\bunable|\bfailed|\bno|\bnothing|\bnone|\b0)( [a-z]+){0,3} |\bun)$/;
  const bearing = (lines: string[]): string[] => {
    const found = lines.map((line) => line.toLowerCase()).filter((line) => line.includes(words));
    return found.length || !lines.join(' ').toLowerCase().includes(words) ? found : [words]; // it may run over several lines
  };
  const news = async (): Promise<string[]> => {
    const old = bearing(lastWrite.linesBefore);
    const now = bearing(await linesOf(current(page)));
    return now.filter((line, i) => now.slice(0, i + 1).filter((other) => other === line).length > old.filter((other) => other === line).length);
  };
  let lines: string[] = [];
  await soon(page, async () => (lines = await news()).length);
  expect(lines.some((line) => !denial.test(withoutGiven(line.slice(0, line.indexOf(words))))), `the site to confirm with ${JSON.stringify(text)}`).toBe(true);
  await expect(current(page).locator('[aria-invalid=true]').filter({ visible: true }), 'the fields that are marked as wrong').toHaveCount(0);
}

/** The value of an element, or the first group of the pattern in it. A value that is empty may only be late. */
export async function read(element: Locator, { attribute, pattern }: Extraction = {}): Promise<string> {
  await element.waitFor();
  const values = (): Promise<string[]> => element.evaluateAll(valuesOf, { attribute });
  await soon(element.page(), async () => (await values()).some((text) => (pattern ? pattern.test(text) : text)), pattern ? TIMEOUT : GRACE);
  const found = await values();
  expect(found, `the values of ${element}`).toHaveLength(1);
  return kept(found[0] ?? '', pattern);
}

export interface Extraction {
  attribute?: string;
  pattern?: RegExp;
}

export function kept(text: string, pattern?: RegExp): string {
  if (!pattern) return text;
  const found = pattern.exec(text);
  if (!found) throw new Error(`${JSON.stringify(text)} does not match ${pattern}`);
  return found[found.length > 1 ? 1 : 0] ?? '';
}

/** A stranger may be shown the same page with less on it. */
export async function signedIn(page: Page): Promise<void> {
  const offered = async (): Promise<boolean> => /(log|sign)[ _-]?(out|off)\b|abmelden|déconnexion|cerrar sesión|uitloggen/i.test(await page.content());
  expect(await soon(page, offered, TIMEOUT / 4), 'a page that offers to sign out').toBe(true);
}
