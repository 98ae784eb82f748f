export { callIdIn, callReference, withCallId } from './call-id.ts';
export { codeIn, constraintOf, type ErrorName, errorNameOf, Refusal, RULE_CODES } from './codes.ts';
export { retryAfterOf, tooOften } from './too-often.ts';
