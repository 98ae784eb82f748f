import { randomBytes } from 'node:crypto';
import { hashToken } from '#auth/operators';
import { ApiKeyRow, type Change } from '#store';
import { type Author, noteChange } from '../config-changed.ts';
import type { CreateKey } from './schemas.ts';

/** Only the token's digest is stored, so the token is shown only in this reply. */
export async function issueKey(change: Change, author: Author, key: CreateKey) {
  const token = `cwk_${randomBytes(32).toString('base64url')}`;
  const row = {
    ...key,
    id: crypto.randomUUID(),
    workspace: author.workspace,
    token_hash: hashToken(token),
    is_first: false,
    created_at: new Date(),
  };
  await change.tx.insert(ApiKeyRow, row);
  noteChange(change, author, ['key', row.id], undefined, key);
  return { ...describeKey(row), token };
}

export function describeKey({ id, name, role, scopes, contexts, created_at }: ApiKeyRow) {
  return { id, name, role, scopes, contexts, created_at };
}
