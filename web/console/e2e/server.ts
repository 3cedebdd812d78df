import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/** The real binary, on a data folder of its own. */
export class Server {
  readonly token = 'the-administrators-token';
  readonly data = mkdtempSync(join(tmpdir(), 'clickwright-console-'));
  url = '';
  /** The one-time link that it printed. */
  link = '';
  private process?: ChildProcess;

  /** Starts it, or starts it again at the same address. */
  async start(settings: Record<string, string> = {}) {
    await this.stop();
    const inherited = Object.entries(process.env).filter(([name]) => !/^(CLICKWRIGHT_|OLLAMA_)|_(API_KEY|BASE_URL)$/.test(name));
    const child = spawn(process.env.CLICKWRIGHT_BIN ?? '', ['serve', '--json', '--data', this.data, '--addr', this.url ? new URL(this.url).host : '127.0.0.1:0'], {
      env: { ...Object.fromEntries(inherited), CLICKWRIGHT_TOKEN: this.token, ...settings },
    });
    this.process = child;
    let [said, log] = ['', ''];
    child.stderr.on('data', (text) => (log += text));
    for await (const line of createInterface(child.stdout)) {
      said += line;
      if (line === '}') break;
    }
    if (!said) throw new Error(`the server did not start: ${log}`);
    ({ url: this.url, console: this.link } = JSON.parse(said));
  }

  async stop() {
    const child = this.process;
    if (!child || child.exitCode !== null || child.signalCode) return;
    child.kill('SIGINT');
    const late = setTimeout(() => child.kill('SIGKILL'), 10_000);
    await once(child, 'exit');
    clearTimeout(late);
  }

  async remove() {
    await this.stop();
    rmSync(this.data, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Sends a request such as "GET /api/runs", and returns its JSON whatever the code. A body that is text is sent as it is. */
  async api(route: string, body?: unknown, token = this.token) {
    const [method, path] = route.split(' ');
    const response = await fetch(this.url + path, {
      method,
      headers: { Authorization: `Bearer ${token}`, Connection: 'close' },
      body: typeof body === 'string' || body === undefined ? body : JSON.stringify(body),
    });
    return JSON.parse((await response.text()) || 'null');
  }

  /** Adds a person, and returns their token. */
  async member(name: string, role: string): Promise<string> {
    await this.api(`PUT /api/members/${name}`, { role, kind: 'person' });
    const { token, message } = await this.api('POST /api/tokens', { member: name });
    if (!token) throw new Error(message);
    return token;
  }

  /** Starts the demo portal with the account demo, and teaches the lessons that are named, such as "submit-invoice". */
  async demo(...lessons: string[]): Promise<{ url: string; username: string; password: string }> {
    const portal = await this.api('PUT /api/demo', {});
    for (const name of lessons) {
      const taught = await this.api('POST /api/teach', portal.lessons.find(({ id }) => id === `demo-${name}`).yaml);
      if (taught.status !== 'ok') throw new Error(`${name} was not taught: ${taught.message}`);
    }
    return portal;
  }

  redesign(redesigned = true) {
    return this.api('PUT /api/demo', { redesigned });
  }

  /** Asks the portal itself how many invoices a search finds, up to ten. */
  async invoices(query: string): Promise<number> {
    const { url, username, password } = await this.api('GET /api/demo');
    const cookies = new Map<string, string>();
    const visit = async (path: string, body?: URLSearchParams) => {
      const response = await fetch(url + path, { method: body ? 'POST' : 'GET', body, redirect: 'manual', headers: { Cookie: [...cookies.values()].join('; ') } });
      for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
      return response.text();
    };
    const hidden = [...(await visit('/signin')).matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)].map(([, name, value]) => [name, value]);
    await visit('/signin', new URLSearchParams({ ...Object.fromEntries(hidden), username, password }));
    const list = await visit(`/invoices?q=${encodeURIComponent(query)}`);
    if (!list.includes('name="q"')) throw new Error('the portal did not show its list');
    return new Set(list.match(/href="\/invoices\/INV-[^"]+"/g)).size;
  }
}

/** The setting with which a server runs tests: the console's own Playwright is the version that it needs. */
export const runner = { CLICKWRIGHT_PLAYWRIGHT: realpathSync(join(import.meta.dirname, '../node_modules')) };

/** Valid inputs of demo-submit-invoice. */
export function invoice(number: string, amount = 120.5) {
  return { invoice_number: number, cost_center: 'Fleet', amount, due_date: '2028-02-29', notes: 'Tyres for the two vans', early_payment: false };
}
