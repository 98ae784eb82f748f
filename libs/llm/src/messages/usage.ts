import type { JsonObject } from '#json';
import type { Usage } from '../reply-inspector.ts';
import { countIn, objectsIn, textIn } from '../read.ts';

const INPUT_FIELDS = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'];
/** The top-level counts cover at most these iterations. Others, such as compactions and advisors, come on top. */
const COUNTED_AT_TOP = new Set(['message', 'fallback_message']);

export function usageOf(usage: JsonObject): Usage {
  const iterations = objectsIn(usage['iterations']);
  const covered = iterations.filter(({ type }) => COUNTED_AT_TOP.has(textIn(type)));
  const extra = iterations.filter(({ type }) => !COUNTED_AT_TOP.has(textIn(type)));
  const total = (fields: string[]) =>
    Math.max(sum([usage], fields), sum(covered, fields)) + sum(extra, fields);
  const byModel = iterations.map((each) => ({
    model: textIn(each['model']),
    input: sum([each], INPUT_FIELDS),
    output: sum([each], ['output_tokens']),
  }));
  return {
    input: total(INPUT_FIELDS),
    output: 'output_tokens' in usage ? total(['output_tokens']) : undefined,
    byModel: byModel.length > 0 ? byModel : undefined,
  };
}

function sum(reports: JsonObject[], fields: string[]): number {
  return reports
    .flatMap((report) => fields.map((field) => countIn(report[field]) ?? 0))
    .reduce((a, b) => a + b, 0);
}
