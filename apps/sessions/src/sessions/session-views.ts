import { type EntryChange, scopedId } from '#state';
import type { SessionRow } from '#store';

/** A session as gateways know it: without its key, it is gone. */
export function sessionEntry(row: SessionRow): EntryChange {
  const { workspace, id, context, sub, wid, public_key } = row;
  const value = public_key
    ? {
        workspace,
        id,
        context,
        sub,
        wid,
        public_key,
        allowed_tool_patterns: row.allowed_tool_patterns ?? undefined,
        created_at: row.created_at.getTime(),
        expires_at: row.expires_at.getTime(),
      }
    : undefined;
  return { kind: 'session', id: scopedId(workspace, id), value };
}

/** A session as operators see it. */
export function describeSession(row: SessionRow) {
  return {
    id: row.id,
    session_id: row.id,
    execution_id: row.id,
    status: row.expires_at > new Date() ? 'active' : 'expired',
    security_context: row.context,
    sub: row.sub,
    wid: row.wid,
    public_key: row.public_key,
    allowed_tool_patterns: row.allowed_tool_patterns ?? undefined,
    created_at: row.created_at.toISOString(),
    expires_at: row.expires_at.toISOString(),
  };
}
