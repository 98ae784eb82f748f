import { type Action, type PathUse, type Program, UNKNOWN } from '../action/action.ts';
import { programName } from '../action/program.ts';
import { readPathGlob } from '../context/path-glob.ts';
import { valid } from '../validation.ts';
import type { Rule } from './schema.ts';

export type ActionTest = (action: Action) => boolean;

/** A rule's `runs`, `effect`, `paths` and `risks`. Undefined if it has none of them. */
export function compileActionConditions({ runs, effect, paths, risks }: Rule): ActionTest | undefined {
  if (!runs && !effect && !paths && !risks) return undefined;
  const commands = runs?.map(compileCommand);
  const globs = paths?.map((glob) => valid(readPathGlob(glob)));
  return (action) =>
    (!risks || (action.risks.size > 0 && risks.some((risk) => action.risks.has(risk)))) &&
    (!effect || effect.includes(action.effect)) &&
    (!globs ||
      action.paths.some((use) => isOpened(use) && globs.some((glob) => glob.test(`${rooted(use.path)}/`)))) &&
    (!commands || action.programs.some((program) => commands.some((matches) => matches(program))));
}

function isOpened({ access }: PathUse): boolean {
  return access !== 'list' && access !== 'use';
}

/** A path whose folder is not known must still match a glob for any folder. */
function rooted(path: string): string {
  return /^(?:[a-z]:)?\//i.test(path) ? path : `/${UNKNOWN}/${path}`;
}

function compileCommand(command: string): (program: Program) => boolean {
  const [written = '', ...words] = command.trim().split(/\s+/);
  const name = programName(written);
  const options = words.filter((word) => word.startsWith('-'));
  const subcommands = words.filter((word) => !word.startsWith('-'));
  return (program) =>
    program.name === name &&
    startsWith(program, subcommands) &&
    options.every((option) => hasOption(program, option));
}

/** An operand that follows an option may be that option's value, so it is passed over. */
function startsWith({ words, operands }: Program, subcommands: readonly string[]): boolean {
  let matched = 0;
  let at = 0;
  for (const operand of operands) {
    if (matched === subcommands.length) break;
    at = words.indexOf(operand, at + 1);
    if (operand === subcommands[matched]) matched++;
    else if (!/^-[^=]*$/.test(words[at - 1] ?? '') && !operand.startsWith('+')) return false;
  }
  return matched === subcommands.length;
}

function hasOption({ words }: Program, option: string): boolean {
  if (words.some((word) => word === option || word.startsWith(`${option}=`))) return true;
  const letters = words.filter((word) => /^-[a-z]+$/i.test(word)).join('');
  return /^-[a-z]{1,3}$/i.test(option) && option.split('').every((letter) => letters.includes(letter));
}
