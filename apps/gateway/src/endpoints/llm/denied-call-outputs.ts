import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Bus } from '#bus';
import type { JsonObject } from '#json';
import { ExpiringBucket } from '../expiring-bucket.ts';

/**
 * A provider that stores a conversation remembers a denied call, and goes on only once that call is answered.
 * The answers wait here for the next request, which any replica may get. They hold no arguments.
 */
@Injectable()
export class DeniedCallOutputs {
  readonly #bucket;

  constructor(bus: Bus) {
    this.#bucket = new ExpiringBucket(bus, 'callward_owed_answers');
  }

  async keep(provider: string, id: string, answers: JsonObject[]): Promise<void> {
    await this.#bucket.using((kv) => kv.put(keyOf(provider, id), JSON.stringify(answers)));
  }

  async find(provider: string, id: string): Promise<JsonObject[]> {
    const entry = await this.#bucket.using((kv) => kv.get(keyOf(provider, id)));
    return entry?.json<JsonObject[]>() ?? [];
  }
}

function keyOf(provider: string, id: string): string {
  return hash('sha256', `${provider} ${id}`);
}
