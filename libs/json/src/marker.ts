// The native printer cannot be given ready text, such as a number's spelling, so that text crosses it behind a
// marker. The marker is random and never leaves this process, so no input can imitate it.
const MARKER = Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join('_');

const MARKED_SPELLING = new RegExp(`"${MARKER}([-+.\\deE]+)"`, 'g');
const MARKED_TEXT = `"${MARKER}"`;

let printing: { hasSpellings: boolean; texts: string[] | undefined } | undefined;

/** Answers only during `printMarked`, so that any other printer sees a plain number. */
export function markedSpelling(spelling: string): string | undefined {
  if (!printing) return undefined;
  printing.hasSpellings = true;
  return MARKER + spelling;
}

/** Stands for a list or an object that is already printed. Answers only where that text can be used as it is. */
export function markedText(text: string): string | undefined {
  return printing?.texts?.push(text) ? MARKER : undefined;
}

/** `isPlain` says that `print` neither indents nor replaces. */
export function printMarked(print: () => string, isPlain = true): string {
  const run = (printing = { hasSpellings: false, texts: isPlain ? ([] as string[]) : undefined });
  try {
    const marked = print();
    const text = run.hasSpellings ? marked.replace(MARKED_SPELLING, '$1') : marked;
    const { texts } = run;
    if (!texts?.length) return text;
    // Unlike `replace` and `join`, `+` does not copy the texts, which are long and may be nested.
    return text.split(MARKED_TEXT).reduce((whole, part, at) => whole + (texts[at - 1] ?? '') + part);
  } finally {
    printing = undefined;
  }
}
