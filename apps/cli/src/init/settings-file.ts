import { basename, dirname } from 'node:path';
import { UsageError } from '../failure.ts';
import { JsonText } from './json-text.ts';
import type { Syntax } from './references.ts';
import { isTable, type Path, readText, type SettingsText } from './settings-text.ts';
import { TomlText } from './toml-text.ts';

/** Where clients keep their servers: most of them, VS Code in two ways, Codex, and opencode. */
const PLACES = [['mcpServers'], ['servers'], ['mcp', 'servers'], ['mcp_servers'], ['mcp']];

export interface Server {
  name: string;
  entry: unknown;
  /** Of the entry in its file. */
  path: Path;
  /** The one project that it is for, in a file that has servers for several. */
  project?: string;
}

export interface SettingsFile {
  /** In the file's order. A name may be there twice. */
  servers: Server[];
  /** The key that this client wants a server under. */
  key: string;
  /** The folder that the client starts servers in. */
  project: string;
  syntax: Syntax;
}

export function parseSettings(file: string, text: string): SettingsText {
  return /\.toml$/i.test(file) ? new TomlText(file, text) : new JsonText(file, text);
}

export function readSettingsFile(file: string): SettingsFile {
  const settings = parseSettings(file, readText(file));
  const [place] = placesIn(settings);
  const key = place?.at(-1);
  if (typeof key !== 'string') {
    throw new UsageError(`${file} has no "mcpServers" or "servers" object, nor "mcp_servers" or "mcp"`);
  }
  const folder = dirname(file);
  return {
    servers: serversIn(settings),
    key,
    project: /^\.(vscode|cursor|roo|gemini|codex)$/.test(basename(folder)) ? dirname(folder) : folder,
    syntax: syntaxOf(file, key),
  };
}

export function serversIn(settings: SettingsText): Server[] {
  return placesIn(settings).flatMap((place) => {
    const project = place[0] === 'projects' ? place[1] : undefined;
    return settings.members(place).map(([name, entry]) => ({ name, entry, path: [...place, name], project }));
  });
}

function placesIn(settings: SettingsText): string[][] {
  const perProject = settings.members(['projects']).map(([project]) => ['projects', project, 'mcpServers']);
  const found = [...PLACES, ...perProject].filter((place) => isTable(settings.get(place)));
  // Other clients keep options under `mcp`.
  const options = settings.members(['mcp']).map(([, value]) => value);
  const hasOptions = options.length > 0 && !options.some(isTable);
  return found.length > 1 || hasOptions ? found.filter((place) => place.at(-1) !== 'mcp') : found;
}

function syntaxOf(file: string, key: string): Syntax {
  if (key === 'mcp_servers') return 'none';
  if (/^\.(gemini|copilot)$/.test(basename(dirname(file)))) return 'shell';
  if (key === 'mcp') return 'opencode';
  return /^\.(claude|mcp)\.json$/.test(basename(file)) ? 'braces' : 'editor';
}
