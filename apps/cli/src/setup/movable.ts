import { existsSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { IMPLEMENTATION, LEGACY_VERSIONS } from '#mcp';
import { type Imported, importServer } from '../init/import-server.ts';
import { hasCredential, SIGN_IN_KEYS } from '../init/import-servers.ts';
import type { Syntax } from '../init/references.ts';
import type { Server } from '../init/settings-file.ts';
import type { Path, SettingsText } from '../init/settings-text.ts';
import { textOf } from './client-file.ts';
import type { Client } from './clients.ts';

const PROBE_MS = 5000;
const SIGN_IN = 'it needs a browser sign-in';
/** Keys that change how the client starts or reaches a server, in a way that a connector cannot repeat. */
const CLIENT_ONLY_KEYS = [
  'envFile',
  'headersHelper',
  'http_headers_helper',
  'sandboxEnabled',
  'experimental_environment',
];
const SERVER_LIST = /"server(Command|Url)"|^\s*\[mcp_servers\b/m;
const RELATIVE_PATH = /(^|=)\.\.?([/\\]|$)/;

/** Where servers run that belong to no project. It is empty, so one that serves its folder serves nothing private. */
export const serversFolder = () => join(envPaths('callward', { suffix: '' }).config, 'servers');

/** The gateway must not start a server that the client may not, nor hide one from a list of commands and URLs. */
export function restrictionOn(
  { name, project }: Server,
  client: Client,
  settings: SettingsText,
): string | undefined {
  const lists = (path: Path) => {
    const names = settings.get(path);
    return Array.isArray(names) ? names.includes(name) : undefined;
  };
  const isOff =
    lists(['projects', project ?? '', 'disabledMcpServers']) ||
    lists(['mcp', 'excluded']) ||
    lists(['mcp', 'allowed']) === false;
  if (isOff) return 'it is disabled';
  const list = client.serverLists?.find((file) => SERVER_LIST.test(textOf(file) ?? ''));
  return list && `${list} allows or denies servers by their commands or URLs`;
}

/** The server as a connector, unless it would lose or gain something behind the gateway. */
export async function importIfSame(
  { entry, project }: Server,
  syntax: Syntax,
  folders: { config: string; settings: string },
): Promise<Imported | { skipped: string }> {
  const origin = {
    project: project ?? (syntax === 'opencode' ? folders.settings : serversFolder()),
    config: folders.config,
    syntax,
  };
  const imported = importServer(entry, origin);
  if ('skipped' in imported) return imported;
  const written = entry as Record<string, unknown>;
  const { connector, variables } = imported;

  if (project && !existsSync(project)) return { skipped: 'its project no longer exists' };
  if (SIGN_IN_KEYS.some((key) => written[key])) return { skipped: SIGN_IN };
  const clientOnly = CLIENT_ONLY_KEYS.find((key) => written[key]);
  if (clientOnly) return { skipped: `Callward does not read its "${clientOnly}"` };
  const unset = variables.filter((name) => process.env[name] === undefined);
  if (unset.length > 0) return { skipped: `set ${unset.join(', ')}, and run this again` };
  if (!project && followsClient(written, connector)) {
    return { skipped: 'it works in whichever folder the client is started in' };
  }
  const problem = connector.url && (await signInProblem(connector.url, connector.headers));
  if (problem) return { skipped: problem };

  const cwd = connector.command && !project && !written['cwd'] ? serversFolder() : connector.cwd;
  // The server could ask the client for these before. The client goes on applying its own lists of tools.
  const asked = { elicitation: true, roots: true };
  return { ...imported, connector: { ...connector, cwd, ...asked }, deniedTools: [], onlyTools: undefined };
}

function followsClient(
  written: Record<string, unknown>,
  { command, args = [], env = {} }: Imported['connector'],
) {
  if (/\$\{?(env:)?(workspace(Folder|Root)|PWD|CLAUDE_PROJECT_DIR)/.test(JSON.stringify(written)))
    return true;
  if (command === undefined) return false;
  const { cwd } = written;
  if (typeof cwd === 'string' && cwd) return !/^[/${]/.test(cwd);
  const isScript = (word: string) => /^[\w-][\w./-]*\.([cm]?[jt]s|py|sh|jar)$/.test(word);
  return (
    /^[\w-]+\//.test(command) ||
    [command, ...args, ...Object.values(env)].some((word) => RELATIVE_PATH.test(word)) ||
    args.some(isScript)
  );
}

/** A client keeps OAuth tokens out of its settings, so only the server can tell whether it wants one. */
async function signInProblem(written: string, headers = {}): Promise<string | undefined> {
  if (hasCredential(headers)) return undefined;
  const params = { protocolVersion: LEGACY_VERSIONS[0], capabilities: {}, clientInfo: IMPLEMENTATION };
  const ask = async (url: URL, init?: RequestInit) => {
    const response = await fetch(url, { ...init, signal: AbortSignal.timeout(PROBE_MS) });
    await response.body?.cancel();
    return response;
  };
  try {
    const url = new URL(written.replace(/\$\{(\w+)\}/g, (_match, name: string) => process.env[name] ?? ''));
    const { status } = await ask(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params }),
    });
    if (status === 401 || status === 403) return SIGN_IN;
    // A server that has only the modern protocol version answers 400.
    if (status > 400) return `it answered HTTP ${status}`;
    // Some ask for a token only once a tool is called.
    const metadata = await ask(
      new URL(`/.well-known/oauth-protected-resource${url.pathname.replace(/\/$/, '')}`, url),
    );
    return metadata.ok && metadata.headers.get('content-type')?.includes('json') ? SIGN_IN : undefined;
  } catch {
    return 'it did not answer, so it may need a browser sign-in';
  }
}
