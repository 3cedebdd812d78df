// The helpers that find a row, and that read a whole list.
import { type Locator, expect } from '@playwright/test';
import { type Line, type Span, columnSpans, glanceAt, isLive, isVirtual, markInColumn, markInRow, scrollRows, valuesOf } from './page';
import { type Extraction, GRACE, TIMEOUT, kept, linesOf, settle, soon } from './steps';
import { literally } from './text';

/** A name for an attribute that no element has yet. */
export function newMark(): string {
  return `data-found-${Math.random().toString(36).slice(2)}`;
}

/** Those of the elements that stand under that header of their table. */
export async function inColumn(elements: Locator, header: string): Promise<Locator> {
  const mark = newMark();
  await settle(elements.page());
  const count = async (): Promise<number> => elements.evaluateAll(markInColumn, { mark, spans: await elements.evaluateAll(columnSpans, header) });
  expect(await soon(elements.page(), count), `${elements} in the column ${JSON.stringify(header)}`).toBe(true);
  return elements.locator(`xpath=self::*[@${mark}]`);
}

/** Those of the elements that are in the one row that shows all of the value: Ann Lee is not Ann Leeds. */
export async function inRow(elements: Locator, value: string, header = ''): Promise<Locator> {
  const [page, mark] = [elements.page(), newMark()];
  const places = async (): Promise<number[]> =>
    elements.evaluateAll(markInRow, { mark, value, spans: header ? await elements.evaluateAll(columnSpans, header) : undefined });
  await settle(page);
  await soon(page, () => elements.count(), TIMEOUT / 2);
  if (await elements.evaluateAll(isVirtual)) {
    // The list is gone through twice: to be sure that no other row is like it, and then to stop at it.
    const found: number[] = [];
    await elements.evaluateAll(scrollRows, true);
    await settle(page);
    do found.push(...await places()); while (await scrollOn(elements));
    expect(found.filter((top) => Math.abs(top - (found[0] ?? 0)) > 8), `the other rows that show ${JSON.stringify(value)}`).toHaveLength(0);
    await elements.evaluateAll(scrollRows, true);
    await settle(page);
    while (!(await places()).length && await scrollOn(elements));
  }
  expect(await soon(page, async () => (await places()).length, TIMEOUT / 4), `a row that shows ${JSON.stringify(value)}`).toBe(true);
  return elements.locator(`xpath=self::*[@${mark}]`);
}

/** Scrolls on, and gives the page the time to draw other rows. Reports whether it has moved. */
export async function scrollOn(rows: Locator): Promise<boolean> {
  const glance = async (): Promise<string> => JSON.stringify(await rows.evaluateAll(glanceAt));
  const before = await glance();
  if (!(await rows.evaluateAll(scrollRows, false))) return false;
  await soon(rows.page(), async () => await glance() !== before, GRACE / 4);
  await settle(rows.page());
  return true;
}

export interface Column extends Extraction {
  name: string;
  header?: string;
  find?: (row: Locator) => Locator;
  sparse?: boolean;
  convert?: (text: string) => unknown;
}

export interface Listing {
  nextPage?: Locator;
  firstPageOnly?: boolean;
  count?: string;
  served?: boolean;
  alwaysShown?: string[];
}

export type Entry = Line & { values?: string[][] };

/** Reads all of a list: it scrolls to the end of each page, and turns the pages. A part of a list is no answer. */
export async function readList(rows: Locator, columns: Column[], listing: Listing = {}): Promise<Record<string, unknown>[]> {
  const { nextPage: next, count } = listing;
  const page = rows.page();
  const texts = async (): Promise<string> => JSON.stringify(await rows.allTextContents().catch(() => null));
  const sameRows = (a: Entry[], b: Entry[]): boolean => a.every((entry, i) => entry.text === b[i]?.text);
  const seen = new Set();
  let all: Entry[] = [];
  for (;;) {
    const entries = await readPage(rows, columns, listing);
    // "Load more" shows the earlier rows again.
    all = sameRows(all, entries) ? entries : [...all, ...entries];
    const before = await texts();
    expect(seen.has(before) || seen.size >= 1000, 'a list whose pages never end').toBe(false);
    seen.add(before);
    if (!entries.length || !next || !(await next.count()) || !(await next.first().evaluate(isLive))) break;
    await next.first().click();
    expect(await soon(page, async () => await texts() !== before), 'the next page of the list').toBe(true);
    await page.waitForLoadState();
  }
  const records = all.flatMap(({ values }) => (values ? [values] : []));
  if (!listing.firstPageOnly) {
    const pager = page.locator('[class*=pagin i], [class*=pager i], [class*=paging i], [aria-label*=pag i]:not(body)').locator('a[href], button');
    const onward = page.locator('a[rel~=next]').or(pager.filter({ hasText: next ? /^\s*next/i : /^\s*(next|2\s*$)|load more/i })).filter({ visible: true });
    for (const control of next && await next.count() ? [] : await onward.all()) expect(await control.evaluate(isLive), 'the list goes on').toBe(false);
    const phrase = new RegExp(count ? count.split('#').map(literally).join("(\\d[\\d,.']*)") : '(?!)', 'g');
    const totals = [...(await linesOf(page)).join(' ').matchAll(phrase)].map((found) => Number(found.at(-1)?.replace(/\D/g, '')));
    if (totals.length) expect(totals, 'the number of rows that the page gives').toContain(records.length);
  }
  return records.map((values, row) => Object.fromEntries(columns.map(({ name, pattern, sparse, convert }, i) => {
    const found = [...new Set(values[i])];
    if (found.length > 1 || (!found.length && !sparse)) throw new Error(`row ${row + 1} has ${found.length} values for ${name}`);
    const text = found[0] ? kept(found[0], pattern) : '';
    return [name, convert ? convert(text) : text];
  })));
}

