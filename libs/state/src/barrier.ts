import { setTimeout as sleep } from 'node:timers/promises';
import { LEASE_MS } from '#bus';
import { replicaSubject } from '#events';
import type { Position, StateBuckets } from './buckets.ts';

const ASK_AGAIN_MS = 500;

/**
 * Resolves when no gateway can serve without the writes acknowledged so far: each has confirmed them, or its
 * lease has run out. A replica that registers later reads those writes before it serves.
 */
export async function awaitReplicas(buckets: StateBuckets): Promise<void> {
  // A little more than a lease, as two machines' clocks do not run at quite the same rate.
  const lapsedAt = performance.now() + LEASE_MS * 1.02;
  const [position, replicas] = await Promise.all([buckets.now(), buckets.replicas()]);
  await Promise.all(replicas.map((id) => awaitConfirmation(buckets, id, position, lapsedAt)));
}

async function awaitConfirmation({ bus }: StateBuckets, id: string, position: Position, lapsedAt: number) {
  for (let left; (left = lapsedAt - performance.now()) > 0;) {
    try {
      const timeout = Math.ceil(Math.min(left, ASK_AGAIN_MS));
      await bus.link.nats.request(replicaSubject(id), JSON.stringify(position), { timeout });
      return;
    } catch {
      await sleep(20);
    }
  }
}
