import { Inject, Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { digestOf, eventIn, type PayloadKey } from '#audit';
import type { Operator } from '#auth/operators';
import { Problem } from '#runtime';
import { Outbox } from '#store';
import { EvidenceService } from './evidence.service.ts';

export const PAYLOAD_KEYS = Symbol('the keys that open kept payloads');

export const keptPayloadSchema = z.object({
  event_id: z.string(),
  text: z.string().describe('The payload, as its digest was taken'),
  truncated: z.boolean().describe('Whether `text` is only the start of it'),
});

export type KeptPayload = z.infer<typeof keptPayloadSchema>;

@Injectable()
export class KeptPayloads {
  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
    private readonly evidenceService: EvidenceService,
    @Inject(PAYLOAD_KEYS) private readonly keys: PayloadKey[],
  ) {}

  /** Records the read before it returns the payload. */
  async read(operator: Operator, id: string): Promise<KeptPayload | Problem> {
    const row = await this.evidenceService.event(operator.workspace, id);
    const payload = row instanceof Problem ? row : await this.open(row.body);
    if (payload instanceof Problem) return payload;
    return (await this.noteReading(operator, 'event', payload.event_id)) ?? payload;
  }

  async noteReading(
    { workspace, name }: Operator,
    object: string,
    object_id?: string,
  ): Promise<Problem | undefined> {
    const recorded = await this.outbox.write(async (change) => {
      change.emit({ type: 'PayloadRead', workspace, actor: name, object, object_id });
    });
    return recorded instanceof Problem ? recorded : undefined;
  }

  /** The payload of a stored event. Whoever calls this has checked the operator's right to it. */
  async open(body: string): Promise<KeptPayload | Problem> {
    const { id = '', kept_digest, payload_truncated: truncated = false } = eventIn({ body });
    const [row] = await this.store.query<{ sealed: Buffer }[]>(
      'SELECT sealed FROM payloads WHERE event_id = $1',
      [id],
    );
    if (!row) return new Problem('not_found', 'No payload was kept for this event: see audit.payloads.');
    const text = this.unseal(row.sealed, kept_digest);
    return text instanceof Problem ? text : { event_id: id, text, truncated };
  }

  unseal(sealed: Buffer, kept_digest: string | undefined): string | Problem {
    const bytes = this.keys.map((key) => key.open(sealed)).find(Boolean);
    if (!bytes)
      return new Problem('conflict', 'No key in CALLWARD_PAYLOAD_KEY opens this payload, or it was changed.');
    // Anyone with the public key can encrypt a payload. Only the digest in the signed trail shows that this one is genuine.
    if (digestOf(bytes) !== kept_digest)
      return new Problem('conflict', 'The kept payload is not the one that was recorded.');
    return bytes.toString();
  }
}
