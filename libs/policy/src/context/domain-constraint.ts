import { Refusal } from '#refusal';
import { destinationsOf } from '../network/destinations.ts';
import { HostList } from '../network/host-list.ts';
import { type Constraint, needsNothing, nothingToCheck } from './constraint.ts';
import type { Capability } from './schema.ts';

export function domainConstraint(capability: Capability): Constraint | undefined {
  const { domain_allowlist, destination_args, command_args } = capability;
  if (!domain_allowlist) return undefined;
  const allowed = new HostList(domain_allowlist, 'allow');
  return (args, call) => {
    const override = destination_args ?? call.destinationArgs;
    const hosts = destinationsOf(args, { commandArgs: command_args }, override, call.destinations);
    if (hosts.length === 0 && !needsNothing(call, override)) {
      return refuse(nothingToCheck('destination', 'destination_args'));
    }
    if (hosts.some(({ name, address }) => !name && !address))
      return refuse('A destination of the call cannot be read. Send a plain URL.');
    return hosts.every((host) => allowed.has(host))
      ? undefined
      : refuse('A host in the call is not allowed.');
  };
}

function refuse(message: string): Refusal {
  return new Refusal('POLICY_VIOLATION_DOMAIN_NOT_ALLOWED', message);
}
