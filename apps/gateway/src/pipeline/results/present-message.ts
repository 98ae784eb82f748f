import type { JsonObject } from '#json';
import { type Call, decideResult } from '#policy';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import type { EffectivePolicy } from '../../state/gateway-view.ts';

/** Stage `result` for what a server sends besides results: progress, logs, questions, lists and notices. */
export function presentMessage(
  { policy }: EffectivePolicy,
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
