// The helpers that only a script in JavaScript has.
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { type BrowserContextOptions, type Page, chromium, expect } from '@playwright/test';
import { type Pending, TIMEOUT, current, lastWrite } from './steps';
import { isDate } from './text';

export interface Input {
  flag?: string;
  type: string;
  optional?: boolean;
  default?: unknown;
  maxLength?: number;
  items?: Input;
  fields?: Record<string, Input>;
}

export type Task = (page: Page, inputs: unknown) => Promise<unknown>;

/** Reads --name VALUE and --name=VALUE. */
export function readFlags(wanted: Record<string, Input>, args: string[]): unknown {
  const given = new Map();
  while (args.length) {
    const [flag = '', inline] = (args.shift() ?? '').split(/=(.*)/s);
    const [name, input] = Object.entries(wanted).find(([, each]) => each.flag === flag) ?? [];
    const text = inline ?? args.shift();
    if (!input || text === undefined || given.has(name)) throw new Error(`${flag} ${!input ? 'is no flag' : given.has(name) ? 'is given twice' : 'needs a value'}`);
    try {
      given.set(name, input.items || input.fields ? JSON.parse(text) : text);
    } catch {
      throw new Error(`${flag} must be JSON`);
    }
  }
  return checked({ type: 'object', fields: wanted }, Object.fromEntries(given), '');
}

/** Returns an input as the steps use it: a number as its text, and a file as its path. */
export function checked(input: Input, given: unknown, name: string): unknown {
  const value = given ?? input.default;
  if (value === undefined || value === null) {
    if (input.optional) return undefined;
    throw new Error(`${name} is missing`);
  }
  const { type, items, fields, maxLength = Infinity } = input;
  if (items && Array.isArray(value)) return value.map((item, i) => checked(items, item, `${name} item ${i + 1}`));
  if (fields && value instanceof Object && !Array.isArray(value)) {
    const own = new Map(Object.entries(value));
    for (const key of own.keys()) if (!Object.hasOwn(fields, key)) throw new Error(`${name} has no ${key}`);
    return Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, checked(field, own.get(key), field.flag ?? `${key} of ${name}`)]));
  }
  // JSON rounds a long number, which has to be given as text.
  const text = value instanceof Object || (typeof value === 'number' && String(value).replace(/\D/g, '').length > 15) ? undefined : String(value);
  if (text !== undefined && text.length > maxLength) throw new Error(`${name} has more than ${maxLength} characters`);
  if (type === 'boolean' && /^(true|yes|on|1|false|no|off|0)$/i.test(text ?? '')) return /^(true|yes|on|1)$/i.test(text ?? '');
  const fits = text !== undefined && (type === 'text' || (type === 'date' && isDate(text)) || (type === 'integer' && /^-?(0|[1-9]\d*)$/.test(text))
    || (type === 'number' && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text)) || (type === 'file' && statSync(text, { throwIfNoEntry: false })?.isFile()));
  if (!fits) throw new Error(`${name} is not a valid ${type}`);
  return text;
}

/** Names the step in an error. */
export async function step(title: string, work: Pending<void>): Promise<void> {
  const plainly = (message: string): string => stripVTControlCharacters(message)
    .replace(/^(.*)\s+expect\(received\).*\s+Expected: true\s+Received: false$/, 'expected $1')
    .replace(/^(.*)\s+expect\(received\).*\s+Expected: false\s+Received: true$/, '$1')
    .replace(/^(.*)\s+expect\(received\).*\s+Expected.*?: +(.*)\nReceived.*?: +(.*)[^]*/, '$1: expected $2, found $3');
  await work().catch((error) => { throw new Error(`${title}: ${plainly(error.message)}`, { cause: error }); });
}

/** Takes the action, and saves the file in a new folder within the current one. */
export async function download(page: Page, action: Pending<unknown>, { html = false } = {}): Promise<object> {
  const [file] = await Promise.all([page.waitForEvent('download', { timeout: 3 * TIMEOUT }), action()]);
  const bytes = readFileSync(await file.path());
  expect(!html && /^\s*<(!doctype html|html|head|body)/i.test(bytes.toString('utf8', 0, 200)), 'a web page in place of the file').toBe(false);
  const [name, path] = [file.suggestedFilename(), resolve(mkdtempSync('download-'), basename(file.suggestedFilename()))];
  await file.saveAs(path);
  return { name, size: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex'), path };
}

/** Prints the outputs only if every step has passed. Exits with 2 for a mistake in the flags or the environment, and 1 for any other failure. */
export async function main(task: Task, usage: string, wanted: Record<string, Input>, secrets: string[], options: BrowserContextOptions): Promise<void> {
  const args = process.argv.slice(2);
  const fail = (code: number, message: string): void => {
    console.error(secrets.reduce((text, name) => text.replaceAll(process.env[name] || '\0', '***'), stripVTControlCharacters(message)));
    process.exitCode = code;
  };
  if (args[0] === '-h' || args.some((arg, i) => arg === '--help' && (i % 2 === 0 || args[i - 1]?.includes('=')))) return console.log(usage);
  let inputs;
  try {
    inputs = readFlags(wanted, args);
    for (const name of secrets) if (!process.env[name]) throw new Error(`${name} is not set`);
  } catch (error) {
    return fail(2, `${error instanceof Error ? error.message : error}: see --help`);
  }
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH || undefined });
  const page = await (await browser.newContext(options)).newPage();
  try {
    console.log(JSON.stringify(await task(page, inputs), null, 2));
  } catch (error) {
    const alerts = await current(page).locator('[role=alert], [class*=error], [id*=error]').filter({ visible: true }).allInnerTexts().catch(() => []);
    const said = [...new Set(alerts.map((text) => text.replace(/\s+/g, ' ').trim().slice(0, 300)))].filter(Boolean).slice(0, 5);
    const warning = lastWrite.request ? [`${lastWrite.request} was sent. Look at the site before you run this again.`] : [];
    fail(1, [error instanceof Error ? error.message : error, ...said.map((text) => `The page says: ${text}`), ...warning].join('\n'));
  } finally {
    await browser.close();
  }
}
