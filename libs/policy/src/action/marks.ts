import { UNKNOWN } from './action.ts';

// Text that only the shell will know is one character, which says where it came from. It passes through variables,
// pipes and substitutions as the text itself would.
export const DOWNLOAD = '\x01';
export const CREDENTIAL_FILE = '\x02';
export const PRINTED_TOKEN = '\x03';
export const TOKEN_VARIABLE = '\x04';
export const ENVIRONMENT = '\x05';

const MARKS = [DOWNLOAD, CREDENTIAL_FILE, PRINTED_TOKEN, TOKEN_VARIABLE, ENVIRONMENT];
const ANY_MARK = new RegExp(`[${UNKNOWN}${MARKS.join('')}]`);
const EVERY_MARK = new RegExp(ANY_MARK, 'g');

export function isKnown(text: string): boolean {
  return !ANY_MARK.test(text);
}

/** With `UNKNOWN` for every mark. */
export function unmarked(text: string): string {
  return isKnown(text) ? text : text.replace(EVERY_MARK, UNKNOWN);
}

/** What is left of a text once a program has changed it: its marks, each once. */
export function marksOf(text: string): string {
  return isKnown(text) ? UNKNOWN : UNKNOWN + MARKS.filter((mark) => text.includes(mark)).join('');
}
