import type { Operator } from '#auth/operators';
import { type EventFields, sessionFields } from '#events';
import { Problem } from '#runtime';
import type { SessionRow } from '#store';
import type { SessionRequest } from './schemas.ts';

/** Who a session is for, and what it may do. */
export type SessionSpec = Pick<
  SessionRow,
  'workspace' | 'id' | 'context' | 'sub' | 'wid' | 'allowed_tool_patterns' | 'opened_by'
>;

export function specFor(
  operator: Operator,
  request: SessionRequest,
  id: string = crypto.randomUUID(),
): SessionSpec | Problem {
  const context = request.security_context;
  if (operator.role === 'launcher' && !operator.contexts.includes(context)) {
    return new Problem('forbidden', `This launcher key opens no sessions in the context "${context}".`);
  }
  return {
    workspace: operator.workspace,
    id,
    context,
    sub: request.sub ?? operator.name,
    wid: request.wid ?? id,
    allowed_tool_patterns: request.allowed_tool_patterns ?? null,
    opened_by: operator.id,
  };
}

export function newSession(
  spec: SessionSpec,
  fields: Pick<SessionRow, 'auth' | 'expires_at'> & Partial<SessionRow>,
): SessionRow {
  return {
    ...spec,
    public_key: null,
    token_hash: null,
    created_at: new Date(),
    revoked_at: null,
    labels_cleared_at: null,
    ...fields,
  };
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
