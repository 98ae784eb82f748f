import type { EntityManager } from 'typeorm';
import type { ContextWithPolicy } from '#authoring';
import type { JsonObject } from '#json';
import type { StoredPolicy } from '#policy';
import { ContextRow } from '#store';
import { pinsOf } from '../connectors/pin-records.ts';
import { findDefaultPolicy, loadPolicy } from '../policies/policy-records.ts';

// An event names its policy's version but not the policy, so it is this one's only if no context has moved since.
const LAST_MOVE = `SELECT max(time) AS time FROM (
    SELECT time, body::json AS change FROM events WHERE workspace = $1 AND type = 'ConfigChanged' OFFSET 0) changes
  WHERE change->>'object' = 'context' AND change->>'action' <> 'created'
      AND (change->>'action' = 'deleted' OR (change->'fields')::jsonb ? 'policy')
    OR change->>'object' = 'policy' AND change->>'object_id' = $2 AND (change->'fields')::jsonb ? 'is_default'`;

/** Each context of a workspace, or `only` one, with the policy that applies to its calls. */
export async function contextsInForce(
  tx: EntityManager,
  workspace: string,
  only?: string,
): Promise<ContextWithPolicy[]> {
  const fallback = await findDefaultPolicy(tx, workspace);
  const policies = new Map<number, { policy: StoredPolicy; since: number }>();
  const inForce: ContextWithPolicy[] = [];
  for (const { name, definition, policy_id } of await tx.findBy(ContextRow, {
    workspace,
    ...(only && { name: only }),
  })) {
    const id = policy_id ?? fallback?.id ?? 0;
    if (id && !policies.has(id)) {
      const [{ time }] = await tx.query<[{ time: Date | null }]>(LAST_MOVE, [workspace, String(id)]);
      policies.set(id, { policy: await loadPolicy(tx, { id }), since: time?.getTime() ?? 0 });
    }
    const inUse = policies.get(id);
    const policy = policy_id === null ? undefined : inUse?.policy.name;
    inForce.push({ context: { name, policy, ...definition }, since: 0, ...inUse });
  }
  return inForce;
}

/** The input schemas of a workspace's pinned tools, whose defaults the rules see. */
export async function pinnedDefinitions(
  tx: EntityManager,
  workspace: string,
): Promise<Map<string, JsonObject>> {
  const pins = await pinsOf(tx, workspace);
  return new Map(pins.map(({ connector, name, pinned }) => [`${connector}.${name}`, pinned.definition]));
}
