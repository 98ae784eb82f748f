import { LRUCache } from 'lru-cache';
import type { Bus } from '#bus';
import { CLEAN, type Labels } from '#policy';
import { type ConversationId, labelsKey, scopedId, type StoredLabels, type StoredTargets } from '#state';

/** In digests, each of which takes about 60 bytes. */
const BUDGET = 500_000;
const SIZE_OF_ENTRY = 8;

/** Whose labels: a session's, or those of one of its MCP sessions. */
export interface Scope {
  session: ConversationId;
  mcpSession?: string;
}

interface CachedLabels {
  labels: Labels;
  written: ReadonlySet<string>;
  isUnreadable?: true;
  /** Of all labels, from before these were read. While it is the same, these are complete. */
  version?: string;
}

const NO_LABELS: CachedLabels = { labels: CLEAN.labels, written: CLEAN.known };

/**
 * What this replica has seen of conversations. Their state only grows, so all that is here is true, though NATS
 * may have more. That is enough for most calls, which then need no read.
 */
export class ConversationCache {
  readonly #labels = new LRUCache<string, CachedLabels>({
    maxSize: BUDGET,
    sizeCalculation: ({ written }) => SIZE_OF_ENTRY + written.size,
  });
  readonly #known = new LRUCache<string, ReadonlySet<string>>({
    maxSize: BUDGET,
    sizeCalculation: ({ size }) => SIZE_OF_ENTRY + size,
  });

  constructor(bus: Bus) {
    // NATS may come back empty.
    bus.on('down', () => {
      this.#labels.clear();
      this.#known.clear();
    });
  }

  labels({ session, mcpSession }: Scope): CachedLabels {
    return this.#labels.get(labelsKey(session, mcpSession)) ?? NO_LABELS;
  }

  known({ session }: Scope): ReadonlySet<string> {
    return this.#known.get(scopedId(session.workspace, session.id)) ?? CLEAN.known;
  }

  setLabels(
    { session, mcpSession }: Scope,
    { labels, written, isUnreadable }: StoredLabels,
    version?: string,
  ): CachedLabels {
    const cached = { labels, written: new Set(written), isUnreadable, version };
    this.#labels.set(labelsKey(session, mcpSession), cached);
    return cached;
  }

  setKnown({ session }: Scope, { targets, links }: StoredTargets): ReadonlySet<string> {
    const known = new Set([...targets, ...links]);
    this.#known.set(scopedId(session.workspace, session.id), known);
    return known;
  }
}
