// The native parser and printer cannot keep a number's spelling, so such a number crosses them behind a
// marker. The marker is random and never leaves this process, so no input can imitate it.
export const MARKER = Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) =>
  part.toString(36),
).join('_');

const MARKED = new RegExp(`"${MARKER}([-+.\\deE]+)"`, 'g');

let printing: { marked: boolean } | undefined;

/** Answers only during `printWithSpellings`, so that any other printer sees a plain number. */
export function markedSpelling(spelling: string): string | undefined {
  if (!printing) return undefined;
  printing.marked = true;
  return MARKER + spelling;
}

export function printWithSpellings(print: () => string): string {
  const run = (printing = { marked: false });
  try {
    const text = print();
    return run.marked ? text.replace(MARKED, '$1') : text;
  } finally {
    printing = undefined;
  }
}
