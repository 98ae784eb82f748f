import type { SessionRow } from '#store';

/** A session as operators see it. */
export function describeSession(row: SessionRow) {
  return {
    id: row.id,
    session_id: row.id,
    execution_id: row.id,
    status: row.expires_at > new Date() ? 'active' : 'expired',
    auth: row.auth,
    security_context: row.context,
    sub: row.sub,
    wid: row.wid,
    public_key: row.public_key ?? undefined,
    allowed_tool_patterns: row.allowed_tool_patterns ?? undefined,
    created_at: row.created_at.toISOString(),
    expires_at: row.expires_at.toISOString(),
  };
}

/** The answer to opening a session, less its token. */
export function grantOf({ id, expires_at }: SessionRow) {
  return {
    status: 'success',
    session_id: id,
    execution_id: id,
    expires_at: expires_at.toISOString(),
  } as const;
}
