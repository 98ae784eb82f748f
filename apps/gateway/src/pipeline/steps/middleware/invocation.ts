// Converts calls and results to and from the form that the user's middleware sees.
import { type JsonObject, parseJson, stringifyJson } from '#json';
import type { Call, Outcome } from '#middleware';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import type { Permit } from '../../permit.ts';
import type { ToolCall, ToolReply } from '../../tool-call.ts';

const TIME_LIMIT_MS = 10_000;
const MAX_ANNOTATIONS = 16;
export const MAX_DEPTH = 1000;

export function callFor(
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

export function outcomeOf(answer: ToolReply | Refusal | undefined): Outcome {
  if (answer instanceof Refusal) return { refusal: { code: answer.code, message: answer.message } };
  return (answer ?? { allowed: true }) as Outcome;
}

/** Whatever the chain answers, it cannot turn a call that has no result into one that has. */
export async function reviewed(ended: Promise<Outcome>, answer: ToolReply | Refusal | undefined) {
  try {
    const outcome = await withTimeLimit(ended);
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
export function refusalIn(
  outcome: Outcome | undefined,
  name: 'INPUT_REJECTED' | 'RESULT_WITHHELD',
): Refusal | undefined {
  if (!outcome || !('refusal' in outcome)) return undefined;
  const message = `${name === 'RESULT_WITHHELD' ? 'The tool ran, but its result is withheld. ' : ''}${outcome.refusal.message}`;
  return new Refusal(name, message, {}, 'A middleware refused.');
}

export function withTimeLimit<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('a middleware took too long')), TIME_LIMIT_MS);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
