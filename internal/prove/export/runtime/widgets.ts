// The helpers for the controls that a script draws: lists to choose from, calendars, dates in parts and code editors.
import { type Locator, expect } from '@playwright/test';
import { type Offer, choiceKind, closeCalendar, markDateParts, markEditor, markInCalendar, markWidget, noteShown, offerOf, useClipboard } from './controls';
import { choose, chooseBoxes, enter, fieldIn, filled } from './fields';
import { newMark, scrollOn } from './lists';
import { textsIn } from './page';
import { GRACE, type Scope, TIMEOUT, drawn, settle, soon } from './steps';
import { isDate, placesAmong } from './text';

export interface Widget {
  scope: Scope;
  mark: string;
}

/** A part of the widget that the page has been asked to mark. */
export function partOf({ scope, mark }: Widget, part: string): Locator {
  return scope.locator(`[${mark}-${part}]`);
}

export function offerIn({ scope, mark }: Widget): Promise<Offer> {
  return scope.locator('body *').evaluateAll(offerOf, mark);
}

/** Takes up an autocomplete, a tag picker or a scripted select. What was typed in it before was only a search. */
export async function widgetAt(scope: Scope, element: Locator): Promise<Widget> {
  const widget = { scope, mark: newMark() };
  await element.evaluate(markWidget, widget.mark);
  for (const entry of filled.splice(0)) {
    if (!(await entry.field.and(partOf(widget, 'root').or(partOf(widget, 'root').locator('*'))).count())) filled.push(entry);
  }
  return widget;
}

/** Clicks the widget unless its list is open. A list that an earlier step has opened may close at the first click. */
export async function openList(widget: Widget): Promise<void> {
  const face = partOf(widget, 'face');
  const isOpen = ({ options, query }: Offer): boolean => options.length > 0 || query !== null;
  for (let tries = 0; tries < 2 && !(await offerIn(widget)).options.length; tries++) {
    await widget.scope.locator('body *').evaluateAll(noteShown, widget.mark);
    await face.click();
    await settle(face.page());
    if (await soon(face.page(), async () => isOpen(await offerIn(widget)), GRACE)) return;
  }
}

/** Presses Escape only on a list that stays open, since the key may also close a dialog around it. */
export async function closeList(widget: Widget): Promise<void> {
  const page = partOf(widget, 'root').page();
  const isShut = ({ options, stays }: Offer): boolean => stays || !options.length;
  if (!(await soon(page, () => offerIn(widget).then(isShut, () => true), GRACE / 2))) await page.keyboard.press('Escape');
}

/** Brings up the one option with that whole label, and clicks it. Returns the offer that it was among. */
export async function clickOption(widget: Widget, label: string): Promise<Offer> {
  const search = partOf(widget, 'search');
  const isListed = async (): Promise<boolean> => placesAmong(label, (await offerIn(widget)).options).length > 0;
  await openList(widget);
  // A site may search by the name alone, and show more than that in the label.
  for (const words of await search.count() ? new Set([label, label.split(/[ ,:]/)[0] ?? label]) : []) {
    await search.fill(words);
    await search.page().keyboard.press('Shift');
    if (await soon(search.page(), isListed, TIMEOUT / 4)) break;
  }
  await settle(search.page());
  while (!(await isListed()) && await scrollOn(partOf(widget, 'option')));
  const offer = await offerIn(widget);
  const places = placesAmong(label, offer.options);
  expect(places, `the options that are ${JSON.stringify(label)}`).toHaveLength(1);
  await partOf(widget, `option="${places[0]}"`).click();
  return offer;
}

