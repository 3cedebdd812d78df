// The helpers of an export in TypeScript or JavaScript. An export has only those that it uses. helpers.py has their twins.
import { type Dialog, type FrameLocator, type Locator, type Page, type Request, type Response, expect } from '@playwright/test';
import { type Choice, boxesOf, fieldKind, nextFrames, optionsOf, textsIn, valuesOf } from './page';
import { collapse, literally, sameText, wholly } from './text';

export type Scope = Page | FrameLocator;

export type Pending<T> = () => Promise<T>;

export type Upload = string | { name: string; mimeType: string; buffer: Buffer };

/** How long to wait for what has to come, in milliseconds. */
export const TIMEOUT = 20_000;

/** How long to wait for what may never come. */
export const GRACE = 1500;

/** The requests that the page is waiting for, each with the time at which it counts as a stream that may never end. */
export const loading: Map<Request, number> = new Map();

export function watch(page: Page): void {
  const context = page.context();
  context.setDefaultTimeout(TIMEOUT);
  context.on('request', (request) => {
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

export async function visit(page: Page, url: string): Promise<void> {
  const response = await page.goto(url);
  expect(response?.status() ?? 200, `the status of ${url}`).toBeLessThan(400);
  await settle(page);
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

/** The field that the element is or wraps. */
export async function fieldIn(element: Locator): Promise<Locator> {
  await element.waitFor();
  const fields = 'input:not([type=hidden]), textarea, select, iframe, [contenteditable=true], [role=checkbox], [role=switch]';
  const isField = await element.evaluate((el, css) => el.matches(`${css}, label`) || el.closest('[contenteditable=true]') !== null, fields);
  const inside = element.locator(fields).filter({ visible: true });
  const field = isField || !(await inside.count()) ? element : await inside.first().getAttribute('maxlength') === '1' ? inside.first() : inside;
  return await field.evaluate((el) => el.matches('iframe')) ? field.contentFrame().locator('body') : field;
}

/** The fields that were filled last: how to tell that each has lost its value, and how to fill it again. */
export const filled: Filled[] = [];

export interface Filled {
  field: Locator;
  lost: Pending<boolean>;
  refill: Pending<unknown>;
}

/** A page may empty a field after it was filled, as it does when its script comes late. */
export async function checkFields(page: Page): Promise<void> {
  await settle(page);
  const fields = filled.splice(0);
  for (const { lost, refill } of fields) {
    if (!(await lost())) continue;
    await refill();
    await fields.at(-1)?.field.focus();
  }
  for (const { field, lost } of fields) expect(await lost(), `${field} has lost its value`).toBe(false);
  filled.length = 0;
}

/** Leaves exactly that text in the field, and reports whether that is a change. */
export async function enter(field: Locator, text: string): Promise<boolean> {
  const [page, kind] = [field.page(), await field.evaluate(fieldKind)];
  if (kind === 'none') throw new Error(`${field} is read-only or a code editor, and takes no typed text`);
  if (kind === 'boxes' && text.length > 1) {
    const boxes = field.locator('xpath=self::* | following::input[@maxlength=1]');
    expect(await boxes.count(), `the boxes from ${field}`).toBeGreaterThanOrEqual(text.length);
    for (const [i, character] of [...text].entries()) await boxes.nth(i).pressSequentially(character);
    return true;
  }
  const shown = async (): Promise<string> => (await field.evaluateAll(textsIn).catch(() => []))[0] ?? text; // a field that has gone has moved the page on
  const lost = async (): Promise<boolean> => !sameText(text, await shown());
  const was = await shown();
  await field.fill(text);
  await page.keyboard.press('Shift'); // some pages read a field only when a key comes up
  // A mask wants keys, and may shift digits in from the right. A line break would be the Enter key.
  const decimals = /^\D*[\d,]+\.(\d+)$/.exec(await shown())?.[1]?.length ?? 0;
  const digits = /^\d+(\.\d+)?$/.test(text) && decimals ? Number(text).toFixed(decimals) : text;
  for (const keys of /[\r\n\t]/.test(text) ? [] : [text, digits.replace(/[^\p{L}\d]/gu, '')]) {
    if (!(await lost())) break;
    await field.press('ControlOrMeta+A');
    await field.press('Backspace');
    await field.pressSequentially(keys);
    await drawn(page);
  }
  expect(await lost(), `${field} does not keep what is typed`).toBe(false);
  filled.push({ field, lost, refill: () => enter(field, text) });
  return was !== text;
}

/** Sets a checkbox, a radio button or a switch, and reports whether that is a change. */
export async function tick(box: Locator, wanted: boolean): Promise<boolean> {
  const changes = await box.isChecked() !== wanted;
  if (changes) {
    // A box that is drawn by its label cannot be clicked itself.
    const clickable = await box.click({ trial: true, timeout: GRACE }).then(() => true, () => false);
    await (clickable ? box.click() : box.dispatchEvent('click'));
  }
  const lost = async (): Promise<boolean> => await box.count() === 1 && await box.isChecked() !== wanted;
  expect(await soon(box.page(), async () => !(await lost()), GRACE), `${box} to become ${wanted}`).toBe(true);
  filled.push({ field: box, lost, refill: () => tick(box, wanted) });
  return changes;
}

/** Waits until each label is that of exactly one option, and returns their places. Letter case counts only where it tells two apart. */
export async function placesOf(control: Locator, labels: string[], list: Pending<Choice[]>): Promise<number[]> {
  const places = async (label: string): Promise<number[]> => {
    const offered = (await list()).map((option) => option.label === null ? undefined : collapse(option.label));
    const exact = offered.flatMap((text, i) => (text === collapse(label) ? i : []));
    return exact.length ? exact : offered.flatMap((text, i) => (text?.toLowerCase() === collapse(label).toLowerCase() ? i : []));
  };
  const found = [];
  for (const label of labels) {
    await soon(control.page(), async () => (await places(label)).length, TIMEOUT / 4);
    const own = await places(label);
    expect(own, `the options of ${control} that are ${JSON.stringify(label)}`).toHaveLength(1);
    found.push(...own);
  }
  return found;
}

/** Chooses in a select by the whole label, or by each of several, and reports whether that is a change. */
export async function choose(select: Locator, labels: string[]): Promise<boolean> {
  const list = (): Promise<Choice[]> => select.evaluate(optionsOf);
  const places = await placesOf(select, labels, list);
  const wanted = (await list()).filter((_, i) => places.includes(i)).map((option) => option.label).join('\n');
  const held = async (): Promise<string> => (await list()).filter((option) => option.chosen).map((option) => option.label).join('\n');
  const changes = await held() !== wanted;
  if (changes) await select.selectOption(places.map((index) => ({ index })));
  filled.push({ field: select, lost: async () => await select.count() === 1 && await held() !== wanted, refill: () => choose(select, labels) });
  return changes;
}

/** Ticks the radio button, or exactly the checkboxes, with those labels in a group. */
export async function chooseBoxes(group: Locator, labels: string[]): Promise<boolean> {
  const name = await group.evaluate((el) => (el.matches('input') ? el.getAttribute('name') : null));
  const boxes = name === null ? group.locator('[type=radio], [type=checkbox], [role=radio], [role=checkbox]')
    : group.locator(`xpath=ancestor::*[self::form or self::body][1]//input[@name=${xpathText(name)}]`);
  const places = await placesOf(group, labels, () => boxes.evaluateAll(boxesOf));
  let changes = false;
  for (const [i, box] of (await boxes.all()).entries()) {
    const isRadio = await box.evaluate((el) => el.matches('[type=radio], [role=radio]'));
    if (places.includes(i) || !isRadio) changes = await tick(box, places.includes(i)) || changes;
  }
  return changes;
}

/** Picks from a list that a script opens, such as an autocomplete. Typed text alone is no choice. */
export async function chooseOption(scope: Scope, box: Locator, label: string): Promise<boolean> {
  const option = scope.getByRole('option', { name: wholly(label) }).and(scope.locator(':not(option)')).filter({ visible: true });
  if (!(await option.count())) await box.click();
  await drawn(box.page());
  const search = scope.locator('input:focus:read-write');
  // A site may search by the name alone, and show more than that in the label.
  for (const words of await search.count() ? new Set([label, label.split(/[ ,:]/)[0] ?? label]) : []) {
    await search.fill(words);
    await box.page().keyboard.press('Shift');
    if (await soon(box.page(), () => option.count(), TIMEOUT / 4)) break;
  }
  await settle(box.page());
  await expect(option, `the option ${JSON.stringify(label)}`).toHaveCount(1, { timeout: GRACE });
  await option.click();
  const taken = async (): Promise<boolean> => !(await option.count()) || await option.getAttribute('aria-selected') === 'true';
  expect(await soon(box.page(), taken, TIMEOUT / 4), `${box} to take the option`).toBe(true);
  return true;
}

/** Chooses in whatever kind of control the element is, labels or wraps. */
export async function chooseIn(scope: Scope, element: Locator, labels: string[]): Promise<boolean> {
  const kind = await element.evaluate((target) => {
    const el = target instanceof HTMLLabelElement ? target.control ?? target : target;
    return el.matches('select') ? 'select' : el.querySelector('select')?.checkVisibility() ? 'wrapper'
      : el.matches('[type=radio], :has([type=radio], [type=checkbox], [role=radio], [role=checkbox])') ? 'boxes' : 'script';
  });
  if (kind === 'boxes') return chooseBoxes(element, labels);
  if (kind !== 'script') return choose(kind === 'select' ? element : element.locator('select'), labels);
  expect(labels, `the choices for ${element}, which a script draws`).toHaveLength(1);
  return chooseOption(scope, element, labels[0] ?? '');
}

/** Gives the files to a file input, or to the chooser that the element opens. */
export async function attach(element: Locator, files: Upload[]): Promise<void> {
  const [paths, given] = [files.filter((file) => typeof file === 'string'), files.filter((file) => typeof file !== 'string')];
  expect(paths.length * given.length, 'files that are all paths, or all contents').toBe(0);
  const input = element.locator('xpath=descendant-or-self::input[@type="file"]');
  await element.waitFor({ state: 'attached' });
  if (await input.count()) return input.setInputFiles(given.length ? given : paths);
  const [chooser] = await Promise.all([element.page().waitForEvent('filechooser'), element.click()]);
  await chooser.setFiles(given.length ? given : paths);
}

export function fileName(file: Upload): string {
  return typeof file === 'string' ? file.split(/[\\/]/).at(-1) ?? file : file.name;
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
  const before = await glance();
  if (effect.writes) lastWrite.linesBefore = await linesOf(page);
  if (effect.writes && !writes.length) lastWrite.request = 'A message over a WebSocket';
  let moved = false;
  const onMove = (): void => { moved = true; };
  const onReply = (reply: Response): number => replies.push(reply);
  const onRequest = (request: Request): void => { lastWrite.request = writes.find((shape) => isRequest(request, shape)) ?? lastWrite.request; };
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
    await settle(page);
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

/** A site may say no by its status, or in the body of a 200. */
export async function checkReply(reply: Response): Promise<void> {
  const about = `${reply.request().method()} ${new URL(reply.url()).pathname}`;
  expect(reply.status(), `the status of ${about}`).toBeLessThan(400);
  const body = reply.headers()['content-type']?.includes('json') ? await reply.json().catch(() => null) : null;
  const refused = body?.success === false || body?.ok === false || (body?.errors?.length > 0 && !body.data);
  expect(refused, `the site's answer to ${about} is a refusal`).toBe(false);
}

/** Waits for the site's word that a write has worked. It has to be new, and "could not be saved" does not say "saved". */
export async function confirmed(page: Page, text: string, inputs: object = {}): Promise<void> {
  const words = collapse(text).toLowerCase();
  const denial = /((\bnot|n.t|\bnever|\bcannot|\bunable|\bfailed|\bno|\bnothing|\bnone|\b0)( [a-z]+){0,3} |\bun)$/;
  // What was typed denies nothing: "Do not disturb was saved".
  const typed = Object.values(inputs).filter((own) => typeof own === 'string' && own.trim().includes(' '));
  const plain = (lead: string): string => typed.reduce((rest, own) => rest.replaceAll(collapse(own).toLowerCase(), 'it'), lead);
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
  expect(lines.some((line) => !denial.test(plain(line.slice(0, line.indexOf(words))))), `the site to confirm with ${JSON.stringify(text)}`).toBe(true);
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
