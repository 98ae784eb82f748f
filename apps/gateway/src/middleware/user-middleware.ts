import { isJsonObject, type JsonObject, parseJson, stringifyJson } from '#json';
import type { Call, Outcome } from '#middleware';
import { Refusal } from '#seal';
import { log } from '#service';
import { type Claim, type Claimant, refusedAfterAll } from '../pipeline/claim.ts';
import type { Judgement, Permit, Ruling } from '../pipeline/judgement.ts';
import type { ToolCall, ToolReply } from '../pipeline/tool-call.ts';
import type { Chain } from './chain.ts';

const TIME_LIMIT_MS = 10_000;
const MAX_ANNOTATIONS = 16;
const MAX_DEPTH = 1000;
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

  appliesTo(): boolean {
    return this.chain !== undefined;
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
    return { ...again, wishes: first.wishes, decision: { ...stricter, args: again.decision.args, cap } };
  }
}

function capOf(cap: Permit['decision']['cap']): number {
  return cap?.enforced ? cap.microcents : Number.MAX_VALUE;
}

function callFor(
  { tool, caller }: ToolCall,
  args: JsonObject,
  annotations: NonNullable<Permit['annotations']>,
): Call {
  const { workspace, id, context, sub, wid } = caller.session;
  return {
    tool,
    door: caller.evidence.door ?? '',
    session: { workspace, id, context, sub, wid },
    args,
    annotate(name, value) {
      if (Object.keys(annotations).length >= MAX_ANNOTATIONS) return;
      annotations[name.slice(0, 64)] =
        typeof value === 'number' || typeof value === 'boolean' ? value : String(value).slice(0, 256);
    },
    refuse: (message) => ({ refusal: { code: 2103, message } }),
  };
}

function outcomeOf(answer: ToolReply | Refusal | undefined): Outcome {
  if (answer instanceof Refusal) return { refusal: { code: answer.code, message: answer.message } };
  return (answer ?? { allowed: true }) as Outcome;
}

/** Whatever the chain answers, it cannot turn a call that has no result into one that has. */
async function reviewed(ended: Promise<Outcome>, answer: ToolReply | Refusal | undefined) {
  try {
    const outcome = await inTime(ended);
    if (answer instanceof Refusal) return answer;
    const refusal = refusalIn(outcome, answer ? 'RESULT_WITHHELD' : 'INPUT_REJECTED');
    if (refusal || !answer) return refusal;
    const { result, error } = parseJson(stringifyJson(outcome), MAX_DEPTH) as JsonObject;
    if (result !== undefined) return { result };
    if (error !== undefined) return { error };
    throw new Error('it returned no outcome');
  } catch (err) {
    log.error({ err }, 'a middleware failed');
    if (answer instanceof Refusal) return answer;
    return answer
      ? new Refusal('RESULT_WITHHELD', 'The tool ran, but a middleware failed on its result.')
      : new Refusal('UNAVAILABLE', 'A middleware failed on this call.');
  }
}

/** The user's message may quote an argument, so the event does not get it. */
function refusalIn(
  outcome: Outcome | undefined,
  name: 'INPUT_REJECTED' | 'RESULT_WITHHELD',
): Refusal | undefined {
  if (!outcome || !('refusal' in outcome)) return undefined;
  const message = `${name === 'RESULT_WITHHELD' ? 'The tool ran, but its result is withheld. ' : ''}${outcome.refusal.message}`;
  return new Refusal(name, message, {}, 'A middleware refused.');
}

function deferred<T>() {
  let resolve: (value: T) => void = () => undefined;
  const promise = new Promise<T>((settle) => (resolve = settle));
  return { promise, resolve };
}

function inTime<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('a middleware took too long')), TIME_LIMIT_MS);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
