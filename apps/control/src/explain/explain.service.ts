import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Operator } from '#auth/operators';
import type { Explanation } from '#authoring';
import type { AuditEvent } from '#events';
import { Problem } from '#runtime';
import { searchEvents } from '#store';
import type { Explain } from './schemas.ts';

@Injectable()
export class ExplainService {
  constructor(private readonly store: DataSource) {}

  async explain({ workspace }: Operator, { call: call_id }: Explain): Promise<Explanation | Problem> {
    const rows = await searchEvents(this.store, workspace, { call_id }, 100);
    const events = rows.map(({ body }) => JSON.parse(body) as AuditEvent).reverse();
    const event = events.findLast(({ code }) => code) ?? events[0];
    if (!event) return new Problem('not_found', `No event has the call id ${call_id}.`);
    const { code, reason: cause = 'No rule matched.' } = event;
    const outcome = code === undefined ? 'allowed' : event.type === 'ApprovalRequested' ? 'held' : 'refused';
    return { call_id, outcome, code, cause, event, events, labels: [], needs_args: false, notes: [] };
  }
}
