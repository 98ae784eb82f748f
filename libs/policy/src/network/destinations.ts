import { Fault, readable } from '../validation.ts';
import { UNREADABLE } from './host.ts';
import { hostOfTarget } from './url.ts';

/** The arguments that a capability says hold hosts and commands, besides the usual ones. */
export interface NamedArguments {
  readonly hostArgs?: readonly string[];
  readonly commandArgs?: readonly string[];
}

/** A fixed destination in a tool's settings. */
export const destinationSchema = readable((target) =>
  (hostOfTarget(target) ?? UNREADABLE) === UNREADABLE ? new Fault('expected a host or a URL') : target,
);
