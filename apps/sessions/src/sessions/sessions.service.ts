import { Injectable } from '@nestjs/common';
import { DataSource, IsNull } from 'typeorm';
import type { Operator } from '#auth/operators';
import { type EventFields, sessionFields } from '#events';
import { targetsInTask } from '#policy';
import { Problem } from '#runtime';
import { type BearerGrant, createBearerToken, hashBearerToken, type SessionGrant } from '#seal';
import { Conversations } from '#state';
import {
  conversationOf,
  describeSession,
  findHalt,
  listSessions,
  type ListSessions,
  Outbox,
  revokeSession,
  SessionRow,
} from '#store';
import { SessionWriter } from './session-writer.ts';
import { grantOf } from './grant.ts';
import { newSession, type SessionSpec, specFor } from './new-session.ts';
import type { OpenSession } from './schemas.ts';

/** A page reaches the gateway in one NATS message, which may have 1 MiB. */
const MAX_PAGE_BYTES = 900_000;
const NO_SUCH_SESSION = new Problem('not_found', 'There is no such session.');
const NOT_A_LAUNCHER = new Problem(
  'forbidden',
  'Use a launcher key here. This credential can do more than an agent should.',
);

@Injectable()
export class SessionsService {
  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
    private readonly sessionWriter: SessionWriter,
    private readonly conversations: Conversations,
  ) {}

  async open(operator: Operator, request: OpenSession): Promise<SessionGrant | BearerGrant | Problem> {
    if (request.launcher_only && operator.role !== 'launcher') return NOT_A_LAUNCHER;
    const spec = specFor(operator, request, request.session_id);
    if (spec instanceof Problem) return spec;
    const grant = await this.#create(operator, spec, request);
    if (grant instanceof Problem) return grant;

    // Only now is the id known to be new. Nobody has the token until both of these are stored.
    const { task, resumes } = request;
    if (resumes) {
      const where = { ...reachOf(operator), id: String(resumes) };
      const earlier = resumes === true ? null : await this.store.manager.findOneBy(SessionRow, where);
      await this.conversations.resume(spec, earlier ? conversationOf(earlier) : undefined);
    }
    if (task) await this.conversations.addTargets(spec, targetsInTask(task));
    return grant;
  }

  /** It takes the credential that opens sessions, so that an agent cannot add to its own task. */
  async addTask(operator: Operator, id: string, task: string) {
    const where = { ...reachOf(operator), id, revoked_at: IsNull() };
    const session = await this.store.manager.findOneBy(SessionRow, where);
    if (!session) return NO_SUCH_SESSION;
    const unrecorded = await this.outbox.write(async (change) =>
      change.emit({ type: 'TaskAdded', ...sessionFields(session), actor: operator.name }),
    );
    if (unrecorded instanceof Problem) return unrecorded;
    await this.conversations.addTargets(session, targetsInTask(task));
    return { status: 'success', session_id: id };
  }

  async #create(operator: Operator, spec: SessionSpec, request: OpenSession) {
    const { expires_at, task, resumes } = request;
    const fields = { ...sessionFields(spec), actor: operator.name };
    const events: EventFields[] = task ? [{ type: 'TaskAdded', ...fields }] : [];
    if (resumes)
      events.push({
        type: 'ConversationResumed',
        ...fields,
        object_id: resumes === true ? undefined : resumes,
      });
    if (request.auth !== 'bearer') {
      const session = newSession(spec, { auth: 'signed', expires_at, public_key: request.public_key });
      return this.sessionWriter.createSigned(session, operator.name, ...events);
    }
    const bearer_token = createBearerToken(spec.workspace, spec.id);
    const session = newSession(spec, {
      auth: 'bearer',
      expires_at,
      token_hash: hashBearerToken(bearer_token),
    });
    return (
      (await this.sessionWriter.create(session, operator.name, ...events)) ?? {
        ...grantOf(session),
        bearer_token,
      }
    );
  }

  /** The live sessions, newest first. A page may be shorter than was asked. */
  async list(operator: Operator, query: ListSessions): ReturnType<typeof listSessions> {
    const page = await listSessions(this.store, reachOf(operator), query);
    if (page.items.length <= 1 || Buffer.byteLength(JSON.stringify(page)) <= MAX_PAGE_BYTES) return page;
    return this.list(operator, { ...query, limit: page.items.length >> 1 });
  }

  async get(operator: Operator, id: string) {
    const session = await this.store.manager.findOneBy(SessionRow, {
      ...reachOf(operator),
      id,
      revoked_at: IsNull(),
    });
    if (!session) return NO_SUCH_SESSION;
    const halt = await findHalt(this.store.manager, { workspace: operator.workspace, session_id: id });
    return { ...describeSession(session), halted: halt !== undefined };
  }

  revoke(operator: Operator, id: string) {
    return this.outbox.write(async (change) => {
      const found = await revokeSession(change, { ...reachOf(operator), id }, { actor: operator.name });
      return found ? { status: 'success', session_id: id } : NO_SUCH_SESSION;
    });
  }
}

/** A launcher knows only of the sessions that it opened. */
function reachOf({ workspace, role, id }: Operator) {
  return role === 'launcher' ? { workspace, opened_by: id } : { workspace };
}
