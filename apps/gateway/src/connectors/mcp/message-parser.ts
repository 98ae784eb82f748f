import { type Json, parseJson } from '#json';
import { log, parseJsonYielding } from '#runtime';

const OPENS_OBJECT = /^\s*\{/;
/** How servers write a reply. Any other message may be a notification or a request. */
const OPENS_REPLY = /^\s*\{(?:\s*"(?:jsonrpc|id)"\s*:[^,{[]{1,64},){0,2}\s*"(?:result|error)"/;
/** Beyond so much, a stream's messages no longer wait for an earlier one. */
const MAX_WAITING_CHARS = 32 * 1024 * 1024;
/** Beyond so many at a time, a server's messages are parsed at once, so that they cannot pile up in memory. */
const MAX_UNFINISHED = 32;

interface Listener {
  parsed(message: Json): boolean;
  failed(error: unknown): boolean;
}

/**
 * Parses one server's messages. A large one is parsed in steps, and other calls go on between them. Later messages
 * may overtake a large reply, but not a large notification or request: its call could end before it is delivered.
 */
export class MessageParser {
  /** With the request on whose stream each came. */
  private readonly unfinished = new Map<Promise<unknown>, number | undefined>();
  /** By stream: what has arrived behind such a message. */
  private readonly waiting = new Map<number | undefined, { chars: number; parses: (() => void)[] }>();

  /** Answers what the listener does, or true if the listener is called later. */
  parse(text: string, maxDepth: number, via: number | undefined, listener: Listener): boolean {
    // Failing to parse a stray line costs many times more than this look.
    if (!OPENS_OBJECT.test(text)) return false;
    const waiting = this.waiting.get(via);
    if (waiting && (waiting.chars += text.length) <= MAX_WAITING_CHARS) {
      waiting.parses.push(() => this.parse(text, maxDepth, via, listener));
      return true;
    }
    let message: Json | Promise<Json>;
    try {
      message = (this.unfinished.size < MAX_UNFINISHED ? parseJsonYielding : parseJson)(text, maxDepth);
    } catch (error) {
      return listener.failed(error);
    }
    if (!(message instanceof Promise)) return listener.parsed(message);
    const keepsOrder = !waiting && !OPENS_REPLY.test(text);
    if (keepsOrder) this.waiting.set(via, { chars: 0, parses: [] });
    const delivered: Promise<unknown> = message
      .then(
        (parsed) => listener.parsed(parsed),
        (error) => listener.failed(error),
      )
      .finally(() => keepsOrder && this.release(via))
      .catch((err: unknown) => log.error({ err }, 'could not deliver a message'))
      .finally(() => this.unfinished.delete(delivered));
    this.unfinished.set(delivered, via);
    return true;
  }

  /** Runs `next` once the messages that have arrived are delivered: those of one request's stream, or all. */
  afterDelivery(via: number | 'all', next: () => void): void {
    for (const [delivered, stream] of this.unfinished)
      if (via === 'all' || via === stream) return void delivered.then(() => this.afterDelivery(via, next));
    next();
  }

  private release(via: number | undefined): void {
    const parses = this.waiting.get(via)?.parses ?? [];
    this.waiting.delete(via);
    for (const parse of parses) parse();
  }
}
