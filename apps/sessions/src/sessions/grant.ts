import type { SessionRow } from '#store';

/** The answer to opening a session, less its token. */
export function grantOf({ id, expires_at }: SessionRow) {
  return {
    status: 'success',
    session_id: id,
    execution_id: id,
    expires_at: expires_at.toISOString(),
  } as const;
}
