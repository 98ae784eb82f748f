export { type ErrorName, Refusal } from './codes.ts';
