import type { JsonObject } from '#json';
import { isAmong } from '../call/arguments.ts';
import { commandsOf, isCommandName, wordsOf } from '../call/command.ts';
import { Fault, readable } from '../validation.ts';
import { hostsInArguments } from './argument-hosts.ts';
import { type Host, UNREADABLE } from './host.ts';
import { hostOfTarget, hostsInWord } from './url.ts';

/** The arguments that a capability says hold hosts and commands, besides the usual ones. */
export interface NamedArguments {
  readonly hostArgs?: readonly string[];
  readonly commandArgs?: readonly string[];
}

/** The hosts that a call may reach, each once: those in its arguments (in `only`, if given), and the fixed ones. */
export function destinationsOf(
  args: JsonObject,
  { hostArgs, commandArgs }: NamedArguments,
  only?: readonly string[],
  fixed: readonly string[] = [],
): Host[] {
  const hosts = new Map<string | Host, Host>();
  const add = (host: Host | undefined) =>
    host && hosts.set(host.name ?? host.address?.toString() ?? host, host);
  for (const target of fixed) add(hostOfTarget(target));

  const holdsCommand = (name: string) =>
    (isCommandName(name) || isAmong(commandArgs, name)) && (!only || isAmong(only, name));
  for (const { host } of hostsInArguments(args, hostArgs, only, holdsCommand)) add(host);
  commandsOf(args, holdsCommand).flatMap(wordsOf).flatMap(hostsInWord).forEach(add);
  return [...hosts.values()];
}

/** A fixed destination in a tool's settings. */
export const destinationSchema = readable((target) =>
  (hostOfTarget(target) ?? UNREADABLE) === UNREADABLE ? new Fault('expected a host or a URL') : target,
);
