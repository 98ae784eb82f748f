import type { Grant } from '#config';

/** Each may do all that the one before may. A launcher and an approver have no rank: each has a few routes of its own. */
const RANKS = ['member', 'developer', 'admin', 'first admin'] as const;

export type Rank = (typeof RANKS)[number];

/** Who is calling the operator API. Every query is scoped by the `workspace` here. */
export interface Operator extends Grant {
  /** The id of the credential. */
  id: string;
  /** Of an API key's token. The first admin key keeps its id when its token is replaced. */
  token_hash?: string;
  name: string;
  workspace: string;
  /** The key that `CALLWARD_ADMIN_TOKEN` sets. No key that it makes inherits this. */
  is_first: boolean;
  /** Set if they signed in at an issuer. An API key is nobody. */
  person?: { issuer: string; sub: string; claims: Record<string, unknown> };
}

export function hasRole({ role, is_first }: Operator, least: Rank): boolean {
  if (role === 'launcher' || role === 'approver') return false;
  return RANKS.indexOf(is_first ? 'first admin' : role) >= RANKS.indexOf(least);
}

export function hasScope({ role, scopes }: Operator, scope: Grant['scopes'][number]): boolean {
  return role === 'admin' || scopes.includes(scope);
}
