import { Injectable } from '@nestjs/common';
import type { EventFields } from '#events';
import { Problem } from '#runtime';
import type { SessionGrant } from '#seal';
import { scopedId } from '#state';
import { type Change, ContextRow, Outbox, type SessionRow, stageSession } from '#store';
import { TokenIssuer } from '../tokens/token-issuer.ts';
import { noSuchContext, sessionCreated } from './new-session.ts';

const MAX_BATCH = 200;
const MAX_WAITING = 5000;
const BUSY = new Problem('unavailable', 'Too many sessions are being opened. Try again shortly.');

interface PendingSession {
  session: SessionRow;
  events: EventFields[];
  resolve(problem: Problem | undefined): void;
  reject(error: unknown): void;
}

/** Stores new sessions. Those that arrive during one write share the next: one commit, one wait for the replicas. */
@Injectable()
export class SessionWriter {
  readonly #waiting: PendingSession[] = [];
  #isWriting = false;

  constructor(
    private readonly outbox: Outbox,
    private readonly tokens: TokenIssuer,
  ) {}

  /** Resolves to undefined once every replica knows the session. */
  create(session: SessionRow, actor: string, ...more: EventFields[]): Promise<Problem | undefined> {
    if (this.#waiting.length >= MAX_WAITING) return Promise.resolve(BUSY);
    return new Promise((resolve, reject) => {
      this.#waiting.push({ session, events: [sessionCreated(session, actor), ...more], resolve, reject });
      if (!this.#isWriting) void this.#writeAll();
    });
  }

  async createSigned(
    session: SessionRow,
    actor: string,
    ...more: EventFields[]
  ): Promise<SessionGrant | Problem> {
    const { grant, event } = await this.tokens.issue(session);
    return (await this.create(session, actor, event, ...more)) ?? grant;
  }

  async #writeAll(): Promise<void> {
    this.#isWriting = true;
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.splice(0, MAX_BATCH);
      try {
        const refused = await this.outbox.write((change) => store(change, batch));
        for (const one of batch) one.resolve(refused instanceof Problem ? refused : refused.get(one));
      } catch (error) {
        for (const one of batch) one.reject(error);
      }
    }
    this.#isWriting = false;
  }
}

/** Returns the sessions that were not stored, each with the reason. */
async function store(change: Change, batch: PendingSession[]): Promise<Map<PendingSession, Problem>> {
  const contexts = await knownContexts(change, batch);
  const refused = new Map<PendingSession, Problem>();
  const candidates = new Map<string, PendingSession>();
  for (const one of batch) {
    const { workspace, id, context } = one.session;
    if (!contexts.has(scopedId(workspace, context))) refused.set(one, noSuchContext(context));
    else if (candidates.has(scopedId(workspace, id))) refused.set(one, idUsed(id));
    else candidates.set(scopedId(workspace, id), one);
  }

  const inserted = await insert(change, [...candidates.values()]);
  for (const [key, one] of candidates) {
    if (inserted.has(key)) {
      stageSession(change, one.session);
      for (const event of one.events) change.emit(event);
    } else refused.set(one, idUsed(one.session.id));
  }
  return refused;
}

async function knownContexts({ tx }: Change, batch: PendingSession[]): Promise<Set<string>> {
  const wanted = new Map(
    batch.map(({ session: { workspace, context } }) => [
      scopedId(workspace, context),
      { workspace, name: context },
    ]),
  );
  const rows = await tx.find(ContextRow, {
    select: { workspace: true, name: true },
    where: [...wanted.values()],
  });
  return new Set(rows.map(({ workspace, name }) => scopedId(workspace, name)));
}

// In a fixed order, so that two processes with the same ids cannot deadlock.
async function insert({ tx }: Change, batch: PendingSession[]): Promise<Set<string>> {
  const rows = await tx.query<Pick<SessionRow, 'workspace' | 'id'>[]>(
    `INSERT INTO sessions SELECT * FROM json_populate_recordset(NULL::sessions, $1) ORDER BY workspace, id
     ON CONFLICT DO NOTHING RETURNING workspace, id`,
    [JSON.stringify(batch.map(({ session }) => session))],
  );
  return new Set(rows.map(({ workspace, id }) => scopedId(workspace, id)));
}

function idUsed(id: string): Problem {
  return new Problem('conflict', `The session id "${id}" has been used.`);
}
