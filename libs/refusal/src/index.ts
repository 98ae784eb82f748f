export { callIdIn, callReference, withCallId } from './call-id.ts';
export { type ErrorName, Refusal, RULE_CODES } from './codes.ts';
export { retryAfterOf, tooOften } from './too-often.ts';
