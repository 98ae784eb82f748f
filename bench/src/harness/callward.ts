import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { readRecord } from '../../../apps/cli/src/stack/record.ts';
import type { StackOptions } from '../../../apps/cli/src/stack/stack.ts';
import { startThrowawayStack } from '../../../apps/cli/src/stack/throwaway.ts';
import type { Contender } from './compare.ts';

const SETTLE_LIMIT_MS = 60_000;

/** The whole stack as `callward up` runs it, with default settings. */
export async function startCallward(
  config: object,
  flags: Pick<StackOptions, 'workers' | 'separateProcesses'> = {},
) {
  const folder = await mkdtemp(join(tmpdir(), 'callward-bench-'));
  const configFile = join(folder, 'callward.yaml');
  await writeFile(configFile, JSON.stringify(config));
  const stack = await startThrowawayStack({ configFile, ...flags });
  const children = Object.entries(readRecord(stack.dataDir)?.children ?? {});
  const pids = Object.fromEntries(children.map(([name, { pid }]) => [name, pid]));
  const postgres = new pg.Client(stack.databaseUrl);
  await postgres.connect();

  async function storedEvents(): Promise<number> {
    const { rows } = await postgres.query<{ sum: string | null }>('SELECT sum(seq) FROM event_heads');
    return Number(rows[0]?.sum);
  }

  /** A round ends only when the events of its last call, as a rule a decision and an outcome, are in Postgres. */
  function contender(
    name: string,
    shots: Contender['prepare'],
    otherPids: Contender['pids'],
    eventsPerCall = 2,
  ): Contender {
    let due = 0;
    return {
      name,
      urls: [stack.gatewayUrl],
      pids: { ...pids, ...otherPids },
      async prepare(calls) {
        const prepared = await shots(calls);
        due = (await storedEvents()) + calls * eventsPerCall;
        return prepared;
      },
      async settle() {
        const end = Date.now() + SETTLE_LIMIT_MS;
        while ((await storedEvents()) < due) {
          if (Date.now() > end) throw new Error('events are missing from Postgres');
          await sleep(10);
        }
      },
    };
  }

  return {
    ...stack,
    pids,
    postgres,
    launcher: { url: stack.gatewayUrl, token: stack.adminToken },
    contender,
    async stop() {
      await postgres.end();
      await stack.stop();
      await rm(folder, { recursive: true });
    },
  };
}
