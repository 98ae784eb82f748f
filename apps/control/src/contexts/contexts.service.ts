import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager, In, MoreThan } from 'typeorm';
import type { Operator } from '#auth/operators';
import { parseJson, stringifyJson } from '#json';
import type { SecurityContext } from '#policy';
import { Problem } from '#runtime';
import { canonicalJson } from '#seal';
import { type Change, ContextRow, Outbox, pageOf, PolicyRow } from '#store';
import { ownedByFile } from '../file-owned.ts';
import { lockWorkspace } from '../policies/policy-records.ts';
import { deleteContext, saveContext } from './context-records.ts';
import type { ListContexts, ReplaceContext } from './schemas.ts';

const NO_SUCH_CONTEXT = new Problem('not_found', 'There is no such context.');
const CHANGED = new Problem('conflict', 'The context has changed since you read it.');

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
      await describe(this.store.manager, rows),
      limit,
      ({ name }) => [name],
      (context) => context,
    );
  }

  async get({ workspace }: Operator, name: string) {
    const [context] = await describe(
      this.store.manager,
      await this.store.manager.findBy(ContextRow, { workspace, name }),
    );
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
    const { id: _id, source_file: _file, replaces, ...context } = body;
    return this.#change(operator, context.name, async (change, old) => {
      if (!old) return NO_SUCH_CONTEXT;
      const [current] = await describe(change.tx, [old]);
      const isOutdated = replaces && canonicalText(current) !== canonicalText(replaces);
      return isOutdated ? CHANGED : save(change, operator, old, context);
    });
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
}

async function describe(manager: EntityManager, rows: ContextRow[]) {
  const policies = await manager.findBy(PolicyRow, { id: In(rows.map((row) => row.policy_id)) });
  const names = new Map<number | null, string>(policies.map(({ id, name }) => [id, name]));
  return rows.map(({ name, policy_id, definition, source_file }) => {
    return { id: name, name, policy: names.get(policy_id), ...definition, source_file };
  });
}

const canonicalText = (context: unknown) => canonicalJson(parseJson(stringifyJson(context)));

async function save(
  change: Change,
  operator: Operator,
  old: ContextRow | undefined,
  context: SecurityContext,
) {
  const faults = listsInPatterns(context);
  if (faults.length > 0) return Problem.invalid(faults);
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

/** `a, b` is one pattern, and would match no tool. */
function listsInPatterns({ deny_list, capabilities }: SecurityContext) {
  return [
    ...deny_list.map((pattern, at) => ({ pattern, path: ['deny_list', at] })),
    ...capabilities.map(({ tool_pattern: pattern }, at) => ({
      pattern,
      path: ['capabilities', at, 'tool_pattern'],
    })),
  ]
    .filter(({ pattern }) => /[,\s]/.test(pattern))
    .map(({ path }) => ({
      path,
      message: 'would match no tool: write one name or pattern, with no comma or space',
    }));
}
