import type { Operator } from '#auth/operators';
import { type EventFields, sessionFields } from '#events';
import { Problem } from '#runtime';
import type { SessionRow } from '#store';
import type { Terms } from './schemas.ts';

/** Who a session is for, and what it may do. */
export type Plan = Pick<
  SessionRow,
  'workspace' | 'id' | 'context' | 'sub' | 'wid' | 'allowed_tool_patterns' | 'opened_by'
>;

export function planFor(operator: Operator, terms: Terms, id: string = crypto.randomUUID()): Plan | Problem {
  const context = terms.security_context;
  if (operator.role === 'launcher' && !operator.contexts.includes(context)) {
    return new Problem('forbidden', `This launcher key opens no sessions in the context "${context}".`);
  }
  return {
    workspace: operator.workspace,
    id,
    context,
    sub: terms.sub ?? operator.name,
    wid: terms.wid ?? id,
    allowed_tool_patterns: terms.allowed_tool_patterns ?? null,
    opened_by: operator.id,
  };
}

export function newSession(
  plan: Plan,
  fields: Pick<SessionRow, 'auth' | 'expires_at'> & Partial<SessionRow>,
): SessionRow {
  return { ...plan, public_key: null, token_hash: null, created_at: new Date(), revoked_at: null, ...fields };
}

export function sessionCreated(session: SessionRow, actor: string): EventFields {
  return {
    type: 'SessionCreated',
    ...sessionFields(session),
    actor,
    public_key: session.public_key ?? undefined,
    expires_at: session.expires_at.toISOString(),
  };
}

export function noSuchContext(name: string): Problem {
  return Problem.invalid([{ path: ['security_context'], message: `there is no context named "${name}"` }]);
}
