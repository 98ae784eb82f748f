import { Injectable } from '@nestjs/common';
import { DataSource, IsNull, MoreThan } from 'typeorm';
import { sessionFields } from '#events';
import type { Operator } from '#operator-auth';
import { Outbox } from '#outbox';
import type { SessionGrant } from '#seal';
import { Problem } from '#service';
import { ContextRow, pageOf, SessionRow } from '#store';
import { TokenIssuer } from '../tokens/token-issuer.ts';
import type { ListSessions, OpenSession } from './schemas.ts';
import { describeSession, sessionEntry } from './session-views.ts';

const NO_SUCH_SESSION = new Problem('not_found', 'There is no such session.');

@Injectable()
export class SessionsService {
  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
    private readonly tokens: TokenIssuer,
  ) {}

  async open(operator: Operator, request: OpenSession): Promise<SessionGrant | Problem> {
    const session = newSession(operator, request);
    const { grant, event: tokenIssued } = await this.tokens.issue(session);
    return this.outbox.write(async (change) => {
      const { tx } = change;
      if (!(await tx.existsBy(ContextRow, { workspace: session.workspace, name: session.context }))) {
        const message = `there is no context named "${session.context}"`;
        return Problem.invalid([{ path: ['security_context'], message }]);
      }
      const insert = tx.createQueryBuilder().insert().into(SessionRow).values(session);
      const { raw } = (await insert.orIgnore().returning('id').execute()) as { raw: unknown[] };
      if (raw.length === 0) return new Problem('conflict', `The session id "${session.id}" has been used.`);

      change.stage(sessionEntry(session), session.expires_at);
      change.emit({
        type: 'SessionCreated',
        ...sessionFields(session),
        actor: operator.name,
        public_key: request.public_key,
        expires_at: grant.expires_at,
      });
      change.emit(tokenIssued);
      return grant;
    });
  }

  /** The live sessions, newest first. */
  async list({ workspace }: Operator, { limit, cursor }: ListSessions) {
    const query = this.store
      .createQueryBuilder(SessionRow, 'session')
      .where({ workspace, revoked_at: IsNull(), expires_at: MoreThan(new Date()) })
      .orderBy({ created_at: 'DESC', id: 'DESC' })
      .limit(limit + 1);
    if (cursor) query.andWhere('(created_at, id) < (:...cursor)', { cursor });
    return pageOf(
      await query.getMany(),
      limit,
      (row) => [row.created_at.toISOString(), row.id],
      describeSession,
    );
  }

  async get({ workspace }: Operator, id: string) {
    const session = await this.store.manager.findOneBy(SessionRow, { workspace, id, revoked_at: IsNull() });
    return session ? describeSession(session) : NO_SUCH_SESSION;
  }

  /** Safe to repeat: a second call, too, returns only when every replica refuses the session. */
  revoke({ workspace, name }: Operator, id: string) {
    return this.outbox.write(async (change) => {
      const where = { workspace, id };
      const session = await change.tx.findOne(SessionRow, { where, lock: { mode: 'pessimistic_write' } });
      if (!session) return NO_SUCH_SESSION;
      if (!session.revoked_at) {
        await change.tx.update(SessionRow, where, { public_key: null, revoked_at: new Date() });
        change.emit({ type: 'SessionRevoked', ...sessionFields(session), actor: name });
      }
      change.stage(sessionEntry({ ...session, public_key: null }), session.expires_at);
      return { status: 'success', session_id: id };
    });
  }
}

function newSession(operator: Operator, request: OpenSession): SessionRow {
  return {
    workspace: operator.workspace,
    id: request.session_id,
    context: request.security_context,
    sub: request.sub ?? operator.name,
    wid: request.wid ?? request.session_id,
    public_key: request.public_key,
    allowed_tool_patterns: request.allowed_tool_patterns ?? null,
    opened_by: operator.id,
    created_at: new Date(),
    expires_at: request.expires_at,
    revoked_at: null,
  };
}
