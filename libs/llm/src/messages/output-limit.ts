import type { JsonObject } from '#json';
import { highestLimit, lowered, MIN_OUTPUT_TOKENS, numberIn, type OutputLimit } from '../output-limit.ts';
import { isSet, objectIn, objectsIn, textIn } from '../read.ts';

/** `budget_tokens` must be at least this, and below `max_tokens`. */
const MIN_THINKING_TOKENS = 1024;

// Each fallback is another attempt, which may have its own limit and thinking budget.
export function outputLimit(request: JsonObject): OutputLimit {
  const attempts = [request, ...objectsIn(request['fallbacks'])];
  const limits = attempts.map(({ max_tokens }) => max_tokens ?? request['max_tokens'] ?? -1);
  return {
    // A limit of 0 only fills the prompt cache.
    tokens: limits.every((limit) => limit === 0) ? 0 : highestLimit(limits),
    minimum: attempts.some(thinkingBudget) ? MIN_THINKING_TOKENS + 1 : MIN_OUTPUT_TOKENS,
    replies: request['fallbacks'] === 'default' ? 2 : attempts.length,
    fallbacks: attempts.slice(1).map(({ model }) => textIn(model)),
  };
}

export function limitOutput(request: JsonObject, tokens: number): JsonObject {
  const fallbacks = objectsIn(request['fallbacks']).map((each) => ({
    ...each,
    ...limitAttempt(each, tokens),
  }));
  return {
    ...(!isSet(request['max_tokens']) && { max_tokens: tokens }),
    ...limitAttempt(request, tokens),
    ...(fallbacks.length > 0 && { fallbacks }),
  };
}

function limitAttempt(attempt: JsonObject, tokens: number): JsonObject {
  const fields = lowered(attempt, ['max_tokens'], tokens);
  if (thinkingBudget(attempt) < tokens) return fields;
  // Half is left for the answer.
  const budget_tokens = Math.max(MIN_THINKING_TOKENS, Math.floor(tokens / 2));
  return { ...fields, thinking: { ...objectIn(attempt['thinking']), budget_tokens } };
}

function thinkingBudget({ thinking }: JsonObject): number {
  return numberIn(objectIn(thinking)['budget_tokens']) || 0;
}
