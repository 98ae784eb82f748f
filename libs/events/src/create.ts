import type { AuditEvent, EventFields } from './event.ts';

export function createEvent(fields: EventFields): AuditEvent {
  return { id: newId(), time: new Date().toISOString(), ...fields };
}

/** A version 7 UUID. Ids that rise with time keep the audit table's indexes cheap to add to. */
export function newId(): string {
  const time = Date.now().toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${crypto.randomUUID().slice(15)}`;
}

export type NamedSession = Record<'workspace' | 'id' | 'context' | 'sub' | 'wid', string>;

/** The fields that tie an event to a session. */
export function sessionFields({ workspace, id, context, sub, wid }: NamedSession) {
  return { workspace, session_id: id, sub, scp: context, wid, exec_id: id };
}
