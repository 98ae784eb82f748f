export { DEFAULT_MAX_DEPTH, JsonError, parseJson } from './parse.ts';
export { repeatsKey } from './repeats.ts';
export { stringifyJson } from './stringify.ts';
export { ExactNumber, isJsonObject, type Json, type JsonObject } from './value.ts';