/** Picks from a list that a script opens, and reports whether that is a change. Typed text alone is no choice. */
export async function chooseOption(scope: Scope, element: Locator, label: string): Promise<boolean> {
  const widget = await widgetAt(scope, element);
  const isAmong = (labels: string[]): boolean => placesAmong(label, labels).length > 0;
  let was = await offerIn(widget);
  const changes = !isAmong(was.labels) && (was.backed || Boolean(was.query) || was.options.length > 0 || !isAmong(was.texts));
  if (changes) was = await clickOption(widget, label);
  const isHeld = (now: Offer): boolean => {
    // It may show more or less than the label, and never another option's.
    const shown = isAmong(now.texts) || now.texts.some((text) => ![...was.texts, ...was.options].includes(text) && (text.includes(label) || label.includes(text)));
    const taken = now.backed ? String(now.labels) !== String(was.labels) : !now.query || !isAmong(now.options) || isAmong(now.selected);
    return now.gone || isAmong(now.labels) || (shown && taken);
  };
  const held = (): Promise<boolean> => offerIn(widget).then(isHeld, () => true); // the choice may have moved the page on
  expect(await soon(element.page(), held, TIMEOUT / 4), `${element} to take ${JSON.stringify(label)}`).toBe(true);
  await closeList(widget);
  filled.push({ field: partOf(widget, 'face'), lost: async () => !(await held()), refill: () => chooseOption(scope, element, label) });
  return changes;
}

/** Leaves exactly those options in a list that a script draws, and reports whether that is a change. */
export async function chooseOptions(scope: Scope, element: Locator, labels: string[]): Promise<boolean> {
  const widget = await widgetAt(scope, element);
  const isBlind = ({ backed, query, options }: Offer): boolean => !backed && query === null && !options.length; // only its open list may say what it holds
  const lacking = (some: string[], all: string[]): string[] => some.filter((label) => !placesAmong(label, all).length);
  const amiss = (now: Offer): string[] => [...lacking(now.labels, labels), ...lacking(labels, now.labels)];
  let turns = 0;
  for (; ; turns++) {
    if (isBlind(await offerIn(widget))) await openList(widget);
    const was = await offerIn(widget);
    const [label] = amiss(was);
    if (label === undefined) break;
    const remover = partOf(widget, `remove="${was.labels.indexOf(label)}"`);
    await (was.query !== null && await remover.count() ? remover.click() : clickOption(widget, label));
    const moved = (now: Offer): boolean => String(now.labels) !== String(was.labels) || isBlind(now);
    const follows = await soon(element.page(), async () => moved(await offerIn(widget)), TIMEOUT / 4);
    expect(follows && turns < 2 * labels.length + 64, `${element} to hold exactly ${JSON.stringify(labels)}`).toBe(true);
    await settle(element.page());
  }
  await closeList(widget);
  const differs = (now: Offer): boolean => !isBlind(now) && amiss(now).length > 0;
  filled.push({ field: partOf(widget, 'face'), lost: async () => differs(await offerIn(widget)), refill: () => chooseOptions(scope, element, labels) });
  return turns > 0;
}

/** Chooses one label, or exactly those of a list, in whatever kind of control the element is, labels or wraps. */
export async function chooseIn(scope: Scope, element: Locator, wanted: string | string[]): Promise<boolean> {
  const kind = await element.evaluate(choiceKind);
  if (kind === 'boxes') return chooseBoxes(element, [wanted].flat());
  if (kind !== 'script') return choose(kind === 'select' ? element : element.locator('select'), [wanted].flat());
  return typeof wanted === 'string' ? chooseOption(scope, element, wanted) : chooseOptions(scope, element, wanted);
}

/** Types a date, and closes the calendar that this may have opened over the next control. */
export async function enterDate(field: Locator, text: string): Promise<boolean> {
  const changes = await enter(field, text);
  await drawn(field.page());
  await field.evaluate(closeCalendar);
  return changes;
}

