import { Injectable } from '@nestjs/common';
import { DataSource, In } from 'typeorm';
import type { Operator } from '#auth/operators';
import { Problem } from '#runtime';
import { ApiKeyRow, ContextRow, Outbox, pageOf } from '#store';
import { noteChange } from '../config-changed.ts';
import { lockWorkspace } from '../policies/policy-records.ts';
import { describeKey, issueKey } from './key-records.ts';
import type { CreateKey, ListKeys } from './schemas.ts';

/** For admins alone. They hold every scope of their workspace, so no key grants more than its maker has. */
@Injectable()
export class KeysService {
  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
  ) {}

  async list({ workspace }: Operator, { limit, cursor }: ListKeys) {
    const query = this.store
      .createQueryBuilder(ApiKeyRow, 'key')
      .where({ workspace })
      .orderBy({ name: 'ASC', id: 'ASC' })
      .limit(limit + 1);
    if (cursor) query.andWhere('(name, id) > (:...cursor)', { cursor });
    return pageOf(await query.getMany(), limit, ({ name, id }) => [name, id], describeKey);
  }

  create(operator: Operator, key: CreateKey) {
    return this.outbox.write(async (change) => {
      await lockWorkspace(change.tx, operator.workspace);
      // Events name a key's holder by its name. Keys that were stored with the same name keep working.
      if (await change.tx.existsBy(ApiKeyRow, { workspace: operator.workspace, name: key.name })) {
        return new Problem('conflict', `There is a key named "${key.name}" already.`, [
          { path: 'name', message: 'another key has this name' },
        ]);
      }
      const found = await change.tx.findBy(ContextRow, {
        workspace: operator.workspace,
        name: In(key.contexts),
      });
      const known = new Set(found.map(({ name }) => name));
      const faults = key.contexts.flatMap((name, at) =>
        known.has(name) ? [] : { path: ['contexts', at], message: `there is no context named "${name}"` },
      );
      return faults.length > 0 ? Problem.invalid(faults) : issueKey(change, operator, key);
    });
  }

  delete(operator: Operator, id: string) {
    return this.outbox.write(async (change) => {
      const where = { workspace: operator.workspace, id };
      const key = await change.tx.findOne(ApiKeyRow, { where, lock: { mode: 'pessimistic_write' } });
      if (!key) return new Problem('not_found', 'There is no such key.');
      if (key.is_first)
        return new Problem(
          'conflict',
          'This is the first admin key. To retire it, set CALLWARD_ADMIN_TOKEN anew.',
        );
      await change.tx.delete(ApiKeyRow, where);
      noteChange(change, operator, ['key', key.id], describeKey(key), undefined);
      return undefined;
    });
  }
}
