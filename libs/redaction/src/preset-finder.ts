import RE2 from 're2';
import type { Detector } from './detectors/candidate.ts';
import type { Finder } from './mask.ts';
import { matchesIn } from './matches.ts';
import { detectorsOf, type Preset, PRESETS } from './presets.ts';
import type { Span } from './span.ts';

const raw = String.raw;
/** The escapes that can hide part of a match in undecoded JSON, or part a label from its value. */
const HIDING_ESCAPE = raw`\\[u/t]|\[[\d;]*[mK]`;
/**
 * Terminal output, log lines and JSON Lines hold escapes without being JSON. Their letters are not part of the next
 * word. A terminal's control sequence may itself be spelled with an escape.
 */
const ESCAPE = new RegExp(
  raw`(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))(?:\[[\d;:?]{0,64}[A-Za-z]|\(B)|\\(?:[nrt]|u[\da-fA-F]{4}|x[\da-fA-F]{2})`,
  'g',
);
const SURROUNDINGS = 32;
/** A detector reads only the blocks of lines in which the screen saw its pattern, so a long text is read about once. */
const BLOCK_LENGTH = 4096;

// Rules that name the same presets share one automaton.
const finders = new Map<string, Finder>();

export function presetFinder(presets: readonly Preset[]): Finder {
  const chosen = PRESETS.filter((preset) => presets.includes(preset));
  const finder = finders.get(chosen.join()) ?? buildFinder(detectorsOf(chosen));
  finders.set(chosen.join(), finder);
  return finder;
}

function buildFinder(detectors: Detector[]): Finder {
  const screen = new RE2.Set([...detectors.map(screenPattern), HIDING_ESCAPE], 'u');

  function find(original: string, key?: string): Span[] {
    const lead = leadOf(key);
    const text = lead + original.replace(ESCAPE, blank);
    const found: Span[][] = [];
    const multiline = new Set<Detector>();
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = text.indexOf('\n', start + lead.length + BLOCK_LENGTH) + 1 || text.length;
      const bytes = Buffer.from(text.slice(start, end));
      for (const detector of screen.match(bytes).flatMap((at) => detectors[at] ?? [])) {
        if (detector.firstLine) multiline.add(detector);
        else found.push(confirmed(detector, text, start, bytes));
      }
    }
    for (const detector of multiline) found.push(confirmed(detector, text, 0, Buffer.from(text)));
    return found
      .flat()
      .filter(({ end }) => end > lead.length)
      .map(({ start, end, label }) => ({
        start: Math.max(0, start - lead.length),
        end: end - lead.length,
        label,
      }));
  }

  return { suspects: (text, key) => screen.test(leadOf(key) + text), find };
}

/** A key counts as the label of its value. */
export function leadOf(key: string | undefined): string {
  return key === undefined ? '' : `${key.slice(-SURROUNDINGS)}: `;
}

/** Keeps the length, so that places stay the same. */
function blank(escape: string): string {
  return (/[[(]/.test(escape) ? ' ' : '\n').repeat(escape.length);
}

/**
 * Matches wherever the detector's pattern does, in a surrounding text too. It counts no further than 20, since an
 * automaton needs a state for each way in which its patterns can be part done.
 */
function screenPattern({ pattern, firstLine = pattern }: Detector): string {
  return firstLine.replaceAll('\\b', '').replace(/(?<!\\x)\{(?:[2-9]\d|\d{3})(?:,\d*)?\}/g, '{20,}');
}

const regexes = new Map<Detector, RE2>();

/** `bytes` is the part of `text` to search, which starts at `offset`. */
function confirmed(detector: Detector, text: string, offset: number, bytes: Buffer): Span[] {
  const { label, pattern, confirm } = detector;
  const regex = regexes.get(detector) ?? new RE2(pattern, 'gu');
  regexes.set(detector, regex);
  return matchesIn(bytes, regex).flatMap(([from, to]) => {
    const [start, end] = [offset + from, offset + to];
    return confirm({
      text: text.slice(start, end),
      before: text.slice(Math.max(0, start - SURROUNDINGS), start),
      after: text.slice(end, end + SURROUNDINGS),
    }).map((range) => ({ start: start + range[0], end: start + range[1], label }));
  });
}
