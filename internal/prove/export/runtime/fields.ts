// The helpers that fill the browser's own fields, and read them back.
import { type Locator, type Page, expect } from '@playwright/test';
import { type Choice, boxesOf, fieldKind, optionsOf, textsIn, ticksOf } from './page';
import { GRACE, type Pending, TIMEOUT, drawn, settle, soon, xpathText } from './steps';
import { placesAmong, sameText } from './text';

export type Upload = string | { name: string; mimeType: string; buffer: Buffer };

/** The field that the target is or wraps. The label of a hidden text field stands for what a script draws after that. */
export async function fieldIn(target: Locator): Promise<Locator> {
  const isDrawn = await target.evaluate((el) => el instanceof HTMLLabelElement && el.control?.matches('textarea, [type=text]') && !el.control.checkVisibility());
  const element = isDrawn ? target.locator('xpath=id(@for)/following-sibling::*[1]') : target;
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
  if (kind === 'boxes' && text.length > 1) return enterBoxes(field, text);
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

/** Types in a row of one-character boxes. The last character may send the form, or empty the boxes. */
export async function enterBoxes(first: Locator, text: string): Promise<boolean> {
  const boxes = first.locator('xpath=self::* | following::input[@maxlength=1]').filter({ visible: true });
  const count = await boxes.evaluateAll((all) => all.filter((el) => Math.abs(el.getBoundingClientRect().y - (all[0]?.getBoundingClientRect().y ?? 0)) < 8).length);
  const characters = [...text.length > count ? text.replace(/[^\p{L}\d]/gu, '') : text]; // the page draws the dash of 123-456 itself
  const held = async (): Promise<string> => (await boxes.evaluateAll(textsIn).catch(() => [])).slice(0, count).join('').toLowerCase();
  expect(characters.length, `the characters for the boxes from ${first}`).toBeLessThanOrEqual(count);
  for (let i = await held() ? count - 1 : -1; i >= 0; i--) await boxes.nth(i).clear();
  for (const [i, character] of characters.entries()) {
    expect(await held() === characters.slice(0, i).join('').toLowerCase(), `the boxes from ${first} to keep what is typed`).toBe(true);
    await boxes.nth(i).pressSequentially(character);
  }
  expect(['', characters.join('').toLowerCase()].includes(await held()), `the last box from ${first} to keep what is typed`).toBe(true);
  return true;
}

/** Sets a checkbox, a radio button or a switch, and reports whether that is a change. */
export async function tick(box: Locator, wanted: boolean): Promise<boolean> {
  await box.waitFor({ state: 'attached' });
  const [was] = await box.evaluateAll(ticksOf);
  const lost = async (): Promise<boolean> => (await box.evaluateAll(ticksOf)).some((state) => state !== String(wanted));
  const changes = was !== String(wanted);
  for (let clicks = 0; clicks < (was === 'mixed' ? 2 : 1) && await lost(); clicks++) {
    // A box that is drawn by its label cannot be clicked itself.
    const clickable = await box.click({ trial: true, timeout: GRACE }).then(() => true, () => false);
    await (clickable ? box.click() : box.dispatchEvent('click'));
    await drawn(box.page());
  }
  expect(await soon(box.page(), async () => !(await lost()), GRACE), `${box} to become ${wanted}`).toBe(true);
  filled.push({ field: box, lost, refill: () => tick(box, wanted) });
  return changes;
}

/** Waits until each label is that of exactly one option, and returns their places. */
export async function placesOf(control: Locator, labels: string[], list: Pending<Choice[]>): Promise<number[]> {
  const places = async (label: string): Promise<number[]> => placesAmong(label, (await list()).map((option) => option.label ?? '\0'));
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
