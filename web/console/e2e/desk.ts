import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test as base } from './fixtures';
import type { Server } from './server';

const form = (button: string) => `<form method=post action=/><p><label>Label <input name=label></label><p><label>Amount <input name=amount></label><p>${button}</form>`;

/** A site that files labels, and goes wrong on request in the ways that the demo portal does not. */
export class Desk {
  readonly filed: string[] = [];
  mode: 'working' | 'crashing' | 'changed' | 'demanding' | 'locked' = 'working';
  /** How many of the records its list shows, since a site may be slow to list one. */
  listed = Infinity;
  /** Keeps each request waiting, for as long as it is set. */
  stall?: Promise<void>;
  url = '';
  private readonly site = createServer((request, response) => void this.answer(request, response));

  constructor(private readonly server: Server) {}

  async start() {
    await once(this.site.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.site.address() as AddressInfo).port}/`;
  }

  stop() {
    this.site.close();
    this.site.closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse) {
    await this.stall;
    const send = (code: number, body: string, headers = {}) =>
      response.writeHead(code, { 'Content-Type': 'text/html; charset=utf-8', ...headers }).end(`<!doctype html><title>Desk</title><body style="font: 20px sans-serif; margin: 3em"><h1>Filing desk</h1>${body}`);
    if (this.mode === 'locked') return send(401, 'Sign in.', { 'WWW-Authenticate': 'Basic' });
    if (request.url === '/filed') return send(200, `<table><tr><th>Label</tr>${['First', ...this.filed.slice(0, this.listed)].map((label) => `<tr class=record><td>${label}</tr>`).join('')}</table>`);
    if (this.mode === 'demanding' && request.method !== 'POST') return send(200, form('<label>Cost center <input name=center required></label><p><button>Save</button>'));
    if (request.method !== 'POST') return send(200, form(this.mode === 'changed' ? '<button disabled>Save</button>' : '<button>Save</button>'));
    const label = new URLSearchParams(await text(request)).get('label') ?? '';
    this.filed.push(label);
    return this.mode === 'crashing' ? send(500, 'Something went wrong.') : send(200, `<p role=status>${label} was filed.</p>`);
  }

  /** Teaches the connector desk-file. */
  async teach({ lookup = false } = {}) {
    const learn = async (lesson: object) => expect(await this.server.api('POST /api/teach', { account: 'desk', ...lesson })).toMatchObject({ status: 'ok' });
    if (lookup) await learn({ id: 'desk-list', url: `${this.url}filed`, steps: [{ do: 'extract', name: 'records', target: 'tr.record', fields: { label: 'td' } }] });
    await learn({
      id: 'desk-file',
      url: this.url,
      inputs: { label: 'Example', amount: 12 },
      steps: [
        { do: 'type', target: 'label=Label', value: '{{label}}' },
        { do: 'type', target: 'label=Amount', value: '{{amount}}' },
        { do: 'click', target: 'role=button[name="Save"]' },
        { do: 'expect', value: 'was filed' },
        { do: 'extract', name: 'confirmation', target: '[role="status"]' },
      ],
      ...(lookup && { lookup: { connector: 'desk-list', records: 'records', match: { label: '{{label}}' } } }),
    });
  }

  async call(label: string, { amount = 20, query = '', key = label, token = this.server.token } = {}) {
    const headers = { Authorization: `Bearer ${token}`, 'Idempotency-Key': key };
    return (await fetch(`${this.server.url}/connectors/desk-file/run?${query}`, { method: 'POST', headers, body: JSON.stringify({ label, amount }) })).json();
  }
}

/** A Playwright test that files a label, and ends with that check of the confirmation. */
export function filing(check = "toHaveText('Blue was filed.')") {
  return `import { expect, test } from '@playwright/test';

test('files a label', async ({ page }) => {
  await page.goto('/');
  await page.getByLabel('Label').fill('Blue');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('status')).${check};
});
`;
}

export const test = base.extend<{ desk: Desk }>({
  desk: async ({ server }, use) => {
    const desk = new Desk(server);
    await desk.start();
    await use(desk);
    desk.stop();
  },
});
