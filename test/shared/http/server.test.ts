import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { pino } from 'pino';
import { Registry } from 'prom-client';
import { createHttpServer, listen } from '../../../shared/http/server';
import { afterTest, temporaryFolder } from '../../logs';

const FEED = 'f'.repeat(24);
const ACCESS = {
  tokens: [{ name: 'lab-feed', token: FEED, rights: ['send'] }],
  proxy: { addresses: ['192.0.2.0/28'], rights: ['read'], groups: { nurses: ['acknowledge'] } },
};

function server({ access, problems = [], ...options } = {}) {
  if (access) {
    options.access = join(temporaryFolder(), 'access.json');
    writeFileSync(options.access, typeof access === 'string' ? access : JSON.stringify(access));
  }
  const probes = { metrics: new Registry(), problems: () => problems };
  const http = createHttpServer({ host: '127.0.0.1', httpPort: 0, ...options }, probes, pino({ level: 'silent' }));
  afterTest(() => http.close());
  for (const right of ['send', 'read', 'acknowledge'])
    http.all(`/${right}`, { config: { right } }, ({ principal }) => principal);
  return http;
}

/** The principal, or the status of the refusal. No socket is opened. */
async function ask(http, url, headers = {}, more = {}) {
  const { statusCode, body } = await http.inject({ url, headers, ...more });
  return statusCode === 200 ? body : statusCode;
}

describe('on loopback', () => {
  test.each([
    ['a program', { host: '127.0.0.1:8080' }, 'local'],
    ['a program, by IPv6', { host: '[::1]:8080' }, 'local'],
    ['our own page', { host: 'localhost:8080', origin: 'http://localhost:8080' }, 'local'],
    ['a link from another site', { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' }, 'local'],
    ['a name that was pointed at loopback', { host: 'site.example:8080' }, 403],
    ['a name that starts like loopback', { host: '127.0.0.1.site.example' }, 403],
    ["another site's script", { origin: 'https://site.example' }, 403],
    ['a sandboxed page', { origin: 'null' }, 403],
    ['a page on another port', { host: 'localhost:8080', origin: 'http://localhost:3000' }, 403],
    ["another site's frame", { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'iframe' }, 403],
  ])('answers %s', async (_, headers, answer) => expect(await ask(server(), '/read', headers)).toBe(answer));

  test("refuses another site's form", async () => {
    const headers = { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' };
    expect(await ask(server(), '/send', headers, { method: 'POST' })).toBe(403);
  });
});

describe('on another address', () => {
  test.each(['0.0.0.0', '::', 'ward.example', ''])('"%s" needs credentials', (host) =>
    expect(() => server({ host })).toThrow(/needs --access/),
  );

  test('a token has its own name and rights, and probes need none', async () => {
    const http = server({ host: '0.0.0.0', access: ACCESS });
    const feed = { host: 'ward.example', authorization: `Bearer ${FEED}` };
    expect(await ask(http, '/send', feed)).toBe('lab-feed');
    expect(await ask(http, '/read', feed)).toBe(403);
    expect(await ask(http, '/send')).toBe(401);
    expect(await ask(http, '/send', { authorization: `Bearer ${FEED}x` })).toBe(401);
    for (const url of ['/healthz', '/readyz', '/metrics'])
      expect(await ask(http, url, { host: '192.0.2.7:8080' })).toEqual(expect.any(String));
  });

  test('only the proxy may name a user, whose groups add rights', async () => {
    const http = server({ host: '0.0.0.0', access: ACCESS });
    const proxy = { remoteAddress: '::ffff:192.0.2.3' };
    const user = { 'x-forwarded-user': 'user-1' };
    expect(await ask(http, '/read', user, proxy)).toBe('user-1');
    expect(await ask(http, '/acknowledge', { ...user, 'x-forwarded-groups': 'constructor' }, proxy)).toBe(403);
    expect(await ask(http, '/acknowledge', { ...user, 'x-forwarded-groups': 'staff, nurses' }, proxy)).toBe('user-1');
    expect(await ask(http, '/read', { ...user, origin: 'https://site.example' }, proxy)).toBe(403);
    expect(await ask(http, '/read', {}, proxy)).toBe(401);
    expect(await ask(http, '/read', { ...user, 'x-forwarded-for': '192.0.2.3' }, { remoteAddress: '192.0.2.99' })).toBe(
      401,
    );
  });
});

test.each([
  [{}, /needs "tokens" or "proxy"/],
  [{ tokens: [{ name: 'a', token: 'short', rights: [] }] }, /tokens\.0\.token: needs 24 characters/],
  [{ proxy: { addresses: ['gateway'] } }, /proxy\.addresses\.0: needs an IP address/],
  [`{"tokens": ${FEED}}`, /access\.json: it is not valid JSON$/],
])('names the fault in the access file %j', (access, fault) => expect(() => server({ access })).toThrow(fault));

test('a route must declare its right, and its failure is not shown to the caller', async () => {
  const http = server();
  expect(() => http.get('/patients', () => '')).toThrow(/must declare config.right/);
  http.get('/fails', { config: { right: 'read' } }, () => Promise.reject(new Error('a secret')));
  expect(await http.inject('/fails')).toMatchObject({ statusCode: 500, body: expect.not.stringContaining('secret') });
});

test('/readyz lists the problems', async () => {
  const response = await server({ problems: ['helstm is stalled'] }).inject('/readyz');
  expect([response.statusCode, response.json()]).toEqual([503, { ready: false, problems: ['helstm is stalled'] }]);
});

test('serves TLS', async () => {
  const [tlsCert, tlsKey] = ['cert.pem', 'key.pem'].map((name) => join(temporaryFolder(), name));
  const subject = '-subj /CN=localhost -addext subjectAltName=IP:127.0.0.1';
  execFileSync(
    'openssl',
    [...`req -x509 -newkey rsa:2048 -nodes ${subject}`.split(' '), '-out', tlsCert, '-keyout', tlsKey],
    { stdio: 'ignore' },
  );
  expect(() => server({ tlsCert, tlsKey: tlsCert })).toThrow(/must be a PEM certificate and its key/);

  const url = await listen(server({ tlsCert, tlsKey }), { host: '127.0.0.1', httpPort: 0 });
  const response = await new Promise((resolve, reject) =>
    get(`${url}/healthz`, { ca: readFileSync(tlsCert) }, resolve).on('error', reject),
  );
  expect(response.resume().statusCode).toBe(200);
});
