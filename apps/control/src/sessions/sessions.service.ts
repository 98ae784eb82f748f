import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Operator } from '#auth/operators';
import { sessionFields } from '#events';
import { EVERY_LABEL } from '#policy';
import { Problem } from '#runtime';
import { Conversations } from '#state';
import {
  conversationOf,
  describeSession,
  listSessions,
  Outbox,
  revokeSession,
  type SearchSessions,
  SessionRow,
  stageSession,
} from '#store';

const NO_SUCH_SESSION = new Problem('not_found', 'There is no such session.');
const NO_NATS = new Problem('unavailable', 'Labels cannot be read while NATS does not answer.');

@Injectable()
export class SessionsService {
  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
    private readonly conversations: Conversations,
  ) {}

  list({ workspace }: Operator, query: SearchSessions) {
    return listSessions(this.store, { workspace }, query);
  }

  async get({ workspace }: Operator, id: string) {
    const session = await this.store.manager.findOneBy(SessionRow, { workspace, id });
    return session ? describeSession(session) : NO_SUCH_SESSION;
  }

  async labels({ workspace }: Operator, id: string, mcpSession: string | undefined) {
    const session = await this.store.manager.findOneBy(SessionRow, { workspace, id });
    if (!session) return NO_SUCH_SESSION;
    const stored = await this.conversations
      .peekLabels(conversationOf(session), mcpSession)
      .catch(() => undefined);
    if (!stored) return NO_NATS;
    const labels = Object.entries(stored.labels).map(([label, source]) => ({ label, ...source }));
    return { labels, state_lost: EVERY_LABEL in stored.labels };
  }

  /** The time is part of the key of the labels, so every replica starts anew as soon as it has the session. */
  clearLabels({ workspace, name }: Operator, id: string) {
    return this.outbox.write(async (change) => {
      const where = { workspace, id };
      const session = await change.tx.findOne(SessionRow, { where, lock: { mode: 'pessimistic_write' } });
      if (!session) return NO_SUCH_SESSION;
      const cleared = { labels_cleared_at: new Date() };
      await change.tx.update(SessionRow, where, cleared);
      change.emit({ type: 'LabelsCleared', ...sessionFields(session), actor: name });
      stageSession(change, { ...session, ...cleared });
      return undefined;
    });
  }

  revoke({ workspace, name }: Operator, id: string) {
    return this.outbox.write(async (change) => {
      const found = await revokeSession(change, { workspace, id }, { actor: name });
      return found ? undefined : NO_SUCH_SESSION;
    });
  }
}
