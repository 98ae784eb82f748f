import { randomUUID } from 'node:crypto';
import type { AuditEvent, EventFields } from './event.ts';

export function createEvent(fields: EventFields): AuditEvent {
  return { id: newId(), time: timeNow(), ...fields };
}

/** A version 7 UUID. Ids that rise with time keep the audit table's indexes cheap to add to. */
export function newId(): string {
  return readClock().idPrefix + randomUUID().slice(15);
}

export function timeNow(): string {
  return readClock().text;
}

let clock = { ms: 0, text: '', idPrefix: '' };

// Printing a time is slow, and many events share a millisecond.
function readClock() {
  const ms = Date.now();
  if (ms !== clock.ms) {
    const hex = ms.toString(16).padStart(12, '0');
    clock = { ms, text: new Date(ms).toISOString(), idPrefix: `${hex.slice(0, 8)}-${hex.slice(8)}-7` };
  }
  return clock;
}

export type NamedSession = Record<'workspace' | 'id' | 'context' | 'sub' | 'wid', string>;

/** The fields that tie an event to a session. */
export function sessionFields({ workspace, id, context, sub, wid }: NamedSession) {
  return { workspace, session_id: id, sub, scp: context, wid, exec_id: id };
}
