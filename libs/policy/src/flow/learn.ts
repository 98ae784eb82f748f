// What a task and a result add to a conversation's known targets.
import type { Json } from '#json';
import { stringsIn } from '../call/arguments.ts';
import type { Flow } from './call-flow.ts';
import { digestOf } from './digest.ts';
import { linksIn, siteOf, withoutClosing } from './links.ts';
import { type FlowSettings, UNTRUSTED } from './schema.ts';

/** What a conversation keeps at most. Links have their own limit, so that pages cannot crowd out the task. */
export const MAX_TARGETS = 4096;
export const MAX_LINKS = 8192;
export const MAX_WRITTEN = 1024;
/** Among the marks of what the agent wrote: they are incomplete, so no further link counts. */
export const WROTE_ANYTHING = '*';

/** A link of a result, and the marks by which it would be the agent's own. */
export interface FoundLink {
  digest: string;
  ownIf: string[];
}

export interface Learned {
  targets: string[];
  links: FoundLink[];
}

/** As in `docs.example.Then`, where the space after a full stop was left out. */
const NEXT_SENTENCE = /^([^A-Z]+\.[a-z]{2,})\.[A-Z][a-z]+$/;

/** Tools take the two halves of `acme/shop` as separate arguments. */
function repositoryIn(word: string): string[] {
  return (
    /^(?:(?:https:\/\/)?github\.com\/)?([\w-]+)\/([\w.-]+?)(?:\.git)?(?:$|[#/])/.exec(word)?.slice(1) ?? []
  );
}

/** The digests of a task's whole words, addresses and URLs. */
export function targetsInTask(task: string): string[] {
  const words = task.split(/[\s"<>`“”]+/).flatMap((written) => {
    const links = [...linksIn(written)];
    if (links.length > 0)
      return links.flatMap((link) => [link, link.replace(NEXT_SENTENCE, '$1'), ...repositoryIn(link)]);
    return written.split(/[,;()[\]{}]/).flatMap((part) => {
      const word = withoutClosing(part.replace(/^['‘*«]+/, ''));
      return [word, word.replace(/^(?:[@#]|mailto:)|['’]s$/g, ''), ...repositoryIn(word)];
    });
  });
  // In a long task, addresses and links matter more than words.
  const unique = [...new Set(words)].filter(Boolean);
  const isPlain = (word: string) => Number(/^\p{L}+$/u.test(word));
  const first = unique.toSorted((a, b) => isPlain(a) - isPlain(b)).slice(0, MAX_TARGETS);
  return [...new Set(first.map((word) => digestOf('target', word)))];
}

type ResultFlow = Pick<Flow, 'returns' | 'linksFrom'>;

const hasLinks = ({ returns, linksFrom }: ResultFlow) =>
  linksFrom !== 'nowhere' && returns.includes(UNTRUSTED);

/** Whether the call's result can add to the known targets. */
export function teachesTargets(
  flow: ResultFlow | undefined,
  { trusted_fields }: Pick<FlowSettings, 'trusted_fields'>,
): boolean {
  return flow !== undefined && (hasLinks(flow) || trusted_fields !== undefined);
}

/** `trusted` are the values of the tool's `trusted_fields`. */
export function learnFromResult(flow: ResultFlow, result: Json, trusted: readonly string[]): Learned {
  const targets = trusted.slice(0, MAX_TARGETS).map((value) => digestOf('target', value.trim()));
  if (!hasLinks(flow)) return { targets, links: [] };
  const links = [...linksOf(result)].map((link) => {
    const site = siteOf(link);
    const ownIf = [WROTE_ANYTHING, digestOf('wrote link', link), digestOf('wrote many', site)];
    if (flow.linksFrom === 'tool') ownIf.push(digestOf('wrote site', site));
    return { digest: digestOf('link', link), ownIf };
  });
  return { targets, links };
}

function linksOf(result: Json): Set<string> {
  const links = new Set<string>();
  for (const text of stringsIn(result)) {
    // The text may be JSON or HTML.
    for (const link of linksIn(text.replaceAll('\\n', ' ').replaceAll('\\/', '/'))) {
      if (links.add(link.replaceAll('&amp;', '&')).size >= MAX_LINKS) return links;
    }
  }
  return links;
}

export function linksNotWritten(links: readonly FoundLink[], written: ReadonlySet<string>): string[] {
  return links.filter(({ ownIf }) => !ownIf.some((mark) => written.has(mark))).map(({ digest }) => digest);
}

/** The same list if it has them all, or is full. */
export function withDigests(
  kept: readonly string[],
  more: readonly string[],
  most: number,
): readonly string[] {
  const all = [...new Set([...kept, ...more])].slice(0, most);
  return all.length > kept.length ? all : kept;
}

export function withWritten(kept: readonly string[], more: readonly string[]): readonly string[] {
  if (kept.includes(WROTE_ANYTHING)) return kept;
  const all = withDigests(kept, more, MAX_WRITTEN + 1);
  return all.length > MAX_WRITTEN ? [WROTE_ANYTHING] : all;
}
