import type { Candidate, Detector, Range } from './candidate.ts';
import { isRandom } from './randomness.ts';

const KEY_LABEL = '[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----';
/** Room for a block's headers, or for the quotes and line numbers that stand between its lines in a listing. */
const MAX_GAP = 160;

export const PRIVATE_KEY: Detector = {
  label: 'private_key',
  pattern: `-----BEGIN ${KEY_LABEL}(?:-{0,4}[^-])*(?:-----END ${KEY_LABEL})?`,
  firstLine: `-----BEGIN ${KEY_LABEL}`,
  confirm: keyBlock,
};

// A key that was cut short is hidden to its last line of base64. Code that handles keys has the header and no such line.
function keyBlock({ text }: Candidate): Range[] {
  const bodyStart = text.indexOf('-----', 5) + 5;
  const footer = text.indexOf('-----END ');
  let end = bodyStart;
  for (const { 0: line, index } of text.matchAll(/[A-Za-z\d+/=]{16,}/g)) {
    if (index - end > MAX_GAP) break;
    if (line.length >= 60 || isRandom(line)) end = index + line.length;
  }
  if (end > bodyStart) return [[0, footer !== -1 && footer - end <= MAX_GAP ? text.length : end]];
  const isShortKey = footer !== -1 && /^\s+MI[A-Za-z\d+/=\s]+$/.test(text.slice(bodyStart, footer));
  return isShortKey ? [[0, text.length]] : [];
}
