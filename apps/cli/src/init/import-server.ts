import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { connectorProblems } from '#config';
import { globSchema } from '#policy';
import { literal, References, type Syntax } from './references.ts';

const word = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String);
const line = z.string().trim().nullish();
const words = z.record(z.string(), word).nullish();
const toolNames = z.array(globSchema).nullish();

const entrySchema = z.object({
  type: line,
  command: z.union([line, z.array(word)], 'must be text'),
  args: z.array(word).nullish(),
  env: words,
  cwd: line,
  url: line,
  serverUrl: line,
  httpUrl: line,
  headers: words,
  disabled: z.boolean().nullish(),
  enabled: z.boolean().nullish(),
  disabledTools: toolNames,
  excludeTools: toolNames,
  includeTools: toolNames,
  // opencode
  environment: words,
  // Codex
  env_vars: z.array(z.string()).nullish(),
  http_headers: words,
  env_http_headers: words,
  bearer_token_env_var: line,
  disabled_tools: toolNames,
  enabled_tools: toolNames,
});

type Entry = z.output<typeof entrySchema>;

/** The keys that say how a server is reached. The others are the client's own settings for it. */
export const TRANSPORT_KEYS = Object.keys(entrySchema.shape).filter((key) => !/abled$|tools$/i.test(key));

export interface Imported {
  /** An entry of `connectors`. */
  connector: {
    command?: string;
    args?: string[];
    env?: Record<string, string>;
    cwd?: string;
    url?: string;
    headers?: Record<string, string>;
  };
  /** The tools that the client had turned off, and the only ones that it had on. */
  deniedTools: string[];
  onlyTools?: string[];
  variables: string[];
  ignoredKeys: string[];
}

/** The folder that the client would start the server in, the one that the config file goes to, and its variables. */
export interface Origin {
  project: string;
  config: string;
  syntax: Syntax;
}

/** Turns one of a client's servers into a connector, or says why not. A reason never quotes a value. */
export function importServer(written: unknown, origin: Origin): Imported | { skipped: string } {
  const { data: entry, error } = entrySchema.safeParse(written);
  if (!entry) {
    return { skipped: error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; ') };
  }
  if (entry.disabled || entry.enabled === false) return { skipped: 'it is disabled' };
  if (isConnect(entry)) return { skipped: 'it is Callward itself' };

  const url = entry.url ?? entry.serverUrl ?? entry.httpUrl;
  if (entry.type ? entry.type === 'sse' : /\/sse\/?(\?|$)/.test(url ?? '')) {
    return { skipped: "it uses the HTTP+SSE transport; use the server's Streamable HTTP address" };
  }
  const references = new References(origin.project, origin.syntax);
  const connector =
    url && entry.type !== 'stdio'
      ? { url: references.translate(url), headers: headersOf(entry, references) }
      : program(entry, references, origin);
  // What a variable will hold is checked when the config is loaded.
  const problems = connectorProblems(
    'url' in connector && /(?<!\$)\$\{/.test(connector.url)
      ? { ...connector, url: 'https://host' }
      : connector,
  );
  if (problems.length > 0) return { skipped: problems.join('; ') };

  return {
    connector,
    deniedTools: [entry.disabledTools, entry.excludeTools, entry.disabled_tools].flatMap(
      (tools) => tools ?? [],
    ),
    onlyTools: entry.includeTools ?? entry.enabled_tools ?? undefined,
    variables: [...references.variables],
    ignoredKeys: Object.keys(written as object).filter((key) => !Object.hasOwn(entrySchema.shape, key)),
  };
}

function isConnect({ command, args }: Entry): boolean {
  return /(^|[\s/\\])callward(\.js)? connect\b/.test([command, args].flat().join(' '));
}

function program(entry: Entry, references: References, { project, config }: Origin) {
  const env = { ...entry.env, ...entry.environment };
  const own = Object.keys(env);
  const [command, ...args] = commandLine(entry, project).map((text) => references.translate(text, own));
  const written = references.translate(entry.cwd ?? '.');
  const cwd = written.startsWith('${') ? written : resolve(literal(project), written);
  return {
    command,
    args: args.length > 0 ? args : undefined,
    env: translated(env, references, Object.fromEntries((entry.env_vars ?? []).map((name) => [name, name]))),
    cwd: cwd === config ? undefined : cwd,
  };
}

/** Some clients take the whole line in `command`. */
function commandLine({ command, args }: Entry, project: string): string[] {
  if (!command) return [];
  if (Array.isArray(command)) return command;
  const isLine = !args?.length && /^[\w-]+ [^'"\\]+$/.test(command) && !existsSync(resolve(project, command));
  return isLine ? command.trim().split(/\s+/) : [command, ...(args ?? [])];
}

function headersOf(entry: Entry, references: References): Record<string, string> | undefined {
  const headers = translated({ ...entry.headers, ...entry.http_headers }, references, entry.env_http_headers);
  const token = entry.bearer_token_env_var;
  return token ? { ...headers, Authorization: `Bearer ${references.variable(token)}` } : headers;
}

/** `forwarded` names a variable for each key, which Codex leaves out while that variable is not set. */
function translated(
  values: Record<string, string>,
  references: References,
  forwarded: Entry['env'],
): Record<string, string> | undefined {
  const entries = [
    ...Object.entries(forwarded ?? {})
      .filter(([, variable]) => process.env[variable] !== undefined)
      .map(([name, variable]) => [name, references.variable(variable)] as const),
    ...Object.entries(values).map(([name, value]) => [name, references.translate(value)] as const),
  ];
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}
