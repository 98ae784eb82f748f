import { Injectable } from '@nestjs/common';
import { JsonError, type JsonObject } from '#json';
import { Refusal } from '#refusal';
import { readJsonBodyYielding } from '#runtime/http';
import {
  type Envelope,
  errorReply,
  type ErrorReply,
  malformed,
  readEnvelope,
  type SuccessReply,
  successReply,
} from '#seal';
import { Recorder } from '../../audit/recorder.ts';
import { Rejection, Rejections } from '../../audit/rejections.ts';
import type { Reservation } from '../../admission/reservation.ts';
import type { Channel } from '../../connectors/index.ts';
import { EnvelopeVerifier } from '../../identity/envelope-verifier.ts';
import { Pipeline } from '../../pipeline/pipeline.ts';
import { GatewaySettings } from '../../settings.ts';
import type { Arrival } from '../../telemetry/timeline.ts';
import { readRequest, requestId } from './request.ts';

export interface SealResponse {
  status: number;
  body: SuccessReply | ErrorReply;
}

/** Turns a SEAL envelope into a call for the pipeline, and its result into a SEAL reply. */
@Injectable()
export class SignedEndpoint {
  constructor(
    private readonly settings: GatewaySettings,
    private readonly verifier: EnvelopeVerifier,
    private readonly pipeline: Pipeline,
    private readonly recorder: Recorder,
    private readonly rejections: Rejections,
  ) {}

  async invoke(
    body: Buffer | undefined,
    reservation: Reservation,
    arrival: Arrival,
    isAbandoned: () => boolean,
    channel?: Channel,
  ): Promise<SealResponse> {
    const read = readJsonBodyYielding(body, this.settings.limits.json_depth);
    const json = read instanceof Promise ? await read : read;
    const envelope = json instanceof JsonError ? malformed(`it is ${json.message}`) : readEnvelope(json);
    if (envelope instanceof Refusal) {
      this.rejections.record(new Rejection(envelope, undefined, { door: 'signed' }));
      return { status: envelope.httpStatus, body: errorReply(envelope) };
    }

    const id = requestId(envelope.payload);
    const served = await this.#serve(envelope, reservation, arrival, isAbandoned, channel);
    if (served instanceof Refusal) return { status: served.httpStatus, body: errorReply(served, id) };
    return { status: 200, body: successReply({ jsonrpc: '2.0', id, ...served }) };
  }

  async #serve(
    envelope: Envelope,
    reservation: Reservation,
    arrival: Arrival,
    isAbandoned: () => boolean,
    channel?: Channel,
  ): Promise<JsonObject | Refusal> {
    const caller = await this.verifier.identify(envelope);
    if (caller instanceof Rejection) return this.rejections.record(caller);
    caller.arrival = arrival;

    const request = reservation.assign(caller) ?? readRequest(envelope.payload);
    if (request instanceof Refusal) return this.recorder.reject(caller, request);
    if (request.method === 'tools/call') {
      return this.pipeline.callTool({
        caller,
        tool: request.tool,
        args: request.args,
        params: request.params,
        isAbandoned,
        channel,
      });
    }
    const tools = await this.pipeline.listTools(caller);
    if (tools instanceof Refusal) return tools;
    return { result: { tools: tools.map(({ name, definition }) => ({ ...definition, name })) } };
  }
}
