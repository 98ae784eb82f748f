import type { Json } from '#json';
import RE2 from 're2';
import { type Finder, maskText } from './mask.ts';
import { matchesIn } from './matches.ts';
import { presetFinder } from './preset-finder.ts';
import type { Preset } from './presets.ts';
import { mapStrings } from './strings.ts';

export interface SanitizerSettings {
  presets?: readonly Preset[];
  /** RE2 patterns. */
  custom?: readonly string[];
}

/** Gives the same value if nothing matched, and never writes to it. An object stays an object. */
export type Sanitizer = <Value extends Json>(value: Value) => Value;

export function compileSanitizer({ presets = [], custom = [] }: SanitizerSettings): Sanitizer {
  const known = presetFinder(presets);
  const finder = custom.length === 0 ? known : withPatterns(known, custom);
  return <Value extends Json>(value: Value) =>
    finder.suspects(allText(value)) ? (mapStrings(value, (text) => maskText(text, finder)) as Value) : value;
}

// One call into RE2 clears a whole value; a call for each string would cost more than the scanning.
function allText(value: Json): string {
  let all = '';
  mapStrings(value, (text) => {
    all += `${text}\n`;
    return text;
  });
  return all;
}

function withPatterns(known: Finder, patterns: readonly string[]): Finder {
  const regexes = patterns.map((pattern) => new RE2(pattern, 'gu'));
  return {
    // A user's pattern may be anchored, so no look at a surrounding text can rule it out.
    suspects: () => true,
    find(text) {
      const bytes = Buffer.from(text);
      const own = regexes.flatMap((regex) => matchesIn(bytes, regex));
      return known.find(text).concat(own.map(([start, end]) => ({ start, end, label: 'custom' })));
    },
  };
}
