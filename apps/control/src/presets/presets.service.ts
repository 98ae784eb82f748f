import { Injectable } from '@nestjs/common';
import type { Operator } from '#auth/operators';
import { AUTONOMY_LEVELS, AUTONOMY_PRESETS, presetRulesFor, RULE_PRESETS, type RulePreset } from '#policy';
import { Problem } from '#runtime';
import { type Change, Outbox, PolicyRow } from '#store';
import { ownedByFile } from '../file-owned.ts';
import { describePolicy } from '../policies/policies.service.ts';
import { editPolicy, PolicyEditor } from '../policies/policy-editor.ts';
import { loadPolicy, lockWorkspace, type PolicyDraft } from '../policies/policy-records.ts';

const AUTONOMY_POLICY = 'autonomy';
const LOWEST_PRIORITY = -(2 ** 31);

@Injectable()
export class PresetsService {
  constructor(
    private readonly outbox: Outbox,
    private readonly editor: PolicyEditor,
  ) {}

  copyInto(operator: Operator, policyId: number, name: RulePreset['name']) {
    return this.outbox.write(async (change) => {
      const old = await editPolicy(change, operator, policyId);
      if (old instanceof Problem) return old;
      const presets = RULE_PRESETS.filter((preset) => preset.name === name);
      return this.#save(change, operator, old, await loadPolicy(change.tx, old), presets);
    });
  }

  /** Every level writes the same policy, so the rules that were added under one level stay under the next. */
  setAutonomy(operator: Operator, level: keyof typeof AUTONOMY_LEVELS) {
    return this.outbox.write(async (change) => {
      const { workspace } = operator;
      await lockWorkspace(change.tx, workspace);
      const old = (await change.tx.findOneBy(PolicyRow, { workspace, name: AUTONOMY_POLICY })) ?? undefined;
      const rules = old ? (await loadPolicy(change.tx, old)).rules : [];
      const policy = { name: AUTONOMY_POLICY, is_default: true, ...AUTONOMY_LEVELS[level], rules };
      return (
        (old && ownedByFile('policy', old)) ??
        this.#save(change, operator, old, policy, AUTONOMY_PRESETS[level])
      );
    });
  }

  async #save(
    change: Change,
    operator: Operator,
    old: PolicyRow | undefined,
    policy: PolicyDraft,
    presets: readonly RulePreset[],
  ) {
    const added = presetRulesFor(policy.rules, presets);
    if (added.some(({ priority }) => priority < LOWEST_PRIORITY)) {
      return new Problem(
        'conflict',
        'No priority is left ahead of the first rule of this policy. Raise that one.',
      );
    }
    const row = await this.editor.save(change, operator, old, {
      ...policy,
      rules: [...added, ...policy.rules],
    });
    return row instanceof Problem ? row : describePolicy(change.tx, row);
  }
}
