import { Injectable } from '@nestjs/common';
import { DataSource, In, MoreThan } from 'typeorm';
import type { Operator } from '#auth/operators';
import type { SecurityContext } from '#policy';
import { Problem } from '#runtime';
import { type Change, ContextRow, Outbox, pageOf, PolicyRow } from '#store';
import { ownedByFile } from '../file-owned.ts';
import { lockWorkspace } from '../policies/policy-records.ts';
import { deleteContext, saveContext } from './context-records.ts';
import type { ListContexts, ReplaceContext } from './schemas.ts';

const NO_SUCH_CONTEXT = new Problem('not_found', 'There is no such context.');

@Injectable()
export class ContextsService {
  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
  ) {}

  async list({ workspace }: Operator, { limit, cursor }: ListContexts) {
    const where = { workspace, name: MoreThan(cursor?.[0] ?? '') };
    const rows = await this.store.manager.find(ContextRow, {
      where,
      order: { name: 'ASC' },
      take: limit + 1,
    });
    return pageOf(
      await this.#describe(rows),
      limit,
      ({ name }) => [name],
      (context) => context,
    );
  }

  async get({ workspace }: Operator, name: string) {
    const [context] = await this.#describe(await this.store.manager.findBy(ContextRow, { workspace, name }));
    return context ?? NO_SUCH_CONTEXT;
  }

  create(operator: Operator, context: SecurityContext) {
    return this.#change(operator, context.name, async (change, old) =>
      old
        ? new Problem('conflict', `There is a context named "${old.name}" already.`)
        : save(change, operator, undefined, context),
    );
  }

  replace(operator: Operator, body: ReplaceContext) {
    const { id: _id, source_file: _file, ...context } = body;
    return this.#change(operator, context.name, async (change, old) =>
      old ? save(change, operator, old, context) : NO_SUCH_CONTEXT,
    );
  }

  delete(operator: Operator, name: string) {
    return this.#change(operator, name, async (change, old) =>
      old ? deleteContext(change, operator, old) : NO_SUCH_CONTEXT,
    );
  }

  #change<T>(
    { workspace }: Operator,
    name: string,
    work: (change: Change, old: ContextRow | null) => Promise<T>,
  ) {
    return this.outbox.write(async (change) => {
      await lockWorkspace(change.tx, workspace);
      const old = await change.tx.findOneBy(ContextRow, { workspace, name });
      return (old && ownedByFile('context', old)) ?? work(change, old);
    });
  }

  async #describe(rows: ContextRow[]) {
    const policies = await this.store.manager.findBy(PolicyRow, { id: In(rows.map((row) => row.policy_id)) });
    const names = new Map<number | null, string>(policies.map(({ id, name }) => [id, name]));
    return rows.map(({ name, policy_id, definition, source_file }) => {
      return { id: name, name, policy: names.get(policy_id), ...definition, source_file };
    });
  }
}

async function save(
  change: Change,
  operator: Operator,
  old: ContextRow | undefined,
  context: SecurityContext,
) {
  const { workspace } = operator;
  const policy =
    context.policy === undefined
      ? undefined
      : await change.tx.findOneBy(PolicyRow, { workspace, name: context.policy });
  if (policy === null)
    return Problem.invalid([{ path: ['policy'], message: `there is no policy named "${context.policy}"` }]);
  await saveContext(change, operator, old, context, { policy_id: policy?.id ?? null, source_file: null });
  return { id: context.name, ...context, source_file: null };
}
