import type { FastifyInstance } from 'fastify';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../schemas';

const FILES = {
  '/': ['index.html', 'text/html'],
  '/main.js': ['main.js', 'text/javascript'],
  '/style.css': ['style.css', 'text/css'],
  '/icon.svg': ['icon.svg', 'image/svg+xml'],
};

const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors'].map((directive) => `${directive} 'none'`),
  "require-trusted-types-for 'script'",
].join('; ');

/** The browser's code holds no patient data, and must load before anyone can sign in. */
export function addPages(http: FastifyInstance): void {
  for (const [path, [file, type]] of Object.entries(FILES)) {
    http.get(path, { config: { right: 'none' } }, async (_, reply) =>
      reply
        .headers({ 'content-security-policy': POLICY, 'cache-control': 'no-cache', 'referrer-policy': 'no-referrer' })
        .type(`${type}; charset=utf-8`)
        .send(await readFile(join(PACKAGE_ROOT, 'dist', 'board', file))),
    );
  }
}
