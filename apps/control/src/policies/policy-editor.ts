import { Injectable } from '@nestjs/common';
import { type Rule, sequenceProblems } from '#policy';
import { Problem } from '#runtime';
import { type Change, PolicyRow } from '#store';
import { type Author, noteChange } from '../config-changed.ts';
import { ownedByFile } from '../file-owned.ts';
import { ControlSettings } from '../settings.ts';
import {
  findDefaultPolicy,
  loadPolicy,
  lockWorkspace,
  type PolicyDraft,
  savePolicy,
} from './policy-records.ts';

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
    const sameName = await change.tx.findOneBy(PolicyRow, { workspace, name: policy.name });
    if (sameName && sameName.id !== old?.id) {
      return (
        ownedByFile('policy', sameName) ??
        new Problem('conflict', `There is a policy named "${policy.name}" already.`)
      );
    }
    const oldDefault = policy.is_default ? await findDefaultPolicy(change.tx, workspace) : null;
    if (oldDefault && oldDefault.id !== old?.id) {
      const problem = ownedByFile('default policy', oldDefault);
      if (problem) return problem;
      noteChange(change, author, ['policy', oldDefault.id], { is_default: true }, { is_default: false });
    }
    const problems = sequenceProblems(policy.rules, this.settings.actionTargets(workspace));
    if (problems.length > 0) {
      return Problem.invalid(
        problems.map(({ rule, path, message }) => ({ path: ['rules', rule, ...path], message })),
      );
    }
    return this.overLimit(policy.rules.length) ?? savePolicy(change, author, old, policy, null);
  }

  /** For one rule that is saved alone, beside the others of its policy. */
  async checkSequence(
    { tx }: Change,
    policy: PolicyRow,
    id: number,
    rule: Rule,
  ): Promise<Problem | undefined> {
    if (!rule.sequence) return undefined;
    const others = (await loadPolicy(tx, policy)).rules.filter((other) => other.id !== id);
    const problems = sequenceProblems([...others, rule], this.settings.actionTargets(policy.workspace));
    const own = problems.filter((problem) => problem.rule === others.length);
    return own.length > 0 ? Problem.invalid(own) : undefined;
  }

  overLimit(rules: number): Problem | undefined {
    const most = this.settings.limits.rules_per_policy;
    if (rules <= most) return undefined;
    return Problem.invalid([{ path: ['rules'], message: `a policy may have at most ${most} rules` }]);
  }
}
