import {
  DiscardPolicy,
  JetStreamApiCodes,
  JetStreamApiError,
  type MsgRequest,
  RetentionPolicy,
  type StoredMsg,
  StorageType,
  type StreamConfig,
  type StreamInfo,
} from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { EVENT_SUBJECTS, MATCH_SUBJECTS, publicMatchSubject } from '#events';
import type { Link } from './bus.ts';

export const EVENT_STREAM = 'CALLWARD_EVENTS';

/**
 * How long the stream remembers an envelope. It covers the 61 s in which a timestamp is fresh, the deadline
 * from check to dispatch, and 15 s of skew between gateways' clocks.
 */
export const DUPLICATE_WINDOW_MS = 90_000;

/** A full stream refuses new events. It never drops old ones: the audit writer removes what it has stored. */
export function ensureEventStream(link: Link): Promise<StreamInfo> {
  return ensureStream(link, {
    name: EVENT_STREAM,
    subjects: [EVENT_SUBJECTS],
    retention: RetentionPolicy.Limits,
    discard: DiscardPolicy.New,
    max_bytes: 4 * 2 ** 30,
    duplicate_window: nanos(DUPLICATE_WINDOW_MS),
    republish: { src: MATCH_SUBJECTS, dest: publicMatchSubject('{{wildcard(1)}}') },
  });
}

/** Makes the stream if it is missing. One that exists is left as it is, so an operator may resize it. */
export async function ensureStream(
  link: Link,
  config: Partial<StreamConfig> & { name: string },
): Promise<StreamInfo> {
  try {
    return await link.jsm.streams.info(config.name);
  } catch (error) {
    if (!isApiError(error, JetStreamApiCodes.StreamNotFound)) throw error;
    return link.jsm.streams.add({ storage: StorageType.File, num_replicas: replicasFor(link), ...config });
  }
}

/** The first message on `subject` whose number is at least `seq`. */
export function nextMessage(
  { jsm }: Link,
  stream: string,
  subject: string,
  seq: number,
): Promise<StoredMsg | null> {
  // The server takes this request, although the client's type offers it for direct reads alone.
  return jsm.streams.getMessage(stream, { seq, next_by_subj: subject } as MsgRequest);
}

export function replicasFor({ nats }: Link): number {
  return nats.info?.cluster ? 3 : 1;
}

/** When the stream was made. Its sequence numbers start again when this changes. */
export function epochOf(stream: StreamInfo): number {
  return Date.parse(stream.created);
}

export function isApiError(error: unknown, code: number): boolean {
  return error instanceof JetStreamApiError && error.code === code;
}
