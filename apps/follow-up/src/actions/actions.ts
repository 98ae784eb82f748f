import { Injectable } from '@nestjs/common';
import type { AuditEvent } from '#events';
import { Problem } from '#runtime';
import { type Change, Outbox, revokeSession, setHalt } from '#store';
import { Deliveries } from '../webhooks/deliveries.ts';
import { Webhooks } from '../webhooks/webhooks.ts';

const ACTOR = 'follow-up';

@Injectable()
export class Actions {
  constructor(
    private readonly outbox: Outbox,
    private readonly webhooks: Webhooks,
    private readonly deliveries: Deliveries,
  ) {}

  /** A match's id commits with its effects, so one that comes again cannot undo what an operator did since. */
  async takeFor(matches: AuditEvent[]): Promise<void> {
    const written = await this.outbox.write(async (change) => {
      const rows = await change.tx.query<{ id: string }[]>(
        'INSERT INTO followed_matches SELECT unnest($1::text[]) ON CONFLICT DO NOTHING RETURNING id',
        [matches.map(({ id }) => id)],
      );
      const fresh = new Set(rows.map(({ id }) => id));
      for (const match of matches.filter(({ id }) => fresh.delete(id))) {
        for (const action of match.actions ?? []) await this.#take(change, match, action);
      }
    });
    if (written instanceof Problem) throw new Error(written.detail);
  }

  async #take(change: Change, match: AuditEvent, action: string): Promise<void> {
    const [type = '', name = ''] = action.split(':');
    const failure = await this.#attempt(change, match, type, name);
    const { workspace, session_id, sub, rule_id, rule_label } = match;
    change.emit({
      type: 'FollowUpExecuted',
      workspace,
      session_id,
      sub,
      rule_id,
      rule_label,
      cause_id: match.id,
      follow_up: type,
      connector: type === 'halt_connector' ? name : undefined,
      webhook: type === 'webhook' ? name : undefined,
      status: failure ? 'failed' : 'ok',
      reason: failure,
    });
  }

  /** Returns the reason if the action failed. */
  async #attempt(change: Change, match: AuditEvent, type: string, name: string): Promise<string | undefined> {
    const { workspace, session_id = '', reason } = match;
    const halt = { workspace, halted: true, actor: ACTOR, reason };
    switch (type) {
      case 'revoke_session': {
        const found = await revokeSession(change, { workspace, id: session_id }, { actor: ACTOR, reason });
        return found ? undefined : 'There is no such session.';
      }
      case 'halt_session':
        return (await setHalt(change, { ...halt, session_id }))?.detail;
      case 'halt_connector':
        return (await setHalt(change, { ...halt, connector: name }))?.detail;
      case 'webhook': {
        const webhook = this.webhooks.find(workspace, name);
        if (!webhook) return 'The config file no longer defines this webhook.';
        // A webhook that subscribes to every match already gets this one from the audit trail.
        if (!webhook.events.includes('SequenceMatched')) await this.deliveries.add(change.tx, name, match);
        return undefined;
      }
      default:
        return 'This release does not know the action.';
    }
  }
}
