import { Refusal } from '#refusal';
import { isAmong } from '../call/arguments.ts';
import { commandsOf, isCommandName, programsOf } from '../call/command.ts';
import { MAX_LINE_LENGTH, type Words } from '../call/shell.ts';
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

  const holdsCommand = command_args ? (name: string) => isAmong(command_args, name) : isCommandName;

  return (args, call) => {
    const found = commandsOf(args, holdsCommand);
    if (found.length === 0 && !needsNothing(call, command_args)) {
      return refuse(nothingToCheck('command', 'command_args'));
    }
    for (const command of found) {
      const programs = programsOf(command);
      const refusal = programs ? programs.map(check).find(Boolean) : refuse(NOT_PLAIN);
      if (refusal) return refusal;
    }
    return undefined;
  };
}

const NOT_PLAIN =
  `The command cannot be checked. Send at most ${MAX_LINE_LENGTH} characters of plain commands, ` +
  'with no substitution, variable, assignment, loop or redirection to a file, and each argument in one spelling.';

function refuse(message: string): Refusal {
  return new Refusal('POLICY_VIOLATION_COMMAND_NOT_ALLOWED', message);
}
