import type { FastifyInstance, FastifyRequest } from 'fastify';
import { createHash } from 'node:crypto';
import type { Access, Right } from './access-file';
import { addressMatcher, isLoopback } from './addresses';
import { Refused } from './refused';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** What a caller must be allowed to do. `none` is for routes that neither give nor take patient data. */
    right?: Right | 'none';
  }
  interface FastifyRequest {
    /** Who is calling: a token's name, the user whom the proxy names, or `local`. Empty where no right is needed. */
    principal: string;
  }
}

interface Principal {
  name: string;
  rights: readonly Right[];
}

const LOCAL: Principal = { name: 'local', rights: ['send', 'read', 'acknowledge'] };

/** Checks every request before its body is read. Without `access`, the server must listen on loopback alone. */
export function guard(http: FastifyInstance, access: Access | undefined): void {
  const identify = access ? identifier(access) : () => LOCAL;

  http.decorateRequest('principal', '');
  http.addHook('onRoute', ({ config, url }) => {
    if (config?.right === undefined) throw new Error(`the route ${url} must declare config.right`);
  });
  http.addHook('onRequest', async (request, reply) => {
    if (!access) {
      // Another site can point its own name at 127.0.0.1, and its pages then count as ours to the browser.
      if (!isLoopback(request.hostname)) throw new Refused(403, 'Without --access, the Host must be localhost.');
      refuseOtherSites(request);
    }
    const { right = 'none' } = request.routeOptions.config;
    if (right === 'none') return;
    const principal = identify(request);
    if (!principal) {
      reply.header('www-authenticate', 'Bearer');
      throw new Refused(401, 'Send a known token as "Authorization: Bearer TOKEN", or come through the proxy.');
    }
    if (!principal.rights.includes(right)) throw new Refused(403, `This needs the right "${right}".`);
    request.principal = principal.name;
    reply.header('cache-control', 'no-store');
  });
}

function identifier({ tokens, proxy }: Access): (request: FastifyRequest) => Principal | undefined {
  // Looking up a digest takes a time that tells nothing of the token.
  const digest = (token: string): string => createHash('sha256').update(token).digest('base64');
  const holders = new Map(tokens.map((holder) => [digest(holder.token), holder]));
  const isProxy = addressMatcher(proxy?.addresses ?? []);
  const groups = new Map(Object.entries(proxy?.groups ?? {}));

  return (request) => {
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const holder = token === undefined ? undefined : holders.get(digest(token));
    if (holder || !proxy || !isProxy(request.socket.remoteAddress)) return holder;

    const name = request.headers[proxy.userHeader];
    if (typeof name !== 'string' || name === '') return undefined;
    // A browser sends the proxy's cookie whichever page asks.
    refuseOtherSites(request);
    const memberOf = String(request.headers[proxy.groupsHeader] ?? '').split(',');
    return { name, rights: [...proxy.rights, ...memberOf.flatMap((group) => groups.get(group.trim()) ?? [])] };
  };
}

/** Lets through programs, our own pages, and a person who follows a link. */
function refuseOtherSites({ headers, method, host }: FastifyRequest): void {
  const site = headers['sec-fetch-site'];
  const ours =
    site === undefined
      ? headers.origin === undefined || (URL.canParse(headers.origin) && new URL(headers.origin).host === host)
      : site === 'same-origin' || site === 'none' || (method === 'GET' && headers['sec-fetch-dest'] === 'document');
  if (!ours) throw new Refused(403, "Another site's page may not call this server.");
}
