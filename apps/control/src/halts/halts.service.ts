import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Operator } from '#auth/operators';
import { Bus } from '#bus';
import { Problem } from '#runtime';
import { askReplicas, haltId } from '#state';
import { Outbox, pageOf, setHalt } from '#store';
import type { ListHalts, SetHalt } from './schemas.ts';

const ASK_GATEWAYS_MS = 250;
const IN_FORCE = 'halted AND (expires_at IS NULL OR expires_at > now())';

@Injectable()
export class HaltsService {
  constructor(
    private readonly bus: Bus,
    private readonly store: DataSource,
    private readonly outbox: Outbox,
  ) {}

  async list({ workspace }: Operator, { limit, cursor }: ListHalts) {
    const whole = await this.store.query<unknown[]>(`SELECT FROM halts WHERE id = $1 AND ${IN_FORCE}`, [
      haltId({ workspace }),
    ]);
    const rows = await this.store.query<{ id: string }[]>(
      `SELECT id, halted, connector, session_id, reason, actor, changed_at AS since FROM halts
       WHERE workspace = $1 AND id > $2 AND ${IN_FORCE} ORDER BY id LIMIT $3`,
      [workspace, cursor?.[0] ?? '', limit + 1],
    );
    return { halted: whole.length > 0, ...pageOf(rows, limit, ({ id }) => [id], withoutNulls) };
  }

  async set({ workspace, name: actor }: Operator, halt: SetHalt) {
    if (halt.halted && halt.connector !== undefined && (await this.#isUnknown(workspace, halt.connector))) {
      return new Problem(
        'not_found',
        `No gateway has a connector named "${halt.connector}", and nothing was halted.`,
      );
    }
    return this.outbox.write(
      async (change) => (await setHalt(change, { ...halt, workspace, actor })) ?? halt,
    );
  }

  /** Refuses a connector name that every gateway promptly reports as unknown. If in doubt, the halt goes ahead. */
  async #isUnknown(workspace: string, connector: string): Promise<boolean> {
    const survey = await Promise.race([askReplicas(this.bus, workspace), sleep(ASK_GATEWAYS_MS)]).catch(
      () => undefined,
    );
    if (!survey || survey.silent > 0 || survey.replicas.length === 0) return false;
    return !survey.replicas.some(({ connectors }) => connectors.some(({ name }) => name === connector));
  }
}

function withoutNulls(row: object) {
  return Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));
}