/** The rows of one page. There are none only where the page says so. */
export async function readPage(rows: Locator, columns: Column[], { served, alwaysShown = [] }: Listing): Promise<Entry[]> {
  const page = rows.page();
  const news = async (pattern: RegExp): Promise<boolean> => (await linesOf(page))
    .some((line) => line.length <= 200 && pattern.test(line) && !alwaysShown.includes(line.replace(/[1-9][\d,.]*/g, '#')) && !alwaysShown.includes(line));
  const busy = async (): Promise<boolean> => await news(/^\W*(loading|searching|fetching|please wait)( \w+){0,3} ?(…|\.\.+)?$/i)
    || await rows.locator('xpath=ancestor-or-self::*[@aria-busy="true"]').count() > 0;
  const saysEmpty = async (): Promise<boolean> => !(await news(/permission|not authori[sz]ed|session (has )?expired|\berror\b|\bfailed\b/i)) && (
    await news(/(^|[\s(])0 (results?|records?|items?|rows?|entries|matches|hits|found)\b|^0 [a-z]{3,}|^(results|matches|total):? \(?0\)?$|^(no|keine?|aucune?) \w+/i)
    || await news(/\b(there (are|were|is)|you have|found|returned) no \w+|\bnothing (was )?(found|to |here|match)|\b(did not|didn.t) (match|find)|\bis empty\b/i)
    || Boolean(served && columns[0]?.header && await page.locator('table:not(:has(td)) th').filter({ hasText: columns[0].header }).count()));
  let entries: Entry[] = [];
  const readOn = async (): Promise<boolean> => {
    if (await busy()) return false;
    const merged = await readView(rows, columns, entries);
    entries = merged ?? entries;
    return merged !== undefined;
  };
  const hasRecords = async (): Promise<boolean> => {
    entries = [];
    return await readOn() && entries.some(({ values }) => values);
  };
  await settle(page);
  await rows.evaluateAll(scrollRows, true);
  await settle(page);
  // Many pages say "No records" until the records come.
  if (!(await soon(page, hasRecords, GRACE))) {
    expect(await soon(page, async () => await hasRecords() || (!(await busy()) && await saysEmpty())), `${rows}, or a word that there are none`).toBe(true);
    if (!entries.some(({ values }) => values)) return [];
  }
  while (await scrollOn(rows)) expect(await soon(page, readOn) && entries.length < 50_000, 'the rows that follow those already read').toBe(true);
  const declared = await rows.first().evaluate((row) => Number(row.closest('[aria-rowcount]')?.ariaRowCount ?? 0));
  if (await rows.evaluateAll(isVirtual)) expect(entries.length + 2, 'the rows of the grid, with its headers').toBeGreaterThanOrEqual(declared);
  return entries;
}

/** Adds the rows that are drawn now to those seen, which they have to overlap. It gives nothing while the page is changing. */
export async function readView(rows: Locator, columns: Column[], seen: Entry[]): Promise<Entry[] | undefined> {
  const view: Entry[] = await rows.evaluateAll(glanceAt);
  const glance = JSON.stringify(view.map(({ text }) => text));
  const distance = (at: number): number => Math.abs((seen[at]?.top ?? 0) - (view[0]?.top ?? 0));
  const [start] = [...seen.keys()].filter((at) => seen.slice(at, at + view.length).every(({ text }, i) => text === view[i]?.text)).sort((a, b) => distance(a) - distance(b));
  if (seen.length && (start === undefined || !view.length)) return undefined;
  const added = view.slice(seen.length - (start ?? 0));
  const spans: Span[][] = await Promise.all(columns.map(({ header }) => (header ? rows.evaluateAll(columnSpans, header) : [])));
  for (const entry of added) {
    const row = rows.nth(entry.index);
    const values = await Promise.all(columns.map(({ header, find, attribute }, i) => {
      const [cells, span] = [header ? row.locator(':scope > :is(td, th), [role=cell], [role=gridcell], [role=rowheader]') : row, spans[i]?.[entry.index]];
      return header && !span ? [] : (find ? find(cells) : cells).evaluateAll(valuesOf, { attribute, span });
    }));
    // A header, a spacer and a word that there are no rows are no records.
    const isNote = view.length === 1 && values.flat().length === 1 && /^(no|0|nothing)\b.{0,40}\b(found|results?|match|records?|data|items?|entries)/i.test(entry.text);
    const isHeader = await row.locator('xpath=self::*[ancestor::thead or .//*[@role="columnheader"] or (th and not(td))]').count() > 0;
    if (/[\p{L}\p{N}]/u.test(entry.text + values.flat().join('')) && values.flat().length && !isNote && !isHeader) entry.values = values;
    const lacking = columns.find(({ header }, i) => entry.values && header && !spans[i]?.[entry.index]);
    if (lacking) throw new Error(`the list has no column ${JSON.stringify(lacking.header)}`);
  }
  return glance === JSON.stringify((await rows.evaluateAll(glanceAt)).map(({ text }) => text)) ? [...seen, ...added] : undefined;
}
