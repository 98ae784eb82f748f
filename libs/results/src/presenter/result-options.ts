import { z } from 'zod';
import type { JsonObject } from '#json';
import { Refusal } from '#refusal';
import { PATH_HINT } from './paths.ts';
import { pathSchema, type ResultSettings } from './schema.ts';

export const MAX_CODE_BYTES = 64 * 1024;

const selectSchema = z.array(pathSchema).max(256).nullish();

/** What an agent may ask of the result, beside the tool's own arguments. */
export interface ResultOptions {
  select?: string[];
  transform?: string;
}

/** Takes `_select` and `_transform` out of the arguments of a tool that offers them. */
export function takeResultOptions(
  sent: JsonObject,
  { present, sandbox }: ResultSettings,
): { args: JsonObject; resultOptions?: ResultOptions } | Refusal {
  if (!present?.select && !sandbox) return { args: sent };
  const args = { ...sent };
  const resultOptions: ResultOptions = {};
  if (present?.select) {
    const { success, data } = selectSchema.safeParse(args['_select']);
    if (!success)
      return new Refusal('INVALID_ARGUMENTS', `_select takes a list of up to 256 fields: ${PATH_HINT}.`);
    if (data?.length) resultOptions.select = data;
    delete args['_select'];
  }
  if (sandbox) {
    const code = args['_transform'] ?? '';
    if (typeof code !== 'string')
      return new Refusal('INVALID_ARGUMENTS', '_transform takes a function, as a string.');
    if (Buffer.byteLength(code) > MAX_CODE_BYTES) {
      return new Refusal('TRANSFORM_FAILED', `_transform may have ${MAX_CODE_BYTES} bytes. Nothing ran.`);
    }
    if (code) resultOptions.transform = code;
    delete args['_transform'];
  }
  return { args, resultOptions };
}
