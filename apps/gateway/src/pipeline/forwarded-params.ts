import { isReservedMeta } from '#mcp';
import { isJsonObject, type JsonObject } from '#json';
import { decideExtraInput } from '#policy';
import { Refusal } from '#refusal';
import { staysWithin } from './answers.ts';
import type { Permit } from './permit.ts';

/** The `params` that a tool gets: the decided arguments, and `_meta` if it passes the same rules. No other key goes on. */
export function forwardedParams({ _meta: meta }: JsonObject, permit: Permit): JsonObject {
  const checked = isJsonObject(meta) ? checkMeta(meta, permit) : undefined;
  return checked ? { arguments: permit.decision.args, _meta: checked } : { arguments: permit.decision.args };
}

// Clients add `_meta` by themselves, so what cannot pass is dropped, and never fails the call.
function checkMeta(meta: JsonObject, permit: Permit): JsonObject | undefined {
  const { effectivePolicy, evaluated, decision, tool, review } = permit;
  const own = Object.keys(meta).filter((key) => !isReservedMeta(key));
  // A reviewer, a judge and middleware have seen only the arguments.
  if (own.length === 0 || decision.verdict === 'pending_approval' || tool.settings.input_firewall || review)
    return undefined;

  const input = Object.fromEntries(own.map((key) => [key, meta[key] ?? null]));
  const checked = decideExtraInput(effectivePolicy.context, effectivePolicy.policy, evaluated, input);
  if (checked instanceof Refusal) return undefined;
  // The call's event is already stored, so a flag that `_meta` earns would go unrecorded.
  const passes = checked.decisions.every(
    (again) => staysWithin(permit, again) && again.flags.every((flag) => decision.flags.includes(flag)),
  );
  return passes ? checked.cleaned : undefined;
}
