import type { Range } from './detectors/candidate.ts';
import { isRandom } from './detectors/randomness.ts';
import { presetFinder } from './preset-finder.ts';

/** The name of a header, variable, option or query parameter that holds a credential. */
export const CREDENTIAL_NAME =
  /secret|passw|(?:auth|authorization|token|pass|pwd|key|credentials?|cookie|pat|sig|signature|dsn)[-_]?\d*$/i;
/** `AUTH=true` turns a feature on. */
export const SWITCH = /^(?:true|false|yes|no|on|off|none|null|[01])$/i;

const SCHEME = /^(?:bearer|basic|token|bot|api-?key) +/i;
/** `--api-key=abc`, `TOKEN=abc` or `Authorization: Bearer abc`, as one argument of a command. */
const PAIR = /^([\w-]+)(?:=|: *(?!\/\/))/;
/** A member of JSON, a query parameter, a part of a connection string or an option in a shell line. */
const INNER_PAIR =
  /(?<![\w-])(?:(--[\w-]+) +(?!-)|([\w-]+)(?:=|"\s*:\s*(?=")))(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(?=([^\s&;"']+)))/dg;
const URL_PASSWORD = /:\/\/[^\s/:]*:([^\s/]+)@/dg;
/** Not a part of a host name, a file name or an image's digest. */
const LONG_WORD = /(?<![\w+=.-]|sha256:|:\/\/)[\w+-]{20,}={0,2}(?![\w+=.-])/g;

/** The stretches of a server's setting that are secret, going by its name and its shape. In order, and apart. */
export function secretsInSetting(name: string, text: string): Range[] {
  const pair = CREDENTIAL_NAME.test(name) ? null : PAIR.exec(text);
  const label = pair?.[1] ?? name;
  const start = pair?.[0].length ?? 0;
  const found: Range[] = [];
  const addValue = ([from, to]: Range) => {
    const value = text.slice(from, to);
    if (!SWITCH.test(value)) found.push([from + (SCHEME.exec(value)?.[0].length ?? 0), to]);
  };

  if (CREDENTIAL_NAME.test(label)) addValue([start, text.length]);
  for (const match of text.matchAll(INNER_PAIR)) {
    const value = match.indices?.slice(3).find(Boolean);
    if (value && CREDENTIAL_NAME.test(match[1] ?? match[2] ?? '')) addValue(value);
  }
  for (const { indices } of text.matchAll(URL_PASSWORD)) if (indices?.[1]) found.push(indices[1]);
  for (const span of presetFinder(['secrets']).find(text, name)) found.push([span.start, span.end]);
  // An id is random too, but results must be able to show it.
  if (!/(?:^|[_-])ids?$/i.test(label)) {
    for (const { 0: word, index } of text.slice(start).matchAll(LONG_WORD)) {
      if (isRandom(word)) found.push([start + index, start + index + word.length]);
    }
  }
  return merged(found.filter(([from, to]) => from < to));
}

function merged(ranges: Range[]): Range[] {
  const apart: Range[] = [];
  for (const [start, end] of ranges.sort(([a], [b]) => a - b)) {
    const last = apart.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else apart.push([start, end]);
  }
  return apart;
}
