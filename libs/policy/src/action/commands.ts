import { isJsonObject, type Json, type JsonObject } from '#json';
import { foldName, stringsIn } from '../call/arguments.ts';
import type { Place, Reading } from './reading.ts';
import { readCommand } from './shell.ts';

/** The arguments that hold a command, unless a capability names others. */
export function isCommandName(name: string): boolean {
  return /^(?:commands?|cmd|(?:command|cmd)_?line|(?:shell|bash|cli)_?command|argv)$/.test(name);
}

const FOLDER_NAME = /^(?:cwd|work(?:ing)?_?dir(?:ectory)?|dir(?:ectory|_path)?)$/;

export function isFolderName(name: string): boolean {
  return FOLDER_NAME.test(name);
}

/** Where the arguments of `owner` say that it runs. */
export function placeOf(owner: JsonObject, reading: Reading): Place {
  const folder = Object.entries(owner).find(([key]) => isFolderName(foldName(key)))?.[1];
  return typeof folder === 'string'
    ? { cwd: reading.resolve(folder, reading.start.cwd), remote: false }
    : reading.start;
}

/** Reads the argument `name` of `owner`, with the `args` beside it: a shell line, words, or a line and then words. */
export function readCommandArgument(name: string, owner: JsonObject, reading: Reading): void {
  const valuesOf = (wanted: string) =>
    Object.keys(owner).flatMap((key) => (foldName(key) === wanted ? [owner[key] ?? []] : []));
  const [spellings, argLists] = [valuesOf(name), valuesOf('args')];
  const place = placeOf(owner, reading);
  // A server may take any one of the spellings.
  if (spellings.length > 1 || argLists.length > 1) reading.unread.add('line');
  const args = argLists.length === 1 ? argLists[0] : stringsIn(argLists);
  if (typeof args !== 'string' && !isWords(args)) reading.unread.add('line');
  const words = isWords(args) || typeof args === 'string' ? stringsIn(args) : wordsOf(args);
  for (const [at, command] of spellings.entries()) {
    if (at > 1) return reading.addRisk('too_complex');
    if (typeof command === 'string') {
      const rest =
        typeof args === 'string' ? words : words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
      readCommand([command, ...rest].join(' '), reading, place);
    } else if (name === 'commands') {
      for (const line of stringsIn(command)) readCommand(line, reading, place);
    } else {
      if (!isWords(command)) reading.unread.add('line');
      const all = [...wordsOf(command), ...words];
      // No program has a space in its name, so such a list is meant for a shell.
      if (/\s/.test(all[0] ?? '')) for (const line of all) readCommand(line, reading, place);
      readCommand(all, reading, place);
    }
  }
}

function isWords(value: Json | undefined): value is string[] {
  return Array.isArray(value) && value.every((word) => typeof word === 'string');
}

function wordsOf(value: Json | undefined): string[] {
  return isJsonObject(value) || Array.isArray(value) ? stringsIn(value) : [];
}
