import { Refusal } from '#refusal';
import { actionOf } from '../action/read.ts';
import { HostList } from '../network/host-list.ts';
import { type Constraint, needsNothing, nothingToCheck } from './constraint.ts';
import type { Capability } from './schema.ts';

export function domainConstraint(capability: Capability): Constraint | undefined {
  const { domain_allowlist, destination_args } = capability;
  if (!domain_allowlist) return undefined;
  const allowed = new HostList(domain_allowlist, 'allow');
  return (args, call, named) => {
    const override = destination_args ?? call.destinationArgs;
    const own = destination_args ? { ...call, destinationArgs: destination_args } : call;
    const action = actionOf(own, args, named);
    const readsCommands = override?.length !== 0;
    const hosts = action.contacts.flatMap(({ host, from }) =>
      readsCommands || from !== 'command' ? host : [],
    );
    const isUnread =
      readsCommands &&
      (action.unread.has('host') || action.unread.has('line') || action.unread.has('program'));
    if (isUnread || hosts.some(({ name, address }) => !name && !address))
      return refuse('A destination of the call cannot be read. Send a plain URL.');
    if (hosts.length === 0 && action.programs.length === 0 && !needsNothing(call, override))
      return refuse(nothingToCheck('destination', 'destination_args'));
    return hosts.every((host) => allowed.has(host))
      ? undefined
      : refuse('A host in the call is not allowed.');
  };
}

function refuse(message: string): Refusal {
  return new Refusal('POLICY_VIOLATION_DOMAIN_NOT_ALLOWED', message);
}
