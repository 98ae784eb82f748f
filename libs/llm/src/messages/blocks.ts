import { isJsonObject, type Json, type JsonObject } from '#json';
import type { Refusal } from '#refusal';
import { inGroup, quoted, uninspectable } from '../offers.ts';
import { isSet, objectIn, objectsIn, textIn } from '../read.ts';
import { Notice, type Turn } from '../turn.ts';
import { usageOf } from './usage.ts';

/** They ask the client to run nothing. */
const PASSIVE = new Set([
  'text',
  'thinking',
  'redacted_thinking',
  'server_tool_use',
  'mcp_tool_use',
  'mcp_tool_listing',
  'container_upload',
  'compaction',
  'fallback',
]);

export function isPassive({ type }: JsonObject): boolean {
  return PASSIVE.has(textIn(type)) || textIn(type).endsWith('_tool_result');
}

/** The content of one message. A notice takes a denied call's place, so no other block moves or changes. */
export class Blocks {
  readonly #usage = Object.create(null) as JsonObject;
  #released = 0;
  #denied = 0;

  constructor(private readonly turn: Turn) {}

  async filter(message: JsonObject, isWhole = true): Promise<void> {
    this.reportUsage(message['usage'], isWhole);
    if (!Array.isArray(message['content'])) return;
    this.turn.noteGenerated(message['content']);
    const blocks: JsonObject[] = [];
    for (const block of objectsIn(message['content']))
      blocks.push(isPassive(block) ? block : await this.judge(block, block['input']));
    message['content'] = blocks;
    this.correctStop(message);
  }

  /** Answers the block to release. */
  async judge(block: JsonObject, input: Json | Refusal | undefined): Promise<JsonObject> {
    const { type, toolset_name, name } = block;
    const verdict = await (type === 'tool_use'
      ? this.turn.judge(inGroup(toolset_name, name), input)
      : this.turn.judge(textIn(type), uninspectable(`a block of type ${quoted(type)}`)));
    if (verdict instanceof Notice) this.#denied++;
    else this.#released++;
    return verdict instanceof Notice ? { type: 'text', text: verdict.text } : { ...block, input: verdict };
  }

  /** With no call left, the client must not wait to run one. */
  correctStop(holder: Json | undefined): void {
    if (!isJsonObject(holder) || holder['stop_reason'] !== 'tool_use') return;
    if (this.#denied > 0 && this.#released === 0) holder['stop_reason'] = 'end_turn';
  }

  /** A later report replaces the fields that it has. The first one's output is not yet the reply's. */
  reportUsage(reported: Json | undefined, withOutput = true): void {
    for (const [field, value] of Object.entries(objectIn(reported)))
      if (isSet(value) && (withOutput || field !== 'output_tokens')) this.#usage[field] = value;
    Object.assign(this.turn.usage, usageOf(this.#usage));
  }
}
