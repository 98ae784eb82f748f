import { isJsonObject, type JsonObject } from '#json';
import { visitArguments } from '../call/arguments.ts';
import { isCommandName, wordsIn } from '../call/shell.ts';
import { isNumber, nearestDouble } from '../number.ts';
import { Fault, readable } from '../validation.ts';
import { type Host, UNREADABLE } from './host.ts';
import { hostOfTarget, hostOfUrl, hostsInWord } from './url.ts';

const HOST_NAME = /^(?:url|uri|host|hostname|domain|endpoint)s?$/i;
const PROSE_NAME =
  /^(?:contents?|body|text|(?:old|new)_?(?:text|str|string)|message|description|title|subject|summary|comment|notes?|prompt|markdown|html|pattern)$/i;

/** The hosts that a call may reach, each once: those in its arguments (in `only`, if given), and the fixed ones. */
export function destinationsOf(
  args: JsonObject,
  only?: readonly string[],
  fixed: readonly string[] = [],
): Host[] {
  const hosts = new Map<string | undefined, Host>();
  const add = (host: Host | undefined) => host && hosts.set(host.name ?? host.address?.toString(), host);
  for (const target of fixed) add(hostOfTarget(target));

  visitArguments(args, (name, value, owner) => {
    if (Array.isArray(value) || isJsonObject(value)) return true;
    const holdsHost = only ? only.includes(name) : HOST_NAME.test(name);
    if (isNumber(value) && holdsHost) add(hostOfTarget(String(nearestDouble(value))));
    if (typeof value !== 'string' || (only && !holdsHost)) return false;

    if (isCommandName(name)) wordsIn(value).flatMap(hostsInWord).forEach(add);
    else if (holdsHost) add(hostOfTarget(value));
    else if (name === 'args' && (owner.command ?? owner.cmd)) hostsInWord(value).forEach(add);
    else if (!PROSE_NAME.test(name)) add(hostOfUrl(value));
    return false;
  });
  return [...hosts.values()];
}

/** A fixed destination in a tool's settings. */
export const destinationSchema = readable((target) =>
  (hostOfTarget(target) ?? UNREADABLE) === UNREADABLE ? new Fault('expected a host or a URL') : target,
);
