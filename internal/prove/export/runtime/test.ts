// The helpers that only a test has.
import { type Page, expect, test } from '@playwright/test';
import { type Upload } from './fields';
import { type Pending, TIMEOUT } from './steps';

/** Stands where an input has no example. */
export function needed(name: string): never {
  throw new Error(`give ${name} a value, in the inputs at the top of this file`);
}

/** A secret from the environment. */
export function fromEnvironment(name: string, value?: string): string {
  if (!value) throw new Error(`set ${name} in the environment`);
  return value;
}

/** A file whose content is in base64. The path of a file does as well. */
export function inlineFile(name: string, mimeType: string, content: string): Upload {
  return { name, mimeType, buffer: Buffer.from(content, 'base64') };
}

/** Takes the action, and keeps the file among the test's results. */
export async function download(page: Page, action: Pending<unknown>, { html = false } = {}): Promise<object> {
  const [file] = await Promise.all([page.waitForEvent('download', { timeout: 3 * TIMEOUT }), action()]);
  const [name, path] = [file.suggestedFilename(), test.info().outputPath(file.suggestedFilename())];
  await file.saveAs(path);
  const bytes = Buffer.concat(await (await file.createReadStream()).toArray());
  expect(!html && /^\s*<(!doctype html|html|head|body)/i.test(bytes.toString('utf8', 0, 200)), 'a web page in place of the file').toBe(false);
  return { name, size: bytes.length, sha256: Buffer.from(await crypto.subtle.digest('SHA-256', bytes)).toString('hex'), path };
}
