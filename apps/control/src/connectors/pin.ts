import type { JsonObject } from '#json';
import type { ObservedTool } from '#state';

export interface Version {
  digest: string;
  definition: JsonObject;
  seen_at: string;
}

/** What is on record about one tool. While it has `changes`, every replica refuses calls to it. */
export interface Pin {
  workspace: string;
  connector: string;
  key: string;
  name: string;
  pinned: Version;
  /** Oldest first. */
  changes: Version[];
  /** By replica: an earlier definition that it still listed when the pinned one was accepted. */
  lagging: Record<string, string>;
}

/** A definition that changes with every listing must not grow the record without end. */
const MAX_CHANGES = 10;

/** The pin after a definition was observed, or undefined if nothing changes. */
export function withObserved(pin: Pin | undefined, observed: ObservedTool, seen_at: string): Pin | undefined {
  const { digest, definition, ...tool } = observed;
  const version = { digest, definition, seen_at };
  if (!pin) return { ...tool, pinned: version, changes: [], lagging: {} };
  if ([pin.pinned, ...pin.changes].some((known) => known.digest === digest)) return undefined;
  return { ...pin, changes: [...pin.changes, version].slice(-MAX_CHANGES) };
}

/**
 * Pins the newest definition that is still listed, so a change that the server has taken back is not what gets
 * accepted. `listed` gives each replica's digest. One that has not caught up may go on with what it has.
 */
export function accepted(pin: Pin, listed: ReadonlyMap<string, string>): Pin {
  const known = [pin.pinned, ...pin.changes];
  const digests = new Set(listed.values());
  const pinned = known.findLast(({ digest }) => digests.has(digest)) ?? known.at(-1) ?? pin.pinned;
  const lagging = [...listed].filter(
    ([replica, digest]) =>
      digest !== pinned.digest &&
      (pin.lagging[replica] === digest || known.some((each) => each.digest === digest)),
  );
  return { ...pin, pinned, changes: [], lagging: Object.fromEntries(lagging) };
}
