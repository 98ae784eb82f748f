/** Each may do all that the one before may. */
const RANKS = ['member', 'developer', 'admin'] as const;
/** A launcher has no rank: it opens sessions in its `contexts`, ends its own, and does nothing else. */
export const ROLES = ['launcher', ...RANKS] as const;
export const SCOPES = ['seal.session.create'] as const;

export type Rank = (typeof RANKS)[number];
export type Role = (typeof ROLES)[number];
export type Scope = (typeof SCOPES)[number];

/** Who is calling the operator API. Every query is scoped by the `workspace` here. */
export interface Operator {
  /** The id of the credential. */
  id: string;
  name: string;
  workspace: string;
  role: Role;
  scopes: readonly string[];
  /** Of a launcher: the contexts in which it may open sessions. */
  contexts: readonly string[];
}

export function hasRole(operator: Operator, least: Rank): boolean {
  return ROLES.indexOf(operator.role) >= ROLES.indexOf(least);
}

export function hasScope(operator: Operator, scope: Scope): boolean {
  return operator.role === 'admin' || operator.scopes.includes(scope);
}
