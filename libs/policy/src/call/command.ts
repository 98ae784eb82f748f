import { isJsonObject, type Json, type JsonObject } from '#json';
import { foldName, visitArguments, stringsIn } from './arguments.ts';
import { commandsIn, type Words, wordsIn } from './shell.ts';

/** The arguments that hold a command, unless a capability names others. */
export function isCommandName(name: string): boolean {
  return name === 'command' || name === 'cmd';
}

/** A command argument with the `args` beside it: a shell line, literal words, or a line and then words. */
export interface Command {
  line?: string;
  words: Words;
  /** Strings that a tool may read either as a line or as a word. */
  loose?: readonly string[];
  /** What will run cannot be told, as when `args` is sent in two spellings. */
  unclear?: boolean;
}

/** The commands of a call, at any depth. `holdsCommand` gets folded names. */
export function commandsOf(args: JsonObject, holdsCommand: (name: string) => boolean): Command[] {
  const owners = new Map<JsonObject, Map<string, Json[]>>();
  visitArguments(args, (name, value, owner) => {
    if (value === null || isJsonObject(value) || !holdsCommand(name)) return true;
    const named = owners.get(owner) ?? new Map<string, Json[]>();
    owners.set(owner, named.set(name, [...(named.get(name) ?? []), value]));
    return false;
  });
  const commands: Command[] = [];
  for (const [owner, named] of owners) {
    const beside = Object.keys(owner).filter((key) => foldName(key) === 'args');
    const argLists = beside.map((key) => owner[key] ?? []);
    for (const spellings of named.values()) commands.push(readCommand(spellings, argLists));
  }
  return commands;
}

function readCommand(spellings: Json[], argLists: Json[]): Command {
  const [command = null] = spellings;
  const [args = []] = argLists;
  if (spellings.length === 1 && argLists.length <= 1) {
    if (typeof command === 'string' && typeof args === 'string')
      return { line: `${command} ${args}`, words: [], loose: [args] };
    if (typeof command === 'string' && isWords(args)) return { line: command, words: args };
    if (isWords(command) && isWords(args)) return { words: [...command, ...args] };
  }
  return { words: [], loose: stringsIn([spellings, argLists]), unclear: true };
}

function isWords(value: Json): value is string[] {
  return Array.isArray(value) && value.every((word) => typeof word === 'string');
}

/** Each program that a command runs, with its arguments. Undefined if that cannot be told. */
export function programsOf({ line, words, unclear }: Command): Words[] | undefined {
  if (unclear) return undefined;
  if (line === undefined) return [words];
  return commandsIn(line)?.map((own, at, all) => (at === all.length - 1 ? [...own, ...words] : own));
}

/** Every word that a command may hand to a program, those of a quoted script (`sh -c '…'`) too. */
export function wordsOf({ line, words, loose = [] }: Command): string[] {
  const all = [...(line === undefined ? [] : wordsIn(line)), ...words];
  const scripts = all.filter((word) => /\s/.test(word) && /["'\\]/.test(word));
  return all.concat(loose, [...scripts, ...loose].flatMap(wordsIn));
}
