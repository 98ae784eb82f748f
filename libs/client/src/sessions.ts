import type { SessionGrant } from '#seal';
import { generateKeyPair } from './keys.ts';
import { requestJson } from './request.ts';
import type { Credentials } from './sign.ts';

/** The gateway's address, and an operator's credential with the scope `seal.session.create`. */
export interface Launcher {
  url: string;
  token: string;
}

export interface SessionOptions {
  context: string;
  sessionId?: string;
  expiresAt?: Date;
  sub?: string;
  wid?: string;
  allowedToolPatterns?: string[];
}

/** All that an agent needs. Hand it this, never the launcher's token. */
export interface Session extends Credentials {
  url: string;
  sessionId: string;
  expiresAt: Date;
}

/** Opens a session with a fresh key pair, of which only the public half is sent. */
export async function openSession({ url, token }: Launcher, options: SessionOptions): Promise<Session> {
  const { publicKey, privateKey } = await generateKeyPair();
  const body = JSON.stringify({
    public_key: publicKey,
    security_context: options.context,
    session_id: options.sessionId,
    expires_at: options.expiresAt,
    sub: options.sub,
    wid: options.wid,
    allowed_tool_patterns: options.allowedToolPatterns,
  });
  const grant = await requestJson<SessionGrant>(url, '/v1/seal/sessions', { method: 'POST', token, body });
  const { session_id: sessionId, security_token: securityToken } = grant;
  return { url, sessionId, securityToken, privateKey, expiresAt: new Date(grant.expires_at) };
}

/** When this resolves, every gateway refuses the session. */
export async function revokeSession({ url, token }: Launcher, sessionId: string): Promise<void> {
  await requestJson(url, `/v1/seal/sessions/${encodeURIComponent(sessionId)}`, { method: 'DELETE', token });
}
