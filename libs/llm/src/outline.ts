/** Where the three formats keep what people, models and tools have said. No format evaluates a request by these. */
const PROSE_KEY =
  /^"(?:arguments|content|data|description|encrypted_content|file_data|image_url|input|instructions|output|signature|system|text|thinking|url)"\s*:\s*$/;
/** Shorter texts cost less to parse than to cut out. */
const MIN_CUT_BYTES = 128;
/** Up to this far, a loop is quicker than a call to the native search. */
const NEAR_BYTES = 24;

const [QUOTE, BACKSLASH, LETTER_U] = [0x22, 0x5c, 0x75];

/**
 * A request's JSON with its long prose left empty. Nearly all of a conversation is prose, and finding where it ends
 * costs a fraction of decoding it. What is wrong within it is left for the provider to refuse.
 */
export function outlineOf(body: Buffer): string {
  let outline = '';
  let copied = 0;
  let previous = 0;
  for (let open = nextQuote(body, 0); open < body.length;) {
    const { close, isCertain } = endOfString(body, open);
    if (close - open > MIN_CUT_BYTES && isCertain) {
      const before = body.toString('utf8', copied, open);
      const isProse = PROSE_KEY.test(before.slice(previous - open));
      outline += isProse ? `${before}"` : before;
      copied = isProse ? close : open;
    }
    previous = open;
    open = nextQuote(body, close + 1);
  }
  return outline + body.toString('utf8', copied);
}

function nextQuote(bytes: Buffer, from: number): number {
  const far = Math.min(from + NEAR_BYTES, bytes.length);
  for (let at = from; at < far; at++) if (bytes[at] === QUOTE) return at;
  const found = bytes.indexOf(QUOTE, far);
  return found === -1 ? bytes.length : found;
}

/** Our parser must see a string whose end is not certain. */
function endOfString(bytes: Buffer, open: number): { close: number; isCertain: boolean } {
  let isCertain = true;
  for (let at = nextQuote(bytes, open + 1); at < bytes.length; at = nextQuote(bytes, at + 1)) {
    let backslashes = 0;
    while (bytes[at - 1 - backslashes] === BACKSLASH) backslashes++;
    isCertain &&= !isWithinEscape(bytes, at - backslashes);
    if (backslashes % 2 === 0) return { close: at, isCertain };
  }
  return { close: bytes.length, isCertain: false };
}

// A careless parser would take a quote, or a backslash before it, for a digit of `\u`, and end the string elsewhere.
function isWithinEscape(bytes: Buffer, place: number): boolean {
  for (let at = Math.max(0, place - 5); at < place - 1; at++)
    if (bytes[at] === BACKSLASH && bytes[at + 1] === LETTER_U) return true;
  return false;
}
