import type { JsonObject } from '#json';
import { quoted, uninspectable } from '../offers.ts';
import { countIn, isSet, objectIn, objectsIn, textIn } from '../read.ts';
import { Notice, type Turn } from '../turn.ts';

export function hasCalls({ tool_calls: calls, function_call }: JsonObject): boolean {
  return isSet(function_call) || (Array.isArray(calls) ? calls.length > 0 : isSet(calls));
}

/** Judges the calls in `message`, which is a choice's message or its last delta. `afterText` if text came before. */
export async function filterChoice(choice: JsonObject, message: JsonObject, turn: Turn, afterText = false) {
  if (!hasCalls(message)) return;
  const { tool_calls, function_call } = message;
  delete message['tool_calls'];
  delete message['function_call'];
  // They would spell out what was removed.
  if (isSet(choice['logprobs'])) choice['logprobs'] = null;

  const [kept, notices]: [JsonObject[], string[]] = [[], []];
  for (const call of objectsIn(tool_calls)) {
    const judged = await judgeCall(call, turn);
    if (judged instanceof Notice) notices.push(judged.text);
    else kept.push(judged);
  }
  if (kept.length > 0) message['tool_calls'] = kept;
  if (isSet(function_call)) {
    const judged = await judgeFunction(objectIn(function_call), turn);
    if (judged instanceof Notice) notices.push(judged.text);
    else message['function_call'] = judged;
  }

  if (notices.length === 0) return;
  const { content } = message;
  const text = `${content || afterText ? '\n\n' : ''}${notices.join('\n')}`;
  message['content'] = Array.isArray(content) ? [...content, { type: 'text', text }] : textIn(content) + text;
  const asksForTools =
    choice['finish_reason'] === 'tool_calls' || choice['finish_reason'] === 'function_call';
  if (asksForTools && !hasCalls(message)) choice['finish_reason'] = 'stop';
}

async function judgeCall(
  { function: fn, custom, ...call }: JsonObject,
  turn: Turn,
): Promise<JsonObject | Notice> {
  const type = call['type'] ?? 'function';
  if (type === 'function') {
    const judged = await judgeFunction(objectIn(fn), turn);
    return judged instanceof Notice ? judged : { ...call, type, function: judged };
  }
  const { name, input } = objectIn(custom);
  const judged = await (type === 'custom'
    ? turn.judgeText(textIn(name), input)
    : turn.judge(textIn(type), uninspectable(`a call of type ${quoted(type)}`)));
  return judged instanceof Notice ? judged : { ...call, custom: { name: textIn(name), input: judged } };
}

async function judgeFunction(fn: JsonObject, turn: Turn): Promise<JsonObject | Notice> {
  const judged = await turn.judgeJson(textIn(fn['name']), fn['arguments'] ?? '');
  return judged instanceof Notice ? judged : { ...fn, arguments: judged };
}

export function reportUsage({ usage }: JsonObject, turn: Turn): void {
  const { prompt_tokens, completion_tokens, total_tokens } = objectIn(usage);
  turn.report(countIn(prompt_tokens), countIn(completion_tokens), countIn(total_tokens));
}
