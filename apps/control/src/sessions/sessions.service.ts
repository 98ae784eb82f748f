import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Operator } from '#auth/operators';
import { Problem } from '#runtime';
import { listLiveSessions, type ListSessions, Outbox, revokeSession } from '#store';

@Injectable()
export class SessionsService {
  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
  ) {}

  list({ workspace }: Operator, query: ListSessions) {
    return listLiveSessions(this.store, { workspace }, query);
  }

  revoke({ workspace, name }: Operator, id: string) {
    return this.outbox.write(async (change) => {
      const found = await revokeSession(change, { workspace, id }, { actor: name });
      return found ? undefined : new Problem('not_found', 'There is no such session.');
    });
  }
}
