import { type Json, parseJson } from '#json';
import { log, parseJsonYielding } from '#runtime';

const OPENS_OBJECT = /^\s*\{/;
/** Beyond so many at a time, a server's messages are parsed at once, so that they cannot pile up in memory. */
const MAX_UNFINISHED = 32;

interface Listener {
  parsed(message: Json): boolean;
  failed(error: unknown): boolean;
}

/** Parses one server's messages. A large one is parsed in steps, and other calls go on between them. */
export class MessageParser {
  /** With the request on whose stream each came. */
  private readonly unfinished = new Map<Promise<unknown>, number | undefined>();

  /** Answers what the listener does, or true if the listener is called later. */
  parse(text: string, maxDepth: number, via: number | undefined, listener: Listener): boolean {
    // Failing to parse a stray line costs many times more than this look.
    if (!OPENS_OBJECT.test(text)) return false;
    let message: Json | Promise<Json>;
    try {
      message = (this.unfinished.size < MAX_UNFINISHED ? parseJsonYielding : parseJson)(text, maxDepth);
    } catch (error) {
      return listener.failed(error);
    }
    if (!(message instanceof Promise)) return listener.parsed(message);
    const delivered: Promise<unknown> = message
      .then(
        (parsed) => listener.parsed(parsed),
        (error) => listener.failed(error),
      )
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
}
