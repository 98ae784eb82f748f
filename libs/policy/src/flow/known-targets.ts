import { z } from 'zod';
import { hostEntrySchema, HostList } from '../network/host-list.ts';
import { lowerAscii, spellTarget } from './digest.ts';
import type { Target } from './target.ts';

const FOR_FETCHING = 'fetch:';
const ANY_ADDRESS = '*@';
/** With no `%`, `!` or quotes, by which a mail server can be told to pass the mail on. */
const PLAIN_ADDRESS = /^[\w.+'-]+@([a-z\d.-]+)$/i;

const isHost = (entry: string) => hostEntrySchema.safeParse(entry).success;

function isEntry(entry: string): boolean {
  if (entry.startsWith(FOR_FETCHING)) return isHost(entry.slice(FOR_FETCHING.length));
  if (entry.startsWith(ANY_ADDRESS)) return /^[a-z\d.-]+$/i.test(entry.slice(ANY_ADDRESS.length));
  return !entry.includes('*') || isHost(entry);
}

export const knownTargetsSchema = z
  .array(
    z
      .string()
      .trim()
      .min(1)
      .max(2048)
      .refine(
        isEntry,
        'write a whole target, "*@" and a mail domain, a host, "*." and a host, or "fetch:" and a host',
      ),
  )
  .max(10_000);

/** A policy's `known_targets`. */
export class KnownTargets {
  readonly #whole: Set<string>;
  readonly #mailDomains: Set<string>;
  readonly #hosts: HostList;
  readonly #forFetching: HostList;

  constructor(entries: readonly string[]) {
    const after = (prefix: string) =>
      entries.filter((entry) => entry.startsWith(prefix)).map((entry) => entry.slice(prefix.length));
    this.#whole = new Set(entries.filter((entry) => !entry.includes('*')).map(spellTarget));
    this.#mailDomains = new Set(after(ANY_ADDRESS).map(lowerAscii));
    this.#hosts = new HostList(entries.filter(isHost), 'allow');
    this.#forFetching = new HostList(after(FOR_FETCHING), 'allow');
  }

  covers({ text, host, isFetch }: Target): boolean {
    if (this.#whole.has(spellTarget(text))) return true;
    if (host) return this.#hosts.has(host) || (isFetch === true && this.#forFetching.has(host));
    return this.#mailDomains.has(lowerAscii(PLAIN_ADDRESS.exec(text)?.[1] ?? ''));
  }
}
