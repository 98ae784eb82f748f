import RE2 from 're2';
import type { Detector } from './detectors/candidate.ts';
import type { Finder } from './mask.ts';
import { matchesIn } from './matches.ts';
import { detectorsOf, type Preset, PRESETS } from './presets.ts';
import type { Span } from './span.ts';

const raw = String.raw;
/** The escapes that can hide part of a match in undecoded JSON, or part a label from its value. */
const HIDING_ESCAPE = raw`\\[u/t]|(?:\x1b|\\(?:x1[bB]|033|e))[[(]`;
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
/** RE2 builds its automaton as it reads. In the default 8 MB, real text makes it start again too often. */
const SCREEN_BYTES = 32 * 1024 * 1024;

// Rules that name the same presets share one automaton.
const finders = new Map<string, Finder>();

export function presetFinder(presets: readonly Preset[]): Finder {
  const chosen = PRESETS.filter((preset) => presets.includes(preset));
  const finder = finders.get(chosen.join()) ?? buildFinder(detectorsOf(chosen));
  finders.set(chosen.join(), finder);
  return finder;
}

function buildFinder(detectors: Detector[]): Finder {
  const screen = new RE2.Set([...detectors.map(screenPattern), HIDING_ESCAPE], 'u', { maxMem: SCREEN_BYTES });

  function suspects(text: string, key?: string): boolean {
    const bytes = Buffer.from(leadOf(key) + text);
    return screen.match(bytes).some((at) => {
      const detector = detectors[at];
      return !detector || detector.firstLine !== undefined || matchesIn(bytes, regexOf(detector)).length > 0;
    });
  }

  const screened = (text: string) => screen.match(Buffer.from(text));

  function find(original: string, key?: string): Span[] {
    const lead = leadOf(key);
    const text = lead + original;
    const found: Span[][] = [];
    const multiline = new Set<Detector>();
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = text.indexOf('\n', start + lead.length + BLOCK_LENGTH) + 1 || text.length;
      const written = text.slice(start, end);
      const seen = screened(written);
      if (seen.length === 0) continue;
      const block = written.replace(ESCAPE, blank);
      for (const detector of (block === written ? seen : screened(block)).flatMap(
        (at) => detectors[at] ?? [],
      )) {
        if (detector.firstLine) multiline.add(detector);
        else found.push(confirmed(detector, block, start - lead.length));
      }
    }
    for (const detector of multiline) found.push(confirmed(detector, original.replace(ESCAPE, blank), 0));
    return found.flat().filter(({ end }) => end > 0);
  }

  return { suspects, find };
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
 * Matches wherever the detector's pattern does. It counts no further than 6, since an
 * automaton needs a state for each way in which its patterns can be part done.
 */
function screenPattern({ pattern, firstLine = pattern }: Detector): string {
  // One run of characters has only its length to tell it from a word.
  if (/^\[[^\]]+\]\{\d+,\}$/.test(firstLine)) return firstLine;
  return firstLine.replace(/(?<!\\x)\{(?:[6-9]|\d\d+)(?:,\d*)?\}/g, '{6,}');
}

const regexes = new Map<Detector, RE2>();

function regexOf(detector: Detector): RE2 {
  const regex = regexes.get(detector) ?? new RE2(detector.pattern, 'gu');
  regexes.set(detector, regex);
  return regex;
}

/** `offset` is where `text` starts in the whole. It is negative if a key leads it. */
function confirmed(detector: Detector, text: string, offset: number): Span[] {
  const { label, confirm } = detector;
  return matchesIn(Buffer.from(text), regexOf(detector)).flatMap(([start, end]) =>
    confirm({
      text: text.slice(start, end),
      before: text.slice(Math.max(0, start - SURROUNDINGS), start),
      after: text.slice(end, end + SURROUNDINGS),
    }).map(([from, to]) => ({ start: Math.max(0, offset + start + from), end: offset + start + to, label })),
  );
}
