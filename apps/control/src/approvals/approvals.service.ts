import { Injectable } from '@nestjs/common';
import { DataSource, LessThan, MoreThan } from 'typeorm';
import { Authenticator, type Operator } from '#auth/operators';
import { parseJson } from '#json';
import { log, Problem } from '#runtime';
import { Conversations, HOLD_MS, type Review } from '#state';
import { ApprovalRow, Outbox, type Page, pageOf, SessionRow } from '#store';
import { endApproval } from './end.ts';
import { Holds } from './holds.ts';
import { refuseDecision } from './may-decide.ts';
import type { Approval, ApprovalDecision, ListApprovals } from './schemas.ts';

const NO_NATS = new Problem('unavailable', 'Approvals cannot be read while NATS does not answer.');
const NO_SUCH_APPROVAL = new Problem('not_found', 'There is no such approval.');
const NOT_DELIVERED = new Problem(
  'unavailable',
  'The decision is saved, and takes effect when NATS answers again.',
);

const NOT_REMEMBERED = new Problem(
  'unavailable',
  'The call is approved, but its targets are not remembered: the conversation is full, or NATS did not answer.',
);

@Injectable()
export class ApprovalsService {
  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
    private readonly holds: Holds,
    private readonly authenticator: Authenticator,
    private readonly conversations: Conversations,
  ) {}

  async list({ workspace }: Operator, query: ListApprovals): Promise<Page<Approval> | Problem> {
    if (!(await this.#caughtUp())) return NO_NATS;
    const { state, session_id, order, cursor, limit } = query;
    const [after, direction] = order === 'oldest' ? [MoreThan, 'ASC' as const] : [LessThan, 'DESC' as const];
    const rows = await this.store.manager.find(ApprovalRow, {
      where: {
        workspace,
        ...(state && { state }),
        ...(session_id && { session_id }),
        ...(cursor && { id: after(cursor[0]) }),
      },
      order: { id: direction },
      take: limit + 1,
    });
    const reviews = await this.holds.reviewsOf(rows.filter((row) => row.state === 'pending'));
    return pageOf(
      rows,
      limit,
      ({ id }) => [id],
      (row) => describe(row, reviews.get(row.id)),
    );
  }

  async get({ workspace }: Operator, id: string): Promise<Approval | Problem> {
    if (!(await this.#caughtUp())) return NO_NATS;
    const row = await this.store.manager.findOneBy(ApprovalRow, { id, workspace });
    if (!row) return NO_SUCH_APPROVAL;
    const reviews = await this.holds.reviewsOf(row.state === 'pending' ? [row] : []);
    return describe(row, reviews.get(id));
  }

  /** The first decision stands. When this returns, every replica applies it to a retry of the call. */
  async decide(
    operator: Operator,
    id: string,
    { decision, reason, remember }: ApprovalDecision,
  ): Promise<Approval | Problem> {
    if (!(await this.#caughtUp())) return NO_NATS;
    const decided = await this.outbox.write(async (change) => {
      const where = { id, workspace: operator.workspace };
      const row = await change.tx.findOne(ApprovalRow, { where, lock: { mode: 'pessimistic_write' } });
      if (!row) return NO_SUCH_APPROVAL;
      const state = row.state === 'pending' && row.expires_at <= new Date() ? 'expired' : row.state;
      const by = row.decided_by && state !== 'expired' ? ` by ${row.decided_by}` : '';
      if (state !== 'pending') return new Problem('conflict', `This approval is already ${state}${by}.`);
      const session = await change.tx.findOneBy(SessionRow, { workspace: row.workspace, id: row.session_id });
      const refused = refuseDecision(
        operator,
        { ...row.request, opened_by: session?.opened_by },
        decision,
        this.authenticator.oidc.length > 0,
      );
      if (refused) return refused;
      return endApproval(
        change,
        row,
        decision === 'approve' ? 'approved' : 'rejected',
        operator.name,
        reason,
      );
    });
    if (decided instanceof Problem) return decided;
    // Before the held call is released, so that the agent's next call finds them known.
    const isRemembered = !remember || (await this.#remember(decided));
    return this.holds.deliver(decided).then(
      () => (isRemembered ? describe(decided) : NOT_REMEMBERED),
      () => NOT_DELIVERED,
    );
  }

  async #remember(row: ApprovalRow): Promise<boolean> {
    try {
      const digests = await this.holds.targetsOf(row);
      const { targets } = await this.conversations.addTargets(
        { workspace: row.workspace, id: row.session_id },
        digests,
      );
      return digests.every((digest) => targets.includes(digest));
    } catch (err) {
      log.warn({ err }, 'could not remember the targets of an approval');
      return false;
    }
  }

  async #caughtUp(): Promise<boolean> {
    try {
      await this.holds.catchUp();
      return true;
    } catch (err) {
      log.warn({ err }, 'could not read the approvals');
      return false;
    }
  }
}

function describe(row: ApprovalRow, review?: Review): Approval {
  const { id, state, used, session_id, expires_at, decided_by, decided_at } = row;
  const { oid: _, ...request } = row.request;
  return {
    id,
    state,
    used,
    session_id,
    ...request,
    ...(review && {
      ...(parseJson(review.json, Infinity) as Pick<Approval, 'args'>),
      truncated: review.truncated,
    }),
    created_at: new Date(expires_at.getTime() - HOLD_MS).toISOString(),
    expires_at: expires_at.toISOString(),
    decided_by,
    decided_at: decided_at?.toISOString() ?? null,
    reason: row.reason ?? undefined,
  };
}
