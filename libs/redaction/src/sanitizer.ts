import type { Json } from '#json';
import RE2 from 're2';
import { type Finder, maskText } from './mask.ts';
import { matchesIn } from './matches.ts';
import { presetFinder } from './preset-finder.ts';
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

export function compileSanitizer({ presets = [], custom = [] }: SanitizerSettings): Sanitizer {
  const known = presetFinder(presets);
  const finder = custom.length === 0 ? known : withPatterns(known, custom);
  return <Value extends Json>(value: Value) =>
    finder.suspects(allText(value))
      ? (mapStrings(
          value,
          (text, key) => maskText(text, finder, key),
          (json) => !finder.suspects(json),
        ) as Value)
      : value;
}

// One call into RE2 clears a whole value; a call for each string would cost more than the scanning.
function allText(value: Json): string {
  let all = '';
  const add = (text: string) => {
    all += `${text}\n`;
    return text;
  };
  mapStrings(value, add, (json) => add(json) === json);
  return all;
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
