import { hash } from 'node:crypto';

/** Fixed, since a session must stay in its partition. So many matchers can work at once; more stand by. */
const PARTITIONS = 8;

/** The decisions that sequences count, one to a message. All those of a session are on one subject. */
export const PARTITION_SUBJECTS = Array.from({ length: PARTITIONS }, (_, n) => `callward.events.calls.${n}`);

export function partitionSubject(sessionId: string): string {
  let sum = 0;
  for (let at = 0; at < sessionId.length; at++) sum = (sum * 31 + sessionId.charCodeAt(at)) % 65_521;
  return `callward.events.calls.${sum % PARTITIONS}`;
}

export function matchSubject(workspace: string): string {
  return `callward.events.matches.${workspace}`;
}

export const MATCH_SUBJECTS = matchSubject('*');

/** Where users' own programs hear of matches. The stream repeats each one there as it stores it. */
export function publicMatchSubject(workspace: string): string {
  return `callward.sequence.matched.${workspace}`;
}

/** The same for the same rule, session and completing call. It begins as that call's id does, so it rises with time. */
export function matchId(ruleId: number, sessionId: string, callId: string): string {
  const hex = hash('sha256', `${ruleId} ${sessionId} ${callId}`);
  return `${callId.slice(0, 14)}7${hex.slice(0, 3)}-8${hex.slice(3, 6)}-${hex.slice(6, 18)}`;
}
