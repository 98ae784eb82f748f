import type { Json, JsonObject } from '#json';
import { objectIn, objectsIn, textIn } from '../read.ts';

/** How the id of a notice begins. The provider knows no such item. */
export const NOTICE_ID = 'msg_callward_';

export function conversationId(conversation: Json | undefined): string {
  return textIn(conversation) || textIn(objectIn(conversation)['id']);
}

export function continuedFrom({ conversation, previous_response_id }: JsonObject): string | undefined {
  return conversationId(conversation) || textIn(previous_response_id) || undefined;
}

/** Returns the calls that were denied, and turns a notice that the client sends back into a plain message. */
export function amendInput({ input }: JsonObject, deniedOutputs: JsonObject[]): JsonObject | undefined {
  const items = typeof input === 'string' ? [{ role: 'user', content: input }] : objectsIn(input);
  if (deniedOutputs.length === 0 && !items.some(isNotice)) return undefined;
  const answered = new Set(items.map(outputKey));
  return {
    input: [...deniedOutputs.filter((answer) => !answered.has(outputKey(answer))), ...items.flatMap(plain)],
  };
}

function isNotice({ id }: JsonObject): boolean {
  return textIn(id).startsWith(NOTICE_ID);
}

function outputKey({ type, call_id, approval_request_id }: JsonObject): string {
  return `${textIn(type)} ${textIn(call_id ?? approval_request_id)}`;
}

function plain(item: JsonObject): JsonObject[] {
  if (!isNotice(item)) return [item];
  const content = textIn(item['content']) || textIn(objectsIn(item['content'])[0]?.['text']);
  return content ? [{ role: 'assistant', content }] : [];
}
