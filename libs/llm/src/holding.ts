import type { Json, JsonObject } from '#json';
import type { Send, StreamEvent } from './format.ts';
import { UnreadableReply } from './turn.ts';

interface Place {
  /** Missing until the call in this place has been judged. */
  events?: StreamEvent[];
}

/** A call that is not whole yet: what opened it, and its arguments so far. */
export interface Held extends Place {
  start: JsonObject;
  fragments: string;
}

/** Keeps a call's place in a stream of numbered parts. Clients list parts as they come, so later ones wait behind it. */
export class Holding {
  readonly #held = new Map<Json | undefined, Held>();
  readonly #passing = new Set<Json | undefined>();
  readonly #queue: Place[] = [];

  constructor(private readonly send: Send) {}

  get isEmpty(): boolean {
    return this.#held.size === 0;
  }

  find(index: Json | undefined): Held | undefined {
    return this.#held.get(index);
  }

  hold(index: Json | undefined, start: JsonObject): void {
    if (this.#held.has(index)) throw new UnreadableReply('starts a part twice');
    const held: Held = { start, fragments: '' };
    this.#passing.delete(index);
    this.#held.set(index, held);
    this.#queue.push(held);
  }

  /** Notes that the part at `index` is no call. */
  letThrough(index: Json | undefined): void {
    this.#passing.add(index);
  }

  /** A piece of any other part could change a call that has been judged. */
  passPiece(index: Json | undefined, event: StreamEvent): void {
    if (!this.#passing.has(index)) throw new UnreadableReply('adds to a part that is not open');
    this.pass(event);
  }

  pass(event: StreamEvent): void {
    if (this.#queue.length === 0) this.send(event);
    else this.#queue.push({ events: [event] });
  }

  release(index: Json | undefined, events: StreamEvent[]): void {
    const held = this.#held.get(index);
    if (held) held.events = events;
    this.#held.delete(index);
    const waiting = this.#queue.findIndex((place) => !place.events);
    for (const place of this.#queue.splice(0, waiting === -1 ? Infinity : waiting))
      place.events?.forEach(this.send);
  }

  /** The calls that were started and never finished. */
  unfinished(): [Json | undefined, Held][] {
    return [...this.#held];
  }
}

/** An event that is named for its type. */
export function typed(type: string, fields: JsonObject): StreamEvent {
  return { name: type, data: { type, ...fields } };
}
