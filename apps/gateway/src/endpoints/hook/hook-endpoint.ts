import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import { isJsonObject, type Json, JsonError } from '#json';
import { Refusal } from '#refusal';
import { readJsonBodyYielding } from '#runtime/http';
import { type Evaluation, readEnvelope } from '#seal';
import { Recorder } from '../../audit/recorder.ts';
import { Rejection, Rejections } from '../../audit/rejections.ts';
import type { Reservation } from '../../admission/reservation.ts';
import { BearerVerifier } from '../../identity/bearer-verifier.ts';
import type { Caller } from '../../identity/caller.ts';
import { EnvelopeVerifier } from '../../identity/envelope-verifier.ts';
import { Pipeline } from '../../pipeline/pipeline.ts';
import { GatewaySettings } from '../../settings.ts';
import { type Arrival, arrivalOf } from '../../telemetry/timeline.ts';
import { canonicalDigest } from '../../threads/digest.ts';
import { LocalTools } from '../local-tools.ts';
import { ToolNames } from '../tool-names.ts';
import { unreadable } from '../unreadable.ts';
import { type Question, readQuestion, readSignedQuestion } from './question.ts';

/** For agents that run their own tools: the pipeline up to the record, and then a verdict in place of a result. */
@Injectable()
export class HookEndpoint {
  constructor(
    private readonly settings: GatewaySettings,
    private readonly envelopes: EnvelopeVerifier,
    private readonly bearers: BearerVerifier,
    private readonly names: ToolNames,
    private readonly tools: LocalTools,
    private readonly pipeline: Pipeline,
    private readonly recorder: Recorder,
    private readonly rejections: Rejections,
  ) {}

  /** A refusal means that the call got no verdict. */
  async evaluate(
    body: Buffer | undefined,
    reservation: Reservation,
    headers: IncomingHttpHeaders,
    isAbandoned: () => boolean,
  ): Promise<Evaluation | Refusal> {
    const arrival = arrivalOf(headers);
    const read = readJsonBodyYielding(body, this.settings.limits.json_depth);
    const json = read instanceof Promise ? await read : read;
    if (json instanceof JsonError) return this.reject(unreadable(`it is ${json.message}`));
    const isEnvelope = isJsonObject(json) && 'security_token' in json;
    return isEnvelope
      ? this.#signed(json, reservation, arrival, isAbandoned)
      : this.#bearer(json, reservation, headers.authorization, arrival, isAbandoned);
  }

  reject(refusal: Refusal): Refusal {
    return this.rejections.record(new Rejection(refusal, undefined, { door: 'hook' }));
  }

  async #signed(
    json: Json,
    reservation: Reservation,
    arrival: Arrival,
    isAbandoned: () => boolean,
  ): Promise<Evaluation | Refusal> {
    const envelope = readEnvelope(json);
    if (envelope instanceof Refusal) return this.reject(envelope);
    const caller = await this.envelopes.identify(envelope);
    if (caller.evidence) caller.evidence.door = 'hook';
    if (caller instanceof Rejection) return this.rejections.record(caller);
    caller.arrival = arrival;
    return this.#answer(
      caller,
      reservation.assign(caller) ?? readSignedQuestion(envelope.payload),
      isAbandoned,
    );
  }

  async #bearer(
    json: Json,
    reservation: Reservation,
    authorization: string | undefined,
    arrival: Arrival,
    isAbandoned: () => boolean,
  ): Promise<Evaluation | Refusal> {
    const caller = await this.bearers.identify(authorization, 'hook');
    if (caller instanceof Rejection) return this.rejections.record(caller);
    const digest = canonicalDigest(caller.session.id, json);
    caller.evidence.payload_digest = typeof digest === 'string' ? digest : await digest;
    caller.payload = json;
    caller.arrival = arrival;
    return this.#answer(caller, reservation.assign(caller) ?? readQuestion(json), isAbandoned);
  }

  async #answer(
    caller: Caller,
    question: Question | Refusal,
    isAbandoned: () => boolean,
  ): Promise<Evaluation | Refusal> {
    if (question instanceof Refusal) return this.recorder.reject(caller, question);
    const { tool_name, args, destination, cost_cents } = question;
    const tool = await this.names.resolveForModel(caller.session.workspace, tool_name);
    const authorized = await this.pipeline.evaluate({
      caller,
      tool,
      args: args ?? {},
      params: {},
      isAbandoned,
      reportedCents: cost_cents ?? undefined,
      local: this.tools.find(caller.session.workspace, tool, destination ?? undefined),
    });
    if (authorized instanceof Refusal) return isVerdict(authorized) ? refused(authorized) : authorized;
    const { verdict = 'allow', reason = 'Allowed.' } = authorized.decided;
    return { allowed: true, verdict, reason, args: authorized.permit.decision.args };
  }
}

/** The other codes are about the caller's identity, or the gateway's health. */
function isVerdict({ code }: Refusal): boolean {
  return code >= 2000 && code < 3000;
}

function refused({ name, code, message: reason, details }: Refusal): Evaluation {
  const { approval_id: id } = details;
  const verdict = name === 'APPROVAL_PENDING' ? 'pending_approval' : 'deny';
  const approval_id = typeof id === 'string' ? id : undefined;
  return { allowed: false, verdict, code, reason, args: null, approval_id, details };
}
