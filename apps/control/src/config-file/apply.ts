import type { Config } from '#config';
import { Problem } from '#runtime';
import { scopedId } from '#state';
import { type Change, ContextRow, lock, PolicyRow } from '#store';
import { deleteContext, saveContext } from '../contexts/context-records.ts';
import { deletePolicy, savePolicy } from '../policies/policy-records.ts';
import { ensureWorkspaces } from '../workspaces/workspaces.service.ts';

export interface FileContent extends Pick<Config, 'contexts' | 'policies' | 'oidc' | 'limits'> {
  path: string | null;
  digest: string | null;
}

const ACTOR = 'config file';

type Named = { workspace: string; name: string };

const idOf = ({ workspace, name }: Named) => scopedId(workspace, name);
const byId = <T extends Named>(items: T[]) => new Map(items.map((item) => [idOf(item), item]));
const authorIn = (workspace: string) => ({ workspace, name: ACTOR });

/** Makes the contexts and policies that the file owns the same as the file, and leaves all others alone. */
export async function applyFile(change: Change, file: FileContent): Promise<Problem | undefined> {
  const { tx } = change;
  await lock(tx, 'policies');
  const named = [...file.policies, ...file.contexts, ...file.oidc.flatMap(({ operators }) => operators)];
  await ensureWorkspaces(
    change,
    ACTOR,
    named.map(({ workspace }) => workspace),
  );
  await tx.query('SELECT FROM workspaces FOR NO KEY UPDATE');
  const policies = byId(await tx.find(PolicyRow));
  const contexts = byId(await tx.find(ContextRow));
  const clash = findClash('policy', file.policies, policies) ?? findClash('context', file.contexts, contexts);
  if (clash) return clash;

  for (const { workspace, ...policy } of file.policies) {
    const id = scopedId(workspace, policy.name);
    policies.set(id, await savePolicy(change, authorIn(workspace), policies.get(id), policy, file.path));
  }
  for (const { workspace, ...context } of file.contexts) {
    const policy =
      context.policy === undefined ? undefined : policies.get(scopedId(workspace, context.policy));
    const links = { policy_id: policy?.id ?? null, source_file: file.path };
    await saveContext(
      change,
      authorIn(workspace),
      contexts.get(scopedId(workspace, context.name)),
      context,
      links,
    );
  }

  for (const row of dropped(contexts, file.contexts))
    await deleteContext(change, authorIn(row.workspace), row);
  for (const row of dropped(policies, file.policies)) {
    const user = await tx.findOneBy(ContextRow, { policy_id: row.id });
    if (user)
      return new Problem('conflict', `The context "${user.name}" still names the policy "${row.name}".`);
    await deletePolicy(change, authorIn(row.workspace), row);
  }
  change.stage({ kind: 'config', id: 'applied', value: { digest: file.digest } });
  return undefined;
}

function findClash(kind: string, wanted: Named[], stored: Map<string, { source_file: string | null }>) {
  const taken = wanted.find((item) => stored.get(idOf(item))?.source_file === null);
  const detail = `A ${kind} named "${taken?.name}" was made through the API. Rename one of the two.`;
  return taken && new Problem('conflict', detail);
}

function dropped<Row extends Named & { source_file: string | null }>(
  stored: Map<string, Row>,
  wanted: Named[],
) {
  const kept = byId(wanted);
  return [...stored.values()].filter((row) => row.source_file !== null && !kept.has(idOf(row)));
}
