import type { DataSource } from 'typeorm';
import { hashToken } from '#auth/operators';
import { DEFAULT_WORKSPACE } from '#events';
import { ApiKeyRow } from '#store';

/** Sets the first admin key to `token`, which revokes the previous one. Without a token, nothing changes. */
export async function setFirstAdminKey(store: DataSource, token: string | undefined): Promise<void> {
  if (token === undefined) {
    if (await store.manager.existsBy(ApiKeyRow, { is_first: true })) return;
    throw new Error('There is no admin key yet: set CALLWARD_ADMIN_TOKEN.');
  }
  if (!/^[\x21-\x7e]+$/.test(token)) {
    throw new Error(
      'CALLWARD_ADMIN_TOKEN must be printable ASCII with no spaces, as it travels in a header.',
    );
  }
  await store.query(
    `INSERT INTO api_keys (workspace, name, role, scopes, token_hash, is_first, created_at)
     VALUES ($1, 'admin', 'admin', '{}', $2, true, now())
     ON CONFLICT (is_first) WHERE is_first DO UPDATE SET token_hash = excluded.token_hash`,
    [DEFAULT_WORKSPACE, hashToken(token)],
  );
}
