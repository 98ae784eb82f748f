import type { BearerGrant, SessionGrant } from '#seal';
import { generateKeyPair } from './keys.ts';
import { requestJson } from './request.ts';
import { type Credentials, signEnvelope } from './sign.ts';

const REFRESH_TIMEOUT_MS = 15_000;

/** The gateway's address, and a launcher key or a credential with the scope `seal.session.create`. */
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
  /** Refuses any credential but a launcher key: for a program that keeps its key within an agent's reach. */
  launcherOnly?: boolean;
  /** The user's own request. Its words, addresses and URLs become known targets. */
  task?: string;
  /** The session whose conversation this one continues, or `true` if that is not known. */
  resumes?: string | true;
}

/** All that an agent needs. Hand it this, never the launcher's token. */
export interface Session extends Credentials {
  url: string;
  sessionId: string;
  expiresAt: Date;
}

export interface BearerSession {
  url: string;
  sessionId: string;
  bearerToken: string;
  expiresAt: Date;
}

/** Opens a session with a fresh key pair, of which only the public half is sent. */
export function openSession({ url, token }: Launcher, options: SessionOptions): Promise<Session> {
  return withFreshKey(url, '/v1/seal/sessions', fieldsOf(options), token);
}

/** Opens a session for an agent that cannot sign. Whoever holds its token is that agent. */
export async function openBearerSession(
  { url, token }: Launcher,
  options: SessionOptions,
): Promise<BearerSession> {
  const body = JSON.stringify({ auth: 'bearer', ...fieldsOf(options) });
  const grant = await requestJson<BearerGrant>(url, '/v1/seal/sessions', { method: 'POST', token, body });
  return {
    url,
    sessionId: grant.session_id,
    bearerToken: grant.bearer_token,
    expiresAt: new Date(grant.expires_at),
  };
}

/** Opens a workload's own session. `proof` is a JWT from its platform, or a ticket. */
export function attest(
  url: string,
  { proof, context }: { proof: string; context: string },
): Promise<Session> {
  // A token that was read from a file often ends in a line break.
  return withFreshKey(url, '/v1/seal/attest', { workload_id: proof.trim(), security_context: context });
}

/** The same session with a new token. `CallwardClient` does this by itself. */
export async function refreshSession(session: Credentials & { url: string }): Promise<Session> {
  const body = await signEnvelope(session, {
    jsonrpc: '2.0',
    id: crypto.randomUUID(),
    method: 'seal/refresh',
  });
  const init = { method: 'POST', body, signal: AbortSignal.timeout(REFRESH_TIMEOUT_MS) };
  return sessionOf(await requestJson<SessionGrant>(session.url, '/v1/seal/refresh', init), session);
}

/** Adds what the user has said since to a session's task. */
export async function addTask({ url, token }: Launcher, sessionId: string, task: string): Promise<void> {
  const init = { method: 'POST', token, body: JSON.stringify({ task }) };
  await requestJson(url, `/v1/seal/sessions/${encodeURIComponent(sessionId)}/task`, init);
}

/** When this resolves, every gateway refuses the session. */
export async function revokeSession({ url, token }: Launcher, sessionId: string): Promise<void> {
  await requestJson(url, `/v1/seal/sessions/${encodeURIComponent(sessionId)}`, { method: 'DELETE', token });
}

async function withFreshKey(url: string, path: string, fields: object, token?: string): Promise<Session> {
  const { publicKey, privateKey } = await generateKeyPair();
  const body = JSON.stringify({ public_key: publicKey, ...fields });
  return sessionOf(await requestJson<SessionGrant>(url, path, { method: 'POST', token, body }), {
    url,
    privateKey,
  });
}

function sessionOf(grant: SessionGrant, { url, privateKey }: Pick<Session, 'url' | 'privateKey'>): Session {
  const { session_id: sessionId, security_token: securityToken } = grant;
  return { url, sessionId, securityToken, privateKey, expiresAt: new Date(grant.expires_at) };
}

function fieldsOf(options: SessionOptions) {
  return {
    security_context: options.context,
    session_id: options.sessionId,
    expires_at: options.expiresAt,
    sub: options.sub,
    wid: options.wid,
    allowed_tool_patterns: options.allowedToolPatterns,
    launcher_only: options.launcherOnly,
    task: options.task,
    resumes: options.resumes,
  };
}
