import type { ReactNode } from 'react';

const relative = new Intl.RelativeTimeFormat('en', { numeric: 'auto' });
const whole = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });

function near(at: Date): string {
  const minutes = (at.getTime() - Date.now()) / 60_000;
  if (Math.abs(minutes) < 1) return minutes > 0.1 ? 'in under a minute' : 'just now';
  if (Math.abs(minutes) < 60) return relative.format(Math.round(minutes), 'minute');
  if (Math.abs(minutes) < 48 * 60) return relative.format(Math.round(minutes / 60), 'hour');
  return day.format(at);
}

/** "5 minutes ago", or with `exact` the date and the time. */
export function Time({ at, exact }: { at: string | undefined; exact?: boolean }): ReactNode {
  if (!at) return null;
  const date = new Date(at);
  return <time dateTime={at} title={whole.format(date)} className="whitespace-nowrap">{exact ? whole.format(date) : near(date)}</time>;
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

/** "1 run", "1,200 runs". */
export function count(n: number, noun: string, plural: string = `${noun}s`): string {
  return `${n.toLocaleString()} ${n === 1 ? noun : plural}`;
}

/** "due_date" as "Due date". */
export function words(name: string): string {
  return capital(name.replace(/[_-]+/g, ' '));
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A message of the server's, as a sentence. What it has in backquotes is set as code. `asIs` is for one that may begin with a name in the code. */
export function Prose({ children, asIs }: { children: string | undefined; asIs?: boolean }): ReactNode {
  if (!children) return null;
  const text = !asIs && /^[a-z]+[ ,:]/.test(children) ? capital(children) : children;
  return <span className="whitespace-pre-line wrap-anywhere">{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</span>;
}

/** What a person typed, with its lines kept. */
export function Typed({ children }: { children: string | undefined }): ReactNode {
  return children && <span className="whitespace-pre-wrap wrap-anywhere">{children}</span>;
}

/** A link to another site. An address that somebody else gave may be no web address, and then stays text. */
export function Outside({ href, children }: { href: string | undefined; children: ReactNode }): ReactNode {
  return /^https?:\/\/\S+$/i.test(href ?? '') ? <a className="link wrap-anywhere" href={href} target="_blank" rel="noreferrer">{children}</a> : children;
}

/** A list of texts, and nothing where there are none. */
export function Bullets({ items }: { items: ReactNode[] | null | undefined }): ReactNode {
  return !!items?.length && <ul className="list-disc pl-5 whitespace-pre-wrap wrap-anywhere">{items.map((item, index) => <li key={index}>{item}</li>)}</ul>;
}

/** Messages of the server's, as a list. */
export function Reasons({ items }: { items: string[] | null | undefined }): ReactNode {
  return items?.length === 1 ? <Prose>{items[0]}</Prose> : <Bullets items={items?.map((item) => <Prose>{item}</Prose>)} />;
}
