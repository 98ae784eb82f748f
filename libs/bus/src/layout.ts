import { DiscardPolicy, type StreamConfig } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { EVENT_SUBJECTS, MATCH_SUBJECTS, publicMatchSubject } from '#events';

export type StreamLayout = Partial<StreamConfig> & { name: string };

export const EVENT_STREAM = 'CALLWARD_EVENTS';

/**
 * How long the stream remembers an envelope. It covers the 61 s in which a timestamp is fresh, the deadline
 * from check to dispatch, and 15 s of skew between gateways' clocks.
 */
export const DUPLICATE_WINDOW_MS = 90_000;

/** How long a replica may serve after it began its last renewal. A write waits no longer for a silent one. */
export const LEASE_MS = 3000;

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const MIB = 2 ** 20;

/** A full stream refuses new events. It never drops old ones: the audit writer removes what it has stored. */
export const eventStream: StreamLayout = {
  name: EVENT_STREAM,
  subjects: [EVENT_SUBJECTS],
  discard: DiscardPolicy.New,
  max_bytes: 4096 * MIB,
  duplicate_window: nanos(DUPLICATE_WINDOW_MS),
  republish: { src: MATCH_SUBJECTS, dest: publicMatchSubject('{{wildcard(1)}}') },
};

/** Every KV bucket. A new one also needs a place in permissions.ts. */
const BUCKETS = {
  callward_state: {},
  callward_leases: { max_age: nanos(LEASE_MS + 1000) },
  callward_approvals: { max_age: nanos(DAY_MS) },
  callward_spend: {},
  callward_sightings: { max_bytes: 64 * MIB },
  callward_inline_progress: {},
  callward_mcp_sessions: { max_age: nanos(7 * DAY_MS), max_bytes: 256 * MIB },
  callward_mcp_rounds: { max_age: nanos(HOUR_MS), max_bytes: 256 * MIB },
  callward_hook_decisions: { max_age: nanos(HOUR_MS), max_bytes: 64 * MIB },
  // As long as OpenAI keeps a response.
  callward_owed_answers: { max_age: nanos(30 * DAY_MS), max_bytes: 256 * MIB },
  // The longest session, and 30 days in which it can be resumed.
  callward_labels: { max_age: nanos(120 * DAY_MS) },
  // To lose a known target only holds a call, so the longest unchanged conversation makes room. With more
  // than this, the streams would not fit in the 5 GiB that operators have been told to allow.
  callward_targets: { max_age: nanos(30 * DAY_MS), max_bytes: 96 * MIB, discard: DiscardPolicy.Old },
  callward_grants: {},
  // Longer than a step of a sign-in may take.
  callward_sign_ins: { max_age: nanos(HOUR_MS / 4), max_bytes: 8 * MIB },
  callward_tracks: {},
  callward_bookmarks: {},
  callward_readers_calls: { max_age: nanos(3000) },
  callward_readers_matches: { max_age: nanos(3000) },
} satisfies Record<string, Partial<StreamConfig>>;

export type BucketName = keyof typeof BUCKETS;

/** Unlike a client library's bucket it takes no roll-ups, by which whoever may write one key could erase them all. */
export function bucketStream(name: BucketName): StreamLayout {
  return {
    name: `KV_${name}`,
    subjects: [`$KV.${name}.>`],
    max_msgs_per_subject: 1,
    discard: DiscardPolicy.New,
    ...BUCKETS[name],
  };
}

/** Every stream but those of rate limits, which follow from the contexts. */
export const FIXED_STREAMS = [eventStream, ...(Object.keys(BUCKETS) as BucketName[]).map(bucketStream)];

export interface RateWindow {
  calls: number;
  per_seconds: number;
}

export function rateSubject({ calls, per_seconds }: RateWindow, counter: string): string {
  return `callward.rate.${calls}.${per_seconds}.${counter}`;
}

/** Holds at most `calls` messages on each subject, and drops each after `per_seconds`. */
export function rateStream(window: RateWindow): StreamLayout {
  return {
    name: `CALLWARD_RATE_${window.calls}_${window.per_seconds}`,
    subjects: [rateSubject(window, '*')],
    max_age: nanos(window.per_seconds * 1000),
    max_msgs_per_subject: window.calls,
    discard: DiscardPolicy.New,
    discard_new_per_subject: true,
  };
}
