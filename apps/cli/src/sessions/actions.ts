import { type Launcher, openBearerSession, openSession, requestJson, revokeSession } from '#client';
import { Failure, messageOf, say, UsageError } from '../failure.ts';
import { forTerminal } from '../operator/api.ts';
import { printable } from '../operator/terminal.ts';
import { locateGateway } from '../stack/locate.ts';
import { AgentProcess, agentEnvironment } from './agent-process.ts';

export interface Flags {
  dataDir?: string;
  json?: true;
}

export interface CreateFlags extends Flags {
  context: string;
  bearer?: true;
  expiresIn?: number;
  id?: string;
  sub?: string;
  wid?: string;
  allow?: string[];
}

interface Page {
  items: Record<'id' | 'auth' | 'security_context' | 'sub' | 'expires_at', string>[];
  next_cursor: string | null;
}

export async function create([program, ...args]: string[], flags: CreateFlags): Promise<void> {
  if (program !== undefined && flags.json) throw new UsageError('--json has nothing to print with a command');
  const launcher = locateGateway(flags.dataDir);
  if (program === undefined) {
    const { fields, expires_at } = await open(launcher, flags);
    const lines = Object.entries(variablesOf(fields)).map(([name, value]) => `${name}=${value}`);
    return console.log(flags.json ? JSON.stringify({ ...fields, expires_at }) : lines.join('\n'));
  }

  const agent = new AgentProcess();
  const { fields } = await open(launcher, flags);
  const env = { ...agentEnvironment(process.env, launcher.token), ...variablesOf(fields) };
  const code = await agent.run(program, args, env);
  process.exitCode = code;
  await forTerminal(launcher.url, revokeSession(launcher, fields.session_id)).catch((error: unknown) => {
    const message = `session ${fields.session_id} may still be live: ${messageOf(error)}`;
    if (code === 0) throw new Failure(message);
    say(message);
  });
}

export async function list({ dataDir, json }: Flags): Promise<void> {
  const { url, token } = locateGateway(dataDir);
  for (let query: string | null = ''; query !== null;) {
    const page: Page = await forTerminal(
      url,
      requestJson<Page>(url, `/v1/seal/sessions?limit=100${query}`, { token }),
    );
    for (const item of page.items) {
      const words = [item.id, item.auth, item.security_context, `until ${item.expires_at}`, item.sub];
      console.log(printable(json ? JSON.stringify(item) : words.join('  ')));
    }
    query = page.next_cursor && `&cursor=${page.next_cursor}`;
  }
}

export async function revoke(id: string, { dataDir, json }: Flags): Promise<void> {
  const launcher = locateGateway(dataDir);
  await forTerminal(launcher.url, revokeSession(launcher, id));
  console.log(json ? JSON.stringify({ status: 'success', session_id: id }) : `revoked ${id}`);
}

async function open(launcher: Launcher, { context, bearer, expiresIn, id, sub, wid, allow }: CreateFlags) {
  const expiresAt = expiresIn === undefined ? undefined : new Date(Date.now() + expiresIn * 1000);
  const options = { context, expiresAt, sessionId: id, sub, wid, allowedToolPatterns: allow };
  const session = bearer
    ? await forTerminal(launcher.url, openBearerSession(launcher, options))
    : await forTerminal(launcher.url, openSession(launcher, options));
  const secrets =
    'bearerToken' in session
      ? { bearer_token: session.bearerToken }
      : { security_token: session.securityToken, private_key: session.privateKey };
  return {
    fields: { gateway_url: session.url, session_id: session.sessionId, ...secrets },
    expires_at: session.expiresAt,
  };
}

function variablesOf(fields: Record<string, string | undefined>) {
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [`CALLWARD_${name.toUpperCase()}`, value]),
  );
}
