import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import type { Authenticator } from '#auth/operators';
import type { Config } from '#config';

const BUILT = fileURLToPath(new URL('../../../console/', import.meta.url));

function securityPolicy(oidc: Config['oidc']): string {
  const issuers = oidc.flatMap(({ issuer, console }) => (console ? [issuer, ...console.origins] : []));
  return [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    ["connect-src 'self'", ...issuers.map((url) => new URL(url).origin)].join(' '),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
}

/** The console's files hold no data, and are served to anybody. */
export async function serveConsole(fastify: FastifyInstance, authenticator: Authenticator): Promise<void> {
  await fastify.register(async (files) => {
    files.addHook('onRequest', async (_, reply) => {
      reply.headers({
        'content-security-policy': securityPolicy(authenticator.oidc),
        'x-content-type-options': 'nosniff',
        'referrer-policy': 'no-referrer',
      });
    });
    await files.register(fastifyStatic, { root: BUILT, wildcard: false });
  });
}
