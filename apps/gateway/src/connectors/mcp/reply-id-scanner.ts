const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [
  0x22, 0x5c, 0x5b, 0x5d, 0x7b, 0x7d,
] as const;

const MAX_OUTLINE = 1024;
const ID = /[{,]\s*"id"\s*:\s*(\d{1,15})\s*[,}]/;
const REPLY = /[{,]\s*"(?:result|error)"\s*:/;

/**
 * Finds which request a reply answers when the reply is too large, deep or broken to parse. It keeps only the
 * top level of the message, because the id may come last and the result may hold ids of its own.
 */
export class ReplyIdScanner {
  private outline = '';
  private depth = 0;
  private inString = false;
  private escaped = false;

  /** Takes the next piece of the message, and returns the id once it is known. */
  scan(chunk: Buffer): number | undefined {
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] ?? 0;
      if (this.escaped) this.escaped = false;
      else if (byte === QUOTE) this.inString = !this.inString;
      else if (this.inString) this.escaped = byte === BACKSLASH;
      else if (byte === OPEN_LIST || byte === OPEN_OBJECT) this.depth++;
      else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) this.depth--;
      if (this.depth <= 1 && this.outline.length < MAX_OUTLINE) this.outline += String.fromCharCode(byte);
    }
    const id = REPLY.test(this.outline) ? ID.exec(this.outline)?.[1] : undefined;
    return id === undefined ? undefined : Number(id);
  }
}
