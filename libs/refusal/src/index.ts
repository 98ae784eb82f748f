export { callIdIn } from './call-id.ts';
export { type ErrorName, Refusal } from './codes.ts';
export { retryAfterOf, tooOften } from './too-often.ts';
