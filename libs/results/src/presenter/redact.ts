import { isJsonObject, type Json, stringifyJson } from '#json';
import { jsonIn } from './json-text.ts';
import { mapMembers } from './map-members.ts';
import { anyEnds, Branch, readPath, underItems, underKey } from './paths.ts';

const MAX_TEXTS_IN_TEXTS = 8;
const BARE_NAME = /^[^.[*]+$/;

/** Masks the values at some paths, and under bare names at any depth. Keys match in any case. */
export class Redactor {
  readonly #paths: Branch[];
  readonly #names: Set<string>;
  /** Finds one of the names as a key in a text, however often its quote was escaped. */
  readonly #nameAsKey: RegExp;
  readonly #anyStepAsKey: RegExp;

  constructor(
    paths: readonly string[],
    private readonly censor: string,
  ) {
    const folded = paths.map((path) => path.toLowerCase());
    this.#names = new Set(folded.filter((path) => BARE_NAME.test(path)));
    this.#paths = Branch.of(folded.filter((path) => !BARE_NAME.test(path)));
    this.#nameAsKey = asKey([...this.#names]);
    this.#anyStepAsKey = asKey(
      folded.flatMap((path) => readPath(path) ?? []).filter((key) => typeof key === 'string'),
    );
  }

  redact(data: Json): Json {
    return this.#mask(data, this.#paths, 0);
  }

  #mask(value: Json, paths: readonly Branch[], texts: number): Json {
    if (anyEnds(paths)) return this.censor;
    if (paths.length === 0 && this.#names.size === 0) return value;
    if (typeof value === 'string') return this.#maskText(value, paths, texts);
    if (Array.isArray(value)) {
      const inItems = underItems(paths);
      return value.map((item) => this.#mask(item, inItems, texts));
    }
    if (!isJsonObject(value)) return value;
    return mapMembers(value, (member, written) => {
      const key = written.toLowerCase();
      return this.#names.has(key) ? this.censor : this.#mask(member, underKey(paths, key), texts);
    });
  }

  // JSON in a string is printed afresh, since a repeated key could hide a value from the parser. A text that has
  // such a key but cannot be read, as JSON that was cut short or stands in prose, is masked whole.
  #maskText(text: string, paths: readonly Branch[], texts: number): string {
    const hasKey = (paths.length > 0 ? this.#anyStepAsKey : this.#nameAsKey).test(text);
    const mayHideKey = text.includes('\\u') && /["']\s*:/.test(text);
    if (!hasKey && !mayHideKey && paths.length === 0) return text;
    const inner = texts < MAX_TEXTS_IN_TEXTS ? jsonIn(text, /^\s*["[{]/) : undefined;
    if (inner !== undefined) return stringifyJson(this.#mask(inner, paths, texts + 1));
    return hasKey || mayHideKey || texts >= MAX_TEXTS_IN_TEXTS ? this.censor : text;
  }
}

function asKey(names: string[]): RegExp {
  const escaped = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`["'](?:${escaped.join('|') || '(?!)'})\\\\*["']\\s*:`, 'i');
}
