import type { Json } from '#json';
import RE2 from 're2';
import { type Finder, LONG_TEXT, maskText } from './mask.ts';
import { matchesIn } from './matches.ts';
import { leadOf, presetFinder } from './preset-finder.ts';
import type { Preset } from './presets.ts';
import type { Span } from './span.ts';
import { mapStrings } from './strings.ts';

// A key is read again for each item of its list.
const MAX_KEY_LENGTH = 128;

export interface SanitizerSettings {
  presets?: readonly Preset[];
  /** RE2 patterns. */
  custom?: readonly string[];
}

/** Gives the same value if nothing matched, and never writes to it. An object stays an object. */
export type Sanitizer = <Value extends Json>(value: Value) => Value;

export function compileSanitizer({ presets = [], custom = [] }: SanitizerSettings, tag?: string): Sanitizer {
  const known = presetFinder(presets);
  const finder = { ...(custom.length === 0 ? known : withPatterns(known, custom)), tag };
  return <Value extends Json>(value: Value) => {
    const { short, hasLong } = shortTexts(value);
    const suspectsShort = finder.suspects(short);
    if (!suspectsShort && !hasLong) return value;
    return mapStrings(
      value,
      (text, key) => (suspectsShort || text.length >= LONG_TEXT ? maskText(text, finder, key) : text),
      (json) => !finder.suspects(json),
    ) as Value;
  };
}

// One call into RE2 clears all the short strings of a value; a call for each would cost more than the scanning.
function shortTexts(value: Json): { short: string; hasLong: boolean } {
  let short = '';
  let hasLong = false;
  mapStrings(
    value,
    (text, key) => {
      if (text.length >= LONG_TEXT) hasLong = true;
      else short += `${leadOf(key)}${text}\n`;
      return text;
    },
    (json) => (short += `${json}\n`) !== '',
  );
  return { short, hasLong };
}

function withPatterns(known: Finder, patterns: readonly string[]): Finder {
  const regexes = patterns.map((pattern) => new RE2(pattern, 'gu'));
  function findOwn(text: string): Span[] {
    const bytes = Buffer.from(text);
    return regexes
      .flatMap((regex) => matchesIn(bytes, regex))
      .map(([start, end]) => ({ start, end, label: 'custom' }));
  }

  // A pattern written for JSON text, such as `"pin":"\d+"`, also finds that member of a parsed object.
  function findAsMember(text: string, key: string): Span[] {
    const lead = `${JSON.stringify(key.slice(-MAX_KEY_LENGTH))}:"`;
    const member = findOwn(lead + JSON.stringify(text).slice(1));
    const crosses = member.some(({ start, end }) => start < lead.length - 2 && end > lead.length);
    return crosses && text !== '' ? [{ start: 0, end: text.length, label: 'custom' }] : [];
  }

  return {
    // A user's pattern may be anchored, so no look at a surrounding text can rule it out.
    suspects: () => true,
    find: (text, key) =>
      known.find(text, key).concat(findOwn(text), key === undefined ? [] : findAsMember(text, key)),
    findAcross: findOwn,
  };
}
