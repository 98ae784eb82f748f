import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { hashToken, type Operator } from '#auth/operators';
import type { Refusal } from '#refusal';
import { Problem } from '#runtime';
import { ContextRow } from '#store';
import { noSuchContext, specFor } from '../sessions/new-session.ts';
import { type Entitlement, NO_SUCH_SCOPE, notProven, refuseProven } from './proof.ts';
import type { TicketRequest } from './schemas.ts';

const PREFIX = 'cwt_';
const NO_SUCH_TICKET = notProven(
  'The ticket is unknown, was used, has expired, or its key was deleted. Get a new one.',
);

export const isTicket = (proof: string) => proof.startsWith(PREFIX);

/** A ticket lets a workload open one session with a key of its own making. Only its hash is stored. */
@Injectable()
export class Tickets {
  constructor(private readonly store: DataSource) {}

  async issue(operator: Operator, request: TicketRequest) {
    const plan = specFor(operator, request);
    if (plan instanceof Problem) return plan;
    if (!(await this.store.manager.existsBy(ContextRow, { workspace: plan.workspace, name: plan.context }))) {
      return noSuchContext(plan.context);
    }
    const ticket = PREFIX + randomBytes(32).toString('base64url');
    const entitlement: Entitlement = { plan, seconds: request.session_seconds, actor: operator.name };
    await this.store.query(
      'WITH swept AS (DELETE FROM tickets WHERE expires_at < now()) INSERT INTO tickets VALUES ($1, $2, $3, $4)',
      [hashToken(ticket), JSON.stringify(entitlement), request.expires_at, operator.token_hash],
    );
    return { ticket, session_id: plan.id, expires_at: request.expires_at.toISOString() };
  }

  /** Uses the ticket up, whichever context is asked for. It is good only as long as the key that made it. */
  async redeem(ticket: string, context: string): Promise<Entitlement | Refusal> {
    const [[row]] = await this.store.query<[{ session: Entitlement }[]]>(
      `DELETE FROM tickets WHERE hash = $1 AND expires_at > $2
         AND (key_hash IS NULL OR EXISTS (SELECT FROM api_keys WHERE token_hash = key_hash)) RETURNING session`,
      [hashToken(ticket), new Date()],
    );
    if (!row) return NO_SUCH_TICKET;
    const { plan } = row.session;
    return plan.context === context ? row.session : refuseProven(NO_SUCH_SCOPE, { ...plan, context });
  }
}
