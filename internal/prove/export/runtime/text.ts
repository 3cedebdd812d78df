// The helpers that need no page: texts, numbers, dates and codes.

export function collapse(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** The text as a part of a regular expression. Playwright's selectors have their own use for quotes and for >. */
export function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/["'`>]/g, (mark) => `\\x${mark.charCodeAt(0).toString(16)}`);
}

/** Matches all of a name, in any letter case, with or without the star of a required field. */
export function wholly(name: string): RegExp {
  return new RegExp(`^\\s*${literally(collapse(name)).replaceAll(' ', '\\s+')}\\s*\\*?\\s*$`, 'i');
}

/** Where the whole label is among those offered. Letter case counts only where it tells two apart. */
export function placesAmong(label: string, offered: string[]): number[] {
  const exact = offered.flatMap((text, i) => (collapse(text) === collapse(label) ? i : []));
  return exact.length ? exact : offered.flatMap((text, i) => (collapse(text).toLowerCase() === collapse(label).toLowerCase() ? i : []));
}

/** The text as it stands between the quotes of a selector. */
export function inQuotes(text: string): string {
  return collapse(text).replace(/["'\\]/g, '\\$&');
}

/** The text as it stands between the quotes of an XPath, which has no way to escape one. */
export function inXpath(text: string, quote: string): string {
  if (text.includes('\\') || (quote ? text.includes(quote) : !/^\d+$/.test(text))) throw new Error(`${JSON.stringify(text)} cannot be put in an XPath`);
  return text;
}

/** The text as a part of a name in CSS. */
export function inCss(text: string): string {
  return text.replace(/[^a-zA-Z]/gu, (mark) => `\\${mark.codePointAt(0)?.toString(16).padStart(6, '0')}`);
}

export function inQuery(text: string): string {
  return encodeURIComponent(text);
}

export function inPath(text: string): string {
  if (['', '.', '..'].includes(text)) throw new Error(`${JSON.stringify(text)} in an address would lead to another page`);
  return encodeURIComponent(text);
}

/** An address that an input decides has to be on one of the site's hosts. */
export function onHosts(address: string, base: string, hosts: string[]): string {
  const url = new URL(address, base);
  if (!/^https?:$/.test(url.protocol) || ![new URL(base).host, ...hosts].includes(url.host)) throw new Error(`${address} is not on the site`);
  return url.href;
}

/** Whether a field says what was typed. It may change the letter case or the format, and nothing else. */
export function sameText(typed: string, shown: string): boolean {
  const plain = (text: string): string => collapse(text.normalize().replace(/[\u200b\ufeff]/g, '')).toLowerCase();
  const amount = (text: string): string => text.replace(/^[$€£¥ ]+|[$€£¥ ]+$|,(?=\d{3}\b)/g, '').replace(/(\.\d*?)0+$/, '$1').replace(/\.$/, '');
  const groups = (text: string): string[] => text.split(/[ ()/-]+/).filter(Boolean);
  const [a, b] = [plain(typed), plain(shown)];
  if (a === b || (/^-?\d+(\.\d+)?$/.test(a) && amount(a) === amount(b))) return true;
  if (/^-?\d+,\d+$/.test(a) && a === b.replace(/[. ](?=\d{3}\b)/g, '')) return true;
  if (!a) return !/[\p{L}\d]/u.test(b); // a mask may go on showing its pattern
  // A mask adds separators to a code, or drops them. One that has moved makes 1/11 into 11/1.
  const isCode = a.replace(/\D/g, '').length >= 6 && !a.startsWith('-') && !b.startsWith('-') && groups(a).join('') === groups(b).join('');
  return isCode && (groups(a).length === 1 || groups(b).length === 1 || groups(a).join(' ') === groups(b).join(' '));
}

export interface Marks {
  point?: string;
  group?: string;
  decimals?: number;
  lakhs?: boolean;
}

/** A number as the site writes it. It stays text throughout, so that no digit is rounded away. */
export function writeNumber(value: string, { point = '.', group = '', decimals = 0, lakhs }: Marks): string {
  const [, whole, fraction = ''] = /^(-?(?:0|[1-9]\d*))(?:\.(\d+))?$/.exec(value) ?? [];
  if (!whole) return value;
  const rest = fraction.replace(/0+$/, '').padEnd(decimals, '0');
  return whole.replace(lakhs ? /\B(?=(\d\d)*\d{3}$)/g : /\B(?=(\d{3})+$)/g, group) + (rest && point + rest);
}

/** An ISO date as the site writes it. names has the site's words for the parts of the layout that are no numbers. */
export function writeDate(value: string, layout: string, names: Record<string, string[]> = {}): string {
  const [, year = '', month = '', day = ''] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(value) ?? [];
  // Two digits stand for the years from 1969 to 2068.
  if (!year || (!layout.includes('YYYY') && (Number(year) < 1969 || Number(year) > 2068))) return value;
  const places: Record<string, number> = { M: Number(month) - 1, D: Number(day) - 1, d: new Date(value).getUTCDay() };
  const numbers: Record<string, string> = { YYYY: year, YY: year.slice(2), MM: month, M: String(Number(month)), DD: day, D: String(Number(day)) };
  return layout.replace(/\[([^\]]*)\]|YYYY|YY|M{1,4}|Do|DD|D|d{3,4}/g, (part, word) => word ?? numbers[part] ?? names[part]?.[places[part.charAt(0)] ?? 0]);
}

/** An amount with its currency, or null where the page shows none. With no decimal mark given, it takes only what has one meaning. */
export function toMoney(text: string, point = ''): Money | null {
  if (/^[\s–—-]*$/.test(text)) return null;
  const [, before = '', digits = '', after = ''] = /^(\D*?)([.,]?\d(?:[\d.,'’ ]*\d)?)(?:[.,][-–—]{1,2})?(\D*)$/.exec(collapse(text).replace(/^(\D*[a-z]\.)(\d)/i, '$1 $2')) ?? [];
  const signs = `${before}#${after}`.replace(/[−–]/g, '-').replace(/[^-()#]/g, '');
  const units = `${before} ${after}`.split(/[-−–+() ]+/).filter(Boolean);
  const readings = new Set((point ? [point] : ['.', ',']).flatMap((mark) => {
    const group = `[${mark === '.' ? ',' : '.'}'’ ]`;
    const found = new RegExp(`^(0?|[1-9]\\d*|[1-9]\\d{0,2}(?:${group}\\d{2,3})*${group}\\d{3})(?:[${mark}](\\d+))?$`).exec(digits);
    return found ? Number(`${found[1]?.replace(/\D/g, '')}.${found[2] ?? 0}`) : [];
  }));
  const [amount] = readings;
  const known = units.every((unit) => /^([A-Z]{3}|[A-Z]{0,3}[$¢£¥\u20a0-\u20cf]|(kr|zł|Kč|Ft|lei|S?Fr|Rs|Rp|RM|TL|R)\.?|[円元원])$/.test(unit));
  if (!digits || amount === undefined || readings.size > 1 || !known || !['#', '-#', '#-', '(#)'].includes(signs) || digits.replace(/\D/g, '').length > 15) {
    throw new Error(`${JSON.stringify(text)} is no number that can be read exactly`);
  }
  return { amount: signs === '#' ? amount : -amount, currency: units.find((unit) => /^[A-Z]{3}$/.test(unit)) ?? units[0] ?? null };
}

export interface Money {
  amount: number;
  currency: string | null;
}

export function toNumber(text: string, point = ''): number | null {
  const money = toMoney(text, point);
  if (money?.currency) throw new Error(`${JSON.stringify(text)} is no plain number`);
  return money && money.amount;
}

export function toInteger(text: string, point = ''): number | null {
  // 1,234 has only one meaning as a whole number.
  const number = toNumber(point ? text : text.replace(/[.,](?=\d{3}(\D|$))/g, ' '), point);
  if (!Number.isInteger(number ?? 0)) throw new Error(`${JSON.stringify(text)} is no whole number`);
  return number;
}

/** An ISO date, or null where the page shows none. order is such as DMY, and months has the names of each, with spaces between. */
export function toDate(text: string, order: string, months: string[] = []): string | null {
  if (/^[\s–—-]*$/.test(text)) return null;
  const day = text.replace(/(T|\s)\d\d?(:\d\d|\s?[ap]\.?m\b).*$/i, '').toLowerCase();
  const named = day.split(/[\s\d.,/-]+/).map((word) => months.findIndex((names) => names.split(' ').includes(word)) + 1).filter(Boolean).at(-1);
  const parts = [...order].filter((part) => part !== 'M' || !months.length);
  const joined = new RegExp(`^${parts.map((part) => (part === 'Y' ? '(\\d{4}|\\d\\d)' : '(\\d\\d)')).join('')}$`).exec(day.trim());
  const numbers = joined?.slice(1) ?? day.match(/\d+/g) ?? [];
  const [year = '', month = String(named), date = ''] = ['Y', 'M', 'D'].map((part) => numbers[parts.indexOf(part)]);
  const iso = `${year.length === 2 ? (Number(year) < 69 ? '20' : '19') : ''}${year}-${month.padStart(2, '0')}-${date.padStart(2, '0')}`;
  if (numbers.length !== parts.length || !isDate(iso)) throw new Error(`${JSON.stringify(text)} is no date in the order ${order}`);
  return iso;
}

export function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && Boolean(new Date(text).toJSON()?.startsWith(text));
}

/** An output as a later step uses it. That step must not go ahead with a blank. */
export function reused(output: unknown): string {
  const text = String((output instanceof Object && 'amount' in output ? output.amount : output) ?? '');
  if (!text || (typeof output !== 'string' && text.includes('e'))) throw new Error('a value that a later step needs was not read');
  return text;
}

/** The current one-time code of a seed, which is in base32 or an otpauth:// address. */
export async function oneTimeCode(seed: string): Promise<string> {
  const query = /^\s*otpauth:/i.test(seed) ? new URL(seed).searchParams : new URLSearchParams({ secret: seed });
  const letters = [...(query.get('secret') ?? '').toUpperCase().replace(/[\s=-]/g, '')];
  if (!/^[A-Z2-7]{10,}$/.test(letters.join(''))) throw new Error('the seed of the one-time code is not base32');
  const bits = letters.map((letter) => (parseInt(letter, 36) + (letter < 'A' ? 24 : -10)).toString(2).padStart(5, '0')).join('');
  const bytes = Uint8Array.from(bits.match(/.{8}/g) ?? [], (byte) => parseInt(byte, 2));
  const hash = (query.get('algorithm') ?? 'SHA1').toUpperCase().replace('SHA', 'SHA-');
  const key = await crypto.subtle.importKey('raw', bytes, { name: 'HMAC', hash }, false, ['sign']);
  const counter = new DataView(new ArrayBuffer(8));
  counter.setUint32(4, Date.now() / 1000 / Number(query.get('period') ?? 30));
  const mac = new DataView(await crypto.subtle.sign('HMAC', key, counter));
  const digits = Number(query.get('digits') ?? 6);
  return String((mac.getUint32(mac.getUint8(mac.byteLength - 1) & 15) & 0x7fffffff) % 10 ** digits).padStart(digits, '0');
}
