import { hash, randomBytes } from 'node:crypto';

// The prefix lets secret scanners find a leaked one.
const BEARER_TOKEN = /^cwb_([\w-]{1,128})\.([\w-]{1,128})\.[\w-]{43}$/;

/** It names its session, so that a gateway finds the hash to compare with and needs no second index. */
export function createBearerToken(workspace: string, id: string): string {
  return `cwb_${workspace}.${id}.${randomBytes(32).toString('base64url')}`;
}

/** The session that a bearer token claims to be for. */
export function readBearerToken(token: string): { workspace: string; id: string } | undefined {
  const [, workspace, id] = BEARER_TOKEN.exec(token) ?? [];
  return workspace && id ? { workspace, id } : undefined;
}

/** All that is ever stored of a bearer token. */
export function hashBearerToken(token: string): string {
  return hash('sha256', token);
}
