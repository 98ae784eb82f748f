import { Refusal } from '#refusal';
import { log } from '#runtime';
import { counter } from '#runtime/telemetry';

const WARN_EVERY_MS = 10_000;

const overloaded = (why: string) =>
  new Refusal('UNAVAILABLE', `${why}, and nothing ran. Try again shortly.`, { retry_after_seconds: 1 });

const REFUSALS = {
  backlog: overloaded('The gateway gets more calls than it can judge'),
  room: overloaded('The gateway has too much in flight'),
  address: overloaded('This address has too much in flight'),
  session: overloaded('This session has too much in flight'),
  target: overloaded('Too many requests are waiting for the same thing as this one'),
};

export type Cause = keyof typeof REFUSALS;

export const NO_CAPACITY_FOR_REPLY = new Refusal(
  'RESULT_WITHHELD',
  'The tool ran, but the gateway has no room for so large a reply. Ask for less, or for fewer at once.',
);

const shedRequests = counter(
  { name: 'callward_shed_total', help: 'Requests refused for lack of room.' },
  'cause',
);
for (const cause of Object.keys(REFUSALS)) shedRequests(cause);
let warnedAt = -Infinity;

/** Counts a request that is shed, and gives its refusal. */
export function shed(cause: Cause): Refusal {
  shedRequests(cause).add();
  if (performance.now() - warnedAt > WARN_EVERY_MS) {
    warnedAt = performance.now();
    log.warn({ cause }, 'shedding load');
  }
  return REFUSALS[cause];
}
