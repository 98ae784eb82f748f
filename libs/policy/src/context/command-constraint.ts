import { isJsonObject, type Json, type JsonObject } from '#json';
import { Refusal } from '#seal';
import { visitArguments } from '../call/arguments.ts';
import { commandsIn, isCommandName, MAX_LINE_LENGTH, type Words } from '../call/shell.ts';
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

  function check([command = '', subcommand = '']: Words): Refusal | undefined {
    if (commands && !commands.includes(command)) return refuse('A command in the call is not allowed.');
    if (subcommandsOf(command)?.includes(subcommand) !== false) return undefined;
    return refuse(
      "A command's first argument is not an allowed subcommand. Put options after the subcommand.",
    );
  }

  return (args, call) => {
    const found = commandsOfCall(args, command_args);
    if (found.length === 0 && !needsNothing(call, command_args)) {
      return refuse(nothingToCheck('command', 'command_args'));
    }
    for (const words of found) {
      const refusal = words ? check(words) : refuse(NOT_PLAIN);
      if (refusal) return refusal;
    }
    return undefined;
  };
}

const NOT_PLAIN =
  `The command cannot be checked. Send at most ${MAX_LINE_LENGTH} characters of plain commands, ` +
  'with no substitution, variable, assignment, loop or redirection to a file.';

function refuse(message: string): Refusal {
  return new Refusal('POLICY_VIOLATION_COMMAND_NOT_ALLOWED', message);
}

/** Undefined stands for a command that cannot be read. */
function commandsOfCall(args: JsonObject, only: readonly string[] | undefined): (Words | undefined)[] {
  const found: (Words[] | undefined)[] = [];
  visitArguments(args, (name, value, owner) => {
    if (value === null || isJsonObject(value) || !(only ? only.includes(name) : isCommandName(name)))
      return true;
    found.push(readCommand(value, owner.args ?? []));
    return false;
  });
  return found.flat();
}

function readCommand(command: Json, args: Json): Words[] | undefined {
  if (typeof command === 'string' && typeof args === 'string') return commandsIn(`${command} ${args}`);
  if (!isWords(args)) return undefined;
  if (isWords(command)) return [[...command, ...args]];
  const commands = typeof command === 'string' ? commandsIn(command) : undefined;
  return commands?.map((words, at) => (at === commands.length - 1 ? [...words, ...args] : words));
}

function isWords(value: Json): value is string[] {
  return Array.isArray(value) && value.every((word) => typeof word === 'string');
}