/** Opens the calendar of a field that takes no text, pages to the month of an ISO date, and clicks its day. */
export async function pickDate(scope: Scope, element: Locator, date: string): Promise<boolean> {
  expect(isDate(date), `${JSON.stringify(date)} to be a date`).toBe(true);
  const [page, widget, everything] = [element.page(), { scope, mark: newMark() }, scope.locator('body *')];
  const [year = 0, month = 0, day = 0] = date.split('-').map(Number);
  const wanted = { mark: widget.mark, month: year * 12 + month - 1, day };
  const [field, next] = [partOf(widget, 'field'), partOf(widget, 'next')];
  let months: number[] = [];
  const turned = async (from: number[]): Promise<boolean> => (months = await everything.evaluateAll(markInCalendar, wanted)).length > 0 && months[0] !== from[0];
  // The field's name may change with its date.
  await (await fieldIn(element)).evaluate((el, mark) => (el instanceof HTMLLabelElement ? el.control ?? el : el).setAttribute(`${mark}-field`, ''), widget.mark);
  await everything.evaluateAll(noteShown, widget.mark);
  await field.click();
  if (!(await soon(page, () => turned([]), GRACE))) {
    await field.locator('xpath=following-sibling::*[1][not(descendant-or-self::*[self::input or self::a or self::button[not(@type="button")]])]').click();
    expect(await soon(page, () => turned([]), TIMEOUT / 4), `a calendar at ${element}`).toBe(true);
  }
  for (let pages = 0, arrived = false; !arrived; pages++) {
    const from = months;
    expect(await next.count() === 1 && pages <= 600, `the calendar to offer ${date}`).toBe(true);
    await next.click();
    arrived = from.includes(wanted.month);
    expect(arrived || await soon(page, () => turned(from), TIMEOUT / 4), 'the calendar to turn its page').toBe(true);
  }
  // Which number is the month has been settled by the calendar.
  const isDay = (text: string): boolean => {
    const numbers = text.match(/\d+/g)?.map(Number) ?? [];
    return numbers.includes(day) && (numbers.includes(year) || numbers.includes(year % 100)) && (numbers.includes(month) || /\p{L}{3}/u.test(text));
  };
  const held = async (): Promise<boolean> => (await field.evaluateAll(textsIn)).every(isDay);
  expect(await soon(page, held, TIMEOUT / 4), `${element} to hold ${date}`).toBe(true);
  filled.push({ field, lost: async () => !(await held()), refill: () => pickDate(scope, element, date) });
  return true;
}

/** Types an ISO date in three parts. The day comes last, since a page may cut it to the month's length. */
export async function enterDateParts(scope: Scope, element: Locator, date: string): Promise<boolean> {
  const widget = { scope, mark: newMark() };
  expect(isDate(date) && await element.evaluate(markDateParts, widget.mark) === 3, `a day, a month and a year at ${element}, for ${date}`).toBe(true);
  const parts = ['year', 'month', 'day'].map((unit, i) => ({ part: partOf(widget, unit), digits: date.split('-')[i] ?? '' }));
  for (const { part, digits } of parts) {
    await (await part.evaluate((el) => el.matches('input')) ? part.selectText() : part.focus());
    await part.page().keyboard.type(digits);
  }
  const numberIn = (el: Element): number => Number(el instanceof HTMLInputElement ? el.value : el.ariaValueNow ?? el.textContent);
  const held = async (): Promise<boolean> => (await Promise.all(parts.map(async ({ part, digits }) => await part.evaluate(numberIn) === Number(digits)))).every(Boolean);
  expect(await soon(element.page(), held, GRACE), `${element} to hold ${date}`).toBe(true);
  filled.push({ field: partOf(widget, 'day'), lost: async () => !(await held()), refill: () => enterDateParts(scope, element, date) });
  return true;
}

/** Pastes over all of a code editor, which would indent typed text, and copies it back, as it draws only the lines in view. */
export async function enterCode(scope: Scope, element: Locator, text: string): Promise<boolean> {
  const widget = { scope, mark: newMark() };
  expect(await soon(element.page(), () => element.evaluate(markEditor, widget.mark)), `a code editor at ${element}`).toBe(true);
  const keys = partOf(widget, 'keys');
  const selectAll = (): Promise<void> => keys.press('ControlOrMeta+a').then(() => drawn(keys.page()));
  await selectAll();
  await (text ? keys.evaluate(useClipboard, text) : keys.press('Backspace'));
  await drawn(keys.page());
  await selectAll();
  const held = await keys.evaluate(useClipboard, null);
  expect((text ? held : held.trim()).replace(/\r\n?/g, '\n') === text.replace(/\r\n?/g, '\n'), `${element} to keep all of the text`).toBe(true);
  await keys.press('ArrowRight'); // or the next key would replace it all
  return true;
}
