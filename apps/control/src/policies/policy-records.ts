import type { EntityManager } from 'typeorm';
import { stringifyJson } from '#json';
import type { Change } from '#outbox';
import type { PolicyInput, Rule, StoredPolicy } from '#policy';
import { PolicyRow, RuleRow, WorkspaceRow } from '#store';
import { type Author, noteChange } from '../config-changed.ts';

export async function loadPolicy(tx: EntityManager, row: PolicyRow): Promise<StoredPolicy> {
  const { id, workspace, name, default_verdict, shadow_mode, version } = row;
  const is_default = await tx.existsBy(WorkspaceRow, { name: workspace, default_policy_id: id });
  const rows = await tx.find(RuleRow, { where: { policy_id: id }, order: { id: 'ASC' } });
  const rules = rows.map((rule) => ({ id: rule.id, ...rule.definition }));
  return { id, name, is_default, default_verdict, shadow_mode, version, rules };
}

/** Creates a policy, or changes `old`. One that is the same as before keeps its version and its rules' ids. */
export async function savePolicy(
  change: Change,
  author: Author,
  old: PolicyRow | undefined,
  policy: PolicyInput,
  source_file: string | null,
): Promise<PolicyRow> {
  const { tx } = change;
  const { name, default_verdict, shadow_mode, rules } = policy;
  const before = old && asInput(await loadPolicy(tx, old));
  const fields = { workspace: author.workspace, name, default_verdict, shadow_mode, source_file };
  const row = await tx.save(PolicyRow, { version: 0, ...old, ...fields });
  if (!noteChange(change, author, ['policy', row.id], before, asInput(policy))) return row;

  if (stringifyJson(before?.rules) !== stringifyJson(rules)) await replaceRules(tx, row.id, rules);
  await tx.update(PolicyRow, row.id, { version: ++row.version });
  change.stage({ kind: 'policy', id: String(row.id), value: await loadPolicy(tx, row) });
  if (policy.is_default !== (before?.is_default ?? false)) {
    await setDefaultPolicy(change, row.workspace, policy.is_default ? row.id : null);
  }
  return row;
}

export async function deletePolicy(change: Change, author: Author, row: PolicyRow): Promise<void> {
  const policy = await loadPolicy(change.tx, row);
  if (policy.is_default) await setDefaultPolicy(change, row.workspace, null);
  await change.tx.delete(PolicyRow, row.id);
  change.stage({ kind: 'policy', id: String(row.id), value: undefined });
  noteChange(change, author, ['policy', row.id], asInput(policy), undefined);
}

// One pointer, not a flag on each policy: no gateway sees a moment with no default while it moves.
async function setDefaultPolicy(change: Change, workspace: string, default_policy_id: number | null) {
  await change.tx.update(WorkspaceRow, workspace, { default_policy_id });
  change.stage({ kind: 'workspace', id: workspace, value: { default_policy_id } });
}

// Ids rise in the order of the list, which is therefore the order of rules of one priority.
async function replaceRules(tx: EntityManager, policyId: number, rules: Rule[]): Promise<void> {
  await tx.delete(RuleRow, { policy_id: policyId });
  await tx.query(
    `INSERT INTO rules (policy_id, definition)
     SELECT $1, definition FROM unnest($2::text[]) WITH ORDINALITY AS list (definition, place) ORDER BY place`,
    [policyId, rules.map((rule) => stringifyJson(rule))],
  );
}

function asInput({ name, is_default, default_verdict, shadow_mode, rules }: PolicyInput): PolicyInput {
  return {
    name,
    is_default,
    default_verdict,
    shadow_mode,
    rules: rules.map((rule) => ({ ...rule, id: undefined })),
  };
}
