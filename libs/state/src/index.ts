export { awaitReplicas } from './barrier.ts';
export { FILLED_KEY, StateBuckets } from './buckets.ts';
export {
  decodeEntry,
  encodeEntry,
  type Entries,
  type EntryChange,
  haltId,
  type HaltTarget,
  KEEP_EXPIRED_MS,
  keyOf,
  MAX_ENTRY_BYTES,
  type PinEntry,
  scopedId,
  type SessionEntry,
  type TokenKeyEntry,
} from './entries.ts';
export { inlineProgressBucket } from './inline-progress.ts';
export { Mirror, type View } from './mirror.ts';
export { Watch } from './watch.ts';
