import { isJsonObject, type JsonObject, parseJson, stringifyJson } from '#json';
import type { Outcome } from '#middleware';
import { type Claim, type Claimant, refusedAfterAll } from '../pipeline/claim.ts';
import type { Judgement, Permit, Ruling } from '../pipeline/judgement.ts';
import type { ToolCall } from '../pipeline/tool-call.ts';
import type { Chain } from './chain.ts';
import { callFor, inTime, MAX_DEPTH, outcomeOf, refusalIn, reviewed } from './exchange.ts';

const NOT_RUN: Outcome = { refusal: { code: 5000, message: 'The call was stopped after this middleware.' } };

/**
 * Runs the user's `(call, next)` chain around the rest of the pipeline, which stays a plain list of steps: this
 * step ends when the innermost `next` is called, and `permit.review` later lets that `next` return.
 */
export class UserMiddleware implements Claimant {
  constructor(
    private readonly chain: Chain | undefined,
    private readonly judgement: Judgement,
  ) {}

  appliesTo({ judged }: Permit): boolean {
    return this.chain !== undefined && !judged.emitted;
  }

  async claim(toolCall: ToolCall, permit: Permit): Promise<Claim> {
    if (!this.chain) return { ruling: permit };
    const sent = stringifyJson(permit.decision.args);
    const annotations: NonNullable<Permit['annotations']> = {};
    const call = callFor(toolCall, parseJson(sent, MAX_DEPTH) as JsonObject, annotations);

    const [entered, outcome] = [deferred<undefined>(), deferred<Outcome>()];
    const ended = this.chain(call, () => (entered.resolve(undefined), outcome.promise));
    const giveBack = async () => outcome.resolve(NOT_RUN);
    const early = await inTime(Promise.race([entered.promise, ended.then((answer) => ({ answer }))]));
    if (early) {
      const refusal = refusalIn(early.answer, 'INPUT_REJECTED');
      if (!refusal) throw new Error('a middleware neither called next nor refused');
      return { ruling: { ...refusedAfterAll(permit, refusal), annotations }, giveBack };
    }

    const changed = stringifyJson(call.args);
    const ruling = changed === sent ? permit : await this.#judgeAgain(toolCall, permit, changed);
    if (ruling.refusal) return { ruling: { ...ruling, annotations }, giveBack };
    const review: Permit['review'] = (answer) => {
      outcome.resolve(outcomeOf(answer));
      return reviewed(ended, answer);
    };
    return { ruling: { ...ruling, annotations, review }, giveBack };
  }

  /** New arguments may be refused or held, but a hold or a cap that the old ones earned still stands. */
  async #judgeAgain(call: ToolCall, first: Permit, changed: string): Promise<Ruling> {
    const args = parseJson(changed, MAX_DEPTH);
    if (!isJsonObject(args)) throw new Error('a middleware set arguments that are not an object');
    const again = await this.judgement.rule({ ...call, args }, first.rulebook);
    if (again.refusal) return again;
    const { decision: was } = first;
    const stricter =
      again.decision.verdict === 'pending_approval' || was.verdict === 'allow' ? again.decision : was;
    const cap = [was.cap, again.decision.cap].sort((a, b) => capOf(a) - capOf(b))[0];
    // Only the grounds may be the old ones. What the call sends, and where, is true of the new arguments.
    const { verdict, stage, rule, reason, flags } = stricter;
    return {
      ...again,
      wishes: first.wishes,
      decision: { ...again.decision, verdict, stage, rule, reason, flags, cap },
    };
  }
}

function capOf(cap: Permit['decision']['cap']): number {
  return cap?.enforced ? cap.microcents : Number.MAX_VALUE;
}

function deferred<T>() {
  let resolve: (value: T) => void = () => undefined;
  const promise = new Promise<T>((settle) => (resolve = settle));
  return { promise, resolve };
}
