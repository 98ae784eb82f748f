import type RE2 from 're2';
import type { Range } from './detectors/candidate.ts';

/**
 * Where a global pattern matches, given the text as UTF-8, in UTF-16 units. On a string, the binding would count
 * from the start for every match, which is quadratic.
 */
export function matchesIn(bytes: Buffer, pattern: RE2): Range[] {
  let byte = 0;
  let unit = 0;
  const unitAt = (target: number): number => {
    for (; byte < target; byte++) {
      const value = bytes[byte] ?? 0;
      if (value < 0x80 || value >= 0xc0) unit += value >= 0xf0 ? 2 : 1;
    }
    return unit;
  };

  const ranges: Range[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(bytes); match; match = pattern.exec(bytes)) {
    const end = match.index + match[0].length;
    if (end > match.index) ranges.push([unitAt(match.index), unitAt(end)]);
    else pattern.lastIndex = end + 1;
  }
  return ranges;
}
