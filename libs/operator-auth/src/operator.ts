export const ROLES = ['member', 'developer', 'admin'] as const;
export const SCOPES = ['seal.session.create'] as const;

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
}

export function hasRole(operator: Operator, least: Role): boolean {
  return ROLES.indexOf(operator.role) >= ROLES.indexOf(least);
}

export function hasScope(operator: Operator, scope: Scope): boolean {
  return operator.role === 'admin' || operator.scopes.includes(scope);
}
