import { Refusal } from '#refusal';

/** For a request that has no envelope. */
export function unreadable(fault: string): Refusal {
  return new Refusal('MALFORMED_ENVELOPE', `The request is malformed: ${fault}.`);
}
