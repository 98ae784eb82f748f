import { Injectable } from '@nestjs/common';
import type { Change } from '#outbox';
import { Problem } from '#service';
import { PolicyRow } from '#store';
import { type Author, noteChange } from '../config-changed.ts';
import { ownedByFile } from '../file-owned.ts';
import { ControlSettings } from '../settings.ts';
import { findDefaultPolicy, lockWorkspace, type PolicyDraft, savePolicy } from './policy-records.ts';

export const NO_SUCH_POLICY = new Problem('not_found', 'There is no such policy.');

/** Locks the workspace, and finds a policy in it that the API may change. */
export async function editPolicy(
  { tx }: Change,
  { workspace }: Author,
  id: number,
): Promise<PolicyRow | Problem> {
  await lockWorkspace(tx, workspace);
  const [row] = await tx.query<PolicyRow[]>('SELECT * FROM policies WHERE workspace = $1 AND id = $2', [
    workspace,
    id,
  ]);
  return row ? (ownedByFile('policy', row) ?? row) : NO_SUCH_POLICY;
}

/** What the API checks before it saves a whole policy. */
@Injectable()
export class PolicyEditor {
  constructor(private readonly settings: ControlSettings) {}

  /** The workspace must be locked. */
  async save(change: Change, author: Author, old: PolicyRow | undefined, policy: PolicyDraft) {
    const { workspace } = author;
    const namesake = await change.tx.findOneBy(PolicyRow, { workspace, name: policy.name });
    if (namesake && namesake.id !== old?.id) {
      return (
        ownedByFile('policy', namesake) ??
        new Problem('conflict', `There is a policy named "${policy.name}" already.`)
      );
    }
    const ousted = policy.is_default ? await findDefaultPolicy(change.tx, workspace) : null;
    if (ousted && ousted.id !== old?.id) {
      const problem = ownedByFile('default policy', ousted);
      if (problem) return problem;
      noteChange(change, author, ['policy', ousted.id], { is_default: true }, { is_default: false });
    }
    return this.overLimit(policy.rules.length) ?? savePolicy(change, author, old, policy, null);
  }

  overLimit(rules: number): Problem | undefined {
    const most = this.settings.limits.rules_per_policy;
    if (rules <= most) return undefined;
    return Problem.invalid([{ path: ['rules'], message: `a policy may have at most ${most} rules` }]);
  }
}
