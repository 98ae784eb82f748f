import type { GatewayState } from './gateway-state.ts';
import { inGroups, type Track, type Tracks } from './tracks.ts';

/** How far our clock may be from the stream's. */
const SKEW_MS = 15_000;
const FIRST_ASK_MS = 5000;
const LONGEST_ASK_MS = 300_000;

/** A long sweep would hold up the partition's calls. What is left is found by the next one. */
const MAX_PER_SWEEP = 2000;

/**
 * Removes the tracks that no call can use any more: their windows have closed, or their session has ended.
 * Every call up to `reached` has been taken and committed.
 */
export async function sweep(tracks: Tracks, state: GatewayState, reached: number): Promise<void> {
  const now = Date.now();
  const finished: [string, Track][] = [];
  const quiet: [string, Track][] = [];
  for (const [session, track] of tracks) {
    const end = Math.min(track.endedAt ?? Infinity, track.inline ? Infinity : track.usefulUntil);
    if (Math.max(end, track.last.time) + SKEW_MS < reached) finished.push([session, track]);
    else if (end > now && (track.askAt ?? track.last.time + FIRST_ASK_MS) < now) quiet.push([session, track]);
    if (finished.length + quiet.length === MAX_PER_SWEEP) break;
  }
  await inGroups(finished, async ([session, { inline }]) => {
    if (inline) await state.eraseInlineProgress(session);
    await tracks.remove(session);
  });
  // A session is asked after less often the longer it has been quiet.
  await inGroups(quiet, async ([session, track]) => {
    if (await state.hasEnded(session, now)) track.endedAt = now;
    else track.askAt = now + Math.min(now - track.last.time, LONGEST_ASK_MS);
  });
}
