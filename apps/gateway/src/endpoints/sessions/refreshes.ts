import { Injectable } from '@nestjs/common';
import { SESSION_REQUESTS } from '#events';
import { JsonError } from '#json';
import { Refusal } from '#refusal';
import { readJsonBodyYielding } from '#runtime/http';
import { EVALUATE_METHOD, malformed, readEnvelope, type SessionGrant } from '#seal';
import { Recorder } from '../../audit/recorder.ts';
import { Rejection, Rejections } from '../../audit/rejections.ts';
import { EnvelopeVerifier } from '../../identity/envelope-verifier.ts';
import { GatewaySettings } from '../../settings.ts';
import { SessionsClient } from '../../identity/sessions-client.ts';

const A_CALL = malformed('it was signed for a call; to refresh, sign the method "seal/refresh"');

/** Trades an envelope for a new token. It passes the checks of a call, and is used up like one. */
@Injectable()
export class Refreshes {
  constructor(
    private readonly settings: GatewaySettings,
    private readonly verifier: EnvelopeVerifier,
    private readonly recorder: Recorder,
    private readonly rejections: Rejections,
    private readonly sessions: SessionsClient,
  ) {}

  async refresh(body: Buffer | undefined): Promise<SessionGrant | Refusal> {
    const read = readJsonBodyYielding(body, this.settings.limits.json_depth);
    const json = read instanceof Promise ? await read : read;
    const envelope = json instanceof JsonError ? malformed(`it is ${json.message}`) : readEnvelope(json);
    if (envelope instanceof Refusal)
      return this.rejections.store(new Rejection(envelope, undefined, { door: 'signed' }));
    const caller = await this.verifier.identify(envelope);
    if (caller instanceof Rejection) return this.rejections.store(caller);
    const { method } = envelope.payload;
    if (method === 'tools/call' || method === EVALUATE_METHOD) return this.recorder.reject(caller, A_CALL);

    const { workspace, id } = caller.session;
    return (
      (await this.recorder.record(caller)) ??
      this.sessions.askForAgent(SESSION_REQUESTS.refresh, { workspace, id })
    );
  }
}
