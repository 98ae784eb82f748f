import { Injectable } from '@nestjs/common';
import { DataSource, IsNull, MoreThan } from 'typeorm';
import { sessionFields } from '#events';
import type { Operator } from '#operator-auth';
import { Outbox } from '#outbox';
import { type BearerGrant, createBearerToken, hashBearerToken, type SessionGrant } from '#seal';
import { Problem } from '#service';
import { revokeSession, stageSession } from '#session-records';
import { ContextRow, pageOf, SessionRow } from '#store';
import { TokenIssuer } from '../tokens/token-issuer.ts';
import type { ListSessions, OpenSession } from './schemas.ts';
import { describeSession } from './describe.ts';

const NO_SUCH_SESSION = new Problem('not_found', 'There is no such session.');

@Injectable()
export class SessionsService {
  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
    private readonly tokens: TokenIssuer,
  ) {}

  async open(operator: Operator, request: OpenSession): Promise<SessionGrant | BearerGrant | Problem> {
    const session = newSession(operator, request);
    const { grant, event: tokenIssued } =
      request.auth === 'bearer' ? issueBearer(session) : await this.tokens.issue(session);
    return this.outbox.write(async (change) => {
      const { tx } = change;
      if (!(await tx.existsBy(ContextRow, { workspace: session.workspace, name: session.context }))) {
        const message = `there is no context named "${session.context}"`;
        return Problem.invalid([{ path: ['security_context'], message }]);
      }
      const insert = tx.createQueryBuilder().insert().into(SessionRow).values(session);
      const { raw } = (await insert.orIgnore().returning('id').execute()) as { raw: unknown[] };
      if (raw.length === 0) return new Problem('conflict', `The session id "${session.id}" has been used.`);

      stageSession(change, session);
      change.emit({
        type: 'SessionCreated',
        ...sessionFields(session),
        actor: operator.name,
        public_key: session.public_key ?? undefined,
        expires_at: grant.expires_at,
      });
      if (tokenIssued) change.emit(tokenIssued);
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
      const found = await revokeSession(change, { workspace, id }, { actor: name });
      return found ? { status: 'success', session_id: id } : NO_SUCH_SESSION;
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
    auth: request.auth ?? 'signed',
    public_key: request.auth === 'bearer' ? null : request.public_key,
    token_hash: null,
    allowed_tool_patterns: request.allowed_tool_patterns ?? null,
    opened_by: operator.id,
    created_at: new Date(),
    expires_at: request.expires_at,
    revoked_at: null,
  };
}

function issueBearer(session: SessionRow): { grant: BearerGrant; event?: undefined } {
  const { workspace, id } = session;
  const bearer_token = createBearerToken(workspace, id);
  session.token_hash = hashBearerToken(bearer_token);
  const expires_at = session.expires_at.toISOString();
  return { grant: { status: 'success', session_id: id, execution_id: id, bearer_token, expires_at } };
}
