import type { SecurityContext } from '#policy';
import { scopedId } from '#state';
import { type Change, ContextRow } from '#store';
import { type Author, noteChange } from '../config-changed.ts';

/** Creates a context, or changes `old`. `policy_id` is what the name in `context.policy` stands for. */
export async function saveContext(
  change: Change,
  author: Author,
  old: ContextRow | undefined,
  context: SecurityContext,
  { policy_id, source_file }: Pick<ContextRow, 'policy_id' | 'source_file'>,
): Promise<void> {
  const { name, policy: _, ...definition } = context;
  const row = { workspace: author.workspace, name, policy_id, definition, source_file };
  await change.tx.save(ContextRow, row);
  if (noteChange(change, author, ['context', name], old && fieldsOf(old), fieldsOf(row))) {
    change.stage({ kind: 'context', id: scopedId(row.workspace, name), value: { context, policy_id } });
  }
}

export async function deleteContext(change: Change, author: Author, row: ContextRow): Promise<void> {
  const { workspace, name } = row;
  await change.tx.delete(ContextRow, { workspace, name });
  change.stage({ kind: 'context', id: scopedId(workspace, name), value: undefined });
  noteChange(change, author, ['context', name], fieldsOf(row), undefined);
}

function fieldsOf({ name, policy_id, definition }: ContextRow) {
  return { name, policy: policy_id ?? undefined, ...definition };
}
