import { Injectable } from '@nestjs/common';
import { DEFAULT_WORKSPACE, type EventFields, SESSION_REQUESTS } from '#events';
import { Refusal, tooOften } from '#refusal';
import { PerMinuteLimiter, Problem } from '#runtime';
import type { SessionGrant } from '#seal';
import { Rejections } from '../../audit/rejections.ts';
import { networkOf } from '../../admission/network.ts';
import { GatewaySettings } from '../../settings.ts';
import { readInput } from './input.ts';
import { SessionsClient } from '../../identity/sessions-client.ts';

const SUSPECT_ATTEMPTS_AT_ONCE = 8;
const TOO_MANY_FAILURES = 'Too many attestations from this address have failed.';

type About = Pick<EventFields, 'workspace' | 'sub' | 'scp'>;

/**
 * Hands on attestations, which anyone may attempt. Many callers can share an address, so one that fails too
 * often is not shut out: it gets a narrow lane to `sessions`, where a good proof still passes.
 */
@Injectable()
export class Attestations {
  readonly #failures = new PerMinuteLimiter();
  readonly #inFlight = new Map<string, number>();

  constructor(
    private readonly settings: GatewaySettings,
    private readonly sessions: SessionsClient,
    private readonly rejections: Rejections,
  ) {}

  async attest(body: Buffer | undefined, address: string): Promise<SessionGrant | Refusal> {
    const source = networkOf(address);
    const perMinute = this.settings.current.attestation.failures_per_minute;
    const isLaneFull =
      this.#failures.wait(source, perMinute) > 0 &&
      (this.#inFlight.get(source) ?? 0) >= SUSPECT_ATTEMPTS_AT_ONCE;
    if (isLaneFull) return this.#record(tooOften(TOO_MANY_FAILURES, 1));

    const answer = await this.#ask(body, source);
    if (!(answer instanceof Refusal) || answer.name === 'UNAVAILABLE') return answer;
    const refusal = this.#record(answer);
    const wait = this.#failures.take(source, perMinute);
    return wait > 0 ? tooOften(TOO_MANY_FAILURES, wait) : refusal;
  }

  async #ask(body: Buffer | undefined, source: string): Promise<SessionGrant | Refusal> {
    const input = readInput(body);
    if (input instanceof Problem) return new Refusal('ATTESTATION_FAILED', input.detail);
    this.#count(source, 1);
    return this.sessions
      .askForAgent<SessionGrant>(SESSION_REQUESTS.attest, input)
      .finally(() => this.#count(source, -1));
  }

  #count(source: string, step: number): void {
    const count = (this.#inFlight.get(source) ?? 0) + step;
    if (count === 0) this.#inFlight.delete(source);
    else this.#inFlight.set(source, count);
  }

  /** Answers the refusal as the workload may see it. */
  #record({ name, code, message, details: { about, ...details } }: Refusal): Refusal {
    const { workspace = DEFAULT_WORKSPACE, sub, scp } = (about ?? {}) as Partial<About>;
    this.rejections.tally(
      { type: 'AttestationFailed', workspace, verdict: 'deny', code, sub },
      { scp, reason: message },
    );
    return new Refusal(name, message, details);
  }
}
