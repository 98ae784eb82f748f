import { Bucket, type Bus } from '#bus';

/** Each session's progress in the sequences with `enforce: inline`. Gateways write it; the matcher clears it away. */
export function inlineProgressBucket(bus: Bus): Bucket {
  return new Bucket(bus, 'callward_inline_progress');
}
