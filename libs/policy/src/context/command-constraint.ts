import { isJsonObject, type Json } from '#json';
import { Refusal } from '#refusal';
import type { Action, Program } from '../action/action.ts';
import { isCommandName } from '../action/commands.ts';
import { actionOf } from '../action/read.ts';
import { MAX_LINE_LENGTH } from '../action/shell.ts';
import { foldName, isAmong } from '../call/arguments.ts';
import { type Constraint, needsNothing, nothingToCheck } from './constraint.ts';
import type { Capability } from './schema.ts';

export function commandConstraint(capability: Capability): Constraint | undefined {
  const { command_allowlist: commands, subcommand_allowlist: subcommands, command_args } = capability;
  if (!commands && !subcommands) return undefined;

  function subcommandsOf(command: string): readonly string[] | undefined {
    if (!subcommands || Array.isArray(subcommands)) return subcommands;
    if (Object.hasOwn(subcommands, command)) return subcommands[command];
    // A command that the map leaves out is free only if command_allowlist vouches for it.
    return commands ? undefined : [];
  }

  function check({ words: [command = '', subcommand = ''] }: Program): Refusal | undefined {
    // It runs nothing. Path lists say where it may lead.
    if (command === 'cd') return undefined;
    if (commands && !commands.includes(command)) return refuse('A command in the call is not allowed.');
    if (subcommandsOf(command)?.includes(subcommand) !== false) return undefined;
    return refuse(
      "A command's first argument is not an allowed subcommand. Put options after the subcommand.",
    );
  }

  return (args, call, named) => {
    if (command_args?.length === 0) return undefined;
    const action = actionOf(call, command_args ? withOnlyCommands(args, command_args) : args, named);
    if (!isPlain(action)) return refuse(NOT_PLAIN);
    if (action.programs.length === 0 && !needsNothing(call, command_args))
      return refuse(nothingToCheck('command', 'command_args'));
    return action.programs.map(check).find(Boolean);
  };
}

/** `command_args` replace the usual names, under which a tool may take something else. */
function withOnlyCommands<Value extends Json>(value: Value, names: readonly string[]): Value {
  if (Array.isArray(value)) return value.map((item) => withOnlyCommands(item, names)) as Value;
  if (!isJsonObject(value)) return value;
  const kept = Object.entries(value).filter(
    ([key, inner]) => !isCommandName(foldName(key)) || isAmong(names, foldName(key)) || isJsonObject(inner),
  );
  return Object.fromEntries(kept.map(([key, inner]) => [key, withOnlyCommands(inner, names)])) as Value;
}

/** Whether the names of its programs say all that it does. What `xargs` or `find` fills in is only an argument. */
export function isPlain({ programs, unread, binds, paths }: Action): boolean {
  return (
    !unread.has('line') &&
    !unread.has('program') &&
    binds.length === 0 &&
    programs.every(({ literal, wrapped }) => literal || wrapped) &&
    !paths.some(({ from }) => from === 'redirection')
  );
}

const NOT_PLAIN =
  `The command cannot be checked. Send at most ${MAX_LINE_LENGTH} characters of plain commands, ` +
  'with no substitution, variable, assignment or redirection to a file, and each argument in one spelling.';

function refuse(message: string): Refusal {
  return new Refusal('POLICY_VIOLATION_COMMAND_NOT_ALLOWED', message);
}
