import { isReservedMeta } from '#mcp';
import { isJsonObject, type JsonObject } from '#json';
import { decideExtraInput } from '#policy';
import { Refusal } from '#refusal';
import { staysWithin } from './answers.ts';
import type { Permit } from './permit.ts';

/** The keys of `_meta` that are the agent's own, if there are any. */
export function ownMeta({ _meta: meta }: JsonObject): JsonObject | undefined {
  if (!isJsonObject(meta)) return undefined;
  const own = Object.keys(meta).filter((key) => !isReservedMeta(key));
  return own.length > 0 ? Object.fromEntries(own.map((key) => [key, meta[key] ?? null])) : undefined;
}

/** The `params` that a tool gets: the decided arguments, and `_meta` if it passes the same rules. No other key goes on. */
export function forwardedParams(params: JsonObject, permit: Permit): JsonObject {
  const fields = ownMeta(params);
  const checked = fields && checkMeta(fields, permit);
  return checked ? { arguments: permit.decision.args, _meta: checked } : { arguments: permit.decision.args };
}

// Clients add `_meta` by themselves, so what cannot pass is dropped, and never fails the call.
function checkMeta(fields: JsonObject, permit: Permit): JsonObject | undefined {
  const { effectivePolicy, evaluated, decision, tool, review, meta } = permit;
  // A reviewer, a judge and middleware have seen only the arguments.
  if (decision.verdict === 'pending_approval' || tool.settings.input_firewall || review) return undefined;

  // A step may have changed the call since, as an inline sequence does with one that completes it.
  const checked =
    meta?.call === evaluated
      ? meta.checked
      : decideExtraInput(effectivePolicy.context, effectivePolicy.policy, evaluated, fields);
  if (checked instanceof Refusal) return undefined;
  // The call's event is already stored, so a flag that `_meta` earns would go unrecorded.
  const isRecorded = (flag: { id: number }) => decision.flags.some(({ id }) => id === flag.id);
  const passes = checked.decisions.every(
    (again) => staysWithin(permit, again) && again.flags.every(isRecorded),
  );
  return passes ? checked.cleaned : undefined;
}
