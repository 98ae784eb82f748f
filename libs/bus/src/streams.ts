import {
  JetStreamApiCodes,
  JetStreamApiError,
  type MsgRequest,
  type StoredMsg,
  StorageType,
  type StreamInfo,
} from '@nats-io/jetstream';
import type { Link } from './bus.ts';
import { eventStream, type StreamLayout } from './layout.ts';
import { mayMakeStreams } from './permissions.ts';

const LARGE_MESSAGE_BYTES = 128 * 1024;
const STORAGE_RESOURCES_EXCEEDED = 10047;

export function ensureEventStream(link: Link): Promise<StreamInfo> {
  return ensureStream(link, eventStream);
}

/** Makes the stream if it is missing, and this user may. One that exists is left as it is, so an operator may resize it. */
export async function ensureStream(link: Link, config: StreamLayout): Promise<StreamInfo> {
  try {
    return await link.jsm.streams.info(config.name);
  } catch (error) {
    if (!isApiError(error, JetStreamApiCodes.StreamNotFound)) throw error;
    if (!mayMakeStreams(link.user))
      throw new Error(`${config.name} is yet to be made by control, sessions or follow-up`);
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

function replicasFor({ nats }: Link): number {
  return nats.info?.cluster ? 3 : 1;
}

/** When the stream was made. Its sequence numbers start again when this changes. */
export function epochOf(stream: StreamInfo): number {
  return Date.parse(stream.created);
}

/** Whether the stream is so near its limit that it refuses some batches of events, or all. */
export function isFull({ config: { max_bytes, max_msgs }, state }: StreamInfo): boolean {
  if (max_msgs > 0 && state.messages >= max_msgs) return true;
  return max_bytes > 0 && max_bytes - state.bytes < Math.min(LARGE_MESSAGE_BYTES, max_bytes / 2);
}

/** Whether NATS refused to make a stream because its file storage is smaller than the streams' limits. */
export function isStorageTooSmall(error: unknown): boolean {
  return isApiError(error, STORAGE_RESOURCES_EXCEEDED);
}

export function isApiError(error: unknown, code: number): boolean {
  return error instanceof JetStreamApiError && error.code === code;
}
