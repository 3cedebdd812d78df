import { createHash, generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** As much of GitHub as the console's pages lead to, for the repository acme/shop. The Go tests hold the requests to its API description. */
export class GitHub {
  /** The file that was committed. */
  file = { path: '', content: '' };
  private url = '';
  private pulls: object[] = [];

  /** Returns the settings of a server that uses it. */
  async start(callback: string): Promise<Record<string, string>> {
    const server = createServer(async (request, response) => {
      const { pathname, searchParams } = new URL(request.url ?? '', this.url);
      if (pathname === '/login/oauth/authorize') return response.writeHead(302, { Location: `${callback}?code=granted&state=${searchParams.get('state')}` }).end();
      const reply = this.reply(`${request.method} ${pathname.replace(/^\/api\/v3(\/repos\/acme\/shop)?/, '')}`, await text(request));
      response.writeHead(reply ? 200 : 404, { 'Content-Type': 'application/json' }).end(JSON.stringify(reply ?? {}));
    });
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    this.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();
    return { CLICKWRIGHT_GITHUB_URL: this.url, CLICKWRIGHT_GITHUB_CLIENT_ID: 'Iv1.console', CLICKWRIGHT_GITHUB_CLIENT_SECRET: 'the-apps-secret', CLICKWRIGHT_GITHUB_KEY: key };
  }

  private reply(route: string, body: string): unknown {
    const permissions = { metadata: 'read', contents: 'write', pull_requests: 'write', issues: 'read' };
    const repository = { id: 7, name: 'shop', full_name: 'acme/shop', owner: { login: 'acme' }, default_branch: 'main', permissions: { admin: true } };
    const { path, content } = this.file;
    const routes: [RegExp, () => unknown][] = [
      [/^GET \/app$/, () => ({ html_url: `${this.url}/apps/proof`, permissions })],
      [/oauth\/access_token$/, () => ({ access_token: 'of-the-person' })],
      [/^GET \/user$/, () => ({ login: 'octo' })],
      [/^GET (\/installation|\/app\/installations\/1)$/, () => ({ id: 1, app_slug: 'proof', permissions })],
      [/\/repositories$/, () => ({ repositories: [repository] })],
      [/access_tokens$/, () => ({ token: 'of-the-app', permissions: JSON.parse(body).permissions })],
      [/^GET \/issues\/12$/, () => ({ title: 'File a label', body: 'A clerk can file a label quickly.\n\n- [ ] The desk confirms it.', html_url: `${this.url}/acme/shop/issues/12` })],
      [/^POST \/git\/trees$/, () => (this.file = JSON.parse(body).tree[0]) && { sha: 'new' }],
      [/\/git\//, () => ({ sha: 'commit', object: { sha: 'commit' }, tree: { sha: 'old' } })],
      [/\/compare\//, () => ({ files: [{ filename: path, status: 'added', sha: createHash('sha1').update(`blob ${Buffer.byteLength(content)}\0${content}`).digest('hex') }] })],
      [/^POST \/pulls$/, () => (this.pulls[0] = { number: 13, state: 'open', html_url: `${this.url}/acme/shop/pull/13`, user: { login: 'proof[bot]' }, base: { sha: 'commit' }, head: { sha: 'commit', ref: JSON.parse(body).head, repo: repository } })],
      [/^GET \/pulls$/, () => this.pulls],
      [/^GET \/pulls\/13$/, () => this.pulls[0]],
      [/^GET .*comments$/, () => []],
      [/^POST .*comments$/, () => ({})],
    ];
    return routes.find(([pattern]) => pattern.test(route))?.[1]();
  }
}
