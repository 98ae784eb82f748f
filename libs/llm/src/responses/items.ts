import { hash } from 'node:crypto';
import type { Json, JsonObject } from '#json';
import { countIn, objectIn, objectsIn, textIn } from '../read.ts';
import { Notice, type Turn, UNREADABLE_ARGUMENTS } from '../turn.ts';
import { answerTo, isPassive, judgeItem, nameOf } from './calls.ts';
import { conversationId, NOTICE_ID } from './continuation.ts';

/** The output of one response. A stream repeats it at the end, so each call's verdict is remembered. */
export class Items {
  readonly #released = new Map<string, JsonObject>();
  readonly #owed: JsonObject[] = [];
  readonly #streamed = new Map<string, number>();
  #responseId = '';

  constructor(private readonly turn: Turn) {}

  async filter(response: JsonObject): Promise<void> {
    const { input_tokens, output_tokens, total_tokens } = objectIn(response['usage']);
    this.turn.report(countIn(input_tokens), countIn(output_tokens), countIn(total_tokens));
    this.#responseId = textIn(response['id']) || this.#responseId;
    if (!Array.isArray(response['output'])) return;
    const output: JsonObject[] = [];
    const listed = new Map<string, number>();
    for (const [index, item] of objectsIn(response['output']).entries())
      output.push(isPassive(item) ? item : await this.#judge(item, keyOf(item, index, listed), true));
    response['output'] = output;
  }

  /** Answers the item to release: the call, or a message in its place. */
  judge(item: JsonObject, index: Json | undefined, isWhole: boolean): Promise<JsonObject> {
    return this.#judge(item, keyOf(item, index, this.#streamed), isWhole);
  }

  async #judge(item: JsonObject, key: string, isWhole: boolean): Promise<JsonObject> {
    const known = this.#released.get(key);
    if (known) return known;
    const verdict = await (isWhole && item['status'] !== 'incomplete'
      ? judgeItem(item, this.turn)
      : this.turn.judge(nameOf(item), UNREADABLE_ARGUMENTS));
    if (verdict instanceof Notice) await this.#owe(answerTo(item, verdict));
    const released = verdict instanceof Notice ? messageOf(verdict, key) : verdict;
    this.#released.set(key, released);
    return released;
  }

  async #owe(answer: JsonObject | undefined): Promise<void> {
    const { store, conversation } = this.turn.asked;
    const key = conversationId(conversation) || (store === false ? '' : this.#responseId);
    if (!answer || !key) return;
    this.#owed.push(answer);
    await this.turn.owe(key, this.#owed);
  }
}

/** Some servers give several calls one id, so `seen` counts how often each has come in this listing. */
function keyOf(item: JsonObject, index: Json | undefined, seen: Map<string, number>): string {
  const id = textIn(item['call_id']) || textIn(item['id']) || String(countIn(index));
  const count = (seen.get(id) ?? 0) + 1;
  seen.set(id, count);
  return `${count} ${id}`;
}

function messageOf({ text }: Notice, key: string): JsonObject {
  return {
    id: NOTICE_ID + hash('sha256', key).slice(0, 32),
    type: 'message',
    status: 'completed',
    role: 'assistant',
    content: [{ type: 'output_text', text, annotations: [] }],
  };
}
