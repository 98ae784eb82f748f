import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { Bus, type Link } from '#bus';
import { type Json, parseJson, stringifyJson } from '#json';
import type { ToolReply } from '../../pipeline/tool-call.ts';
import type { RequestId } from './message.ts';

const SUBJECT = 'callward.mcp.signals';
const ANY_DEPTH = 1024;

interface Kinds {
  cancel: { requestId: RequestId };
  answer: { questionId: RequestId; reply: ToolReply };
  /** The record of the client's MCP session has changed. */
  changed: object;
  /** The replica that holds the client's stream has subscribed to these resources. */
  watching: { uris: readonly string[] };
  /** The client has opened a stream for notifications, which replaces any other. */
  listening: { streamId: string };
}

type Events = { [K in keyof Kinds]: [address: string, payload: Kinds[K]] };

/** Passes a client's message to every replica, because any of them may hold its call or stream. */
@Injectable()
export class ReplicaBroadcast extends EventEmitter<Events> {
  constructor(private readonly bus: Bus) {
    super();
    this.setMaxListeners(0);
    if (bus.isUp) this.#subscribe(bus.link);
    bus.on('up', (link) => this.#subscribe(link));
  }

  /** Resolves once NATS has passed it on: false if it is too large for that. */
  async send<K extends keyof Kinds>(kind: K, address: string, payload: Kinds[K]): Promise<boolean> {
    const { nats } = this.bus.link;
    const data = Buffer.from(stringifyJson([kind, address, payload]));
    if (data.length > (nats.info?.max_payload ?? 0)) return false;
    nats.publish(SUBJECT, data);
    await nats.flush();
    return true;
  }

  #subscribe({ nats }: Link): void {
    nats.subscribe(SUBJECT, {
      callback: (error, message) => {
        if (error) return;
        // Only gateways write to this subject.
        const [kind, ...rest] = parseJson(message.string(), ANY_DEPTH) as [string, string, Json];
        (this as EventEmitter).emit(kind, ...rest);
      },
    });
  }
}
