import { stringifyJson } from '#json';
import type { Change } from '#store';

/** Who is changing what belongs to which workspace. */
export interface Author {
  workspace: string;
  name: string;
}

/**
 * Leaves a `ConfigChanged` that names the fields which differ, never their values, and says whether any do.
 * `before` is missing for a new object, and `after` for a deleted one.
 */
export function noteChange(
  change: Change,
  author: Author,
  [object, id]: [kind: string, id: string | number],
  before: object | undefined,
  after: object | undefined,
): boolean {
  const [old, now] = [printed(before), printed(after)];
  const fields = [...new Set([...old.keys(), ...now.keys()])].filter((key) => old.get(key) !== now.get(key));
  if (fields.length === 0) return false;
  change.emit({
    type: 'ConfigChanged',
    workspace: author.workspace,
    actor: author.name,
    action: before ? (after ? 'updated' : 'deleted') : 'created',
    object,
    object_id: String(id),
    fields,
  });
  return true;
}

function printed(object: object = {}): Map<string, string> {
  return new Map(Object.entries(object).map(([key, value]) => [key, stringifyJson(value)]));
}
