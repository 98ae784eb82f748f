import { Argument, type Command } from 'commander';
import { HOOK_CLIENTS } from '../hook/registrations.ts';
import { dataDirOption } from './options.ts';

/** For the help alone: bin/callward.js starts the hook itself, without loading this program. */
export function hook(program: Command): void {
  program
    .command('hook')
    .description("check a coding agent's tool call, given on stdin; the agent runs this")
    .addArgument(new Argument('<client>', 'the agent').choices(HOOK_CLIENTS))
    .addOption(dataDirOption())
    .option(
      '--context <name>',
      "the session's context (default: the only one in the config's connect section)",
    );
}
