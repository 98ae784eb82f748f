import type { EntityManager } from 'typeorm';
import { type AuditEvent, createEvent, type EventFields } from '#events';
import { encodeEntry, type EntryChange, KEEP_EXPIRED_MS, keyOf } from '#state';

/** An uncommitted write: its transaction, and the state entries and events that it produces. */
export class Change {
  readonly entries = new Map<string, { value: Buffer; eraseAt: Date | null }>();
  readonly events: AuditEvent[] = [];

  constructor(readonly tx: EntityManager) {}

  /**
   * Entries reach gateways in the order in which they are staged, so stage a policy before what names it.
   * An entry with `expiresAt` is later erased without notice: gateways drop it by their own clocks.
   */
  stage(change: EntryChange, expiresAt?: Date): void {
    const eraseAt = expiresAt ? new Date(expiresAt.getTime() + KEEP_EXPIRED_MS) : null;
    this.entries.set(keyOf(change), { value: encodeEntry(change), eraseAt });
  }

  emit(fields: EventFields): void {
    this.events.push(createEvent(fields));
  }
}
