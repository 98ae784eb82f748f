import type { Call } from '../call/call.ts';
import { commandsOf, isCommandName, programsOf } from '../call/command.ts';
import { withDefaults } from '../call/defaults.ts';
import { destinationsOf } from '../network/destinations.ts';
import { pathsIn } from './path-arguments.ts';
import { normalisePath } from './path.ts';

/** What the constraints of a capability find in a call. What they cannot read is given as "", which no list takes. */
export function usesOf(call: Call) {
  const args = withDefaults(call.args, call.inputSchema);
  const hosts = destinationsOf(args, {}, call.destinationArgs, call.destinations);
  return {
    paths: pathsIn(args, undefined).map((written) => {
      const path = typeof written === 'string' && normalisePath(written);
      return typeof path === 'string' ? path : '';
    }),
    programs: commandsOf(args, isCommandName).flatMap((command) => programsOf(command) ?? [['']]),
    hosts: hosts.map(({ name, address }) => name ?? address?.toString() ?? ''),
  };
}
