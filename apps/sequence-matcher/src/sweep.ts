import type { GatewayState } from './gateway-state.ts';
import { inGroups, type SessionProgress, type ProgressStore } from './progress-store.ts';

/** How far our clock may be from the stream's. */
const SKEW_MS = 15_000;
const FIRST_CHECK_MS = 5000;
const LONGEST_CHECK_MS = 300_000;

/** A long sweep would hold up the partition's calls. What is left is found by the next one. */
const MAX_PER_SWEEP = 2000;

/**
 * Removes the progress that no call can use any more: its windows have closed, or its session has ended.
 * Every call up to `reached` has been matched and committed.
 */
export async function sweep(store: ProgressStore, state: GatewayState, reached: number): Promise<void> {
  const now = Date.now();
  const finished: [string, SessionProgress][] = [];
  const idle: [string, SessionProgress][] = [];
  for (const [session, saved] of store) {
    const end = Math.min(saved.endedAt ?? Infinity, saved.inline ? Infinity : saved.usefulUntil);
    if (Math.max(end, saved.last.time) + SKEW_MS < reached) finished.push([session, saved]);
    else if (end > now && (saved.checkSessionAt ?? saved.last.time + FIRST_CHECK_MS) < now)
      idle.push([session, saved]);
    if (finished.length + idle.length === MAX_PER_SWEEP) break;
  }
  await inGroups(finished, async ([session, { inline }]) => {
    if (inline) await state.eraseInlineProgress(session);
    await store.remove(session);
  });
  // The longer a session has been idle, the less often we check whether it has ended.
  await inGroups(idle, async ([session, saved]) => {
    if (await state.hasEnded(session, now)) saved.endedAt = now;
    else saved.checkSessionAt = now + Math.min(now - saved.last.time, LONGEST_CHECK_MS);
  });
}
