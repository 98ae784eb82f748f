import { Injectable } from '@nestjs/common';
import { JsonError } from '#json';
import { SIGNED_LISTEN } from '#mcp';
import { Refusal } from '#refusal';
import { readJsonBodyYielding } from '#runtime/http';
import { malformed, readEnvelope } from '#seal';
import { Recorder } from '../../audit/recorder.ts';
import { Rejection } from '../../audit/rejections.ts';
import type { Caller } from '../../identity/caller.ts';
import { EnvelopeVerifier } from '../../identity/envelope-verifier.ts';
import { GatewaySettings } from '../../settings.ts';
import type { Message } from './message.ts';
import { RpcError } from './rpc-error.ts';

const STREAMS = [SIGNED_LISTEN, 'subscriptions/listen'];

/** Messages that come in envelopes, as those of `callward connect` do. */
@Injectable()
export class SignedMessages {
  constructor(
    private readonly settings: GatewaySettings,
    private readonly verifier: EnvelopeVerifier,
    private readonly recorder: Recorder,
  ) {}

  /** The caller's `payload` is the message. */
  async identify(body: Buffer | undefined): Promise<Caller | Rejection> {
    const json = await readJsonBodyYielding(body, this.settings.limits.json_depth);
    const envelope = json instanceof JsonError ? malformed(`it is ${json.message}`) : readEnvelope(json);
    return envelope instanceof Refusal
      ? new Rejection(envelope, undefined, { door: 'signed' })
      : this.verifier.identify(envelope);
  }

  /** Refuses a replay. The envelope of a tool call is used up later, together with its decision. */
  async useUp(caller: Caller, message: Message): Promise<RpcError | undefined> {
    if (message.kind === 'request' && message.method === 'tools/call') return undefined;
    const refusal = await this.recorder.record(caller);
    if (refusal) return RpcError.of(refusal, refusal.httpStatus);
    caller.onceId = undefined;
    if (message.kind === 'request' && STREAMS.includes(message.method)) caller.dispatchBy = Infinity;
    return undefined;
  }
}
