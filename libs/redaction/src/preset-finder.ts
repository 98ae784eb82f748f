import RE2 from 're2';
import type { Finder } from './mask.ts';
import { matchesIn } from './matches.ts';
import { DETECTORS, type Preset, PRESETS } from './presets.ts';
import type { Span } from './span.ts';

/** The escapes that can hide part of a match in undecoded JSON. */
const HIDING_ESCAPE = String.raw`\\[u/t]`;
/** Log lines and JSON Lines hold escapes without being JSON. Their letters are not part of the next word. */
const ESCAPE = /\\(?:[nrt]|u[\da-fA-F]{4})/g;
const SURROUNDINGS = 32;

// Rules that name the same presets share one automaton.
const finders = new Map<string, Finder>();

export function presetFinder(presets: readonly Preset[]): Finder {
  const chosen = PRESETS.filter((preset) => presets.includes(preset));
  const finder = finders.get(chosen.join()) ?? buildFinder(chosen);
  finders.set(chosen.join(), finder);
  return finder;
}

function buildFinder(presets: Preset[]): Finder {
  const detectors = presets.map((label) => ({
    label,
    confirm: DETECTORS[label].confirm,
    regex: new RE2(DETECTORS[label].pattern, 'gu'),
  }));
  // Without word boundaries, whatever matches in a string also matches in a text around it.
  const loosened = presets.map((preset) => DETECTORS[preset].pattern.replaceAll('\\b', ''));
  const screen = new RE2.Set([...loosened, HIDING_ESCAPE], 'u');

  function find(original: string, key?: string): Span[] {
    const lead = key === undefined ? '' : `${key.slice(-SURROUNDINGS)}: `;
    const text = original.replace(ESCAPE, (escape) => '\n'.repeat(escape.length));
    const bytes = Buffer.from(text);
    const spans: Span[] = [];
    for (const { label, regex, confirm } of screen.match(bytes).flatMap((at) => detectors[at] ?? [])) {
      for (const [start, end] of matchesIn(bytes, regex)) {
        const ranges = confirm?.({
          text: text.slice(start, end),
          before:
            start < SURROUNDINGS ? lead + text.slice(0, start) : text.slice(start - SURROUNDINGS, start),
          after: text.slice(end, end + SURROUNDINGS),
        }) ?? [[0, end - start]];
        for (const [from, to] of ranges) spans.push({ start: start + from, end: start + to, label });
      }
    }
    return spans;
  }

  return { suspects: (text) => screen.test(text), find };
}
