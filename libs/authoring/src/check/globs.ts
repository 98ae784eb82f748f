import { compileGlob } from '#policy';

export interface Glob {
  text: string;
  matches: (name: string) => boolean;
  form: 'exact' | 'prefix' | 'suffix' | 'open';
  /** Names that stand for all of its own: a glob that matches these matches every one. */
  samples: string[];
}

export function readGlob(written = ''): Glob {
  const text = written || '*';
  const matches = compileGlob(text);
  const [start, end] = [text.startsWith('*'), text.endsWith('*')];
  const form = start ? (end ? 'open' : 'suffix') : end ? 'prefix' : 'exact';
  const samples = ['', '\0', '\x01'].map((filler) => text.replaceAll('*', filler)).filter(matches);
  return { text, matches, form, samples };
}

/** Whether `wide` matches every name that `narrow` does. */
export function covers(wide: Glob, narrow: Glob): boolean {
  return narrow.samples.every(wide.matches);
}

/** Whether some name matches both. */
export function overlap(a: Glob, b: Glob): boolean {
  if (a.form === 'exact') return b.matches(a.text);
  if (b.form === 'exact') return a.matches(b.text);
  return a.form !== b.form || a.form === 'open' || covers(a, b) || covers(b, a);
}
