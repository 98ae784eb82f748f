import sodium from 'sodium-native';
import { z } from 'zod';
import { tryParseJson } from './lines.ts';

/** Encrypts with a libsodium sealed box: the gateway that does so cannot read it back. */
export function sealPayload(payload: Buffer, publicKey: string): Buffer {
  const sealed = Buffer.alloc(payload.length + sodium.crypto_box_SEALBYTES);
  sodium.crypto_box_seal(sealed, payload, Buffer.from(publicKey, 'hex'));
  return sealed;
}

/** The X25519 key that opens kept payloads. */
export class PayloadKey {
  readonly #public = Buffer.alloc(sodium.crypto_box_PUBLICKEYBYTES);
  readonly #secret = Buffer.alloc(sodium.crypto_box_SECRETKEYBYTES);

  constructor(seed: string) {
    sodium.crypto_box_seed_keypair(this.#public, this.#secret, Buffer.from(seed, 'hex'));
  }

  get publicKey(): string {
    return this.#public.toString('hex');
  }

  open(sealed: Buffer): Buffer | undefined {
    if (sealed.length < sodium.crypto_box_SEALBYTES) return undefined;
    const payload = Buffer.alloc(sealed.length - sodium.crypto_box_SEALBYTES);
    return sodium.crypto_box_seal_open(payload, sealed, this.#public, this.#secret) ? payload : undefined;
  }
}

const payloadLineSchema = z.strictObject({ payload_of: z.guid(), sealed: z.string() });

/** Follows its event in one message, so both are stored or neither. It is no event, and other readers skip it. */
export function payloadLine(eventId: string, sealed: Buffer): string {
  return `{"payload_of":"${eventId}","sealed":"${sealed.toString('base64')}"}`;
}

export function readPayloadLine(text: string): { eventId: string; sealed: Buffer } | undefined {
  const line = payloadLineSchema.safeParse(tryParseJson(text)).data;
  return line && { eventId: line.payload_of, sealed: Buffer.from(line.sealed, 'base64') };
}
