import { type Json, type JsonObject, stringifyJson } from '#json';
import type { Refusal } from '#refusal';
import type { Send, StreamAdapter, StreamEvent } from '../format.ts';
import { type Held, Holding, typed } from '../holding.ts';
import { objectIn, objectsIn, textIn } from '../read.ts';
import { type Turn, UNREADABLE_ARGUMENTS, UnreadableReply } from '../turn.ts';
import { Blocks, isPassive } from './blocks.ts';

export class MessagesStream implements StreamAdapter {
  isWhole = false;
  readonly #holding;
  readonly #blocks;
  /** Where each block that has started stands in the message, by the provider's index. */
  readonly #places = new Map<Json | undefined, number>();
  #count = 0;

  constructor(
    private readonly turn: Turn,
    private readonly send: Send,
  ) {
    this.#holding = new Holding(send);
    this.#blocks = new Blocks(turn);
  }

  get isHolding(): boolean {
    return !this.#holding.isEmpty;
  }

  take(given: StreamEvent): void | Promise<void> {
    const event = this.#placed(given);
    const { type, index, delta, content_block } = event.data;
    const held = this.#holding.find(index);
    switch (type) {
      case 'message_start':
        return this.#start(event);
      case 'content_block_start':
        if (!isPassive(objectIn(content_block))) return this.#holding.hold(index, objectIn(content_block));
        this.#holding.letThrough(index);
        return this.#holding.pass(event);
      case 'content_block_delta':
        this.turn.noteGenerated(delta);
        if (!held) return this.#holding.passPiece(index, event);
        held.fragments += textIn(objectIn(delta)['partial_json']);
        return undefined;
      case 'content_block_stop':
        if (!held) return this.#holding.passPiece(index, event);
        return this.#release(
          index,
          held,
          held.fragments ? this.turn.argumentsIn(held.fragments) : held.start['input'],
        );
      case 'message_delta':
      case 'message_stop':
        return this.#end(event);
      case 'error':
        this.isWhole = true;
        return this.send(event);
      case 'ping':
        return this.send(event);
      default:
        return this.#holding.pass(event);
    }
  }

  // Clients list blocks as they start, and then take an index for a place in that list. A wrong one would
  // give a call another's arguments.
  #placed(event: StreamEvent): StreamEvent {
    const { name, data } = event;
    const { type, index } = data;
    if (type === 'content_block_start') this.#places.set(index, this.#count++);
    else if (type !== 'content_block_delta' && type !== 'content_block_stop') return event;
    const place = this.#places.get(index);
    if (place === undefined) throw new UnreadableReply('adds to a part that is not open');
    return place === index ? event : { name, data: { ...data, index: place } };
  }

  // A call that the provider's own code makes comes whole, in this first event.
  async #start({ name, data }: StreamEvent): Promise<void> {
    if (this.#count > 0) throw new UnreadableReply('starts after its content');
    const message = objectIn(data['message']);
    await this.#blocks.filter(message, false);
    this.#count = objectsIn(message['content']).length;
    this.#holding.pass({ name, data });
  }

  async #release(index: Json | undefined, { start }: Held, input: Json | Refusal | undefined): Promise<void> {
    this.#holding.release(index, eventsOf(index ?? null, await this.#blocks.judge(start, input)));
  }

  async #end({ name, data }: StreamEvent): Promise<void> {
    this.#blocks.reportUsage(data['usage']);
    for (const [index, held] of this.#holding.unfinished())
      await this.#release(index, held, UNREADABLE_ARGUMENTS);
    this.#blocks.correctStop(data['delta']);
    this.isWhole = data['type'] === 'message_stop';
    this.send({ name, data });
  }
}

function eventsOf(index: Json, block: JsonObject): StreamEvent[] {
  const [empty, delta]: [JsonObject, JsonObject] =
    block['type'] === 'text'
      ? [{ text: '' }, { type: 'text_delta', text: textIn(block['text']) }]
      : [{ input: {} }, { type: 'input_json_delta', partial_json: stringifyJson(block['input']) }];
  return [
    typed('content_block_start', { index, content_block: { ...block, ...empty } }),
    typed('content_block_delta', { index, delta }),
    typed('content_block_stop', { index }),
  ];
}
