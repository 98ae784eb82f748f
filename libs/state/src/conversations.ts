import { hash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { AtomicStore, Bucket, Bus, Publisher } from '#bus';
import {
  EVERY_LABEL,
  type Labels,
  MAX_LINKS,
  MAX_TARGETS,
  UNTRUSTED,
  withDigests,
  WROTE_ANYTHING,
} from '#policy';
import { scopedId, type SessionEntry } from './entries.ts';

export type ConversationId = Pick<SessionEntry, 'workspace' | 'id' | 'created_at' | 'labels_cleared_at'>;
type SessionId = Pick<SessionEntry, 'workspace' | 'id'>;

/** What restricts a conversation, so that its loss must be noticed. */
export interface StoredLabels {
  labels: Labels;
  /** Digests that mark the links that the agent has written. */
  written: readonly string[];
  /** Never stored: set if the value cannot be read. The conversation then has no known target either. */
  isUnreadable?: true;
}

/** Digests of what a conversation may reach. To lose them only holds more calls. */
export interface StoredTargets {
  targets: readonly string[];
  links: readonly string[];
}

const NO_LABELS: StoredLabels = { labels: {}, written: [] };
const LOST: StoredLabels = { labels: { [EVERY_LABEL]: {} }, written: [WROTE_ANYTHING] };
const UNREADABLE: StoredLabels = { ...LOST, isUnreadable: true };
const NOT_RESUMED: StoredLabels = { labels: { [UNTRUSTED]: {} }, written: [] };
const NO_TARGETS: StoredTargets = { targets: [], links: [] };

const digests = z.array(z.string());
const labelsSchema = z.object({ labels: z.record(z.string(), z.object({})), written: digests });
const targetsSchema = z.object({ targets: digests, links: digests });

/** Clearing a session's labels gives it a new key, so a copy of the old ones can never hide a new label. */
export function labelsKey(
  { workspace, id, labels_cleared_at = 0 }: SessionId & Partial<ConversationId>,
  mcpSession?: string,
) {
  const key = `${scopedId(workspace, id)}.${labels_cleared_at}`;
  return mcpSession === undefined ? key : `${key}.${hash('sha256', mcpSession, 'base64url')}`;
}

/** The labels and known targets of conversations, in NATS. Each method rejects if NATS does not answer. */
export class Conversations {
  static readonly provider = {
    provide: Conversations,
    useFactory: (bus: Bus) => new Conversations(bus),
    inject: [Bus],
  };

  readonly #publisher: Publisher;
  readonly #labelsBucket: Bucket;
  readonly #labels: AtomicStore<StoredLabels>;
  readonly #targets: AtomicStore<StoredTargets>;
  #nextVersion?: Promise<string | undefined>;

  constructor(bus: Bus) {
    this.#publisher = new Publisher(bus);
    this.#labelsBucket = new Bucket(bus, 'callward_labels');
    this.#labels = new AtomicStore(this.#labelsBucket, this.#publisher);
    this.#targets = new AtomicStore(new Bucket(bus, 'callward_targets'), this.#publisher);
  }

  /** Gives the labels after `change`, which answers the same object to change nothing. */
  updateLabels(
    conversation: ConversationId,
    mcpSession: string | undefined,
    change = (stored: StoredLabels) => stored,
  ): Promise<StoredLabels> {
    const updating = this.#labels.update(
      labelsKey(conversation, mcpSession),
      () => this.#whenMissing(conversation),
      (stored) => {
        if (!labelsSchema.validate(stored)) return [stored, UNREADABLE];
        const next = change(stored);
        return [next, next];
      },
    );
    return updating.catch(ifUnreadable(UNREADABLE));
  }

  /** Changes whenever any conversation's labels do. All who ask in one turn share a request that leaves after them. */
  labelsVersion(): Promise<string | undefined> {
    return (this.#nextVersion ??= setImmediate().then(() => {
      this.#nextVersion = undefined;
      return this.#labelsBucket.version();
    }));
  }

  /** For a service that may not write them. */
  async peekLabels(conversation: ConversationId, mcpSession?: string): Promise<StoredLabels> {
    const found = await this.#labels
      .read(labelsKey(conversation, mcpSession))
      .catch(ifUnreadable({ state: UNREADABLE }));
    if (!found) return this.#whenMissing(conversation);
    return labelsSchema.validate(found.state) ? found.state : UNREADABLE;
  }

  async readTargets({ workspace, id }: SessionId): Promise<StoredTargets> {
    const found = await this.#targets.read(scopedId(workspace, id)).catch(ifUnreadable(undefined));
    return found && targetsSchema.validate(found.state) ? found.state : NO_TARGETS;
  }

  addTargets({ workspace, id }: SessionId, targets: readonly string[], links: readonly string[] = []) {
    const updating = this.#targets.update(
      scopedId(workspace, id),
      () => NO_TARGETS,
      (stored) => {
        const kept = targetsSchema.validate(stored) ? stored : NO_TARGETS;
        const next = {
          targets: withDigests(kept.targets, targets, MAX_TARGETS),
          links: withDigests(kept.links, links, MAX_LINKS),
        };
        return [next.targets === kept.targets && next.links === kept.links ? stored : next, next];
      },
    );
    return updating.catch(ifUnreadable(NO_TARGETS));
  }

  /** Gives a new session the state of the one whose conversation it continues. With none, it is `untrusted`. */
  async resume(session: SessionId, earlier: ConversationId | undefined): Promise<void> {
    const { labels, written, isUnreadable } = earlier ? await this.peekLabels(earlier) : NOT_RESUMED;
    await this.#labelsBucket.put(labelsKey(session), JSON.stringify({ labels, written }));
    if (!earlier || isUnreadable) return;
    const { targets, links } = await this.readTargets(earlier);
    await this.addTargets(session, targets, links);
  }

  onApplicationShutdown(): void {
    this.#publisher.close();
  }

  /** A conversation with no entry has no labels, unless it is older than the bucket, or than an entry can be. */
  async #whenMissing({
    created_at,
    labels_cleared_at: since = created_at,
  }: ConversationId): Promise<StoredLabels> {
    const completeSince = Math.max(await this.#labelsBucket.epoch(), Date.now() - this.#labelsBucket.keptMs);
    return since > completeSince ? NO_LABELS : LOST;
  }
}

function ifUnreadable<Value>(value: Value): (error: unknown) => Value {
  return (error) => {
    if (error instanceof SyntaxError) return value;
    throw error;
  };
}
