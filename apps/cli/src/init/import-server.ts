import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { connectorProblems } from '#config';
import { globSchema } from '#policy';
import { literal, References } from './references.ts';

const word = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String);
const line = z.string().trim().nullish();
const words = z.record(z.string(), word).nullish();
const toolNames = z.array(globSchema).nullish();

const entrySchema = z.object({
  type: line,
  command: line,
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
});

type Entry = z.output<typeof entrySchema>;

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

/** The folder that the client would start the server in, and the one that the config file goes to. */
export interface Folders {
  project: string;
  config: string;
}

/** Turns one of a client's servers into a connector, or says why not. A reason never quotes a value. */
export function importServer(written: unknown, folders: Folders): Imported | { skipped: string } {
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
  const references = new References(folders.project);
  const connector =
    url && entry.type !== 'stdio'
      ? { url: references.translate(url), headers: translated(entry.headers, references) }
      : program(entry, references, folders);
  // What a variable will hold is checked when the config is loaded.
  const problems = connectorProblems(
    'url' in connector && /(?<!\$)\$\{/.test(connector.url)
      ? { ...connector, url: 'https://host' }
      : connector,
  );
  if (problems.length > 0) return { skipped: problems.join('; ') };

  return {
    connector,
    deniedTools: [...(entry.disabledTools ?? []), ...(entry.excludeTools ?? [])],
    onlyTools: entry.includeTools ?? undefined,
    variables: [...references.variables],
    ignoredKeys: Object.keys(written as object).filter((key) => !Object.hasOwn(entrySchema.shape, key)),
  };
}

function isConnect({ command, args }: Entry): boolean {
  return /(^|[\s/\\])callward(\.js)? connect\b/.test([command, ...(args ?? [])].join(' '));
}

function program(entry: Entry, references: References, { project, config }: Folders) {
  const own = Object.keys(entry.env ?? {});
  const [command, ...args] = commandLine(entry, project).map((text) => references.translate(text, own));
  const written = references.translate(entry.cwd ?? '.');
  const cwd = written.startsWith('${') ? written : resolve(literal(project), written);
  return {
    command,
    args: args.length > 0 ? args : undefined,
    env: translated(entry.env, references),
    cwd: cwd === config ? undefined : cwd,
  };
}

/** Some clients take the whole line in `command`. */
function commandLine({ command, args }: Entry, project: string): string[] {
  if (!command) return [];
  const isLine = !args?.length && /^[\w-]+ [^'"\\]+$/.test(command) && !existsSync(resolve(project, command));
  return isLine ? command.trim().split(/\s+/) : [command, ...(args ?? [])];
}

function translated(values: Entry['env'], references: References): Record<string, string> | undefined {
  const entries = Object.entries(values ?? {});
  if (entries.length === 0) return undefined;
  return Object.fromEntries(entries.map(([name, value]) => [name, references.translate(value)]));
}
