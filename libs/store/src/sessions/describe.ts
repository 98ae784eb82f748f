import { z } from 'zod';
import type { SessionRow } from '../entities/session.ts';

export const sessionSchema = z.object({
  id: z.string(),
  session_id: z.string(),
  execution_id: z.string(),
  status: z.enum(['active', 'expired', 'revoked']),
  auth: z.enum(['signed', 'bearer', 'oauth']),
  security_context: z.string(),
  sub: z.string(),
  wid: z.string(),
  public_key: z.string().optional(),
  allowed_tool_patterns: z.array(z.string()).optional(),
  created_at: z.iso.datetime(),
  expires_at: z.iso.datetime(),
  revoked_at: z.iso.datetime().optional(),
});

/** A session as operators see it. */
export function describeSession(row: SessionRow): z.output<typeof sessionSchema> {
  return {
    id: row.id,
    session_id: row.id,
    execution_id: row.id,
    status: row.revoked_at ? 'revoked' : row.expires_at > new Date() ? 'active' : 'expired',
    auth: row.auth,
    security_context: row.context,
    sub: row.sub,
    wid: row.wid,
    public_key: row.public_key ?? undefined,
    allowed_tool_patterns: row.allowed_tool_patterns ?? undefined,
    created_at: row.created_at.toISOString(),
    expires_at: row.expires_at.toISOString(),
    revoked_at: row.revoked_at?.toISOString(),
  };
}
