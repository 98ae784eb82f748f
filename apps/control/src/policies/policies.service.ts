import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager, MoreThan } from 'typeorm';
import type { z } from 'zod';
import type { Operator } from '#auth/operators';
import { Problem } from '#runtime';
import { ContextRow, Outbox, pageOf, PolicyRow } from '#store';
import { editPolicy, NO_SUCH_POLICY, PolicyEditor } from './policy-editor.ts';
import {
  deletePolicy,
  findDefaultPolicy,
  inOrderOfEvaluation,
  loadPolicy,
  lockWorkspace,
} from './policy-records.ts';
import type { listPoliciesSchema, PolicyRequests } from './schemas.ts';

@Injectable()
export class PoliciesService {
  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
    private readonly editor: PolicyEditor,
  ) {}

  async list({ workspace }: Operator, { limit, cursor }: z.output<typeof listPoliciesSchema>) {
    const { manager } = this.store;
    const where = { workspace, id: MoreThan(cursor?.[0] ?? 0) };
    const rows = await manager.find(PolicyRow, { where, order: { id: 'ASC' }, take: limit + 1 });
    const defaultPolicy = await findDefaultPolicy(manager, workspace);
    return pageOf(
      rows,
      limit,
      ({ id }) => [String(id)],
      (row) => ({
        ...row,
        workspace: undefined,
        approvers: row.approvers ?? undefined,
        known_targets: row.known_targets ?? undefined,
        conversation: row.conversation ?? undefined,
        is_default: row.id === defaultPolicy?.id,
      }),
    );
  }

  get({ workspace }: Operator, id: number) {
    return this.store.transaction('REPEATABLE READ', async (tx) => {
      const row = await tx.findOneBy(PolicyRow, { workspace, id });
      return row ? describePolicy(tx, row) : NO_SUCH_POLICY;
    });
  }

  create(operator: Operator, policy: PolicyRequests['createPolicy']) {
    return this.outbox.write(async (change) => {
      await lockWorkspace(change.tx, operator.workspace);
      const row = await this.editor.save(change, operator, undefined, policy);
      return row instanceof Problem ? row : describePolicy(change.tx, row);
    });
  }

  update(operator: Operator, { id, version, ...given }: PolicyRequests['updatePolicy']) {
    return this.outbox.write(async (change) => {
      const old = await editPolicy(change, operator, id);
      if (old instanceof Problem) return old;
      if (version !== undefined && version !== old.version) {
        return new Problem(
          'conflict',
          `The policy has changed, and is at version ${old.version}. Read it again.`,
        );
      }
      const stored = await loadPolicy(change.tx, old);
      const badId = checkRuleIds(given.rules ?? [], stored.rules);
      if (badId) return badId;
      const rules = given.rules?.map((rule) => ({ ...rule, policy_id: undefined })) ?? stored.rules;
      const approvers = given.approvers === null ? undefined : (given.approvers ?? stored.approvers);
      const row = await this.editor.save(change, operator, old, { ...stored, ...given, approvers, rules });
      return row instanceof Problem ? row : describePolicy(change.tx, row);
    });
  }

  delete(operator: Operator, id: number) {
    return this.outbox.write(async (change) => {
      const row = await editPolicy(change, operator, id);
      if (row instanceof Problem) return row;
      const user = await change.tx.findOneBy(ContextRow, { policy_id: id });
      if (user) return new Problem('conflict', `The context "${user.name}" names this policy.`);
      return deletePolicy(change, operator, row);
    });
  }
}

export async function describePolicy(tx: EntityManager, row: PolicyRow) {
  const { rules, ...policy } = await loadPolicy(tx, row);
  return {
    ...policy,
    source_file: row.source_file,
    rules: inOrderOfEvaluation(rules).map((rule) => ({ ...rule, policy_id: row.id })),
  };
}

function checkRuleIds(given: { id?: number }[], stored: { id: number }[]): Problem | undefined {
  const unclaimed = new Set(stored.map(({ id }) => id));
  const at = given.findIndex(({ id }) => id !== undefined && !unclaimed.delete(id));
  const message = 'is not a rule of this policy, or is listed twice; leave it out for a new rule';
  return at === -1 ? undefined : Problem.invalid([{ path: ['rules', at, 'id'], message }]);
}
