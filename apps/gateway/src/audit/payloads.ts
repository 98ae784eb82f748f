import { Injectable } from '@nestjs/common';
import { digestOf, payloadLine, sealPayload } from '#audit';
import { Bus } from '#bus';
import type { AuditEvent } from '#events';
import { canonicalJson } from '#seal';
import type { RecordedRequest } from './recorded-request.ts';
import { GatewaySettings } from '../settings.ts';

const MAX_KEPT_BYTES = 512 * 1024;

/** With `audit.payloads`, adds a call's payload to the message of its decision, encrypted for `control` alone. */
@Injectable()
export class Payloads {
  constructor(
    private readonly settings: GatewaySettings,
    private readonly bus: Bus,
  ) {}

  messageOf(event: AuditEvent, { payload }: RecordedRequest): string {
    const key = this.settings.current.payloadPublicKey;
    if (key === undefined || payload === undefined) return JSON.stringify(event);
    const whole = Buffer.isBuffer(payload) ? payload : Buffer.from(canonicalJson(payload));
    // Half a message leaves room for base64 and the event. The cut is never within a character.
    let end = Math.min(whole.length, MAX_KEPT_BYTES, (this.bus.link.nats.info?.max_payload ?? 0) >> 1);
    while (((whole[end] ?? 0) & 0xc0) === 0x80) end--;
    const kept = whole.subarray(0, end);
    const marks = { kept_digest: digestOf(kept), payload_truncated: end < whole.length || undefined };
    return `${JSON.stringify({ ...event, ...marks })}\n${payloadLine(event.id, sealPayload(kept, key))}`;
  }
}
