const [QUOTE, BACKSLASH, MINUS, POINT, ZERO, NINE, LETTER_E] = [0x22, 0x5c, 0x2d, 0x2e, 0x30, 0x39, 0x65];
const LOWER_CASE = 0x20;
/** Escaped quotes come in crowds. For this far after one, a loop is quicker than a call to the native search. */
const NEAR_CHARS = 64;

/** The place of the quote that closes the string which opens at `start`, or the text's length. */
export function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
    for (const far = Math.min(++at + NEAR_CHARS, text.length); at < far; at++) {
      const char = text.charCodeAt(at);
      if (char === QUOTE) return at;
      if (char === BACKSLASH) at++;
    }
  }
  return text.length;
}

export function startsNumber(char: number): boolean {
  return char === MINUS || (char >= ZERO && char <= NINE);
}

/**
 * The end of the number at `start`, if it is so short and simple that JavaScript surely prints it as it is written.
 * Otherwise -1. Such a number has at most nine whole digits.
 */
export function endOfPlainNumber(text: string, start: number): number {
  const first = text.charCodeAt(start) === MINUS ? start + 1 : start;
  const point = endOfDigits(text, first);
  const end = text.charCodeAt(point) === POINT ? endOfDigits(text, point + 1) : point;
  // A double holds 15 digits.
  if (point === first || point - first > 9 || end - first > 16) return -1;
  if ((text.charCodeAt(end) | LOWER_CASE) === LETTER_E) return -1;
  if (end === point) return first > start && text.charCodeAt(first) === ZERO ? -1 : end;
  if (text.charCodeAt(end - 1) === ZERO) return -1;
  return end - point > 7 && text.startsWith('0.000000', first) ? -1 : end;
}

function endOfDigits(text: string, start: number): number {
  let at = start;
  while (at < text.length && text.charCodeAt(at) >= ZERO && text.charCodeAt(at) <= NINE) at++;
  return at;
}
