import { Injectable } from '@nestjs/common';
import { Unverified } from '#auth';
import { Refusal, tooOften } from '#refusal';
import { PerMinuteLimiter } from '#runtime';
import { textSchema } from '#store';
import { SessionsSettings } from '../settings.ts';
import { type Entitlement, NO_SUCH_SCOPE, notProven, refuseProven } from './proof.ts';

/** Workloads that prove who they are with a JWT from their platform. */
@Injectable()
export class Workloads {
  readonly #opened = new PerMinuteLimiter();

  constructor(private readonly settings: SessionsSettings) {}

  async prove(jwt: string, context: string): Promise<Entitlement | Refusal> {
    const { workloads, attestation } = this.settings.current;
    const verified = await workloads.verify(jwt);
    if (verified instanceof Unverified) {
      const message = `The workload's token ${verified.reason}.`;
      return verified.kind === 'unavailable' ? new Refusal('UNAVAILABLE', message) : notProven(message);
    }
    const { issuer, workspace, subjects, session_seconds } = verified.issuer;
    const { sub } = verified.claims;
    if (!textSchema.safeParse(sub).success)
      return notProven("The workload's subject must be 1 to 256 characters of text.");

    const id = crypto.randomUUID();
    const plan = { workspace, id, context, sub, wid: sub, allowed_tool_patterns: null, opened_by: issuer };
    const granted = Object.entries(subjects).some(
      ([pattern, contexts]) => covers(pattern, sub) && contexts.includes(context),
    );
    if (!granted) return refuseProven(NO_SUCH_SCOPE, plan);

    const wait = this.#opened.take(JSON.stringify([issuer, sub]), attestation.sessions_per_minute);
    if (wait > 0) return refuseProven(tooOften('This workload has opened too many sessions.', wait), plan);
    return { plan, seconds: session_seconds, actor: issuer };
  }
}

function covers(pattern: string, subject: string): boolean {
  return pattern.endsWith('*') ? subject.startsWith(pattern.slice(0, -1)) : subject === pattern;
}
