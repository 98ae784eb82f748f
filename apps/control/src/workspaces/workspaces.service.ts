import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import type { Operator } from '#auth/operators';
import { Problem } from '#runtime';
import { ApiKeyRow, type Change, Outbox } from '#store';
import { noteChange } from '../config-changed.ts';
import { issueKey } from '../keys/key-records.ts';
import { lockWorkspace } from '../policies/policy-records.ts';

/** Creates the workspaces that are missing, and records a `ConfigChanged` in each. */
export async function ensureWorkspaces(change: Change, actor: string, names: string[]): Promise<void> {
  for (const { name } of await insertMissing(change.tx, names)) {
    noteChange(change, { workspace: name, name: actor }, ['workspace', name], undefined, { name });
  }
}

function insertMissing(tx: EntityManager, names: string[]) {
  return tx.query<{ name: string }[]>(
    'INSERT INTO workspaces (name) SELECT unnest($1::text[]) ON CONFLICT DO NOTHING RETURNING name',
    [names],
  );
}

@Injectable()
export class WorkspacesService {
  constructor(private readonly outbox: Outbox) {}

  /** Also issues the key of a workspace that has no admin key yet, such as one that the config file created. */
  create(operator: Operator, workspace: string) {
    return this.outbox.write(async (change) => {
      await ensureWorkspaces(change, operator.name, [workspace]);
      await lockWorkspace(change.tx, workspace);
      if (await change.tx.existsBy(ApiKeyRow, { workspace, role: 'admin' })) {
        return new Problem('conflict', `The workspace "${workspace}" exists, and has an admin key.`);
      }
      const author = { workspace, name: operator.name };
      const { token } = await issueKey(change, author, {
        name: 'admin',
        role: 'admin',
        scopes: [],
        contexts: [],
      });
      return { id: workspace, name: workspace, admin_token: token };
    });
  }
}
