import type { JsonObject } from '#json';
import type { Refusal } from '#refusal';
import type { Call } from '../call/call.ts';
import type { NamedArguments } from '../network/destinations.ts';

/** `args` are the call's arguments with the defaults of the tool's schema. */
export type Constraint = (args: JsonObject, call: Call, named: NamedArguments) => Refusal | undefined;

/** A constraint that finds nothing to check may be looking in the wrong place, so it passes only in these cases. */
export function needsNothing(call: Call, override: readonly string[] | undefined): boolean {
  return override?.length === 0 || Object.keys(call.args).length === 0;
}

export function nothingToCheck(thing: string, override: string): string {
  return `The call holds no ${thing} to check. If another argument holds it, an operator can name that in ${override}.`;
}
