import { isJsonObject, type JsonObject } from '#json';
import { isAmong, isProseName, visitArguments } from '../call/arguments.ts';
import { commandsOf, isCommandName, wordsOf } from '../call/command.ts';
import { isNumber, nearestDouble } from '../number.ts';
import { Fault, readable } from '../validation.ts';
import { type Host, UNREADABLE } from './host.ts';
import { hostOfTarget, hostOfUrl, hostsInWord } from './url.ts';

const HOST_NAME = /^(?:url|uri|host|hostname|domain|endpoint)s?$/;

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
  const hosts = new Map<string | undefined, Host>();
  const add = (host: Host | undefined) => host && hosts.set(host.name ?? host.address?.toString(), host);
  for (const target of fixed) add(hostOfTarget(target));

  const holdsCommand = (name: string) =>
    (isCommandName(name) || isAmong(commandArgs, name)) && (!only || isAmong(only, name));
  let hasCommand = false;
  visitArguments(args, (name, value) => {
    const isCommand = holdsCommand(name);
    hasCommand ||= isCommand;
    if (Array.isArray(value) || isJsonObject(value)) return true;
    if (only && !isAmong(only, name)) return false;
    const holdsHost = HOST_NAME.test(name) || (!isCommand && isAmong(only ?? hostArgs, name));
    if (isNumber(value) && holdsHost) add(hostOfTarget(String(nearestDouble(value))));
    if (typeof value !== 'string') return false;

    if (holdsHost) add(hostOfTarget(value));
    else if (!isProseName(name)) add(hostOfUrl(value));
    return false;
  });
  if (hasCommand) commandsOf(args, holdsCommand).flatMap(wordsOf).flatMap(hostsInWord).forEach(add);
  return [...hosts.values()];
}

/** A fixed destination in a tool's settings. */
export const destinationSchema = readable((target) =>
  (hostOfTarget(target) ?? UNREADABLE) === UNREADABLE ? new Fault('expected a host or a URL') : target,
);
