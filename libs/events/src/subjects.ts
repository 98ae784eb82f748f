import type { AuditEvent } from './event.ts';

/** A message on these subjects holds any number of events of one type, as JSON Lines. */
export const EVENT_SUBJECTS = 'callward.events.>';

/** For an empty message that only uses up an envelope, such as one that listed tools. */
export const SPENT_ENVELOPE_SUBJECT = 'callward.events.spent';

export function subjectOf({ type }: Pick<AuditEvent, 'type'>): string {
  return `callward.events.${type}`;
}

/** What the gateway may ask of `sessions`. */
export const SESSION_REQUESTS = {
  open: 'callward.sessions.open',
  list: 'callward.sessions.list',
  get: 'callward.sessions.get',
  revoke: 'callward.sessions.revoke',
  task: 'callward.sessions.task',
  ticket: 'callward.sessions.ticket',
  attest: 'callward.sessions.attest',
  refresh: 'callward.sessions.refresh',
  oauth: 'callward.sessions.oauth',
} as const;

/** Where a gateway asks `control` what a session had spent, when NATS has lost the sum. */
export const SPEND_REQUEST = 'callward.spend.recount';

export interface SpendRequest {
  workspace: string;
  session_id: string;
  /** In Unix milliseconds. There is no sum until every event from before this is in Postgres. */
  before: number;
}

export interface SpendReply {
  microcents?: number;
}

/** Where a writer asks one gateway replica for its word that a change is in force. */
export function replicaSubject(replicaId: string): string {
  return `callward.replicas.${replicaId}`;
}
