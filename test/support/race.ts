import { invoke } from './agent.ts';

/** Posts all the envelopes at once, to the gateways in turn. */
export function race(urls, envelopes) {
  return Promise.all(envelopes.map((envelope, n) => invoke(urls[n % urls.length], envelope)));
}

/** How many answers had each error code, with 200 for a success. */
export function tally(answers) {
  const counts = {};
  for (const { code = 200 } of answers) counts[code] = (counts[code] ?? 0) + 1;
  return counts;
}
