import type { EntityManager } from 'typeorm';
import { parseJson, stringifyJson } from '#json';
import { MAX_DEFINITION_DEPTH, scopedId } from '#state';
import type { Change } from '#store';
import type { Pin } from './pin.ts';

export function idOf({ workspace, connector, key }: Pick<Pin, 'workspace' | 'connector' | 'key'>): string {
  return `${scopedId(workspace, connector)}.${key}`;
}

export function pinsById(tx: EntityManager, ids: string[]): Promise<Pin[]> {
  return select(tx, 'id = ANY($1)', ids);
}

export function pinsOf(tx: EntityManager, workspace: string): Promise<Pin[]> {
  return select(tx, 'workspace = $1', workspace);
}

export function changedPins(tx: EntityManager, workspace: string): Promise<Pin[]> {
  return select(tx, 'workspace = $1 AND is_changed', workspace);
}

/** Gateways get the digests alone, so an entry is small whatever the definition. */
export async function savePins(change: Change, pins: Pin[]): Promise<void> {
  await change.tx.query(
    `INSERT INTO tool_pins SELECT * FROM unnest($1::text[], $2::text[], $3::boolean[], $4::text[])
     ON CONFLICT (id) DO UPDATE SET is_changed = excluded.is_changed, body = excluded.body`,
    [
      pins.map(idOf),
      pins.map(({ workspace }) => workspace),
      pins.map(({ changes }) => changes.length > 0),
      pins.map((pin) => stringifyJson(pin)),
    ],
  );
  for (const pin of pins) {
    const value = {
      digest: pin.pinned.digest,
      changes: pin.changes.map(({ digest }) => digest),
      lagging: pin.lagging,
    };
    change.stage({ kind: 'pin', id: idOf(pin), value });
  }
}

async function select(tx: EntityManager, where: string, value: unknown): Promise<Pin[]> {
  const rows = await tx.query<{ body: string }[]>(`SELECT body FROM tool_pins WHERE ${where} ORDER BY id`, [
    value,
  ]);
  return rows.map(({ body }) => parseJson(body, MAX_DEFINITION_DEPTH) as unknown as Pin);
}
