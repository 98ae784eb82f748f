import type { JsonObject } from '#json';
import { visitArguments } from '../call/arguments.ts';
import { pathsIn } from '../context/path-arguments.ts';
import type { Access } from './action.ts';
import { isFolderName, placeOf } from './commands.ts';
import type { Reading } from './reading.ts';
import { accessOf, type ToolTraits } from './tool-names.ts';

const OWN_CREDENTIAL = /key|cert|identity|credential|env_?file|kubeconfig/;
const SOURCE = /^(?:source|src|from|old)/;
const DESTINATION = /^(?:dest|dst|out|save|new|to_)/;
const REVISION = /^(?:rev|revision|ref|object|commit|target)$/;
const FILTER = /^(?:glob|includes?|(?:file|include|glob)_?pattern)$/;

/** Adds the paths in a tool's arguments, but for those in `isCommand` ones. True if there are any. */
export function readPathArguments(
  args: JsonObject,
  traits: ToolTraits,
  reading: Reading,
  isCommand: (name: string) => boolean,
): boolean {
  const paths = new Set(pathsIn(args, undefined));
  if (paths.size === 0 && traits.access !== 'read') return false;
  const { command, recursive: isRecursive, output_mode: mode } = args;
  const verb = typeof command === 'string' && /^\w{1,32}$/.test(command) ? command.replaceAll('_', ' ') : '';
  // Some search tools can give names or counts alone.
  const ofTool =
    mode === 'files_with_matches' || mode === 'count' ? 'list' : (traits.access ?? accessOf(verb) ?? 'read');
  const recursive = isRecursive === true || (traits.onFolders && ofTool === 'delete');
  const place = placeOf(args, reading);

  function add(path: string, access: Access, from = place): void {
    const how = {
      from: 'argument',
      recursive: recursive || (traits.copies && access === 'read'),
      replaces: traits.replaces,
    } as const;
    if (reading.addPath(path.trim().replace(/^["']|["']$/g, ''), access, from, how))
      reading.addRisk('reads_credentials');
  }

  const unnamed = new Set(paths);
  visitArguments(args, (name, value) => {
    if (typeof value !== 'string') return true;
    unnamed.delete(value);
    if (isCommand(name)) return false;
    if (REVISION.test(name) && /^[^\s:]*:[^/]/.test(value)) add(value.slice(value.indexOf(':') + 1), 'read');
    else if (FILTER.test(name) && ofTool === 'read' && !value.startsWith('!')) add(value, 'read');
    else if (!paths.has(value) || /^(?:pattern|content)$/.test(name)) return false;
    else if (isFolderName(name)) add(value, ofTool === 'read' ? 'use' : ofTool, reading.start);
    else if (OWN_CREDENTIAL.test(name)) add(value, 'use');
    else if (DESTINATION.test(name)) add(value, 'write');
    else {
      if (traits.copies && (SOURCE.test(name) || name === 'path')) add(value, 'read');
      add(value, ofTool);
    }
    return false;
  });
  // Keys of an object, and the paths of file URLs.
  for (const path of unnamed) if (typeof path === 'string') add(path, ofTool);
  return paths.size > 0;
}
