export { createEvent, type NamedSession, newId, sessionFields, timeNow } from './create.ts';
export {
  type AuditEvent,
  DEFAULT_WORKSPACE,
  EVENT_TYPES,
  type EventFields,
  eventSchema,
  type EventType,
} from './event.ts';
export {
  MATCH_SUBJECTS,
  matchId,
  matchSubject,
  PARTITION_SUBJECTS,
  partitionSubject,
  publicMatchSubject,
} from './sequences.ts';
export {
  EVENT_SUBJECTS,
  replicaSubject,
  SESSION_REQUESTS,
  SPEND_REQUEST,
  type SpendReply,
  type SpendRequest,
  SPENT_ENVELOPE_SUBJECT,
  subjectOf,
} from './subjects.ts';
