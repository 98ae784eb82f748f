import type { JsonObject } from '#json';
import { type Call, decideResult } from '#policy';
import { Refusal } from '#seal';
import { log } from '#service';
import type { Rulebook } from '../state/gateway-view.ts';
import type { Permit } from './judgement.ts';
import type { ToolReply } from './tool-call.ts';

export interface Presented {
  answer: ToolReply | Refusal;
  /** What stage `result` made of it. */
  judged?: ReturnType<typeof decideResult>;
}

/** The one way out of the gateway for what a tool returned, errors included. */
export function present(
  { tool, skill, rulebook, decision }: Permit,
  reply: ToolReply,
  bytes: number,
): Presented {
  const limit = decision.maxResponseSize ?? Infinity;
  if (bytes > limit) {
    const message = `The tool ran, but its result is over the ${limit} bytes that this context allows. Ask for less.`;
    return { answer: new Refusal('RESULT_WITHHELD', message) };
  }
  if (!rulebook.policy) return { answer: reply };

  const isResult = 'result' in reply;
  const judged = decideResult(
    rulebook.policy,
    { tool: tool.name, skill },
    isResult ? reply.result : reply.error,
  );
  return {
    answer: judged.refusal ?? (isResult ? { result: judged.result } : { error: judged.result }),
    judged,
  };
}

/** The same way out for what a server sends besides results: progress, logs, questions, lists and notices. */
export function presentAside(
  { policy }: Rulebook,
  source: Pick<Call, 'tool' | 'skill'>,
  value: JsonObject,
): JsonObject | Refusal {
  try {
    const { refusal, result } = decideResult(policy, source, value);
    return refusal ?? (result as JsonObject);
  } catch (err) {
    log.error({ err }, 'could not check a message');
    return new Refusal('RESULT_WITHHELD', 'The message could not be checked.');
  }
}
