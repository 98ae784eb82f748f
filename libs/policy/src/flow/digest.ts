import { hash } from 'node:crypto';

const WEB_SCHEME = /^https?:\/\//i;
const DIGEST_LENGTH = 12;

/** Only ASCII is folded: in Unicode, the Kelvin sign becomes "k". */
export function lowerAscii(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** One spelling for a word, an address or a URL. A URL's path and query keep their case, which can carry data. */
export function spellTarget(text: string): string {
  const bare = text.replace(WEB_SCHEME, '');
  const pathStart = bare.search(/[/?]|(?<=.)#/);
  if (pathStart === -1) return lowerAscii(bare);
  return lowerAscii(bare.slice(0, pathStart)) + bare.slice(pathStart).replace(/\/$/, '');
}

/**
 * A `target` may be sent anything, and a `link` may only be fetched. The others mark what the agent has written:
 * one link, a site for results that do not come from a fetch, and a site for all results.
 */
type Kind = 'target' | 'link' | 'tool' | 'wrote link' | 'wrote site' | 'wrote many';

export function digestOf(kind: Kind, text: string): string {
  return hash('sha256', `${kind}:${spellTarget(text)}`, 'base64url').slice(0, DIGEST_LENGTH);
}
