import { z } from 'zod';
import { isJsonObject, type Json, type JsonObject } from '#json';
import { Refusal } from '#refusal';

export const PROTOCOL = 'seal/v1';

/** How far an envelope's timestamp may be from the gateway's clock, either way. */
export const FRESHNESS_SECONDS = 30;

const envelopeSchema = z.object(
  {
    protocol: z.literal(PROTOCOL, `protocol must be "${PROTOCOL}"`),
    security_token: z.string('security_token must be a string'),
    signature: z.string('signature must be a string'),
    container_id: z.string('container_id must be a string').nullish(),
    timestamp: z
      .union(
        [z.iso.datetime({ offset: true, abort: true }), z.int()],
        'timestamp must be RFC 3339 or whole Unix seconds',
      )
      .transform((time) => (typeof time === 'number' ? time : Math.floor(Date.parse(time) / 1000))),
    payload: z.custom<JsonObject>(isJsonObject, 'payload must be one JSON-RPC request'),
  },
  'it must be a JSON object',
);

/** An envelope of the right shape, with its timestamp in Unix seconds. Nothing in it is trusted yet. */
export type Envelope = z.output<typeof envelopeSchema>;

export function readEnvelope(value: Json): Envelope | Refusal {
  const { data, error } = envelopeSchema.safeParse(value);
  return data ?? malformed(error.issues.map((issue) => issue.message).join('; '));
}

export function malformed(fault: string): Refusal {
  return new Refusal('MALFORMED_ENVELOPE', `The envelope is malformed: ${fault}.`);
}
