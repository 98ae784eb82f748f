import { hash } from 'node:crypto';

/** Whom an agent works for, as a verified token says. A `sub` that a launcher states makes no person. */
export interface Person {
  /** From `personKey`. Within a workspace, it alone tells people apart. */
  key: string;
  issuer: string;
  sub: string;
  name: string;
  /** Entra's id for them. Unlike `sub`, it is the same in every application. */
  oid?: string;
  /** The access token that proved it. The local user of a laptop has none. */
  token?: string;
}

export function issuerKey(issuer: string): string {
  return hash('sha256', issuer).slice(0, 16);
}

/** Fits in a URL and in a NATS subject, and starts with the issuer's key. */
export function personKey(issuer: string, sub: string): string {
  return issuerKey(issuer) + hash('sha256', JSON.stringify([issuer, sub])).slice(0, 32);
}
