import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Problem } from '#service';
import { ApiKeyRow } from '#store';
import type { Operator, Role } from './operator.ts';

export function hashToken(token: string): string {
  return hash('sha256', token);
}

@Injectable()
export class Authenticator {
  constructor(private readonly store: DataSource) {}

  /** `authorization` is the request's header of that name. */
  async authenticate(authorization: string | undefined): Promise<Operator | Problem> {
    const token = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
    if (!token) return new Problem('unauthenticated', 'Send an API key as "Authorization: Bearer <key>".');
    const key = await this.store.manager.findOneBy(ApiKeyRow, { token_hash: hashToken(token) });
    if (!key) return new Problem('unauthenticated', 'This is not a known API key.');
    return {
      id: key.id,
      name: key.name,
      workspace: key.workspace,
      role: key.role as Role,
      scopes: key.scopes,
      contexts: key.contexts,
    };
  }
}
