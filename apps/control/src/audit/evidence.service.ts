import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import {
  eventIn,
  type Evidence,
  type SignedRow,
  readStatement,
  type Statement,
  statementSchema,
} from '#audit';
import { Problem } from '#runtime';
import { searchEvents } from '#store';

const signedRowSchema = z.object({
  seq: z.number(),
  body: z.string(),
  checkpoint: statementSchema.optional(),
});

export const evidenceSchema = z.object({
  event: signedRowSchema,
  session: signedRowSchema.optional(),
  token: signedRowSchema.optional(),
});

const TOKENS_PER_PAGE = 100;

/** Finds the signed rows that prove a call. The client verifies them. */
@Injectable()
export class EvidenceService {
  constructor(private readonly store: DataSource) {}

  async newestStatement(workspace: string): Promise<Statement | Problem> {
    const statement = await this.#statementAt(workspace, Number.MAX_SAFE_INTEGER);
    return statement ?? new Problem('not_found', 'This workspace has no readable checkpoint yet.');
  }

  /** `id` names an event, or a call and so its decision. */
  async event(workspace: string, id: string): Promise<{ seq: string; body: string } | Problem> {
    const [row] = await this.store.query<{ seq: string; body: string }[]>(
      `SELECT seq, body FROM events WHERE (id = $2 OR call_id = $2 AND body LIKE '%"payload\\_digest":%')
         AND CASE WHEN workspace = $1 THEN true END ORDER BY seq LIMIT 1`,
      [workspace, id],
    );
    return row ?? new Problem('not_found', 'No event or call has this id.');
  }

  async evidence(workspace: string, id: string): Promise<Evidence | Problem> {
    const row = await this.event(workspace, id);
    if (row instanceof Problem) return row;
    const event = await this.#signedRow(workspace, row);
    const { session_id, jti, signature } = eventIn(row);
    if (session_id === undefined || signature === undefined) return { event };
    const [session] = await searchEvents(this.store, workspace, { session_id, type: 'SessionCreated' }, 1);
    const token = await this.#token(workspace, session_id, jti);
    return {
      event,
      session: session && (await this.#signedRow(workspace, session)),
      token: token && (await this.#signedRow(workspace, token)),
    };
  }

  async #token(workspace: string, session_id: string, jti: string | undefined) {
    for (let cursor: [Date, string] | undefined; ;) {
      const search = { session_id, type: 'TokenIssued', cursor };
      const page = await searchEvents(this.store, workspace, search, TOKENS_PER_PAGE);
      const [found, last] = [page.find((row) => eventIn(row).jti === jti), page.at(-1)];
      if (found || !last) return found;
      cursor = [last.time, last.seq];
    }
  }

  async #signedRow(workspace: string, { seq, body }: { seq: string; body: string }): Promise<SignedRow> {
    return { seq: Number(seq), body, checkpoint: await this.#statementAt(workspace, seq) };
  }

  async #statementAt(workspace: string, seq: string | number): Promise<Statement | undefined> {
    const [row] = await this.store.query<{ body: string }[]>(
      'SELECT body FROM checkpoints WHERE workspace = $1 AND seq <= $2 ORDER BY seq DESC LIMIT 1',
      [workspace, seq],
    );
    return row && readStatement(row.body);
  }
}
