import { hash, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Bus, Publisher } from '#bus';
import { isJsonObject, type Json, stringifyJson } from '#json';
import type { Round } from '../../connectors/index.ts';
import type { ToolCall } from '../../pipeline/tool-call.ts';
import { GatewaySettings } from '../../settings.ts';
import { MAX_QUESTIONS } from './mcp-channel.ts';
import { ExpiringBucket } from '../expiring-bucket.ts';
import { addressOf } from './mcp-sessions.ts';
import { bytesOf, Quota } from './quota.ts';
import { invalidParams, RpcError } from './rpc-error.ts';

const UUID = /^[0-9a-f-]{36}$/;
const TOO_MANY = invalidParams(`params.inputResponses may hold ${MAX_QUESTIONS} answers.`);
const BAD_STATE = invalidParams('This requestState has expired, or belongs to another request. Start again.');

/**
 * The state of multi round-trip requests. A server's `requestState` stays in the gateway and the client gets a
 * handle for one session and one call, so the state can neither leak a secret nor bring in unchecked input.
 */
@Injectable()
export class Rounds {
  readonly #bucket: ExpiringBucket;
  readonly #quota: Quota;

  constructor(bus: Bus, publisher: Publisher, { limits }: GatewaySettings) {
    this.#bucket = new ExpiringBucket(bus, 'callward_mcp_rounds');
    this.#quota = new Quota(this.#bucket, publisher, limits.mcp_state_bytes);
  }

  /** Returns no handle if the session has used up its quota. */
  async keep(call: ToolCall, state: string): Promise<string | undefined> {
    const handle = randomUUID();
    const key = keyOf(call, handle);
    if (!(await this.#quota.take(addressOf(call.caller), bytesOf(key, state)))) return undefined;
    await this.#bucket.using((kv) => kv.put(key, state));
    return handle;
  }

  async resume(call: ToolCall): Promise<Round | RpcError> {
    const { inputResponses: answers, requestState: handle } = call.params;
    if (answers !== undefined && !(isJsonObject(answers) && Object.values(answers).every(isJsonObject)))
      return invalidParams('params.inputResponses must be an object of objects.');
    if (answers && Object.keys(answers).length > MAX_QUESTIONS) return TOO_MANY;
    if (handle === undefined) return { answers };
    if (typeof handle !== 'string' || !UUID.test(handle)) return BAD_STATE;
    const entry = await this.#bucket.using((kv) => kv.get(keyOf(call, handle)));
    return entry ? { answers, state: entry.string() } : BAD_STATE;
  }
}

function keyOf({ caller, tool, operation, args }: ToolCall, handle: string): string {
  return `${handle}.${hash('sha256', stringifyJson([caller.session.id, tool, operation, args], sortKeys))}`;
}

// A client may write the same arguments in another order.
function sortKeys(_key: string, value: unknown): unknown {
  const byKey = ([a]: [string, Json], [b]: [string, Json]) => (a < b ? -1 : 1);
  return isJsonObject(value) ? Object.fromEntries(Object.entries(value).toSorted(byKey)) : value;
}
